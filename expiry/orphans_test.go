package expiry

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func TestOnlyOldUnreferencedFilesAreOrphans(t *testing.T) {
	f := newFixture(t, nil)
	kept := []string{f.append(f.plant(f.path("data/id=a%3Ab/live.parquet"))), f.append("file:" + f.plant(f.path("data//id=c d#é/live2.parquet")))}
	for _, name := range []string{"data/_SUCCESS", "data/.x.parquet.crc", "_geoberg/ledger/a.parquet", "metadata/version-hint.text", "README.md"} {
		kept = append(kept, f.plant(f.path(name)))
	}
	young := f.newFile()
	require.NoError(t, os.Chtimes(onDisk(young), time.Time{}, time.Now().Add(-71*time.Hour)))
	var garbage []string
	for _, name := range []string{"data/id=a:b/live.parquet", "data/_x=1/a.parquet", "data/junk", "metadata/lost-m0.avro", "old/b.parquet", "metadata/.geoberg-unfinished-X00002-a.metadata.json"} {
		garbage = append(garbage, f.plant(f.path(name)))
	}

	assert.Zero(t, f.expire(job.ExpireOptions{}).FilesDeleted)
	assert.Equal(t, map[job.FileKind]int{job.OrphanFile: 6}, f.expire(orphans).FilesByKind)
	f.gone(garbage...)
	f.exist(append(kept, young)...)

	soon := job.ExpireOptions{Orphans: true, OrphansOlderThan: new(job.Duration(time.Hour))}
	assert.Equal(t, fault.Usage, f.refuses(soon, "--unsafe"))
	soon.Unsafe = true
	f.expire(soon)
	f.gone(young)
}

func TestOrphansWithLinks(t *testing.T) {
	for _, linked := range []string{".", "data", "metadata"} {
		t.Run("linked "+linked, func(t *testing.T) {
			f := newFixture(t, nil)
			live, garbage := f.append(f.newFile()), f.newFile()
			folder, moved := f.path(linked), filepath.Join(t.TempDir(), "moved")
			require.NoError(t, os.Rename(folder, moved))
			require.NoError(t, os.Symlink(moved, folder))
			assert.Equal(t, 1, f.expire(orphans).FilesDeleted)
			f.exist(live)
			f.gone(garbage)
		})
	}
	t.Run("registered through links", func(t *testing.T) {
		f := newFixture(t, nil)
		a, b, elsewhere := f.plant(f.path("data/a.parquet")), f.plant(f.path("data/b.parquet")), t.TempDir()
		require.NoError(t, os.Symlink(f.path("data"), elsewhere+"/folder"))
		require.NoError(t, os.Symlink(b, elsewhere+"/file.parquet"))
		f.append(elsewhere + "/folder/a.parquet")
		f.append(elsewhere + "/file.parquet")
		assert.Zero(t, f.expire(orphans).FilesDeleted)
		f.exist(a, b)
	})
}

func TestNestedTablesAreSkipped(t *testing.T) {
	f := newFixture(t, nil)
	f.append(f.newFile())
	foreign := &fixture{T: t, warehouse: f.path("data/inner")}
	foreign.catalog = laketest.Open(t, catalog.Config{Warehouse: foreign.warehouse, URI: filepath.Join(t.TempDir(), "other.db")})
	foreign = foreign.sibling("x.y", nil)
	guest := f.sibling("gis.guest", iceberg.Properties{tablemeta.WriteDataPathKey: f.path("data/guest")})
	kept := []string{foreign.append(foreign.newFile()), foreign.newFile(), guest.append(guest.newFile()), guest.newFile()}
	garbage := f.newFile()
	assert.Equal(t, 1, f.expire(orphans).FilesDeleted)
	f.exist(kept...)
	f.gone(garbage)
}

func TestTablesThatShareALocation(t *testing.T) {
	f := newFixture(t, iceberg.Properties{tablemeta.MetadataPreviousVersionsMaxKey: "1"})
	other := f.sibling("gis.other", iceberg.Properties{tablemeta.WriteDataPathKey: f.path("data"), tablemeta.WriteMetadataPathKey: f.path("metadata")})
	theirs := []string{other.table().MetadataLocation(), other.append(other.newFile())}
	f.append(f.newFile())
	garbage := f.newFile()
	f.expire(orphans)
	f.exist(theirs...)
	f.gone(garbage)

	stranger := &fixture{T: t, warehouse: f.warehouse, catalog: laketest.Open(t, catalog.Config{Warehouse: f.warehouse, Name: "another"})}
	stranger = stranger.sibling(f.name, iceberg.Properties{tablemeta.WriteDataPathKey: f.path("data"), tablemeta.WriteMetadataPathKey: f.path("metadata")})
	theirs = []string{stranger.table().MetadataLocation(), stranger.append(stranger.newFile())}
	f.refuses(orphans, "a table that this catalog does not know")
	f.rewrite()
	f.expire(allOld)
	f.exist(theirs...)
}

