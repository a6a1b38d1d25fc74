package lake_test

import (
	"context"
	"encoding/binary"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/apache/iceberg-go"
	iceio "github.com/apache/iceberg-go/io"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

const name = "gis.assets"

var (
	schema = iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.String, Required: true},
		iceberg.NestedField{ID: 2, Name: "zone", Type: iceberg.PrimitiveTypes.Int32})
	byZone = iceberg.NewPartitionSpec(iceberg.PartitionField{SourceIDs: []int{2}, FieldID: 1000, Name: "zone", Transform: iceberg.IdentityTransform{}})
)

// must unwraps a call that the test is not about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func newTable(t *testing.T, formatVersion int) *lake.Table {
	return laketest.Table(t, schema, byZone, iceberg.Properties{"format-version": strconv.Itoa(formatVersion)})
}

// newIntercepted returns two handles on one new table, the second with its calls intercepted.
func newIntercepted(t *testing.T, props iceberg.Properties, intercept storage.Interceptor) (plain, intercepted *lake.Table) {
	warehouse := t.TempDir()
	plain = must(laketest.Open(t, catalog.Config{Warehouse: warehouse}).Create(t.Context(), name, schema, byZone, props))
	return plain, must(laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: intercept}).Load(t.Context(), name))
}

func dataFile(tbl *lake.Table, zone int32, rows int64) *manifest.File {
	partition := [][]byte{binary.LittleEndian.AppendUint32(nil, uint32(zone))}
	return &manifest.File{Path: must(tbl.NewDataPath(0, partition, "parquet")), Format: iceberg.ParquetFile, Partition: partition, Rows: rows, Size: 100 * rows}
}

// deletesOf describes a delete of one row of a file, in the form that the table's format wants.
func deletesOf(tbl *lake.Table, data *manifest.File) *manifest.File {
	file := dataFile(tbl, 0, 1)
	file.Content, file.Partition, file.ReferencedFile = iceberg.EntryContentPosDeletes, data.Partition, data.Path
	if tbl.Metadata().Version() >= 3 {
		file.Format, file.ContentOffset, file.ContentSize = iceberg.PuffinFile, 4, 42
	}
	return file
}

func equalityDeletes(tbl *lake.Table, zone int32) *manifest.File {
	file := dataFile(tbl, zone, 1)
	file.Content, file.EqualityIDs = iceberg.EntryContentEqDeletes, []int{1}
	return file
}

func appendFiles(tbl *lake.Table, files ...*manifest.File) *lake.Table {
	return must(tbl.Commit(context.Background(), lake.Change{Operation: tablemeta.OpAppend, Add: files}))
}

func addDeletes(tbl *lake.Table, deletes *manifest.File, touch ...*manifest.File) *lake.Table {
	return must(tbl.Commit(context.Background(), lake.Change{Operation: tablemeta.OpDelete, Add: []*manifest.File{deletes}, Touch: touch}))
}

func replace(tbl *lake.Table, old, with *manifest.File) (*lake.Table, error) {
	return tbl.Commit(context.Background(), lake.Change{Operation: tablemeta.OpReplace, Remove: []*manifest.File{old}, Add: []*manifest.File{with}})
}

func liveFiles(tbl *lake.Table) []*manifest.File {
	return must(must(tbl.Reload(context.Background())).Files(context.Background()))
}

func live(t *testing.T, tbl *lake.Table, file *manifest.File) *manifest.File {
	t.Helper()
	files := liveFiles(tbl)
	i := slices.IndexFunc(files, func(f *manifest.File) bool { return f.Path == file.Path })
	require.GreaterOrEqual(t, i, 0, "%s is not live", file.Path)
	return files[i]
}

func paths(files ...*manifest.File) (all []string) {
	for _, file := range files {
		all = append(all, file.Path)
	}
	return all
}

func summary(tbl *lake.Table) iceberg.Properties {
	return tbl.Metadata().CurrentSnapshot().Summary.Properties
}

// manifests reads the current manifest list with iceberg-go, as a second opinion.
func manifests(tbl *lake.Table) []iceberg.ManifestFile {
	return must(laketest.Library(tbl).CurrentSnapshot().Manifests(iceio.LocalFS{}))
}

func onDisk(location string) (names []string) {
	root, _ := pathname.Local(location)
	_ = filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, entry.Name())
		}
		return err
	})
	return names
}
