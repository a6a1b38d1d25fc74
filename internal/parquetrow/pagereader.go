package parquetrow

import (
	"bytes"
	"cmp"
	"errors"
	"math/bits"
	"slices"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/geoberg/geoberg/internal/scratch"
)

// pageReader gives a column chunk as levels and PLAIN values, with a byte for a boolean.
// Rows hold just that, so PLAIN and dictionary pages need no decoding into Go values.
// It keeps its buffers from one chunk to the next, as a small chunk costs less to read than they do to make.
type pageReader struct {
	column *schema.Column
	// width is that of a value in the file, or 0 for byte arrays.
	width  int
	chunk  chunkReader
	memory *pageMemory
	// page and dictionaryPage are buffers from memory.
	page, dictionaryPage []byte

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
	// claims are checked as the chunk is read, but for values from a dictionary that is known to be right.
	claims          chunkClaims
	soundDictionary bool

	numbers  []uint32
	expanded []byte
}

var errShortColumn = errors.New("it has fewer rows than its row group")

func (r *pageReader) open(view *prefetched, group, column int) error {
	r.column, r.memory = view.meta.Schema.Column(column), view.memory
	r.left, r.dictionary, r.entries, r.claims = 0, nil, 0, view.claims(group, column)
	if r.column.MaxDefinitionLevel() >= unset {
		return unsupported("%d levels of nesting", r.column.MaxDefinitionLevel())
	}
	switch physical := r.column.PhysicalType(); physical {
	case parquet.Types.ByteArray:
		r.width = 0
	case parquet.Types.FixedLenByteArray:
		r.width = r.column.TypeLength()
	default:
		r.width = physical.ByteSize()
	}
	return r.chunk.open(view, group, column)
}

// close lets go of the pages.
func (r *pageReader) close() {
	if r.chunk.close(); r.memory != nil {
		r.memory.Free(r.page)
		r.memory.Free(r.dictionaryPage)
	}
	r.page, r.dictionaryPage, r.left = nil, nil, 0
	r.typed, r.plain, r.dictionary, r.offsets, r.expanded = typedReader{}, nil, nil, nil, scratch.Recycle(r.expanded)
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
	r.memory.use(r.page)
	r.memory.use(r.dictionary)
	levels = min(len(defs), r.left)
	if r.typed.chunk != nil {
		levels, values, err = r.typed.read(reps[:levels], defs[:levels])
	} else {
		values, err = r.decode(reps[:levels], defs[:levels])
	}
	if r.left -= levels; err == nil && r.claims.exact {
		err = r.crossCheck(defs[:levels], values)
	}
	return levels, values, err
}

func (r *pageReader) crossCheck(defs, values []byte) error {
	if r.left == 0 && len(r.plain) > 0 {
		return errors.New("a page has more values than it states")
	}
	if sound := r.indexed && r.soundDictionary || !r.indexed && r.chunk.header.hasCRC; !sound && !r.claims.admits(values) {
		return errOutOfBounds
	}
	return r.claims.count(len(defs), count(defs, byte(r.column.MaxDefinitionLevel())))
}

// decode fills reps and defs from a PLAIN or dictionary page, and returns their values.
func (r *pageReader) decode(reps, defs []byte) (values []byte, err error) {
	maxRep, maxDef := int(r.column.MaxRepetitionLevel()), int(r.column.MaxDefinitionLevel())
	if err := cmp.Or(readRuns(&r.reps, reps, maxRep+1), readRuns(&r.defs, defs, maxDef+1)); err != nil {
		return nil, err
	}
	n := count(defs, byte(maxDef))
	if r.indexed {
		return r.lookUp(n)
	}
	size := plainSize(r.plain, n, r.width)
	if size > len(r.plain) {
		return nil, errShortValues
	}
	values, r.plain = r.plain[:size], r.plain[size:]
	return values, nil
}

var errShortValues = errors.New("a page has fewer values than it states")

// plainSize returns the bytes that the first n values take, which is more than there are if some are missing.
func plainSize(values []byte, n, width int) (size int) {
	if width > 0 {
		return n * width
	}
	for ; n > 0 && size+4 <= len(values); n-- {
		size += 4 + sizeAt(values, size)
	}
	return size + 4*n
}