func TestFilesThatAnotherTableNamesAreNoOrphans(t *testing.T) {
	f := newFixture(t, nil)
	f.append(f.newFile())
	borrower, broken := f.sibling("gis.borrower", nil), f.sibling("gis.broken", nil)
	inHistory := borrower.append(f.newFile())
	borrower.rewrite()
	current, garbage := borrower.append(f.newFile()), f.newFile()
	broken.append(broken.newFile())
	broken.plant(broken.table().Metadata().CurrentSnapshot().ManifestList)

	result, err := f.tryExpire(orphans, false, func(call storage.Call, do func() error) error {
		if strings.Contains(call.Path, "borrower/metadata/snap-") {
			return syscall.ESTALE
		}
		return do()
	})
	require.NoError(t, err)
	assert.Zero(t, result.FilesDeleted)
	require.Len(t, result.Kept, 1)
	assert.Equal(t, job.KeptUnreadableTable, result.Kept[0].Reason)
	assert.Equal(t, "gis.borrower", result.Kept[0].For)
	f.exist(garbage)

	kept := f.expire(orphans).Kept
	require.Len(t, kept, 2)
	assert.Equal(t, job.KeptFiles{Reason: job.KeptUnreadableTable, For: "gis.broken", Files: 1, Bytes: 7, Paths: []string{garbage}}, kept[1])
	f.exist(garbage)

	f.expire(job.ExpireOptions{Orphans: true, IgnoreTables: []string{"gis.brok*"}})
	f.exist(inHistory, current)
	f.gone(garbage)
}

func TestOutdatedCatalogEntryStopsOrphanRemoval(t *testing.T) {
	f := newFixture(t, nil)
	database := filepath.Join(f.warehouse, "catalog.db")
	backup := must(os.ReadFile(database))
	f.append(f.newFile())
	f.append(f.newFile())
	require.NoError(t, os.WriteFile(database, backup, 0o644))
	f.refuses(orphans, "this catalog was set back")
}

func TestExternalDataFolderLosesOnlyTheTablesOwnGarbage(t *testing.T) {
	external := t.TempDir()
	f := newFixture(t, iceberg.Properties{tablemeta.WriteDataPathKey: external})
	live, garbage, unknown := f.append(f.newFile()), f.newFile(), f.plant(external+"/00000-0-of-some-table.parquet")
	f.expire(orphans)
	f.exist(live, unknown)
	f.gone(garbage)
}

func TestMismatchedSpellingsStopOrphanRemoval(t *testing.T) {
	for name, respell := range map[string]func(string) string{
		"escaped folder": func(path string) string { return strings.ReplaceAll(path, "a b", "a%20b") },
		"escaped name":   func(path string) string { return strings.ReplaceAll(path, "c d", "c%20d") },
		"another host":   func(path string) string { return "file://nas" + path },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, nil)
			f.append(respell(f.plant(f.path("data/a b/c d.parquet"))))
			f.refuses(orphans, "spellings do not match")
		})
	}
}

func TestImplausibleShareStopsOrphanRemoval(t *testing.T) {
	f := newFixture(t, nil)
	f.append(f.newFile())
	for range 30 {
		path := onDisk(f.newFile())
		modified := must(os.Stat(path)).ModTime()
		require.NoError(t, os.Truncate(path, 10_000))
		require.NoError(t, os.Chtimes(path, modified, modified))
	}
	f.refuses(orphans, "30 of 35 files")
	assert.Equal(t, 30, f.expire(job.ExpireOptions{Orphans: true, MaxOrphanShare: 1}).FilesDeleted)
}

func TestObjectStoreSchemesNameTheSameFile(t *testing.T) {
	var s speller
	assert.Equal(t, s.key("s3://b/t/a%3Ab"), s.key("s3a://b/t/a%3Ab"))
	assert.NotEqual(t, s.key("s3://b/t/a%3Ab"), s.key("s3://b/t/a:b"))
	assert.Equal(t, s.key("abfss://c@x.dfs.core.windows.net/f"), s.key("wasbs://c@x.blob.core.windows.net/f"))
}

func TestACatalogOneCommitBehindLosesNothing(t *testing.T) {
	f := newFixture(t, nil)
	database := filepath.Join(f.warehouse, "catalog.db")
	backup := must(os.ReadFile(database))
	missed := []string{f.append(f.newFile()), f.table().MetadataLocation()}
	require.NoError(t, os.WriteFile(database, backup, 0o644))
	f.expire(orphans)
	f.exist(missed...)
}
