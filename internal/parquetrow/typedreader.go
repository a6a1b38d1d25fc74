package parquetrow

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/geoberg/geoberg/internal/scratch"
)

// typedReader has arrow-go decode one page, and turns the values into PLAIN ones.
type typedReader struct {
	chunk          file.ColumnChunkReader
	width          int
	maxRep, maxDef int16
	reps, defs     []int16
	words          []uint64
	arrays         []parquet.ByteArray
	fixed          []parquet.FixedLenByteArray
	plain          []byte
}

// currentPage passes for a chunk that has only the page that was read last.
type currentPage struct {
	*pageReader
	// PageReader is nil. It stands for the methods that decoding never calls.
	file.PageReader
	page  file.Page
	given bool
}

func (p *currentPage) Page() file.Page { return p.page }

func (p *currentPage) Err() error { return nil }

func (p *currentPage) Next() bool {
	first := !p.given
	p.given = true
	return first
}

func (p *currentPage) GetDictionaryPage() (*file.DictionaryPage, error) {
	if p.dictionary == nil {
		return nil, errors.New("a page needs a dictionary, and its chunk has none")
	}
	return file.NewDictionaryPage(memory.NewBufferBytes(p.dictionary), int32(p.entries), parquet.Encodings.Plain), nil
}

func (t *typedReader) start(r *pageReader, data []byte) error {
	column, h, encoding := r.column, &r.chunk.header, r.chunk.header.encoding
	if encoding < 0 || encoding > parquet.Encodings.ByteStreamSplit {
		return unsupported("the encoding %s", enumName(encoding.String(), int(encoding)))
	}
	current := &currentPage{pageReader: r}
	if content := memory.NewBufferBytes(data); h.kind == file.PageTypeDataPage {
		current.page = file.NewDataPageV1(content, int32(h.values), encoding, h.defEncoding, h.repEncoding, int32(len(data)))
	} else {
		current.page = file.NewDataPageV2(content, int32(h.values), int32(h.nulls), int32(h.rows), encoding, int32(h.defBytes), int32(h.repBytes), int32(len(data)), false)
	}
	t.width, t.maxRep, t.maxDef = r.width, column.MaxRepetitionLevel(), column.MaxDefinitionLevel()
	readAs := func(node *schema.PrimitiveNode) {
		column = schema.NewColumn(node, t.maxDef, t.maxRep)
	}
	switch stored := column.PhysicalType(); {
	case encoding == parquet.Encodings.DeltaByteArray && stored == parquet.Types.FixedLenByteArray:
		// arrow-go has this encoding only for byte arrays, and fixed-length ones are stored alike.
		readAs(schema.NewByteArrayNode(column.Name(), parquet.Repetitions.Optional, -1))
	case encoding == parquet.Encodings.DeltaBinaryPacked && stored == parquet.Types.Int32:
		// DuckDB's deltas can have 33 bits where others' wrap around. The low 32 bits of the sums are right for both.
		readAs(schema.NewInt64Node(column.Name(), parquet.Repetitions.Optional, -1))
	}
	//nolint:staticcheck // It is the only way to arrow-go's decoders for one page. The pool serves only skipping.
	t.chunk = file.NewColumnReader(column, current, r.memory, new(sync.Pool))
	return nil
}

// read is pageReader's.
func (t *typedReader) read(reps, defs []byte) (levels int, values []byte, err error) {
	t.reps, t.defs = scratch.Resize(t.reps, len(defs)), scratch.Resize(t.defs, len(defs))
	// Levels that the column does not have are left as they are.
	clear(t.reps)
	clear(t.defs)
	read, values, err := t.readValues(len(defs))
	if err = cmp.Or(err, t.chunk.Err()); err != nil || read == 0 {
		return 0, nil, cmp.Or(err, errShortColumn)
	}
	for i := range read {
		if uint16(t.reps[i]) > uint16(t.maxRep) || uint16(t.defs[i]) > uint16(t.maxDef) {
			return 0, nil, errors.New("a level is out of range")
		}
		reps[i], defs[i] = byte(t.reps[i]), byte(t.defs[i])
	}
	if plainSize(values, count(defs[:read], byte(t.maxDef)), t.width) != len(values) {
		return 0, nil, errShortValues
	}
	return int(read), values, nil
}

// decode calls one of arrow-go's ReadBatch methods.
func decode[T any](t *typedReader, readBatch func(int64, []T, []int16, []int16) (int64, int, error), values []T) (levels int64, n int, err error) {
	err = InLibrary(func() (err error) {
		levels, n, err = readBatch(int64(len(values)), values, t.defs, t.reps)
		return err
	})
	return levels, n, err
}

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, defs, reps []int16) (int64, int, error)
}

func readFixed[T any](t *typedReader, chunk batchReader[T], n int) (levels int64, plain []byte, err error) {
	width := int(unsafe.Sizeof(*new(T)))
	t.words = scratch.Resize(t.words, n*width/8+1)
	memory := unsafe.Pointer(&t.words[0])
	levels, values, err := decode(t, chunk.ReadBatch, unsafe.Slice((*T)(memory), n))
	return levels, unsafe.Slice((*byte)(memory), values*width), err
}

func (t *typedReader) readValues(n int) (levels int64, plain []byte, err error) {
	var values int
	t.plain = scratch.Recycle(t.plain)
	switch chunk := t.chunk.(type) {
	case *file.BooleanColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.Int32ColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.Int64ColumnChunkReader:
		levels, plain, err = readFixed(t, chunk, n)
		if t.width == 8 {
			return levels, plain, err
		}
		for value := range slices.Chunk(plain, 8) {
			t.plain = append(t.plain, value[:t.width]...)
		}
	case *file.Int96ColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.Float32ColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.Float64ColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.FixedLenByteArrayColumnChunkReader:
		t.fixed = scratch.Resize(t.fixed, n)
		levels, values, err = decode(t, chunk.ReadBatchInPage, t.fixed)
		for _, value := range t.fixed[:values] {
			t.plain = append(t.plain, value...)
		}
	case *file.ByteArrayColumnChunkReader:
		t.arrays = scratch.Resize(t.arrays, n)
		levels, values, err = decode(t, chunk.ReadBatchInPage, t.arrays)
		for _, value := range t.arrays[:values] {
			switch {
			case t.width == 0:
				t.plain = AppendByteArray(t.plain, value)
			case t.width == len(value):
				t.plain = append(t.plain, value...)
			default:
				return 0, nil, errors.New("a fixed-length value has another length")
			}
		}
	default:
		err = fmt.Errorf("unknown Parquet type %s", t.chunk.Type())
	}
	return levels, t.plain, err
}
