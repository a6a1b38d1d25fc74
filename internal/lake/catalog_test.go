package lake_test

import (
	"database/sql"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/storage"
)

func TestNothingIsCreatedUntilATableIs(t *testing.T) {
	t.Chdir(t.TempDir())
	const warehouse = "Köln #1 50%3A?"
	catalog := laketest.Open(t, lake.Config{Warehouse: warehouse})
	_, err := catalog.Load(t.Context(), name)
	require.ErrorIs(t, err, lake.ErrNoTable)
	assert.Empty(t, must(catalog.List(t.Context())))
	draft := must(catalog.Draft(name, schema, byZone, nil))
	assert.Empty(t, must(os.ReadDir(".")))

	tbl := must(catalog.Create(t.Context(), name, schema, byZone, nil))
	assert.True(t, draft.Metadata().CurrentSchema().Equals(tbl.Metadata().CurrentSchema()))
	assert.Equal(t, must(filepath.Abs(warehouse+"/gis/assets")), tbl.Metadata().Location())
	assert.Len(t, onDisk(tbl.MetadataFolder()), 1)
	assert.Equal(t, []string{name}, must(catalog.List(t.Context())))
}

func TestBadNamesAreUsageErrors(t *testing.T) {
	for _, bad := range []string{"", "assets", "gis.", "a..b", "gis./etc/x", "gis.a\nb"} {
		_, err := laketest.Catalog(t).Create(t.Context(), bad, schema, byZone, nil)
		assert.Equal(t, fault.Usage, fault.ClassOf(err), bad)
	}
}

func TestCatalogWithoutTheTypeColumnKeepsItsLayout(t *testing.T) {
	warehouse := t.TempDir()
	catalog := laketest.Open(t, lake.Config{Warehouse: warehouse})
	must(catalog.Create(t.Context(), "gis.first", schema, byZone, nil))
	db := must(sql.Open("sqlite", filepath.Join(warehouse, "catalog.db")))
	defer db.Close()
	must(db.Exec(`ALTER TABLE iceberg_tables DROP COLUMN iceberg_type`))

	tbl := must(catalog.Create(t.Context(), name, schema, byZone, nil))
	assert.Len(t, liveFiles(appendFiles(tbl, dataFile(tbl, 1, 1))), 1)
	_, err := db.Exec(`SELECT iceberg_type FROM iceberg_tables`)
	assert.Error(t, err)

	must(db.Exec(`DELETE FROM iceberg_tables`))
	must(catalog.Create(t.Context(), name, schema, byZone, nil))
	_, err = tbl.Commit(t.Context(), lake.Change{Operation: table.OpAppend})
	assert.ErrorContains(t, err, "dropped and created again")
}

func TestLoadOutrunsTheDeletionOfOldVersions(t *testing.T) {
	warehouse := t.TempDir()
	props := iceberg.Properties{table.MetadataDeleteAfterCommitEnabledKey: "true", table.MetadataPreviousVersionsMaxKey: "1"}
	first := must(laketest.Open(t, lake.Config{Warehouse: warehouse}).Create(t.Context(), name, schema, byZone, props))
	slow := laketest.Open(t, lake.Config{Warehouse: warehouse, Intercept: func(call storage.Call, do func() error) error {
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
		_, err := tbl.Commit(t.Context(), lake.Change{Operation: table.OpAppend, Add: []*lake.File{dataFile(tbl, 1, 1)}})
		assert.Equal(t, want, fault.ClassOf(err), cause)
	}
}

func TestUnreachableCatalogsAreTransient(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_MAX_ATTEMPTS", "1")
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			conn.Close()
		}
	}()
	address := listener.Addr().String()
	for _, config := range []lake.Config{
		{Type: "postgres", URI: "postgres://user:secret@" + address},
		{Type: "rest", URI: "http://" + address},
		{Type: "hive", URI: "thrift://" + address},
		{Type: "glue", Properties: map[string]string{
			"glue.endpoint": "http://" + address, "glue.region": "us-east-1", "glue.access-key-id": "id", "glue.secret-access-key": "secret",
		}},
	} {
		_, err := laketest.Open(t, config).Load(t.Context(), name)
		require.Error(t, err)
		assert.Equal(t, fault.Transient, fault.ClassOf(err), "%s: %v", config.Type, err)
		assert.NotContains(t, err.Error(), "secret")
	}
}

func TestAFileAppearsWholeOrNotAtAll(t *testing.T) {
	for _, op := range []string{"create", "write", "close"} {
		fault := &laketest.Fault{Match: laketest.Op(op), After: op != "close"}
		_, tbl := newIntercepted(t, nil, fault.Intercept)
		file, err := tbl.Storage().Create(t.Context(), tbl.StatePath("file"))
		if err == nil {
			_, _ = file.Write([]byte("a part"))
			assert.NotContains(t, onDisk(tbl.StatePath()), "file")
			err = file.Close()
		}
		require.ErrorIs(t, err, laketest.ErrInjected, op)
		assert.Empty(t, onDisk(tbl.StatePath()), op)
	}
}

func TestTheGroupCanCommitIfTheUmaskAllows(t *testing.T) {
	defer syscall.Umask(syscall.Umask(0o007))
	warehouse := t.TempDir()
	must(laketest.Open(t, lake.Config{Warehouse: warehouse}).Create(t.Context(), name, schema, byZone, nil))
	assert.Equal(t, fs.FileMode(0o660), must(os.Stat(warehouse+"/catalog.db")).Mode())
	assert.Len(t, must(os.ReadDir(warehouse)), 2)
}
