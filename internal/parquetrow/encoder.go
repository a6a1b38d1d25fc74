package parquetrow

import (
	"bytes"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/geoberg/geoberg/internal/scratch"
)

// Encoder turns rows into the column chunks of one row group. Rows already hold
// PLAIN values, which every reader supports, so a page is made by copying.
type Encoder struct {
	shape    *Shape
	settings Settings
	rows     int
	chunks   []chunkEncoder

	levels, indexes, compressed []byte
}

type chunkEncoder struct {
	// The page in the making.
	reps, defs, values []byte

	dictionary            dictionary
	dictionaryOut, out    storedPages
	pageCounts            map[parquet.Encoding]int32
	levelCount, plainSize int64
	bloom                 bloomBuilder
	stats                 columnStats
}

// storedPages are pages as a file holds them, with the checksums of their headers for its seal.
type storedPages struct {
	bytes      []byte
	headerSums checksums
}

func (s *storedPages) reset() { s.bytes, s.headerSums = s.bytes[:0], s.headerSums[:0] }

var encoderPool = sync.Pool{New: func() any { return new(Encoder) }}

// NewEncoder returns an encoder that should be released.
func NewEncoder(shape *Shape, settings Settings) *Encoder {
	e := encoderPool.Get().(*Encoder)
	e.shape, e.settings, e.rows = shape, settings, 0
	if len(e.chunks) != len(shape.Leaves) {
		e.chunks = make([]chunkEncoder, len(shape.Leaves))
	}
	for i := range e.chunks {
		c := &e.chunks[i]
		c.reps, c.defs, c.values = c.reps[:0], c.defs[:0], c.values[:0]
		c.out.reset()
		c.dictionaryOut.reset()
		c.dictionary.reset()
		c.bloom.reset()
		c.pageCounts, c.levelCount, c.plainSize, c.stats = map[parquet.Encoding]int32{}, 0, 0, columnStats{}
	}
	return e
}

// Release gives the buffers up for reuse.
func (e *Encoder) Release() {
	if e.Size() <= scratch.MaxKept && cap(e.compressed) <= scratch.MaxKept {
		encoderPool.Put(e)
	}
}

// Size is that of the finished group in a file.
func (e *Encoder) Size() (bytes int64) {
	for i := range e.chunks {
		bytes += int64(len(e.chunks[i].dictionaryOut.bytes) + len(e.chunks[i].out.bytes) + len(e.chunks[i].bloom.stored))
	}
	return bytes
}

// Add takes the group's next rows. shared has the cells that they lack, and is nil for whole rows.
func (e *Encoder) Add(rows []Row, shared *SharedCells) error {
	e.rows += len(rows)
	for len(rows) > 0 {
		taken := 0
		for size := 0; taken < len(rows) && size <= e.settings.PageSize/16; taken++ {
			size += len(rows[taken])
		}
		for i, leaf := range e.shape.Leaves {
			c := &e.chunks[i]
			switch {
			case leaf.Repeated:
				c.appendRepeated(leaf, rows[:taken], shared.of(leaf))
			case leaf.physical.width == 0:
				c.appendArrays(leaf, rows[:taken], shared.of(leaf))
			default:
				c.appendFixed(leaf, rows[:taken])
			}
			if len(c.values)+len(c.defs)/4 >= e.settings.PageSize {
				if err := e.writePage(leaf, c); err != nil {
					return err
				}
			}
		}
		rows = rows[taken:]
	}
	return nil
}

// Finish ends the group.
func (e *Encoder) Finish() error {
	for i, leaf := range e.shape.Leaves {
		c := &e.chunks[i]
		if len(c.defs) > 0 {
			if err := e.writePage(leaf, c); err != nil {
				return err
			}
		}
		if bloom := e.settings.Columns[i].Bloom; bloom.FPP > 0 {
			c.bloom.finish(bloom)
		}
		if len(c.dictionary.values) == 0 {
			continue
		}
		if err := e.store(c, file.PageTypeDictionaryPage, len(c.dictionary.values), parquet.Encodings.Plain, c.dictionary.page); err != nil {
			return err
		}
	}
	return nil
}

