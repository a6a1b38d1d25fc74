package compaction_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
)

// commitDeletes commits a delete file in zone 0 as another writer would, from rows given as JSON.
func commitDeletes(t *testing.T, tbl *lake.Table, file manifest.File, rows string, fields ...iceberg.NestedField) {
	t.Helper()
	schema, err := table.SchemaToArrowSchema(iceberg.NewSchema(0, fields...), nil, true, false)
	require.NoError(t, err)
	data, err := array.TableFromJSON(memory.DefaultAllocator, schema, []string{rows})
	require.NoError(t, err)
	var content bytes.Buffer
	require.NoError(t, pqarrow.WriteTable(data, &content, 2, nil, pqarrow.DefaultWriterProps()))
	file.Format, file.Rows, file.Size = iceberg.ParquetFile, data.NumRows(), int64(content.Len())
	file.Partition = [][]byte{binary.LittleEndian.AppendUint32(nil, 0)}
	file.Path, err = tbl.NewDataPath(0, file.Partition, "parquet")
	require.NoError(t, err)
	require.NoError(t, tbl.Storage().WriteFile(t.Context(), file.Path, content.Bytes()))
	_, err = tabletest.Fresh(t, tbl).Table.Commit(t.Context(), lake.Change{Operation: tablemeta.OpDelete, Add: []*manifest.File{&file}})
	require.NoError(t, err)
}

func deleteIDs(t *testing.T, tbl *lake.Table, rows string) {
	t.Helper()
	commitDeletes(t, tbl, manifest.File{Content: iceberg.EntryContentEqDeletes, EqualityIDs: []int{1}}, rows, tabletest.Schema.Field(0))
}

func TestEqualityDeletesReachOnlyOlderRowsOfTheirPartition(t *testing.T) {
	tbl := zoned(t, "2")
	assets := fill(t, tbl, 100, 2)
	// Id 5 is in the other zone, and id 300 comes later.
	deleteIDs(t, tbl, `[{"id": 4}, {"id": 5}, {"id": 206}, {"id": 300}]`)
	late := tabletest.Assets(t, 300, 4, 2)
	tabletest.Append(t, tbl, late)
	deleteIDs(t, tbl, `[{"id": 302}]`)
	want := without(append(assets, late...), func(id int64) bool { return id == 4 || id == 206 || id == 302 })
	tabletest.RequireRows(t, tbl, want)
	assert.Equal(t, 2, compact(t, tbl, job.CompactOptions{}).DeleteFilesRemoved)
	tabletest.RequireRows(t, tbl, want)
}

func TestAConcurrentEqualityDeleteIsKeptWithoutAConflict(t *testing.T) {
	tbl, assets, result := raced(t, "2", func(other *lake.Table) { deleteIDs(t, other, `[{"id": 8}]`) })
	assert.Zero(t, result.Conflicts)
	tabletest.RequireRows(t, tbl, without(assets, func(id int64) bool { return id == 8 }))
}

func TestADeleteFileThatAlsoCoversAnotherFileStays(t *testing.T) {
	tbl := zoned(t, "2")
	assets := fill(t, tbl, 100, 1)
	dataset, files := tabletest.Fresh(t, tbl), tabletest.Files(t, tbl)
	deleted := map[int64]bool{}
	tabletest.Visit(t, dataset, func(b *datafile.Batch, i int) {
		id, _ := dataset.Leaves[0].Int(b.Rows[i])
		deleted[id] = b.Positions[i] == 3
	})
	commitDeletes(t, tbl, manifest.File{Content: iceberg.EntryContentPosDeletes},
		`[{"file_path": "`+files[0].Path+`", "pos": 3}, {"file_path": "`+files[1].Path+`", "pos": 3}, {"file_path": "`+files[2].Path+`", "pos": 3}]`,
		iceberg.PositionalDeleteSchema.Fields()...)
	want := without(assets, func(id int64) bool { return deleted[id] })
	require.Len(t, want, 297)

	partly := compact(t, tbl, job.CompactOptions{MaxBytes: job.Size(files[0].Size * 3 / 2)})
	assert.Equal(t, []int{1, 0}, []int{partly.FilesRewritten, partly.DeleteFilesRemoved})
	tabletest.RequireRows(t, tbl, want)
	assert.Equal(t, 1, compact(t, tbl, job.CompactOptions{}).DeleteFilesRemoved)
	tabletest.RequireRows(t, tbl, want)
}

