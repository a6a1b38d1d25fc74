// Package inspect describes the features of sources or of a table: their geometries, their ids, and the types of their properties.
//
// Each worker sums up a chunk of features by itself. Chunks add up to the summary of one scan, and the scans that succeed to the whole.
package inspect

import (
	"context"
	"sync"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/pairing"
	"github.com/geoberg/geoberg/internal/parallel"
)

// Survey gathers what scans find. It must be closed.
type Survey struct {
	env      job.Env
	notation notation.Options
	// ids has a record for each value that may yet turn out to identify its feature.
	ids    *pairing.Pairer
	chunks []*chunk

	// mu guards the rest, and the summary of each scan.
	mu    sync.Mutex
	total summary
	scans uint64
	// failed has the scans whose records in ids do not count.
	failed map[uint64]bool
	read   int64
}

// New returns a survey that reads values as a notation says.
func New(env job.Env, how notation.Options) *Survey {
	return &Survey{env: env, notation: how, ids: pairing.New(env.Budget().Part(2)), chunks: make([]*chunk, parallel.Workers()+1), failed: map[uint64]bool{}}
}

// Close frees the survey's memory and temporary file.
func (s *Survey) Close() { s.ids.Close() }

// scan is one reading of a source, or of a table.
type scan struct {
	number uint64
	summary
}

// Scan adds a source to the survey, unless the scanner fails. It may be called for several at once, which must share their workers.
func (s *Survey) Scan(ctx context.Context, scanner feature.Scanner, source *feature.Source) (read feature.Summary, err error) {
	err = s.add(func(into *scan) (err error) {
		read, err = scanner.Scan(ctx, source, func(worker int) feature.Chunk { return s.chunkOf(worker, into, source.Name) })
		return err
	})
	return read, err
}

func (s *Survey) add(read func(*scan) error) error {
	s.mu.Lock()
	s.scans++
	current := &scan{number: s.scans}
	s.mu.Unlock()

	err := read(current)

	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.failed[current.number], s.read = true, s.read-current.features
	} else {
		s.total.merge(&current.summary)
	}
	return err
}

// findRepeats marks the columns that have some value twice, however far apart.
func (s *Survey) findRepeats(ctx context.Context) error {
	open := map[uint64]*column{}
	for _, c := range append(s.total.list(), &s.total.id) {
		if !c.repeats && (c.identifying == s.total.features || c == &s.total.id) && c.identifying > 1 {
			open[c.seed] = c
		}
	}
	if len(open) == 0 {
		return nil
	}
	return s.ids.Visit(ctx, func(_ int, alike []pairing.Record) error {
		if len(alike) == 1 {
			return nil
		}
		times := 0
		for _, record := range alike {
			if !s.failed[record.Place] {
				times++
			}
		}
		if c := open[alike[0].Digest]; c != nil && times > 1 {
			s.mu.Lock()
			defer s.mu.Unlock()
			c.repeats = true
		}
		return nil
	})
}
