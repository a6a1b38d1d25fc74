package datafile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// columnReader decodes one column chunk into the table's levels and type, a few rows at a time.
type columnReader struct {
	leaf   *Leaf
	source leafSource
	// chunk is nil for a leaf that is the same in every row.
	chunk file.ColumnChunkReader
	// remaining counts the levels that the chunk has yet to give.
	remaining int64

	// Decoded and not yet dropped. Values are in fixed or in arrays, by the leaf's type.
	reps, defs []byte
	fixed      []byte
	arrays     []parquet.ByteArray
	// The first kept arrays are copies in store. The rest point into the current page.
	kept         int
	store, spare []byte
	// level and value say how far the rows have used the above.
	level, value int

	rawReps, rawDefs []int16
	rawWords         []uint64
	rawArrays        []parquet.ByteArray
	rawFixed         []parquet.FixedLenByteArray
}

func (c *columnReader) reset(leaf *Leaf, source leafSource, chunk file.ColumnChunkReader, levels int64) {
	c.leaf, c.source, c.chunk, c.remaining = leaf, source, chunk, levels
	c.reps, c.defs, c.fixed, c.arrays = c.reps[:0], c.defs[:0], c.fixed[:0], c.arrays[:0]
	c.kept, c.level, c.value = 0, 0, 0
}

// close lets go of the pages.
func (c *columnReader) close() {
	if c.chunk != nil {
		_ = c.chunk.Close() // It only releases memory.
	}
	c.chunk = nil
	clear(c.arrays[:cap(c.arrays)])
	clear(c.rawArrays[:cap(c.rawArrays)])
	clear(c.rawFixed[:cap(c.rawFixed)])
	c.store, c.spare = recycle(c.store), recycle(c.spare)
}

var errShortColumn = errors.New("a column has fewer rows than its row group")

// fill drops what the rows have used, and decodes until n whole rows are at hand.
func (c *columnReader) fill(n int) error {
	c.reps, c.defs = dropFront(c.reps, min(c.level, len(c.reps))), dropFront(c.defs, c.level)
	if width := c.leaf.physical.width; width > 0 {
		c.fixed = dropFront(c.fixed, c.value*width)
	} else {
		c.arrays, c.kept = dropFront(c.arrays, c.value), max(c.kept-c.value, 0)
	}
	c.level, c.value = 0, 0

	if c.chunk == nil {
		c.appendLevels(n, nil, nil)
		c.appendConstants(0)
		return nil
	}
	for {
		starts, wanted := len(c.defs), n
		if c.leaf.Repeated {
			// A repeated leaf's row ends only where the next begins.
			starts, wanted = count(c.reps, 0), n+1
		}
		if starts >= wanted || starts == n && c.remaining == 0 {
			return nil
		}
		if c.remaining == 0 {
			return errShortColumn
		}
		levels := wanted - starts
		if c.leaf.Repeated {
			levels = max(levels*((len(c.defs)+starts)/max(starts, 1)+1), len(c.defs)/4)
		}
		if err := c.decode(int(min(int64(levels), c.remaining))); err != nil {
			return fmt.Errorf("column %s: %w", c.leaf.Name, err)
		}
	}
}

func count(levels []byte, level byte) int { return bytes.Count(levels, []byte{level}) }

func dropFront[T any](s []T, n int) []T { return s[:copy(s, s[n:])] }

// decode reads up to n levels and their values.
func (c *columnReader) decode(n int) error {
	c.keepArrays()
	c.rawReps, c.rawDefs = resize(c.rawReps, n), resize(c.rawDefs, n)
	levels, fixed, arrays, err := c.readRaw(n)
	if err = errors.Join(err, c.chunk.Err()); err != nil {
		return err
	}
	if levels == 0 {
		return errShortColumn
	}
	c.remaining -= int64(levels)
	column := c.chunk.Descriptor()
	var reps, defs []int16
	if column.MaxRepetitionLevel() > 0 {
		reps = c.rawReps[:levels]
	}
	if column.MaxDefinitionLevel() > 0 {
		defs = c.rawDefs[:levels]
	}
	first := len(c.defs)
	c.appendLevels(levels, reps, defs)
	if count(c.defs[first:], unset) > 0 {
		return errors.New("a required value is null")
	}
	if c.source.missing {
		c.appendConstants(first)
		return nil
	}
	if c.appendValues(fixed, arrays) != count(c.defs[first:], c.leaf.maxDef) {
		return errors.New("its values do not match its levels")
	}
	return nil
}

