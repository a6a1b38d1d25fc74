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

	columns  []columnReader
	prefetch []byte
	pages    pageMemory
	data     []byte
	starts   []int
	batch    Batch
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
	r.data = scratch.Recycle(r.data)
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
		r.assemble(p.shape, n)
		bytes := batchBytes
		if r.pages.hasMapped() {
			bytes *= 8 // Each batch pays to bring those pages back.
		}
		r.batchRows = min(max(n*bytes/len(r.data), 1), 4*r.batchRows, maxBatchRows)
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

// assemble turns the next n rows of every column into the batch's rows.
func (r *Reader) assemble(shape *Shape, n int) {
	r.starts = scratch.Resize(r.starts, n+1)
	data := r.data[:0]
	for i := range n {
		start := len(data)
		r.starts[i] = start
		data = append(data, make([]byte, shape.headSize)...)
		for _, leaf := range shape.variable {
			switch c := &r.columns[leaf.Index]; {
			case c.blank && leaf.Repeated:
				data = appendShort(data, nullCell)
			case c.blank:
			case leaf.Repeated:
				data = c.appendRepeated(data)
			default:
				def := c.defs[c.level]
				if c.level++; def == leaf.maxDef {
					var value []byte
					value, c.values = cutPlain(c.values, 0)
					data = appendShort(data, value)
				}
				data[start+leaf.slot] = def
			}
			le.PutUint32(data[start+leaf.slot+1:], uint32(len(data)-start))
		}
	}
	r.starts[n], r.data = len(data), data
	r.batch.Rows = scratch.Resize(r.batch.Rows, n)
	for i := range r.batch.Rows {
		r.batch.Rows[i] = data[r.starts[i]:r.starts[i+1]:r.starts[i+1]]
	}
	for i := range r.columns {
		if c := &r.columns[i]; c.leaf.isFixed() && !c.blank {
			c.scatter(r.batch.Rows)
		}
	}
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