func (c *chunkEncoder) appendRepeated(leaf *Leaf, rows []Row, shared *cellTable) {
	levels, bytes := 0, 0
	for _, row := range rows {
		_, cell := leaf.levelAndCell(row, shared)
		levels, bytes = levels+sizeAt(cell, 0), bytes+len(cell)
	}
	level, at := len(c.defs), len(c.values)
	reps, defs, values := slices.Grow(c.reps, levels+shortBytes), slices.Grow(c.defs, levels+shortBytes), slices.Grow(c.values, bytes)
	for _, row := range rows {
		_, cell := leaf.levelAndCell(row, shared)
		n := sizeAt(cell, 0)
		copyShort(reps, level, cell, 4, n)
		copyShort(defs, level, cell, 4+n, n)
		level, at = level+n, at+copy(values[at:cap(values)], cell[4+2*n:])
	}
	c.reps, c.defs, c.values = reps[:level], defs[:level], values[:at]
}

func (c *chunkEncoder) appendArrays(leaf *Leaf, rows []Row, shared *cellTable) {
	defs, values := extend(&c.defs, len(rows)), c.values
	for i, row := range rows {
		def, cell := leaf.levelAndCell(row, shared)
		if defs[i] = def; def == leaf.maxDef {
			values = AppendByteArray(values, cell)
		}
	}
	c.values = values
}

func (c *chunkEncoder) appendFixed(leaf *Leaf, rows []Row) {
	width, slot, maxDef := leaf.physical.width, leaf.slot, leaf.maxDef
	defs, at := extend(&c.defs, len(rows)), len(c.values)
	values := slices.Grow(c.values, len(rows)*width+shortBytes)
	for i, row := range rows {
		if defs[i] = row[slot]; defs[i] == maxDef {
			copyShort(values, at, row, slot+1, width)
			at += width
		}
	}
	c.values = values[:at]
}

func (e *Encoder) writePage(leaf *Leaf, c *chunkEncoder) error {
	levels, encodings := len(c.defs), parquet.Encodings
	c.levelCount += int64(levels)
	c.stats.nulls += int64(levels - count(c.defs, leaf.maxDef))
	e.levels = appendLevels(appendLevels(e.levels[:0], c.reps, leaf.maxRep), c.defs, leaf.maxDef)

	distinct, encoding, indexed := c.values, encodings.Plain, false
	// Floats stay PLAIN, as their statistics count each NaN. So does a constant, which saves readers a page.
	constant := !leaf.isFloat() && isConstant(c.values, leaf.physical.width)
	if !leaf.isFloat() && (len(c.dictionary.values) > 0 || !constant) {
		e.indexes, indexed = c.dictionary.encode(e.indexes[:0], leaf, c.values)
	}
	if indexed {
		distinct = c.dictionary.page
	} else if constant {
		distinct = distinct[:leaf.physical.width]
	}
	settings := &e.settings.Columns[leaf.Index]
	c.stats.addValues(leaf, distinct, settings.Bounded)
	if settings.Bloom.FPP > 0 {
		c.bloom.add(leaf, distinct)
	}
	switch {
	case indexed:
		c.values, encoding = c.dictionary.appendIndexes(c.values[:0], e.indexes), encodings.RLEDict
	case leaf.physical.kind == parquet.Types.Boolean:
		c.values = appendPacked(nil, c.values, 1)
	default:
		c.dictionary.full = true // Readers expect no indexes after a PLAIN page.
	}
	page := slices.Insert(c.values, 0, e.levels...)
	c.reps, c.defs, c.values = c.reps[:0], c.defs[:0], scratch.Recycle(page)
	c.pageCounts[encoding]++
	return e.store(c, file.PageTypeDataPage, levels, encoding, page)
}

// store compresses a page and adds it to its chunk.
func (e *Encoder) store(c *chunkEncoder, kind file.PageType, values int, encoding parquet.Encoding, page []byte) error {
	body, err := compressPage(&e.compressed, page, e.settings.Codec, e.settings.Level)
	if err != nil {
		return err
	}
	out := &c.out
	if kind == file.PageTypeDictionaryPage {
		out = &c.dictionaryOut
	}
	start := len(out.bytes)
	out.bytes = appendPageHeader(out.bytes, kind, values, encoding, len(page), body)
	out.headerSums.add(out.bytes[start:])
	c.plainSize += int64(len(out.bytes) - start + len(page))
	if cap(out.bytes)-len(out.bytes) < len(body) {
		out.bytes = slices.Grow(out.bytes, max(len(body), len(out.bytes))) // Doubling copies less than append would.
	}
	out.bytes = append(out.bytes, body...)
	return nil
}

// isConstant reports whether there are fixed-width values, all alike.
func isConstant(values []byte, width int) bool {
	return width > 0 && len(values) > 0 && bytes.HasPrefix(values, values[width:])
}
