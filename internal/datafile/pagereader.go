package datafile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"
)

// pageReader gives a column chunk as levels and PLAIN values, with a byte for a boolean.
// Rows hold just that, so PLAIN and dictionary pages need no decoding into Go values.
// It keeps its buffers from one chunk to the next, as a small chunk costs less to read than they do to make.
type pageReader struct {
	column *schema.Column
	// width is that of a value in the file, or 0 for byte arrays.
	width  int
	stream parquet.BufferedReader
	pages  file.PageReader
	memory *pageMemory

	// left counts the current page's levels. Its values are in plain, or else in indexes.
	left                int
	reps, defs, indexes runReader
	plain               []byte
	indexed             bool
	// dictionary is nil until the chunk has one. Where it holds byte arrays, value i lies between offsets i and i+1.
	dictionary []byte
	entries    int
	offsets    []uint32
	// typed reads a page in any other encoding. It has no chunk otherwise.
	typed typedReader

	numbers  []uint32
	expanded []byte
}

var errShortColumn = errors.New("a column has fewer rows than its row group")

func (r *pageReader) open(view *prefetched, group, column int) (err error) {
	meta, chunk := view.meta.RowGroups[group].Columns[column].MetaData, view.chunkRange(group, column)
	r.column, r.memory = view.meta.Schema.Column(column), view.memory
	r.left, r.dictionary, r.entries = 0, nil, 0
	if r.column.MaxDefinitionLevel() >= unset {
		return fmt.Errorf("column %s is nested too deeply", r.column.Path())
	}
	switch physical := r.column.PhysicalType(); physical {
	case parquet.Types.ByteArray:
		r.width = 0
	case parquet.Types.FixedLenByteArray:
		r.width = r.column.TypeLength()
	default:
		r.width = physical.ByteSize()
	}
	if r.pages == nil || view.isStreamed() || view.understatesChunks() {
		r.close()
		r.pages, err = view.reader.RowGroup(group).GetColumnPageReader(column)
		return err
	}
	if r.stream == nil {
		if r.stream, err = view.props.GetStream(view, 0, headerBuffer); err != nil {
			return err
		}
	}
	r.stream.Reset(io.NewSectionReader(view, chunk.from, chunk.to-chunk.from))
	r.pages.Reset(r.stream, meta.NumValues, compress.Compression(meta.Codec), nil)
	return r.pages.Err()
}

// close lets go of the pages.
func (r *pageReader) close() {
	if r.pages != nil {
		_ = r.pages.Close() // It only releases memory.
	}
	r.pages, r.typed, r.plain, r.dictionary, r.offsets, r.expanded = nil, typedReader{}, nil, nil, nil, recycle(r.expanded)
	r.reps, r.defs, r.indexes = runReader{}, runReader{}, runReader{}
}

// read fills the start of reps and defs, and returns how many levels that took, with their values.
// These are valid until the next call.
func (r *pageReader) read(reps, defs []byte) (levels int, values []byte, err error) {
	for r.left == 0 {
		if err := r.nextPage(); err != nil {
			return 0, nil, err
		}
	}
	r.memory.use(r.pages.Page().Data())
	r.memory.use(r.dictionary)
	levels = min(len(defs), r.left)
	if r.typed.chunk != nil {
		levels, values, err = r.typed.read(reps[:levels], defs[:levels])
		r.left -= levels
		return levels, values, err
	}
	r.left -= levels
	maxRep, maxDef := int(r.column.MaxRepetitionLevel()), int(r.column.MaxDefinitionLevel())
	if err := cmp.Or(readRuns(&r.reps, reps[:levels], maxRep+1), readRuns(&r.defs, defs[:levels], maxDef+1)); err != nil {
		return 0, nil, err
	}
	n := count(defs[:levels], byte(maxDef))
	if r.indexed {
		values, err = r.lookUp(n)
		return levels, values, err
	}
	size := plainSize(r.plain, n, r.width)
	if size > len(r.plain) {
		return 0, nil, errShortValues
	}
	values, r.plain = r.plain[:size], r.plain[size:]
	return levels, values, nil
}

var errShortValues = errors.New("a page has fewer values than it states")

// plainSize returns the bytes that the first n values take, which is more than there are if some are missing.
func plainSize(values []byte, n, width int) (size int) {
	if width > 0 {
		return n * width
	}
	for ; n > 0 && size+4 <= len(values); n-- {
		size += 4 + int(le.Uint32(values[size:]))
	}
	return size + 4*n
}

