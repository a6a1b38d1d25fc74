package datafile_test

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tabletest"
)

var nestedSchema = iceberg.NewSchema(0,
	iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.Int64Type{}},
	iceberg.NestedField{ID: 2, Name: "geom_wkb", Type: iceberg.BinaryType{}},
	iceberg.NestedField{ID: 3, Name: "name", Type: iceberg.StringType{}},
	iceberg.NestedField{ID: 4, Name: "open", Type: iceberg.BooleanType{}},
	iceberg.NestedField{ID: 5, Name: "tags", Type: &iceberg.ListType{ElementID: 6, Element: iceberg.StringType{}}},
)

// foreignFile has arrow-go write 20 rows with ids from 1000, and no checksum.
func foreignFile(t *testing.T, props ...parquet.WriterProperty) (*datafile.Dataset, *manifest.File) {
	t.Helper()
	dataset := tabletest.Fresh(t, laketest.Table(t, nestedSchema, *iceberg.UnpartitionedSpec, nil))
	schema, err := table.SchemaToArrowSchema(dataset.Schema, nil, true, false)
	require.NoError(t, err)
	var rows []byte
	for i := range 20 {
		rows = fmt.Appendf(rows, `,{"id":%d,"name":"n%d","open":%v,"tags":%s}`, 1000+i, i%3, i%2 == 0, []string{`null`, `[]`, `["a",null]`}[i%3])
	}
	records, err := array.TableFromJSON(memory.DefaultAllocator, schema, []string{"[" + string(rows[1:]) + "]"})
	require.NoError(t, err)
	var content bytes.Buffer
	require.NoError(t, pqarrow.WriteTable(records, &content, 100, parquet.NewWriterProperties(props...), pqarrow.DefaultWriterProps()))
	file := &manifest.File{Path: t.TempDir() + "/foreign.parquet", Format: iceberg.ParquetFile, Rows: 20, Size: int64(content.Len())}
	require.NoError(t, dataset.Table.Storage().WriteFile(t.Context(), file.Path, content.Bytes()))
	return dataset, file
}

func TestNoFlipInAFileWithoutChecksumsCrashesTheReader(t *testing.T) {
	for _, props := range [][]parquet.WriterProperty{
		{parquet.WithCreatedBy("parquet-mr")},
		{parquet.WithDictionaryDefault(false), parquet.WithCompression(compress.Codecs.Snappy)},
		{
			parquet.WithDataPageVersion(parquet.DataPageV2), parquet.WithDictionaryDefault(false),
			parquet.WithEncodingFor("id", parquet.Encodings.DeltaBinaryPacked), parquet.WithEncodingFor("tags.list.element", parquet.Encodings.DeltaByteArray),
		},
	} {
		dataset, file := foreignFile(t, props...)
		_, err := digest(t, dataset, []*manifest.File{file}, datafile.ScanOptions{Verify: true, Only: dataset.Leaves[:1]})
		require.NoError(t, err)
		eachFlip(t, file.Path, func(at int, _ []byte) {
			if _, err := digest(t, dataset, []*manifest.File{file}, datafile.ScanOptions{}); err != nil {
				require.ErrorContains(t, err, file.Path, "byte %d", at)
			}
		})
	}
}

func TestAFileIsHeldAgainstItsManifestEntry(t *testing.T) {
	dataset, file := foreignFile(t)
	long := func(n byte) []byte { return []byte{n, 3, 0, 0, 0, 0, 0, 0} }
	file.Columns = manifest.PackColumns(map[int]manifest.ColumnStats{1: {Lower: long(232), Upper: long(251)}})
	_, err := digest(t, dataset, []*manifest.File{file}, datafile.ScanOptions{})
	require.NoError(t, err)
	for message, falsify := range map[string]func(*manifest.File){
		"lists 21 rows":            func(f *manifest.File) { f.Rows++ },
		"lists 20 rows in 9 bytes": func(f *manifest.File) { f.Size = 9 },
		"the manifest lists 1000 to 1018": func(f *manifest.File) {
			f.Columns = manifest.PackColumns(map[int]manifest.ColumnStats{1: {Lower: long(232), Upper: long(250)}})
		},
	} {
		entry := *file
		falsify(&entry)
		_, err := digest(t, dataset, []*manifest.File{&entry}, datafile.ScanOptions{})
		requireCorrupt(t, err, file.Path, 0)
		require.ErrorContains(t, err, message)
	}
}

func TestADeleteFileIsHeldAgainstItsManifestEntry(t *testing.T) {
	for _, version := range []string{"2", "3"} {
		tbl := plainTable(t, iceberg.Properties{"format-version": version})
		tabletest.Append(t, tbl, tabletest.Assets(t, 0, 20, 1))
		require.NoError(t, tabletest.Delete(t, tbl, func(id int64) bool { return id < 3 }))
		files := tabletest.Files(t, tbl)
		files[0].Deletes[0].Rows++
		_, err := digest(t, tabletest.Fresh(t, tbl), files, datafile.ScanOptions{})
		requireCorrupt(t, err, files[0].Deletes[0].Path, 0)
	}
}

func TestABugInTheReaderIsNotBlamedOnTheFile(t *testing.T) {
	dataset, file := foreignFile(t)
	dataset.Geometry.Index = len(dataset.Leaves) // It stands for a bug that makes the reader panic.
	err := errgroup.Catch(func() error {
		_, err := digest(t, dataset, []*manifest.File{file}, datafile.ScanOptions{})
		return err
	})
	var bug *errgroup.Panic
	require.ErrorAs(t, err, &bug)
	require.Equal(t, fault.Failed, fault.ClassOf(err))
}
