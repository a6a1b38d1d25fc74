package datafile

import (
	"cmp"
	"fmt"
	"sync"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
)

// typedReader has arrow-go decode the rest of a chunk, and turns the values into PLAIN ones.
type typedReader struct {
	chunk      file.ColumnChunkReader
	reps, defs []int16
	words      []uint64
	arrays     []parquet.ByteArray
	fixed      []parquet.FixedLenByteArray
	plain      []byte
}

// resumedPages starts at the page that was read last.
type resumedPages struct {
	file.PageReader
	resumed    bool
	dictionary *file.DictionaryPage
}

func (p *resumedPages) Next() bool {
	if p.resumed {
		return p.PageReader.Next()
	}
	p.resumed = true
	return true
}

func (p *resumedPages) GetDictionaryPage() (*file.DictionaryPage, error) { return p.dictionary, nil }

func (r *pageReader) newTypedReader() *typedReader {
	pages := &resumedPages{PageReader: r.pages}
	if len(r.entries) > 0 {
		pages.dictionary = file.NewDictionaryPage(memory.NewBufferBytes(r.dictionary), int32(len(r.entries)-1), parquet.Encodings.Plain)
	}
	// The pool serves only skipping.
	return &typedReader{chunk: file.NewColumnReader(r.column, pages, r.allocator, new(sync.Pool))}
}

// read is pageReader's.
func (t *typedReader) read(reps, defs []byte) (levels int, values []byte, err error) {
	t.reps, t.defs = resize(t.reps, len(defs)), resize(t.defs, len(defs))
	read, values, err := t.readValues(len(defs))
	if err = cmp.Or(err, t.chunk.Err()); err != nil || read == 0 {
		return 0, nil, cmp.Or(err, errShortColumn)
	}
	// Levels that the column does not have stay zero.
	for i := range read {
		reps[i], defs[i] = byte(t.reps[i]), byte(t.defs[i])
	}
	return int(read), values, nil
}

type batchReader[T any] interface {
	ReadBatch(size int64, values []T, defs, reps []int16) (int64, int, error)
}

func readFixed[T any](t *typedReader, chunk batchReader[T], n int) (levels int64, plain []byte, err error) {
	width := int(unsafe.Sizeof(*new(T)))
	t.words = resize(t.words, n*width/8+1)
	memory := unsafe.Pointer(&t.words[0])
	levels, values, err := chunk.ReadBatch(int64(n), unsafe.Slice((*T)(memory), n), t.defs, t.reps)
	return levels, unsafe.Slice((*byte)(memory), values*width), err
}

func (t *typedReader) readValues(n int) (levels int64, plain []byte, err error) {
	var values int
	t.plain = recycle(t.plain)
	switch chunk := t.chunk.(type) {
	case *file.BooleanColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.Int32ColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.Int64ColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.Int96ColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.Float32ColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.Float64ColumnChunkReader:
		return readFixed(t, chunk, n)
	case *file.FixedLenByteArrayColumnChunkReader:
		t.fixed = resize(t.fixed, n)
		levels, values, err = chunk.ReadBatchInPage(int64(n), t.fixed, t.defs, t.reps)
		for _, value := range t.fixed[:values] {
			t.plain = append(t.plain, value...)
		}
	case *file.ByteArrayColumnChunkReader:
		t.arrays = resize(t.arrays, n)
		levels, values, err = chunk.ReadBatchInPage(int64(n), t.arrays, t.defs, t.reps)
		for _, value := range t.arrays[:values] {
			t.plain = appendByteArray(t.plain, value)
		}
	default:
		err = fmt.Errorf("unknown Parquet type %s", t.chunk.Type())
	}
	return levels, t.plain, err
}