// large returns a table of one compacted file, too large to be rewritten for a few deletes.
func large(t *testing.T, version string) (*lake.Table, []tabletest.Asset) {
	t.Helper()
	tbl := zoned(t, version)
	assets := fill(t, tbl, 2000, 1)
	compact(t, tbl, job.CompactOptions{})
	return tbl, assets
}

func deleteFilesOf(t *testing.T, tbl *lake.Table) string {
	t.Helper()
	return tabletest.Fresh(t, tbl).Table.Metadata().CurrentSnapshot().Summary.Properties["total-delete-files"]
}

func TestFewDeletesAreMergedAndNoDataIsRewritten(t *testing.T) {
	for _, version := range []string{"2", "3"} {
		for _, equality := range []bool{false, true} {
			tbl, assets := large(t, version)
			path := tabletest.Files(t, tbl)[0].Path
			for _, gone := range []int64{3, 4000, 5999} {
				require.NoError(t, tabletest.Delete(t, tbl, func(id int64) bool { return id == gone }))
				assets = without(assets, func(id int64) bool { return id == gone })
			}
			operation := map[string]tablemeta.Operation{"2": tablemeta.OpReplace, "3": tablemeta.OpDelete}[version]
			if equality {
				deleteIDs(t, tbl, `[{"id": 3}, {"id": 8}, {"id": 123456}]`)
				assets, operation = without(assets, func(id int64) bool { return id == 8 }), tablemeta.OpDelete
			}
			result := compact(t, tbl, job.CompactOptions{})
			assert.Zero(t, result.BytesRewritten)
			assert.Equal(t, path, tabletest.Files(t, tbl)[0].Path)
			assert.Equal(t, "1", deleteFilesOf(t, tbl))
			assert.Equal(t, operation, tabletest.Fresh(t, tbl).Table.Metadata().CurrentSnapshot().Summary.Operation)
			tabletest.RequireRows(t, tbl, assets)
			assert.Zero(t, compact(t, tbl, job.CompactOptions{}).Commits)
		}
	}
}

func TestEqualityDeletesThatHitManyRowsAreMergedAndThenPurged(t *testing.T) {
	tbl, assets := large(t, "2")
	var rows []string
	for id := range 1000 {
		rows = append(rows, fmt.Sprintf(`{"id": %d}`, id))
	}
	deleteIDs(t, tbl, "["+strings.Join(rows, ",")+"]")
	assert.EqualValues(t, 1000, compact(t, tbl, job.CompactOptions{}).RowsDropped)
	assert.Equal(t, "0", deleteFilesOf(t, tbl))
	tabletest.RequireRows(t, tbl, without(assets, func(id int64) bool { return id < 1000 }))
}

func TestAMergeOfDeletesUndoesNoneThatCameMeanwhile(t *testing.T) {
	for _, version := range []string{"2", "3"} {
		for _, equality := range []bool{false, true} {
			tbl, assets := large(t, version)
			deleteIDs(t, tbl, `[{"id": 1}]`)
			stale := tabletest.Fresh(t, tbl).Table
			conflicts := 0
			if equality {
				deleteIDs(t, tbl, `[{"id": 2}]`)
			} else {
				require.NoError(t, tabletest.Delete(t, tbl, func(id int64) bool { return id == 2 }))
				conflicts = 1
			}
			result, err := compaction.Run(t.Context(), tabletest.Env(t), stale, job.CompactOptions{})
			require.NoError(t, err)
			assert.Equal(t, conflicts, result.Conflicts)
			assert.Equal(t, "1", deleteFilesOf(t, tbl))
			tabletest.RequireRows(t, tbl, without(assets, func(id int64) bool { return id == 1 || id == 2 }))
		}
	}
}
