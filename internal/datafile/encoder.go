package datafile

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"sync"

	"github.com/apache/arrow-go/v18/arrow/memory"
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

	levels, compressed []byte
}

type chunkEncoder struct {
	// The page in the making.
	reps, defs, values []byte

	out                   sink
	pages                 file.PageWriter
	pageCount             int32
	levelCount, plainSize int64
	stats                 columnStats
}

type sink struct{ bytes.Buffer }

func (s *sink) Tell() int64 { return int64(s.Len()) }

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func newEncoder(shape *Shape, settings Settings) *encoder {
	e := encoders.Get().(*encoder)
	e.shape, e.settings, e.geo = shape, settings, nil
	if len(e.chunks) != len(shape.Leaves) {
		e.chunks = make([]chunkEncoder, len(shape.Leaves))
	}
	for i := range e.chunks {
		c := &e.chunks[i]
		c.reps, c.defs, c.values = c.reps[:0], c.defs[:0], c.values[:0]
		c.out.Reset()
		c.pageCount, c.levelCount, c.plainSize, c.stats = 0, 0, 0, columnStats{}
	}
	return e
}

func (e *encoder) release() {
	if e.size() <= maxKeptBuffer && cap(e.compressed) <= maxKeptBuffer {
		encoders.Put(e)
	}
}

func (e *encoder) size() (bytes int64) {
	for i := range e.chunks {
		bytes += int64(e.chunks[i].out.Len())
	}
	return bytes
}

func (e *encoder) encode(n int, at func(i int) Row) error {
	e.rows = n
	var rows [warmRows]Row
	for next := 0; next < n; {
		batch := rows[:min(warmRows, n-next)]
		for i := range batch {
			batch[i] = at(next + i)
		}
		warm(batch)
		taken := 0
		for size := 0; taken < len(batch) && size <= e.settings.pageSize/4; taken++ {
			size += len(batch[taken])
		}
		next += taken
		if e.geo != nil {
			e.geo.add(rows[:taken])
		}
		for i, leaf := range e.shape.Leaves {
			c := &e.chunks[i]
			c.append(leaf, rows[:taken])
			if next == n || len(c.values)+len(c.defs)/4 >= e.settings.pageSize {
				if err := e.writePage(leaf, c); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (c *chunkEncoder) append(leaf *Leaf, rows []Row) {
	reps, defs, values := c.reps, c.defs, c.values
	width, slot, maxDef := leaf.physical.width, leaf.slot, leaf.maxDef
	switch {
	case leaf.Repeated:
		for _, row := range rows {
			rowReps, rowDefs, rowValues := splitRepeated(leaf.cell(row))
			reps, defs, values = append(reps, rowReps...), append(defs, rowDefs...), append(values, rowValues...)
		}
	default:
		for _, row := range rows {
			def := row[slot]
			defs = append(defs, def)
			switch {
			case def != maxDef:
			case width == 8:
				values = le.AppendUint64(values, le.Uint64(row[slot+1:]))
			case width == 4:
				values = le.AppendUint32(values, le.Uint32(row[slot+1:]))
			case width == 0:
				values = appendByteArray(values, leaf.cell(row))
			default:
				values = append(values, row[slot+1:slot+1+width]...)
			}
		}
	}
	c.reps, c.defs, c.values = reps, defs, values
}

func (e *encoder) writePage(leaf *Leaf, c *chunkEncoder) error {
	levels := len(c.defs)
	c.levelCount += int64(levels)
	c.stats.nulls += int64(levels - count(c.defs, leaf.maxDef))
	c.stats.addValues(leaf, c.values, e.settings.metrics[leaf.index].bounds)

	if leaf.physical.kind == parquet.Types.Boolean {
		c.values = appendPacked(nil, c.values, 1)
	}
	e.levels = appendLevels(appendLevels(e.levels[:0], c.reps, leaf.maxRep), c.defs, leaf.maxDef)
	page := slices.Insert(c.values, 0, e.levels...)
	c.reps, c.defs, c.values = c.reps[:0], c.defs[:0], recycle(page)

	codec, err := compress.GetCodec(e.settings.codec)
	if err != nil {
		return err
	}
	e.compressed = resize(e.compressed, int(codec.CompressBound(int64(len(page)))))
	body := codec.EncodeLevel(e.compressed, page, e.settings.level)

	if c.pages == nil {
		// The page writer only adds headers: the body is compressed above, and the footer is built per file.
		c.pages, err = file.NewPageWriter(&c.out, compress.Codecs.Uncompressed, 0, nil, 0, 0, memory.DefaultAllocator, false, nil, nil)
		if err != nil {
			return err
		}
	}
	encodings := parquet.Encodings
	dataPage := file.NewDataPageV1(memory.NewBufferBytes(body), int32(levels), encodings.Plain, encodings.RLE, encodings.RLE, int32(len(page)))
	written, err := c.pages.WriteDataPage(dataPage)
	c.pageCount++
	c.plainSize += written - int64(len(body)) + int64(len(page))
	return err
}

// appendLevels writes Parquet's RLE hybrid as a single run, repeated or bit-packed,
// and leaves finer patterns to the compressor.
func appendLevels(dst, levels []byte, maxLevel byte) []byte {
	if maxLevel == 0 {
		return dst
	}
	start := len(dst)
	dst = le.AppendUint32(dst, 0)
	if count(levels, levels[0]) == len(levels) {
		dst = append(binary.AppendUvarint(dst, uint64(len(levels))<<1), levels[0])
	} else {
		dst = binary.AppendUvarint(dst, uint64(len(levels)+7)/8<<1|1)
		dst = appendPacked(dst, levels, bits.Len8(maxLevel))
	}
	le.PutUint32(dst[start:], uint32(len(dst)-start-4))
	return dst
}

// appendPacked packs values of the given width in groups of eight, lowest bit first.
func appendPacked(dst, values []byte, width int) []byte {
	for group := range slices.Chunk(values, 8) {
		var word uint64
		for i, value := range group {
			word |= uint64(value) << (i * width & 63)
		}
		dst = le.AppendUint64(dst, word)[:len(dst)+width]
	}
	return dst
}
