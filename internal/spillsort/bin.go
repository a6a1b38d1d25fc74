package spillsort

import (
	"context"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
)

// Bin is the rows that are sorted together.
type Bin struct {
	Name string
	// Rows and Bytes count all of them. Shared cells take no bytes.
	Rows, Bytes int64

	sorter *Sorter
	key    KeyFunc
	// blocks index the spilled rows, and records the others.
	blocks  []block
	records []record
}

// Range is the rows of a bin between two keys, in no fixed order. A bin that never spilled is one range.
// It and its rows are valid only during the call that receives it.
type Range struct {
	// Share is the part of the sorter's memory that was taken to read the rows back, or 0.
	Share float64

	bin     *Bin
	records []record
}

// Ranges passes each range to visit, in the order of their keys. It may be called once, and for several bins at a time.
func (b *Bin) Ranges(ctx context.Context, visit func(*Range) error) error {
	if len(b.blocks) == 0 {
		whole := &Range{bin: b, records: b.records}
		b.records = nil
		return visit(whole)
	}
	for _, spilled := range cutIntoRanges(b.blocks, b.sorter.budget.Bytes*3/4) {
		if err := b.visitSpilled(ctx, spilled, visit); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bin) visitSpilled(ctx context.Context, spilled spilledRange, visit func(*Range) error) error {
	release, err := b.sorter.loading.Claim(ctx, spilled.memory)
	if err != nil {
		return err
	}
	defer release()
	memory, err := b.sorter.rangeMemory(spilled.size())
	if err != nil {
		return err
	}
	defer b.sorter.keep(memory)
	records, err := b.load(ctx, spilled, memory)
	if err != nil {
		return err
	}
	return visit(&Range{Share: min(float64(spilled.memory)/float64(b.sorter.budget.Bytes), 1), bin: b, records: records})
}

// rangeMemory returns that of the last range if it suits, as ranges are much alike and fresh pages cost as much as filling them.
func (s *Sorter) rangeMemory(size int) ([]byte, error) {
	if kept := s.kept.Swap(nil); kept != nil {
		if size <= len(*kept) && len(*kept) <= size+size/8 {
			return *kept, nil
		}
		scratch.Unmap(*kept)
	}
	return scratch.Map(size + size/16)
}

// keep sets a range's memory aside for the next.
func (s *Sorter) keep(memory []byte) {
	if earlier := s.kept.Swap(&memory); earlier != nil {
		scratch.Unmap(*earlier)
	}
}

// Len counts the rows.
func (r *Range) Len() int { return len(r.records) }

// Tag is that of the ith row.
func (r *Range) Tag(i int32) uint64 { return r.records[i].tag() }

// Each visits every row, on all cores. It suits work that reads as little of a row as a key does.
func (r *Range) Each(visit func(i int, tag uint64, row parquetrow.Row)) {
	r.bin.sorter.eachHead(r.records, visit)
}

// Retain drops the rows that keep refuses, and numbers the others anew.
func (r *Range) Retain(keep func(i int) bool) {
	n := 0
	for i, kept := range r.records {
		if keep(i) {
			r.records[n] = kept
			n++
		}
	}
	r.records = r.records[:n]
}

// Read passes the rows with these numbers to visit, in that order and a few at a time. Several goroutines may call it.
func (r *Range) Read(numbers []int32, visit func([]parquetrow.Row) error) error {
	chosen := make([]record, len(numbers))
	for i, n := range numbers {
		chosen[i] = r.records[n]
	}
	var rows [fetchedRows]parquetrow.Row
	for _, run := range fetching(chosen, int(r.bin.Bytes/r.bin.Rows)) {
		for i, record := range run {
			rows[i] = record.row()
		}
		if err := visit(rows[:len(run)]); err != nil {
			return err
		}
	}
	return nil
}

// eachHead visits records on all cores, for work that reads only what keys depend on.
func (s *Sorter) eachHead(records []record, visit func(i int, tag uint64, row parquetrow.Row)) {
	parallel.Ranges(len(records), func(from, to int) {
		for first, run := range fetching(records[from:to], s.keyBytes) {
			for i, r := range run {
				visit(from+first+i, r.tag(), r.row())
			}
		}
	})
}