func (r *pageReader) lookUp(n int) ([]byte, error) {
	r.numbers = resize(r.numbers, n)
	if err := readRuns(&r.indexes, r.numbers, r.entries); err != nil || n == 0 {
		return nil, err
	}
	values, dictionary := recycle(r.expanded), r.dictionary
	switch width, first := r.width, plainSize(dictionary, 1, r.width); {
	case r.entries == 1 && first <= maxDictionaryBytes:
		repeat(extend(&values, n*first), dictionary[:first])
	case width > 0:
		free := extend(&values, n*width)
		for at, i := range r.numbers {
			copyFixed(free[at*width:], dictionary[int(i)*width:], width)
		}
	default:
		for _, i := range r.numbers {
			values = appendShort(values, dictionary[r.offsets[i]:r.offsets[i+1]])
		}
	}
	r.expanded = values
	return values, nil
}

func (r *pageReader) nextPage() error {
	if !r.pages.Next() {
		return cmp.Or(r.pages.Err(), errShortColumn)
	}
	page, encodings := r.pages.Page(), parquet.Encodings
	data, encoding := page.Data(), parquet.Encoding(page.Encoding())
	r.indexed = encoding == encodings.RLEDict || encoding == encodings.PlainDict
	known := (r.indexed || encoding == encodings.Plain) && r.column.PhysicalType() != parquet.Types.Boolean
	maxRep, maxDef := r.column.MaxRepetitionLevel(), r.column.MaxDefinitionLevel()
	var reps, defs []byte
	switch page := page.(type) {
	case *file.DictionaryPage:
		if !known || r.dictionary != nil {
			return errors.New("a dictionary is not PLAIN, or is the chunk's second")
		}
		return r.readDictionary(data, int(page.NumValues()))
	case *file.DataPageV1:
		known = known && (maxRep == 0 || page.RepetitionLevelEncoding() == encodings.RLE) && (maxDef == 0 || page.DefinitionLevelEncoding() == encodings.RLE)
		if known {
			reps, data = cutLevels(data, maxRep)
			defs, data = cutLevels(data, maxDef)
		}
	case *file.DataPageV2:
		repBytes, defBytes := int(page.RepetitionLevelByteLen()), int(page.DefinitionLevelByteLen())
		reps, defs, data = data[:repBytes], data[repBytes:repBytes+defBytes], data[repBytes+defBytes:]
	}
	r.left, r.plain, r.indexes, r.typed.chunk = int(page.NumValues()), data, runReader{}, nil
	if !known {
		r.typed.start(r, encoding)
		return nil
	}
	r.reps, r.defs = levelReader(reps, maxRep, r.left), levelReader(defs, maxDef, r.left)
	if r.indexed && len(data) > 0 {
		r.indexes = runReader{width: int(data[0]), rest: data[1:]}
	}
	return nil
}

// cutLevels splits the levels off a version 1 page. A wrong size panics, as damage does in arrow-go.
func cutLevels(page []byte, maxLevel int16) (levels, rest []byte) {
	if maxLevel == 0 {
		return nil, page
	}
	end := 4 + int(le.Uint32(page))
	return page[4:end], page[end:]
}

func levelReader(data []byte, maxLevel int16, n int) runReader {
	if maxLevel == 0 {
		return runReader{left: n}
	}
	return runReader{rest: data, width: bits.Len16(uint16(maxLevel))}
}

func (r *pageReader) readDictionary(data []byte, n int) error {
	if n*cmp.Or(r.width, 4) > len(data) {
		return errShortValues
	}
	if r.dictionary, r.entries = data, n; r.width > 0 {
		return nil
	}
	r.offsets = append(slices.Grow(r.offsets[:0], n+1), 0)
	for end, evicted := 0, 0; n > 0; n-- {
		if end-evicted > residentPages/4 {
			// This walk is too quick for the timer.
			r.memory.evict()
			evicted = end
		}
		if end += plainSize(data[end:], 1, r.width); end > len(data) {
			return errShortValues
		}
		r.offsets = append(r.offsets, uint32(end))
	}
	return nil
}

func count(levels []byte, level byte) int { return bytes.Count(levels, []byte{level}) }