// keepArrays copies the values that are still needed out of a page that the next read may replace.
func (c *columnReader) keepArrays() {
	if c.kept == len(c.arrays) {
		return
	}
	if c.kept == 0 {
		c.store, c.spare = recycle(c.spare), c.store
	}
	for i := c.kept; i < len(c.arrays); i++ {
		start := len(c.store)
		c.store = append(c.store, c.arrays[i]...)
		c.arrays[i] = c.store[start:]
	}
	c.kept = len(c.arrays)
}

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, defs, reps []int16) (int64, int, error)
}

func readFixed[T any](c *columnReader, chunk batchReader[T], n int) (levels int, fixed []byte, _ []parquet.ByteArray, err error) {
	width := int(unsafe.Sizeof(*new(T)))
	c.rawWords = resize(c.rawWords, n*width/8+1)
	memory := unsafe.Pointer(&c.rawWords[0])
	read, values, err := chunk.ReadBatch(int64(n), unsafe.Slice((*T)(memory), n), c.rawDefs, c.rawReps)
	return int(read), unsafe.Slice((*byte)(memory), values*width), nil, err
}

func (c *columnReader) readRaw(n int) (levels int, fixed []byte, arrays []parquet.ByteArray, err error) {
	switch chunk := c.chunk.(type) {
	case *file.BooleanColumnChunkReader:
		return readFixed(c, chunk, n)
	case *file.Int32ColumnChunkReader:
		return readFixed(c, chunk, n)
	case *file.Int64ColumnChunkReader:
		return readFixed(c, chunk, n)
	case *file.Int96ColumnChunkReader:
		return readFixed(c, chunk, n)
	case *file.Float32ColumnChunkReader:
		return readFixed(c, chunk, n)
	case *file.Float64ColumnChunkReader:
		return readFixed(c, chunk, n)
	case *file.FixedLenByteArrayColumnChunkReader:
		c.rawFixed = resize(c.rawFixed, n)
		read, values, err := chunk.ReadBatchInPage(int64(n), c.rawFixed, c.rawDefs, c.rawReps)
		c.rawArrays = resize(c.rawArrays, values)
		for i := range c.rawArrays {
			c.rawArrays[i] = parquet.ByteArray(c.rawFixed[i])
		}
		return int(read), nil, c.rawArrays, err
	case *file.ByteArrayColumnChunkReader:
		c.rawArrays = resize(c.rawArrays, n)
		read, values, err := chunk.ReadBatchInPage(int64(n), c.rawArrays, c.rawDefs, c.rawReps)
		return int(read), nil, c.rawArrays[:values], err
	}
	return 0, nil, nil, fmt.Errorf("unknown Parquet type %s", c.chunk.Type())
}

// appendLevels translates n of the file's levels. Nil levels are all zero.
func (c *columnReader) appendLevels(n int, reps, defs []int16) {
	if c.source.missing && reps != nil {
		// The sibling may repeat further down, where this leaf does not.
		n = 0
		for i, rep := range reps {
			if rep <= int16(c.source.maxRep) {
				reps[n], defs[n] = rep, defs[i]
				n++
			}
		}
	}
	first := len(c.defs)
	c.defs = slices.Grow(c.defs, n)[:first+n]
	added, translate := c.defs[first:], c.source.defs
	if defs == nil {
		for i := range added {
			added[i] = translate[0]
		}
	} else {
		for i, def := range defs[:len(added)] {
			added[i] = translate[def]
		}
	}
	if !c.leaf.Repeated {
		return
	}
	c.reps = slices.Grow(c.reps, n)[:first+n]
	added = c.reps[first:]
	clear(added)
	for i, rep := range reps[:min(n, len(reps))] {
		added[i] = byte(rep)
	}
}

func (c *columnReader) appendConstants(firstLevel int) {
	if c.source.constant == nil {
		return
	}
	for range count(c.defs[firstLevel:], c.leaf.maxDef) {
		if c.leaf.physical.width > 0 {
			c.fixed = append(c.fixed, c.source.constant...)
		} else {
			c.arrays = append(c.arrays, c.source.constant)
		}
	}
}

// appendValues takes values in the file's type, in one of two forms, and returns their number.
func (c *columnReader) appendValues(fixed []byte, arrays []parquet.ByteArray) int {
	width, convert, before := c.leaf.physical.width, c.source.convert, len(c.fixed)
	switch {
	case width == 0:
		c.arrays = append(c.arrays, arrays...)
		return len(arrays)
	case convert == nil:
		c.fixed = append(c.fixed, fixed...)
		for _, value := range arrays {
			c.fixed = append(c.fixed, value...)
		}
	default:
		for value := range slices.Chunk(fixed, max(c.chunk.Type().ByteSize(), 1)) {
			c.fixed = convert(c.fixed, value)
		}
		for _, value := range arrays {
			c.fixed = convert(c.fixed, value)
		}
	}
	return (len(c.fixed) - before) / width
}
