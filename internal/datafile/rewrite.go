package datafile

import (
	"cmp"
	"context"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/sortkeys"
)

// Edit may change a row: it sets values on the builder, which holds the row, and returns true.
// s describes the row's file.
type Edit func(s *Spatial, b *Builder, row Row) (changed bool, err error)

// Within returns a dataset whose rewrites size their row groups to suit the rest of one partition.
func (f *Dataset) Within(surroundings sortkeys.Surroundings) *Dataset {
	within := *f
	within.surroundings = surroundings
	return &within
}

// Rewrite writes the live rows of files anew, after an edit if there is one, and
// checks that every row is accounted for. It commits nothing. Without an order, each file
// that declares one keeps it, and the others are packed. If files cannot be read, the error has their Faults.
func (f *Dataset) Rewrite(ctx context.Context, env job.Env, order sortkeys.Order, files []*manifest.File, edit Edit) ([]*manifest.File, error) {
	writer, err := f.NewWriter(env, order)
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	writer.settings.Limits.Surroundings = f.surroundings
	sorted := map[*manifest.File]*sortedFile{}
	for _, file := range files {
		if order == "" && f.IsSorted(file) {
			sorted[file] = f.newSortedFile(file)
		}
	}
	return writer.rewrite(ctx, files, sorted, edit)
}

func (w *Writer) rewrite(ctx context.Context, files []*manifest.File, sorted map[*manifest.File]*sortedFile, edit Edit) ([]*manifest.File, error) {
	f, env := w.dataset, w.env
	workers := make([]rewriter, parallel.Workers())
	for i := range workers {
		workers[i] = rewriter{input: w.NewInput(), builder: f.NewBuilder()}
	}
	_, lastUpdated := f.lineage()
	listed := RowsIn(files)
	var done atomic.Int64
	var unread FaultLog
	opts := ScanOptions{Memory: env.Memory / 4, SpillDir: env.SpillDir, OnFileError: unread.Note}
	stats, err := f.Scan(ctx, files, opts, func(n int, batch *Batch) error {
		if len(unread.Faults()) > 0 {
			return nil // Nothing will be written. Reading on finds all the bad files in one pass.
		}
		w := &workers[n]
		w.input.setOrigin(origin{f.SpatialOf(batch), sorted[batch.File]})
		if edit != nil {
			if err := w.apply(edit, batch.Rows, lastUpdated); err != nil {
				return err
			}
		}
		if err := w.input.Add(batch.Rows, w.tagsOf(batch)); err != nil {
			return err
		}
		env.Report(job.Progress{Stage: "read", Done: done.Add(int64(len(batch.Rows))), Total: listed, Unit: job.Rows})
		return nil
	})
	if err := cmp.Or(err, unread.Faults().Err()); err != nil {
		return nil, err
	}
	written, err := w.Finish(ctx, nil)
	if err != nil {
		return nil, err
	}
	if live := stats.RowsRead - stats.RowsDeleted; RowsIn(written) != live {
		f.Table.Discard(ctx, written)
		return nil, fault.Errorf(fault.Corrupt, "table %s: read %d rows but wrote %d, so nothing was committed; please report this",
			f.Table.Name(), live, RowsIn(written))
	}
	return written, nil
}

// rewriter is one goroutine of a rewrite.
type rewriter struct {
	input   *Input
	builder *Builder
	edited  []byte
	tags    []uint64
}

func (w *rewriter) tagsOf(batch *Batch) []uint64 {
	if w.input.origin.sorted == nil {
		return nil
	}
	w.tags = w.tags[:0]
	for _, position := range batch.Positions {
		w.tags = append(w.tags, uint64(position))
	}
	return w.tags
}

// apply replaces the rows that an edit changes. They are valid until the next call.
func (w *rewriter) apply(edit Edit, rows []Row, lastUpdated *Leaf) error {
	w.edited = recycle(w.edited)
	for i, row := range rows {
		w.builder.Load(row)
		changed, err := edit(w.input.origin.spatial, w.builder, row)
		if err != nil {
			return err
		}
		if !changed {
			continue
		}
		if lastUpdated != nil {
			w.builder.SetNull(lastUpdated) // Null takes the sequence number of the commit.
		}
		start := len(w.edited)
		if w.edited, err = w.builder.AppendTo(w.edited); err != nil {
			return err
		}
		rows[i] = w.edited[start:]
		if sorted := w.input.origin.sorted; sorted != nil {
			sorted.noteEdit(row, rows[i])
		}
	}
	return nil
}

// RowsIn sums the rows of files, deleted ones included.
func RowsIn(files []*manifest.File) (rows int64) {
	for _, file := range files {
		rows += file.Rows
	}
	return rows
}
