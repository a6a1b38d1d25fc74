package expiry

import (
	"errors"
	"log/slog"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func TestDeadFilesCountAgainstMemory(t *testing.T) {
	const count = 10_000
	f := newFixture(t, nil)
	tbl, change := f.table(), lake.Change{Operation: tablemeta.OpAppend}
	for range count {
		change.Add = append(change.Add, described(must(tbl.NewDataPath(0, nil, "parquet")))...)
	}
	must(tbl.Commit(f.Context(), change))
	kept := f.rewrite()

	before, tooLittle := f.allFiles(), errors.New("too little")
	env := job.Env{Memory: 36 << 20, SpillDir: t.TempDir(), Log: slog.New(slog.DiscardHandler), Borrow: func(int64) error { return tooLittle }}
	_, err := Run(f.Context(), env, f.table(), allOld, nil)
	require.ErrorIs(t, err, tooLittle)
	require.Equal(t, before, f.allFiles())

	env.Memory = 32<<20 + count*1500
	result, err := Run(f.Context(), env, f.table(), allOld, nil)
	require.NoError(t, err)
	require.Equal(t, count, result.FilesByKind[job.DataFile])
	f.exist(kept)
}
