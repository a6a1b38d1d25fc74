package datafile

import (
	"context"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
)

// openFileMemory is what an upload to an object store buffers.
const openFileMemory = 16 << 20

// output is what the bins of one Finish share.
type output struct {
	dataset  *Dataset
	opts     WriteOptions
	settings Settings
	shared   *parquetrow.SharedCells
	keep     func(tag uint64, row parquetrow.Row) bool
	// encoding bounds the memory of the row groups in hand.
	encoding *scratch.Allowance
	rows     int64
	rowsDone atomic.Int64
	created  fileLog
}

// encoders is how many row groups to have in hand for a share of the cores. It is
// more than the cores, as each group also waits for its turn to be written.
func encoders(share float64) int { return int(math.Ceil(2 * float64(parallel.Workers()) * share)) }

// Finish writes the rows that keep accepts, or all if it is nil, and returns durable files. They lie in tbl,
// which is the dataset's table or one like it that was created since. keep sees each row once, from
// any goroutine, and may read only its id and spatial columns. After an error no file is left.
func (w *Writer) Finish(ctx context.Context, tbl *lake.Table, keep func(tag uint64, row parquetrow.Row) bool) ([]*manifest.File, error) {
	bins, err := w.sorter.Bins(ctx)
	if err != nil {
		return nil, err
	}
	out := &output{
		dataset: w.dataset.At(tbl), opts: w.opts, settings: w.settings, shared: w.shared, keep: keep,
		encoding: scratch.NewAllowance(max(w.limit/3, 2*maxGroupBytes)),
	}
	var bytes int64
	for _, bin := range bins {
		out.rows, bytes = out.rows+bin.Rows, bytes+bin.Bytes
	}
	// More bins than cores are open, so that some encode while others wait for storage.
	open := 2 * min(int(max(w.limit/4/openFileMemory, 1)), parallel.Workers())
	if bytes < maxGroupBytes {
		open = max(open, 16)
	}
	err = parallel.Each(ctx, len(bins), open, func(ctx context.Context, _, i int) error {
		share := float64(bins[i].Bytes+1) / float64(bytes+1)
		if i == len(bins)-1 {
			share = max(share, 0.5) // No other bin will take the cores that come free.
		}
		writer := &binWriter{out: out, bin: bins[i], to: w.destinations[bins[i].Name], workers: encoders(share)}
		return writer.write(ctx)
	})
	written := out.created.files
	if err != nil {
		tbl.Discard(ctx, written)
		return nil, err
	}
	slices.SortFunc(written, func(a, b *manifest.File) int { return strings.Compare(a.Path, b.Path) })
	return written, nil
}
