package datafile

import (
	"bytes"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// encoder turns rows into the column chunks of one row group. Rows already hold
// PLAIN values, which every reader supports, so a page is made by copying.
type encoder struct {
	shape    *Shape
	settings Settings
	rows     int
	chunks   []chunkEncoder
	// geo, if set, is told of each row.
	geo *geoStats
	// shared has, by leaf, the cells that the rows lack.
	shared []*cellTable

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

var encoderPool = sync.Pool{New: func() any { return new(encoder) }}

func newEncoder(shape *Shape, settings Settings) *encoder {
	e := encoderPool.Get().(*encoder)
	e.shape, e.settings, e.rows, e.geo, e.shared = shape, settings, 0, nil, make([]*cellTable, len(shape.Leaves))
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

func (e *encoder) release() {
	if e.size() <= maxKeptBuffer && cap(e.compressed) <= maxKeptBuffer {
		encoderPool.Put(e)
	}
}

func (e *encoder) size() (bytes int64) {
	for i := range e.chunks {
		bytes += int64(len(e.chunks[i].dictionaryOut.bytes) + len(e.chunks[i].out.bytes) + len(e.chunks[i].bloom.stored))
	}
	return bytes
}

// add takes the group's next rows.
func (e *encoder) add(rows []Row) error {
	e.rows += len(rows)
	if e.geo != nil {
		e.geo.add(rows)
	}
	for len(rows) > 0 {
		taken := 0
		for size := 0; taken < len(rows) && size <= e.settings.pageSize/16; taken++ {
			size += len(rows[taken])
		}
		for i, leaf := range e.shape.Leaves {
			c := &e.chunks[i]
			switch {
			case leaf.Repeated:
				c.appendRepeated(leaf, rows[:taken], e.shared[i])
			case leaf.physical.width == 0:
				c.appendArrays(leaf, rows[:taken], e.shared[i])
			default:
				c.appendFixed(leaf, rows[:taken])
			}
			if len(c.values)+len(c.defs)/4 >= e.settings.pageSize {
				if err := e.writePage(leaf, c); err != nil {
					return err
				}
			}
		}
		rows = rows[taken:]
	}
	return nil
}

// finish ends the group.
func (e *encoder) finish() error {
	for i, leaf := range e.shape.Leaves {
		c := &e.chunks[i]
		if len(c.defs) > 0 {
			if err := e.writePage(leaf, c); err != nil {
				return err
			}
		}
		if bloom := e.settings.columns[i].bloom; bloom.fpp > 0 {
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
	for _, row := range rows {
		_, cell := leaf.levelAndCell(row, shared)
		reps, defs, values := splitRepeated(cell)
		c.reps, c.defs, c.values = appendShort(c.reps, reps), appendShort(c.defs, defs), append(c.values, values...)
	}
}

func (c *chunkEncoder) appendArrays(leaf *Leaf, rows []Row, shared *cellTable) {
	defs := extend(&c.defs, len(rows))
	for i, row := range rows {
		def, cell := leaf.levelAndCell(row, shared)
		if defs[i] = def; def == leaf.maxDef {
			c.values = appendByteArray(c.values, cell)
		}
	}
}

func (c *chunkEncoder) appendFixed(leaf *Leaf, rows []Row) {
	width, slot, maxDef := leaf.physical.width, leaf.slot, leaf.maxDef
	defs, free := extend(&c.defs, len(rows)), extend(&c.values, len(rows)*width)
	for i, row := range rows {
		def := row[slot]
		if defs[i] = def; def == maxDef {
			copyFixed(free, row[slot+1:], width)
			free = free[width:]
		}
	}
	c.values = c.values[:len(c.values)-len(free)]
}

func (e *encoder) writePage(leaf *Leaf, c *chunkEncoder) error {
	levels, encodings := len(c.defs), parquet.Encodings
	c.levelCount += int64(levels)
	c.stats.nulls += int64(levels - count(c.defs, leaf.maxDef))
	e.levels = appendLevels(appendLevels(e.levels[:0], c.reps, leaf.maxRep), c.defs, leaf.maxDef)

	distinct, encoding, indexed := c.values, encodings.Plain, false
	// Floats stay PLAIN, as their statistics count each NaN. So does a constant, which saves readers a page.
	if !leaf.isFloat() && (len(c.dictionary.values) > 0 || !isConstant(c.values, leaf.physical.width)) {
		e.indexes, indexed = c.dictionary.encode(e.indexes[:0], leaf, c.values)
	}
	if indexed {
		distinct = c.dictionary.page
	}
	settings := &e.settings.columns[leaf.index]
	c.stats.addValues(leaf, distinct, settings.bounded)
	if settings.bloom.fpp > 0 {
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
	c.reps, c.defs, c.values = c.reps[:0], c.defs[:0], recycle(page)
	c.pageCounts[encoding]++
	return e.store(c, file.PageTypeDataPage, levels, encoding, page)
}

// store compresses a page and adds it to its chunk.
func (e *encoder) store(c *chunkEncoder, kind file.PageType, values int, encoding parquet.Encoding, page []byte) error {
	codec, err := compress.GetCodec(e.settings.codec)
	if err != nil {
		return err
	}
	e.compressed = resize(e.compressed, int(codec.CompressBound(int64(len(page)))))
	body := codec.EncodeLevel(e.compressed, page, e.settings.level)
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
