// Package spillsort sorts more rows than fit in memory.
//
// Rows are added to bins, and each bin comes back as ranges of keys, in order, that
// fit in memory. The order within a range is left to the caller. A row is spilled
// at most once. Rows lie outside Go's heap, and their addresses never leave the package.
package spillsort

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/sortkeys"
)

const (
	// MaxRowSize keeps a row within one Parquet page.
	MaxRowSize = 1 << 30
	// rowOverhead and binOverhead are the heap that sorting needs beside the rows.
	rowOverhead = 96
	binOverhead = 256

	firstSlab = 64 << 10
	maxSlab   = 4 << 20
)

// MemoryFor is the memory with which a Sorter takes these rows without spilling.
func MemoryFor(rows, bytes int64) int64 {
	return bytes + rows*(recordHeader+rowOverhead) + int64(parallel.Workers())*maxSlab
}

// KeyFunc gives a row its place in its bin. It may read only the leaves that are not shared.
type KeyFunc func(tag uint64, row parquetrow.Row) sortkeys.Key

// Sorter holds rows from any number of inputs. Those beyond its memory go to disk in sorted runs.
type Sorter struct {
	budget   scratch.Budget
	shared   *parquetrow.SharedCells
	keyBytes int
	// loading bounds the memory of the ranges that are read back at once.
	loading *scratch.Allowance
	kept    atomic.Pointer[[]byte]

	mu       sync.Mutex
	released *sync.Cond
	held     int64
	spilling int
	inputs   []*Input
	bins     map[string]*Bin
	// lost is why a spill failed. Its rows are gone, so Bins must fail too.
	lost error
}

// New returns a sorter that must be closed. The rows that it gives back lack the cells that shared holds.
// keyBytes is a hint of how much of a row's start a key depends on, or 0.
func New(budget scratch.Budget, shared *parquetrow.SharedCells, keyBytes int) *Sorter {
	s := &Sorter{
		budget: budget, shared: shared, keyBytes: cmp.Or(keyBytes, maxFetched),
		loading: scratch.NewAllowance(budget.Bytes), bins: map[string]*Bin{},
	}
	s.released = sync.NewCond(&s.mu)
	return s
}

// Close frees the memory and the spill files. No call may be in progress.
func (s *Sorter) Close() {
	for _, in := range s.inputs {
		in.detach().free()
		in.spill.close()
	}
	if kept := s.kept.Swap(nil); kept != nil {
		scratch.Unmap(*kept)
	}
	s.inputs, s.bins = nil, nil
}

func (s *Sorter) bin(name string, newBin func(name string) (KeyFunc, error)) (*Bin, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.bins[name] == nil {
		key, err := newBin(name)
		if err != nil {
			return nil, err
		}
		s.bins[name] = &Bin{Name: name, sorter: s, key: key}
	}
	return s.bins[name], nil
}

// reserve makes room by spilling the fullest input. A row larger than the limit is let in alone.
func (s *Sorter) reserve(size int64) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.held+size > s.budget.Bytes {
		fullest := slices.MaxFunc(s.inputs, func(a, b *Input) int { return cmp.Compare(a.held.Load(), b.held.Load()) })
		held := fullest.held.Load()
		if s.spilling > 0 && held < s.budget.Bytes/int64(4*parallel.Workers()) {
			s.released.Wait()
			continue
		}
		if held == 0 {
			break
		}
		if err := s.spillUnlocked(fullest); err != nil {
			return err
		}
	}
	s.held += size
	return nil
}

// spillUnlocked is called with s.mu held, and lets go of it while it writes.
func (s *Sorter) spillUnlocked(in *Input) (err error) {
	s.spilling++
	s.mu.Unlock()
	buffer := in.detach()
	defer func() {
		freed := buffer.free()
		s.mu.Lock()
		s.spilling--
		s.held -= freed
		s.lost = cmp.Or(s.lost, err)
		s.released.Broadcast()
	}()
	return s.spill(buffer, &in.spill)
}

// Bins ends the adding, and returns the bins, largest first. Every row is then in memory, or every row on disk.
func (s *Sorter) Bins(ctx context.Context) ([]*Bin, error) {
	if s.lost != nil {
		return nil, s.lost
	}
	bins := slices.Collect(maps.Values(s.bins))
	if slices.ContainsFunc(bins, func(bin *Bin) bool { return len(bin.blocks) > 0 }) {
		err := parallel.Each(ctx, len(s.inputs), parallel.Workers(), func(_ context.Context, _, i int) error {
			buffer := s.inputs[i].detach()
			defer buffer.free()
			return s.spill(buffer, &s.inputs[i].spill)
		})
		if err != nil {
			return nil, err
		}
	}
	parts := map[*Bin][][]record{}
	for _, in := range s.inputs {
		for _, buffered := range in.buffer.bins {
			bin := buffered.bin
			parts[bin] = append(parts[bin], buffered.records)
			bin.Rows, bin.Bytes = bin.Rows+int64(len(buffered.records)), bin.Bytes+buffered.bytes
		}
		in.buffer.bins = nil
		clear(in.buffer.recent[:])
	}
	for bin, records := range parts {
		bin.records = slices.Concat(records...)
	}
	slices.SortFunc(bins, func(a, b *Bin) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), strings.Compare(a.Name, b.Name)) })
	return bins, nil
}
