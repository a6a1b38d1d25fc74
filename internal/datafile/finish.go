package datafile

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
)

// openFileMemory is what an upload to an object store buffers.
const openFileMemory = 16 << 20

// finishing is one call of Finish.
type finishing struct {
	*Writer
	keep func(tag uint64, row Row) bool
	// loading and encoding bound the memory of the stretches and of the row groups in hand.
	loading, encoding *allowance
	allRows, allBytes int64
	rowsDone          atomic.Int64
	sortOrder         int
}

// allowance shares out memory. A claim for more than there is gets all of it.
type allowance struct {
	size int64
	free *semaphore.Weighted
}

func newAllowance(size int64) *allowance { return &allowance{size, semaphore.NewWeighted(size)} }

func (a *allowance) claim(ctx context.Context, bytes int64) (release func(), err error) {
	bytes = min(bytes, a.size)
	return func() { a.free.Release(bytes) }, a.free.Acquire(ctx, bytes)
}

// encoders is how many row groups to have in hand for a share of the cores. It is
// more than the cores, as each group also waits for its turn to be written.
func encoders(share float64) int { return int(math.Ceil(2 * float64(parallel.Workers()) * share)) }

// Finish writes the rows that keep accepts, or all if it is nil, and returns
// durable files. keep sees each row once, from any goroutine, and may read only its
// id and spatial columns. After an error no file is left.
func (w *Writer) Finish(ctx context.Context, keep func(tag uint64, row Row) bool) ([]*manifest.File, error) {
	lanes, err := w.collect(ctx)
	if err != nil {
		return nil, err
	}
	f := &finishing{
		Writer: w, keep: keep, sortOrder: w.declaredOrder(),
		loading: newAllowance(w.limit), encoding: newAllowance(max(w.limit/3, 2*maxGroupBytes)),
	}
	for _, l := range lanes {
		f.allRows, f.allBytes = f.allRows+l.rows, f.allBytes+l.bytes
	}
	// More lanes than cores are open, so that some encode while others wait for storage.
	open := 2 * min(int(max(w.limit/4/openFileMemory, 1)), parallel.Workers())
	if f.allBytes < maxGroupBytes {
		open = max(open, 16)
	}
	err = parallel.Each(ctx, len(lanes), open, func(ctx context.Context, _, i int) error {
		share := float64(lanes[i].bytes+1) / float64(f.allBytes+1)
		if i == len(lanes)-1 {
			share = max(share, 0.5) // No other lane will take the cores that come free.
		}
		return f.writeLane(ctx, lanes[i], encoders(share))
	})
	if err != nil {
		w.dataset.Table.Discard(ctx, w.written)
		return nil, err
	}
	slices.SortFunc(w.written, func(a, b *manifest.File) int { return strings.Compare(a.Path, b.Path) })
	return w.written, nil
}

// collect leaves every row in memory or every row on disk, and returns the lanes, largest first.
func (w *Writer) collect(ctx context.Context) ([]*lane, error) {
	if w.lost != nil {
		return nil, w.lost
	}
	lanes := slices.Collect(maps.Values(w.lanes))
	if slices.ContainsFunc(lanes, func(l *lane) bool { return len(l.blocks) > 0 }) {
		err := parallel.Each(ctx, len(w.inputs), parallel.Workers(), func(_ context.Context, _, i int) error {
			buffer := w.inputs[i].detach()
			defer buffer.free()
			return w.spill(buffer, &w.inputs[i].spill)
		})
		if err != nil {
			return nil, err
		}
	}
	parts := map[*lane][][]record{}
	for _, in := range w.inputs {
		for _, buffered := range in.buffer.lanes {
			l := buffered.lane
			parts[l] = append(parts[l], buffered.records)
			l.rows, l.bytes = l.rows+int64(len(buffered.records)), l.bytes+buffered.bytes
		}
		in.buffer.lanes = nil
		clear(in.buffer.recent[:])
	}
	for l, records := range parts {
		l.records = slices.Concat(records...)
	}
	slices.SortFunc(lanes, func(a, b *lane) int { return cmp.Or(cmp.Compare(b.bytes, a.bytes), strings.Compare(a.key, b.key)) })
	return lanes, nil
}
