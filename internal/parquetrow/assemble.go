package parquetrow

import (
	"math/bits"

	"github.com/geoberg/geoberg/internal/scratch"
)

// rowAssembler makes a batch of rows. It works a column at a time, as such loops keep all that they need in registers.
type rowAssembler struct {
	data []byte
	// starts and ends say where each row begins in data, and where its next cell goes.
	starts, ends []int
}

// span is one row's part of a repeated column.
type span struct{ levels, bytes int }

// assemble turns the next rows of every column into rows. They last until the next call.
func (a *rowAssembler) assemble(rows []Row, shape *Shape, columns []columnReader) {
	a.starts, a.ends = scratch.Resize(a.starts, len(rows)), scratch.Resize(a.ends, len(rows))
	sizes, least := a.ends, shape.headSize
	clear(sizes)
	for _, leaf := range shape.variable {
		switch c := &columns[leaf.Index]; {
		case c.blank && leaf.Repeated:
			least += len(nullCell)
		case c.blank:
		case leaf.Repeated:
			c.measureRepeated(sizes)
		default:
			c.measureArrays(sizes)
		}
	}
	total := 0
	for i, size := range sizes {
		// The gap after each row takes what copyShort writes too much.
		a.starts[i], a.ends[i], total = total, total+shape.headSize, total+least+size+shortBytes
	}
	a.data = scratch.Resize(a.data, total)
	clear(a.data)
	for _, leaf := range shape.variable {
		switch c := &columns[leaf.Index]; {
		case c.blank:
			a.addBlank(leaf)
		case leaf.Repeated:
			a.addRepeated(c)
		default:
			a.addArrays(c)
		}
	}
	for i, start := range a.starts {
		rows[i] = a.data[start:a.ends[i]:a.ends[i]]
	}
	for i := range columns {
		if c := &columns[i]; c.leaf.isFixed() && !c.blank {
			a.addFixed(c)
		}
	}
}

func (c *columnReader) measureArrays(sizes []int) {
	values, maxDef, at := c.values, c.leaf.maxDef, 0
	for i, def := range c.defs[:len(sizes)] {
		if def == maxDef {
			size := sizeAt(values, at)
			sizes[i], at = sizes[i]+size, at+4+size
		}
	}
}

func (c *columnReader) measureRepeated(sizes []int) {
	c.spans = scratch.Resize(c.spans, len(sizes))
	spans, reps, defs, values, width := c.spans, c.reps, c.defs, c.values, c.leaf.physical.width
	complete := count(defs, c.leaf.maxDef) == len(defs)
	level, at := 0, 0
	for i := range spans {
		levels := 1 + beforeZero(reps[level+1:])
		present := levels
		if !complete {
			present = count(defs[level:level+levels], c.leaf.maxDef)
		}
		bytes := plainSize(values[at:], present, width)
		spans[i], level, at = span{levels, bytes}, level+levels, at+bytes
		sizes[i] += 4 + 2*levels + bytes
	}
}

// beforeZero counts the levels that come before the first 0, or the end.
func beforeZero(levels []byte) (n int) {
	for ; n+8 <= len(levels); n += 8 {
		word := le.Uint64(levels[n : n+8 : n+8])
		if zeros := (word - eachByte) &^ word & (0x80 * eachByte); zeros != 0 {
			return n + bits.TrailingZeros64(zeros)/8
		}
	}
	for n < len(levels) && levels[n] != 0 {
		n++
	}
	return n
}

func (a *rowAssembler) addBlank(leaf *Leaf) {
	data, ends, slot := a.data, a.ends[:len(a.starts)], leaf.slot+1
	for i, start := range a.starts {
		if leaf.Repeated {
			ends[i] += copy(data[ends[i]:], nullCell)
		}
		putSize(data, start+slot, ends[i]-start)
	}
}

func (a *rowAssembler) addArrays(c *columnReader) {
	n := len(a.starts)
	data, ends, defs, values, slot, maxDef, at := a.data, a.ends[:n], c.defs[:n], c.values, c.leaf.slot, c.leaf.maxDef, 0
	for i, start := range a.starts {
		if defs[i] == maxDef {
			size := sizeAt(values, at)
			copyShort(data, ends[i], values, at+4, size)
			ends[i], at = ends[i]+size, at+4+size
		}
		head := data[start+slot : start+slot+5 : start+slot+5]
		head[0] = defs[i]
		le.PutUint32(head[1:], uint32(ends[i]-start))
	}
	c.level, c.values = n, values[at:]
}

func (a *rowAssembler) addRepeated(c *columnReader) {
	data, slot, level, at := a.data, c.leaf.slot+1, 0, 0
	for i, s := range c.spans {
		start, end := a.starts[i], a.ends[i]
		putSize(data, end, s.levels)
		copyShort(data, end+4, c.reps, level, s.levels)
		copyShort(data, end+4+s.levels, c.defs, level, s.levels)
		end += 4 + 2*s.levels
		copy(data[end:end+s.bytes], c.values[at:at+s.bytes])
		a.ends[i], level, at = end+s.bytes, level+s.levels, at+s.bytes
		putSize(data, start+slot, end+s.bytes-start)
	}
	c.level, c.values = level, c.values[at:]
}

func (a *rowAssembler) addFixed(c *columnReader) {
	n := len(a.starts)
	data, defs, values, slot, maxDef, width := a.data, c.defs[:n], c.values, c.leaf.slot, c.leaf.maxDef, c.leaf.physical.width
	at := 0
	if width == 8 && count(defs, maxDef) == n {
		for _, start := range a.starts {
			head := data[start+slot : start+slot+9 : start+slot+9]
			head[0], at = maxDef, at+8
			le.PutUint64(head[1:], le.Uint64(values[at-8:at:at]))
		}
	} else {
		for i, start := range a.starts {
			if data[start+slot] = defs[i]; defs[i] == maxDef {
				copyFixed(data[start+slot+1:], values[at:], width)
				at += width
			}
		}
	}
	c.level, c.values = n, values[at:]
}
