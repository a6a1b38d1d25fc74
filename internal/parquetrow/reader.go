package parquetrow

import (
	"context"
	"fmt"

	"github.com/geoberg/geoberg/internal/scratch"
)

// Batch is some rows of one row group. Its memory is reused after the call that receives it.
type Batch struct {
	Group int
	Rows  []Row
	// Positions count the file's rows from 0, deleted ones included.
	Positions []int64
}

const (
	// A batch stays in the processor's cache while it is assembled and used.
	batchBytes   = 256 << 10
	maxBatchRows = 1024
)

// Reader assembles rows from columns. It belongs to one goroutine, and keeps its buffers between files.
type Reader struct {
	// Verify has each read check the rest of its row groups too.
	Verify bool
	// Pages bounds the pages on the heap, unless it is zero. Further ones go to its folder.
	Pages scratch.Budget

	columns   []columnReader
	prefetch  []byte
	pages     pageMemory
	assembler rowAssembler
	batch     Batch
	// batchRows follows the size of the rows just read from last.
	batchRows int
	last      *Source
	// unwanted reads the columns that only Verify needs.
	unwanted pageReader
}

// Read passes the rows of some row groups to visit. Leaves that are not wanted read as null; nil wants all.
func (r *Reader) Read(ctx context.Context, p *File, groups []int, wanted []*Leaf, visit func(*Batch) error) error {
	sources, columns := p.project(wanted)
	r.pages.limit, r.pages.spillDir = int(r.Pages.Bytes), r.Pages.Dir
	r.pages.failed = func(err error) { p.source.ioError.Store(&err) }
	fetched := columns
	if r.Verify {
		fetched = upTo(p.meta.Schema.NumColumns())
	}
	view, err := p.prefetch(groups, fetched, r.prefetch, &r.pages)
	if err != nil {
		return p.source.Blame(err)
	}
	r.prefetch, r.columns = view.data, scratch.Resize(r.columns, len(sources))
	defer r.release()
	if r.last != p.source {
		r.last, r.batchRows = p.source, 1
	}
	for _, group := range groups {
		if p.meta.RowGroups[group].NumRows == 0 {
			continue
		}
		if r.Verify {
			if err := r.verifyGroup(ctx, view, group, columns); err != nil {
				return err
			}
		}
		if err := r.readGroup(ctx, view, group, sources, visit); err != nil {
			return err
		}
		if r.pages.hasMapped() {
			r.release()
		}
	}
	return nil
}

// upTo lists the numbers below n.
func upTo(n int) []int {
	numbers := make([]int, n)
	for i := range numbers {
		numbers[i] = i
	}
	return numbers
}

// release lets go of the pages, and of what large rows took.
func (r *Reader) release() {
	for i := range r.columns {
		r.columns[i].close()
	}
	r.unwanted.close()
	r.pages.release()
	r.assembler.data = scratch.Recycle(r.assembler.data)
	clear(r.batch.Rows[:cap(r.batch.Rows)])
}

func (r *Reader) readGroup(ctx context.Context, view *prefetched, group int, sources []leafSource, visit func(*Batch) error) error {
	p, meta := view.File, view.meta.RowGroups[group]
	for i, source := range sources {
		if err := r.columns[i].open(view, group, p.shape.Leaves[i], source); err != nil {
			return p.source.Blame(fmt.Errorf("column %s: %w", p.shape.Leaves[i].Name, err))
		}
	}
	var err error
	for done := int64(0); err == nil && done < meta.NumRows; {
		n := int(min(int64(r.batchRows), meta.NumRows-done))
		if err := r.fill(n, done+int64(n) == meta.NumRows); err != nil {
			return p.source.Blame(err)
		}
		r.batch.Rows = scratch.Resize(r.batch.Rows, n)
		r.assembler.assemble(r.batch.Rows, p.shape, r.columns)
		bytes := batchBytes
		if r.pages.hasMapped() {
			bytes *= 8 // Each batch pays to bring those pages back.
		}
		r.batchRows = min(max(n*bytes/len(r.assembler.data), 1), 4*r.batchRows, maxBatchRows)
		r.batch.Group = group
		r.batch.Positions = scratch.Resize(r.batch.Positions, n)
		for i := range r.batch.Positions {
			r.batch.Positions[i] = p.firstRows[group] + done + int64(i)
		}
		p.inheritLineage(&r.batch)
		if err = visit(&r.batch); err == nil {
			err = context.Cause(ctx)
		}
		done += int64(n)
	}
	return err
}

// fill reads the next n rows of every column. After a row group's last, none may have more.
func (r *Reader) fill(n int, last bool) error {
	for i := range r.columns {
		c := &r.columns[i]
		if c.blank {
			continue
		}
		err := c.fill(n)
		if err == nil && last {
			err = c.checkEnd(n)
		}
		if err != nil {
			return fmt.Errorf("column %s: %w", c.leaf.Name, err)
		}
	}
	return nil
}

// inheritLineage fills in the row ids and sequence numbers that format 3 leaves implicit.
func (p *File) inheritLineage(batch *Batch) {
	rowID, sequence := p.shape.Lineage()
	if rowID == nil || p.binding.FirstRowID == nil {
		return
	}
	inherit := func(l *Leaf, row Row, value int64) {
		if row[l.slot] != l.maxDef {
			row[l.slot] = l.maxDef
			le.PutUint64(row[l.slot+1:], uint64(value))
		}
	}
	for i, row := range batch.Rows {
		inherit(rowID, row, *p.binding.FirstRowID+batch.Positions[i])
		inherit(sequence, row, p.binding.Sequence)
	}
}
