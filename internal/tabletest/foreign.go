package tabletest

import (
	"bytes"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// DeleteByEquality commits an equality delete of asset ids, which are rows in JSON, to an unpartitioned table.
func DeleteByEquality(t testing.TB, tbl *lake.Table, rows string) {
	t.Helper()
	id, _ := tbl.Metadata().CurrentSchema().FindFieldByName("asset_id")
	CommitForeignDeletes(t, tbl, &manifest.File{Content: iceberg.EntryContentEqDeletes, EqualityIDs: []int{id.ID}}, rows, id)
}

// CommitForeignDeletes has Arrow write some rows in JSON as a delete file, and commits it without statistics.
func CommitForeignDeletes(t testing.TB, tbl *lake.Table, file *manifest.File, rows string, fields ...iceberg.NestedField) {
	t.Helper()
	schema, err := table.SchemaToArrowSchema(iceberg.NewSchema(0, fields...), nil, true, false)
	require.NoError(t, err)
	records, err := array.TableFromJSON(memory.DefaultAllocator, schema, []string{rows})
	require.NoError(t, err)
	var content bytes.Buffer
	require.NoError(t, pqarrow.WriteTable(records, &content, records.NumRows(), nil, pqarrow.DefaultWriterProps()))
	file.Format, file.Rows, file.Size = iceberg.ParquetFile, records.NumRows(), int64(content.Len())
	file.Path, err = tbl.NewDataPath(0, nil, "parquet")
	require.NoError(t, err)
	require.NoError(t, tbl.Storage().WriteFile(t.Context(), file.Path, content.Bytes()))
	_, err = tbl.Commit(t.Context(), lake.Change{Operation: tablemeta.OpDelete, Add: []*manifest.File{file}})
	require.NoError(t, err)
}
