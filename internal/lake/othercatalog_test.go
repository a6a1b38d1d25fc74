package lake_test

import (
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// sharedFolder is a warehouse whose table has one snapshot.
type sharedFolder struct {
	*testing.T
	warehouse string
}

func newSharedFolder(t *testing.T, props iceberg.Properties) sharedFolder {
	s := sharedFolder{t, t.TempDir()}
	s.grow(must(laketest.Open(t, catalog.Config{Warehouse: s.warehouse}).Create(t.Context(), name, schema, byZone, props)), 1)
	return s
}

// load opens the table as a new process would.
func (s sharedFolder) load(intercept storage.Interceptor) *lake.Table {
	return must(laketest.Open(s, catalog.Config{Warehouse: s.warehouse, Intercept: intercept}).Load(s.Context(), name))
}

func (s sharedFolder) register(catalogName, short string) *lake.Table {
	db := must(sql.Open("sqlite", filepath.Join(s.warehouse, "catalog.db")))
	defer db.Close()
	must(db.Exec(`INSERT INTO iceberg_tables VALUES (?, 'gis', ?, ?, NULL, 'TABLE')`, catalogName, short, s.load(nil).MetadataLocation()))
	return must(laketest.Open(s, catalog.Config{Warehouse: s.warehouse, Name: catalogName}).Load(s.Context(), "gis."+short))
}

func (s sharedFolder) grow(tbl *lake.Table, commits int) *lake.Table {
	for range commits {
		time.Sleep(2 * time.Millisecond) // versions differ in their time
		tbl = appendFiles(tbl, dataFile(tbl, 1, 1))
	}
	return tbl
}

func (s sharedFolder) tryAppend(tbl *lake.Table) error {
	_, err := tbl.Commit(s.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: []*manifest.File{dataFile(tbl, 1, 1)}})
	return err
}

func (s sharedFolder) requireStopped() {
	tbl := s.load(nil)
	require.ErrorIs(s, s.tryAppend(tbl), lake.ErrOtherCatalog)
	_, err := tbl.Evolve(s.Context(), func(tx *tablemeta.Transaction) error { return tx.SetProperties(iceberg.Properties{"a": "b"}) })
	require.ErrorIs(s, err, lake.ErrOtherCatalog)
	_, _, err = tbl.UnloggedVersions(s.Context())
	require.ErrorIs(s, err, lake.ErrOtherCatalog)
	require.Equal(s, tbl.MetadataLocation(), s.load(nil).MetadataLocation())
}

func TestSecondCatalogStopsCommits(t *testing.T) {
	for _, ownCommits := range []int{0, 5} {
		s := newSharedFolder(t, nil)
		other := s.register("other", "assets")
		s.grow(s.load(nil), ownCommits)
		// Its search is refused, as Spark and PyIceberg make none.
		blind := &laketest.Fault{Match: laketest.Op("list"), Lasting: true, Err: fs.ErrPermission}
		s.grow(must(laketest.Open(t, catalog.Config{Warehouse: s.warehouse, Name: "other", Intercept: blind.Intercept}).Load(t.Context(), other.Name())), 2)
		s.requireStopped()
	}
}

func TestHadoopCatalogStopsCommitsAtItsFirst(t *testing.T) {
	s := newSharedFolder(t, nil)
	folder, _ := pathname.Local(s.load(nil).MetadataFolder())
	publish := func(tbl *lake.Table, number int) {
		data := must(tbl.Storage().ReadFile(t.Context(), tbl.MetadataLocation()))
		require.NoError(t, os.WriteFile(fmt.Sprintf("%s/v%d.metadata.json", folder, number), data, 0o644))
		require.NoError(t, os.WriteFile(folder+"/version-hint.text", fmt.Append(nil, number), 0o644))
	}
	publish(s.load(nil), 1)
	require.NoError(t, s.tryAppend(s.load(nil)), "a copy for readers without a catalog is no commit")
	publish(s.grow(s.register("hadoop", "assets"), 1), 2)
	s.requireStopped()
}

func TestOwnWritersAreNoOtherCatalog(t *testing.T) {
	for _, logLength := range []string{"1", "100"} {
		s := newSharedFolder(t, iceberg.Properties{tablemeta.MetadataPreviousVersionsMaxKey: logLength})
		outdated := s.load(nil)
		for range 3 {
			for range 2 {
				crash := &laketest.Fault{Match: laketest.Op("catalog-commit")}
				require.ErrorIs(t, s.tryAppend(s.load(crash.Intercept)), catalog.ErrUnknownOutcome)
			}
			s.grow(s.load(nil), 1)
		}
		s.grow(s.register("default", "twin"), 3)
		require.NoError(t, s.tryAppend(s.load(nil)))
		_, strays, err := s.load(nil).UnloggedVersions(t.Context())
		require.NoError(t, err)
		assert.Len(t, strays, 6+3)
		_, _, err = outdated.UnloggedVersions(t.Context())
		require.NoError(t, err)
	}
}

func TestSearchForOtherCatalogsIsRareAndMayBeForbidden(t *testing.T) {
	for _, refusal := range []error{nil, fs.ErrPermission} {
		s := newSharedFolder(t, nil)
		var listings atomic.Int32
		s.grow(s.load(func(call storage.Call, do func() error) error {
			if call.Op == "list" {
				listings.Add(1)
			}
			if refusal != nil && (call.Op == "list" || strings.HasSuffix(call.Path, "version-hint.text")) {
				return refusal
			}
			return do()
		}), 10)
		assert.EqualValues(t, 1, listings.Load())
	}
}
