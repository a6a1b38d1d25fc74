package ingest

import (
	"context"
	"fmt"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/scratch"
)

// requireWaitsForMemory loads a file in a job of the daemon that has too little: first while others hold the rest, then when it is free.
func requireWaitsForMemory(t *testing.T, s *site, opts job.IngestOptions, source string, rows int) {
	var held error = scratch.Shortage{}
	s.env.Memory, s.env.Most, s.env.Borrow = 1<<20, 256<<20, func(int64) error { return held }
	result, err := s.try(opts, source)
	require.ErrorIs(t, err, held)
	require.Nil(t, result, "nothing is refused")
	held = nil
	require.EqualValues(t, rows, s.ingest(opts, source).Rows)
}

func TestAnUpsertIsNotRefusedForMemoryThatOthersHold(t *testing.T) {
	s, ids := newSite(t), make([]string, 6000)
	for i := range ids {
		ids[i] = fmt.Sprint(i)
	}
	requireWaitsForMemory(t, s, job.IngestOptions{Mode: job.Upsert}, s.write("a.json", features(ids...)), len(ids))
}

func TestAProgramsFileIsNotRefusedForMemoryThatOthersHold(t *testing.T) {
	s, usual := withTrialFormats(t), *linesFormat
	t.Cleanup(func() { *linesFormat = usual })
	linesFormat.ProgramShare = 0.5
	linesFormat.NewScanner = feature.Parallel(func(_ context.Context, source *feature.Source, pieces *feature.Pieces) error {
		if source.Memory < 100<<20 {
			return &feature.Refusal{Reason: "out of memory"}
		}
		size := source.Reach(math.MaxInt64)
		return pieces.Go(nil, size, func(out *feature.Emitter) error { return readLines(io.NewSectionReader(source, 0, size), out) })
	})
	requireWaitsForMemory(t, s, plain, s.write("a.txt", linesHeader+"a;1;2;name\n"), 1)
}
