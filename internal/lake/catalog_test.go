package lake_test

import (
	"database/sql"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func TestNothingIsCreatedUntilATableIs(t *testing.T) {
	t.Chdir(t.TempDir())
	const warehouse = "Köln #1 50%3A?"
	cat := laketest.Open(t, catalog.Config{Warehouse: warehouse})
	_, err := cat.Load(t.Context(), name)
	require.ErrorIs(t, err, catalog.ErrNoTable)
	assert.Empty(t, must(cat.List(t.Context())))
	draft := must(cat.Draft(name, schema, byZone, nil))
	assert.Empty(t, must(os.ReadDir(".")))

	tbl := must(cat.Create(t.Context(), name, schema, byZone, nil))
	assert.True(t, draft.Metadata().CurrentSchema().Equals(tbl.Metadata().CurrentSchema()))
	assert.Equal(t, must(filepath.Abs(warehouse+"/gis/assets")), tbl.Metadata().Location())
	assert.Len(t, onDisk(tbl.MetadataFolder()), 1)
	assert.Equal(t, []string{name}, must(cat.List(t.Context())))
}

func TestBadNamesAreUsageErrors(t *testing.T) {
	for _, bad := range []string{"", "assets", "gis.", "a..b", "gis./etc/x", "gis.a\nb"} {
		_, err := laketest.Catalog(t).Create(t.Context(), bad, schema, byZone, nil)
		assert.Equal(t, fault.Usage, fault.ClassOf(err), bad)
	}
}

func TestCatalogWithoutTheTypeColumnKeepsItsLayout(t *testing.T) {
	warehouse := t.TempDir()
	cat := laketest.Open(t, catalog.Config{Warehouse: warehouse})
	must(cat.Create(t.Context(), "gis.first", schema, byZone, nil))
	db := must(sql.Open("sqlite", filepath.Join(warehouse, "catalog.db")))
	defer db.Close()
	must(db.Exec(`ALTER TABLE iceberg_tables DROP COLUMN iceberg_type`))

	tbl := must(cat.Create(t.Context(), name, schema, byZone, nil))
	assert.Len(t, liveFiles(appendFiles(tbl, dataFile(tbl, 1, 1))), 1)
	_, err := db.Exec(`SELECT iceberg_type FROM iceberg_tables`)
	assert.Error(t, err)

	must(db.Exec(`DELETE FROM iceberg_tables`))
	must(cat.Create(t.Context(), name, schema, byZone, nil))
	_, err = tbl.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend})
	assert.ErrorContains(t, err, "dropped and created again")
}

func TestLoadOutrunsTheDeletionOfOldVersions(t *testing.T) {
	warehouse := t.TempDir()
	props := iceberg.Properties{tablemeta.MetadataDeleteAfterCommitEnabledKey: "true", tablemeta.MetadataPreviousVersionsMaxKey: "1"}
	first := must(laketest.Open(t, catalog.Config{Warehouse: warehouse}).Create(t.Context(), name, schema, byZone, props))
	slow := laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: func(call storage.Call, do func() error) error {
		if call.Path == first.MetadataLocation() {
			appendFiles(appendFiles(first, dataFile(first, 1, 1)), dataFile(first, 1, 1))
		}
		return do()
	}})
	tbl := must(slow.Load(t.Context(), name))
	assert.Len(t, tbl.Metadata().Snapshots(), 2)

	require.NoError(t, tbl.Storage().Delete(t.Context(), tbl.MetadataLocation()))
	_, err := slow.Load(t.Context(), name)
	assert.Equal(t, fault.Corrupt, fault.ClassOf(err))
}

func TestErrorClasses(t *testing.T) {
	for cause, want := range map[error]fault.Class{syscall.ENOSPC: fault.Transient, fs.ErrPermission: fault.Failed} {
		_, tbl := newIntercepted(t, nil, (&laketest.Fault{Match: laketest.Op("write-file"), Err: cause}).Intercept)
		_, err := tbl.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: []*manifest.File{dataFile(tbl, 1, 1)}})
		assert.Equal(t, want, fault.ClassOf(err), cause)
	}
}
