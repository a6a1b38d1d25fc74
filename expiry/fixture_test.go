package expiry

import (
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

var (
	testSchema = iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.PrimitiveTypes.String})
	allOld     = job.ExpireOptions{OlderThan: new(job.Duration(0))}
	orphans    = job.ExpireOptions{Orphans: true}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a table of files whose content nobody reads.
type fixture struct {
	*testing.T
	warehouse string
	catalog   *lake.Catalog
	name      string
}

func newFixture(t *testing.T, props iceberg.Properties) *fixture {
	f := &fixture{T: t, warehouse: t.TempDir()}
	f.catalog = laketest.Open(t, catalog.Config{Warehouse: f.warehouse})
	return f.sibling("gis.assets", props)
}

func (f *fixture) sibling(name string, props iceberg.Properties) *fixture {
	must(f.catalog.Create(f.Context(), name, testSchema, *iceberg.UnpartitionedSpec, props))
	return &fixture{f.T, f.warehouse, f.catalog, name}
}

func (f *fixture) table() *lake.Table { return must(f.catalog.Load(f.Context(), f.name)) }

// path is a location inside the table's folder.
func (f *fixture) path(relative string) string {
	return filepath.Join(onDisk(f.table().Metadata().Location()), relative)
}

func onDisk(location string) string {
	path, _ := pathname.Local(location)
	return path
}

// plant writes a file that is a week old.
func (f *fixture) plant(location string) string {
	require.NoError(f, f.table().Storage().WriteFile(f.Context(), location, []byte("content")))
	old := time.Now().AddDate(0, 0, -7)
	require.NoError(f, os.Chtimes(onDisk(location), old, old))
	return location
}

func (f *fixture) newFile() string { return f.plant(must(f.table().NewDataPath(0, nil, "parquet"))) }

func described(location string) []*manifest.File {
	return []*manifest.File{{Path: location, Format: iceberg.ParquetFile, Rows: 1, Size: 7}}
}

func (f *fixture) append(location string) string {
	must(f.table().Commit(f.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: described(location)}))
	return location
}

// rewrite replaces all files by one.
func (f *fixture) rewrite() string {
	tbl, location := f.table(), f.newFile()
	must(tbl.Commit(f.Context(), lake.Change{Operation: tablemeta.OpReplace, Remove: must(tbl.Files(f.Context())), Add: described(location)}))
	return location
}

func (f *fixture) tag(snapshotID int64) {
	must(f.table().SetRef(f.Context(), "kept", tablemeta.SnapshotRef{SnapshotID: snapshotID, SnapshotRefType: tablemeta.TagRef}))
}

func (f *fixture) head() int64 { return f.table().Metadata().CurrentSnapshot().SnapshotID }

func (f *fixture) tryExpire(opts job.ExpireOptions, dryRun bool, intercept storage.Interceptor) (*job.ExpireResult, error) {
	tbl, err := laketest.Open(f, catalog.Config{Warehouse: f.warehouse, Intercept: intercept}).Load(f.Context(), f.name)
	require.NoError(f, err)
	return Run(f.Context(), job.Env{DryRun: dryRun, Log: slog.New(slog.DiscardHandler)}, tbl, opts, nil)
}

// expire also checks that a dry run changes nothing and foretells the real one.
func (f *fixture) expire(opts job.ExpireOptions) *job.ExpireResult {
	f.Helper()
	before := f.allFiles()
	preview, err := f.tryExpire(opts, true, nil)
	require.NoError(f, err)
	require.Equal(f, before, f.allFiles())
	result, err := f.tryExpire(opts, false, nil)
	require.NoError(f, err)

	for _, file := range preview.Files {
		require.NoFileExists(f, onDisk(file.Path))
	}
	after := f.allFiles()
	gone := slices.DeleteFunc(before, func(path string) bool {
		return slices.Contains(after, path) || filepath.Base(filepath.Dir(filepath.Dir(path))) == "expiry"
	})
	require.LessOrEqual(f, len(gone), len(preview.Files))
	require.Len(f, preview.Snapshots, result.SnapshotsExpired)
	preview.Files, preview.Snapshots = nil, nil
	require.Equal(f, preview, result)
	return result
}

// refuses checks that the job stops with the text and deletes nothing.
func (f *fixture) refuses(opts job.ExpireOptions, text string) fault.Class {
	f.Helper()
	before := f.allFiles()
	_, err := f.tryExpire(opts, false, nil)
	require.ErrorContains(f, err, text)
	require.Equal(f, before, f.allFiles())
	return fault.ClassOf(err)
}

func (f *fixture) allFiles() (paths []string) {
	require.NoError(f, filepath.WalkDir(f.warehouse, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

func (f *fixture) exist(locations ...string) {
	f.Helper()
	for _, location := range locations {
		require.FileExists(f, onDisk(location))
	}
}

func (f *fixture) gone(locations ...string) {
	f.Helper()
	for _, location := range locations {
		require.NoFileExists(f, onDisk(location))
	}
}