func (r *pageReader) lookUp(n int) ([]byte, error) {
	r.numbers = scratch.Resize(r.numbers, n)
	if err := readRuns(&r.indexes, r.numbers, r.entries); err != nil || n == 0 {
		return nil, err
	}
	values, dictionary := scratch.Recycle(r.expanded), r.dictionary
	switch width, first := r.width, plainSize(dictionary, 1, r.width); {
	case r.entries == 1 && first <= maxDictionaryBytes:
		repeat(extend(&values, n*first), dictionary[:first])
	case width > 0:
		free := extend(&values, n*width)
		for at, i := range r.numbers {
			copyFixed(free[at*width:], dictionary[int(i)*width:], width)
		}
	default:
		// A map's keys mostly come in the dictionary's own order, so a row of them takes one copy.
		for numbers, offsets := r.numbers, r.offsets; len(numbers) > 0; {
			first, n := numbers[0], 1
			for n < len(numbers) && numbers[n] == first+uint32(n) {
				n++
			}
			values, numbers = appendShort(values, dictionary[offsets[first]:offsets[int(first)+n]]), numbers[n:]
		}
	}
	r.expanded = values
	return values, nil
}

func (r *pageReader) nextPage() error {
	if err := r.chunk.next(); err != nil {
		return err
	}
	header, encodings := &r.chunk.header, parquet.Encodings
	if header.kind == file.PageTypeDictionaryPage {
		return r.readDictionary()
	}
	data, err := r.chunk.decompress(&r.page)
	if err != nil {
		return err
	}
	maxRep, maxDef := r.column.MaxRepetitionLevel(), r.column.MaxDefinitionLevel()
	isV1 := header.kind == file.PageTypeDataPage
	r.indexed = header.encoding == encodings.RLEDict || header.encoding == encodings.PlainDict
	r.left, r.plain, r.indexes, r.typed.chunk = header.values, nil, runReader{}, nil
	if !r.indexed && header.encoding != encodings.Plain || r.column.PhysicalType() == parquet.Types.Boolean ||
		isV1 && (maxRep > 0 && header.repEncoding != encodings.RLE || maxDef > 0 && header.defEncoding != encodings.RLE) {
		return r.typed.start(r, data)
	}
	reps, defs, data := data[:header.repBytes], data[header.repBytes:][:header.defBytes], data[header.repBytes+header.defBytes:]
	if isV1 {
		reps, data = cutLevels(data, maxRep)
		defs, data = cutLevels(data, maxDef)
	}
	r.reps, r.defs = levelReader(reps, maxRep, r.left), levelReader(defs, maxDef, r.left)
	if !r.indexed {
		r.plain = data
	} else if len(data) > 0 {
		r.indexes = runReader{width: int(data[0]), rest: data[1:]}
	}
	return nil
}

// cutLevels splits the levels off a version 1 page. After a wrong size there are none, which their reader reports.
func cutLevels(page []byte, maxLevel int16) (levels, rest []byte) {
	if maxLevel == 0 {
		return nil, page
	}
	if plainSize(page, 1, 0) > len(page) {
		return nil, nil
	}
	return cutPlain(page, 0)
}

func levelReader(data []byte, maxLevel int16, n int) runReader {
	if maxLevel == 0 {
		return runReader{left: n}
	}
	return runReader{rest: data, width: bits.Len16(uint16(maxLevel))}
}

func (r *pageReader) readDictionary() error {
	n, encoding := r.chunk.header.values, r.chunk.header.encoding
	if encoding != parquet.Encodings.Plain && encoding != parquet.Encodings.PlainDict || r.dictionary != nil {
		return errors.New("a dictionary is not PLAIN, or is the chunk's second")
	}
	data, err := r.chunk.decompress(&r.dictionaryPage)
	if err != nil {
		return err
	}
	if n*cmp.Or(r.width, 4) > len(data) {
		return errShortValues
	}
	if r.dictionary, r.entries = data, n; r.width > 0 {
		r.soundDictionary = r.chunk.header.hasCRC || r.claims.admits(data[:n*r.width])
		return nil
	}
	r.offsets, r.soundDictionary = append(slices.Grow(r.offsets[:0], n+1), 0), true
	for end, evicted := 0, 0; n > 0; n-- {
		if end-evicted > residentPages/4 {
			// This walk is too quick for the timer.
			r.memory.evict()
			evicted = end
		}
		start := end
		if end += plainSize(data[end:], 1, r.width); end > len(data) {
			return errShortValues
		}
		r.offsets = append(r.offsets, uint32(end))
		if r.claims.lower != nil && !r.chunk.header.hasCRC && !r.claims.admits(data[start:end]) {
			r.soundDictionary = false // That is no fault until a row uses the entry.
		}
	}
	return nil
}

func count(levels []byte, level byte) int { return bytes.Count(levels, []byte{level}) }
