package parquetrow

import (
	"bytes"
	"cmp"
	"io"
	"slices"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
)

// writeFile stores each list of rows as a row group.
func writeFile(t *testing.T, shape *Shape, codec compress.Compression, groups ...[]Row) []byte {
	t.Helper()
	settings := Settings{Codec: codec, Level: compress.DefaultCompressionLevel, PageSize: 256}
	settings.Columns = slices.Repeat([]ColumnSettings{{Bounded: true}}, len(shape.Leaves))
	var content bytes.Buffer
	w, err := NewFileWriter("f", &content, shape, settings)
	require.NoError(t, err)
	for _, rows := range groups {
		e := NewEncoder(shape, settings)
		require.NoError(t, cmp.Or(e.Add(rows, nil), e.Finish(), w.Append(e)))
		e.Release()
	}
	_, err = w.Finish(nil, func(*metadata.FileMetaData, map[int]Stats) error { return nil })
	require.NoError(t, err)
	require.EqualValues(t, content.Len(), w.Size())
	return content.Bytes()
}

func readFile(t *testing.T, content io.ReaderAt, size int, shape *Shape, binding Binding) (rows []Row, err error) {
	t.Helper()
	file, err := Open(NewSource("f", content, int64(size)), shape, binding)
	if err != nil {
		return nil, err
	}
	err = (&Reader{Verify: true}).Read(t.Context(), file, file.Groups(), nil, func(b *Batch) error {
		for _, row := range b.Rows {
			rows = append(rows, slices.Clone(row))
		}
		return nil
	})
	return rows, err
}

func someRows(t *testing.T, shape *Shape, n int) (rows []Row) {
	t.Helper()
	b := shape.NewBuilder()
	for i := range n {
		b.Reset()
		b.SetBytes(shape.Leaf(1), assetID(i))
		if i%3 > 0 {
			b.SetMap(shape.StringMap("tags"), []Entry{{Key: []byte("a"), Value: assetID(i % 5)}, {Key: []byte("b"), Null: true}})
			b.SetFloat(shape.LeafNamed("at.x"), float64(i))
		}
		row, err := b.AppendTo(nil)
		require.NoError(t, err)
		rows = append(rows, row)
	}
	return rows
}

func TestRowsSurviveAFileInEveryCodec(t *testing.T) {
	shape, codecs := builderShape(t), compress.Codecs
	rows := someRows(t, shape, 500)
	for _, codec := range []compress.Compression{codecs.Zstd, codecs.Snappy, codecs.Gzip, codecs.Lz4Raw, codecs.Brotli, codecs.Uncompressed} {
		content := writeFile(t, shape, codec, rows[:200], rows[200:])
		got, err := readFile(t, bytes.NewReader(content), len(content), shape, Binding{})
		require.NoError(t, err, codec)
		require.Equal(t, rows, got, codec)
	}
}

func TestABindingSuppliesWhatTheFileLacks(t *testing.T) {
	shape := builderShape(t)
	content := writeFile(t, shape, compress.Codecs.Zstd, someRows(t, shape, 3))
	later, err := NewShape(iceberg.NewSchema(1,
		iceberg.NestedField{ID: 1, Name: "renamed", Type: iceberg.StringType{}},
		iceberg.NestedField{ID: 20, Name: "zone", Type: iceberg.StringType{}}), true)
	require.NoError(t, err)
	binding := Binding{Identities: map[int][]byte{20: []byte("north")}, FirstRowID: new(int64(100)), Sequence: 7}
	rows, err := readFile(t, bytes.NewReader(content), len(content), later, binding)
	require.NoError(t, err)
	var got []string
	for _, leaf := range later.Leaves {
		got = append(got, leaf.Literal(rows[2]).String())
	}
	assert.Equal(t, []string{"asset-2", "north", "102", "7"}, got)
}

type failingStore struct{}

func (failingStore) ReadAt([]byte, int64) (int, error) {
	return 0, fault.Errorf(fault.Transient, "no route")
}

func TestOnlyDamageIsBlamedOnTheFile(t *testing.T) {
	shape := builderShape(t)
	content := writeFile(t, shape, compress.Codecs.Zstd, someRows(t, shape, 50))
	damaged := slices.Clone(content)
	damaged[30] ^= 4
	_, err := readFile(t, bytes.NewReader(damaged), len(content), shape, Binding{})
	assert.Equal(t, fault.Corrupt, fault.ClassOf(err))
	_, err = readFile(t, failingStore{}, len(content), shape, Binding{})
	assert.Equal(t, fault.Transient, fault.ClassOf(err))

	shape.headSize = 0 // It stands for a bug in the reader.
	assert.Panics(t, func() { _, _ = readFile(t, bytes.NewReader(content), len(content), shape, Binding{}) })
}
