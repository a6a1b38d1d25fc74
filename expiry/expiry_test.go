package expiry

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func TestCyclesOfRewriteAndExpiryLeaveOnlyWhatIsLive(t *testing.T) {
	for _, deleteAfterCommit := range []string{"true", "false"} {
		f := newFixture(t, iceberg.Properties{tablemeta.MetadataPreviousVersionsMaxKey: "2", tablemeta.MetadataDeleteAfterCommitEnabledKey: deleteAfterCommit})
		for cycle := range 3 {
			a, b := f.append(f.newFile()), f.append(f.newFile())
			live := f.rewrite()
			assert.Zero(t, f.expire(job.ExpireOptions{}).SnapshotsExpired)
			assert.Equal(t, 2+min(cycle, 1), f.expire(allOld).FilesByKind[job.DataFile])
			f.gone(a, b)
			f.exist(live)
			assert.Len(t, f.allFiles(), 1+3+1+2+1, "catalog, versions, list, manifests and data")
			assert.Zero(t, f.expire(allOld).FilesDeleted)
		}
	}
}

func TestDeleteAndStatisticsFilesGoWithTheirSnapshots(t *testing.T) {
	f := newFixture(t, nil)
	deletes := described(f.newFile())
	deletes[0].Content, deletes[0].ReferencedFile = iceberg.EntryContentPosDeletes, f.append(f.newFile())
	must(f.table().Commit(t.Context(), lake.Change{Operation: tablemeta.OpDelete, Add: deletes}))
	setStatistics := func(name string) string {
		file := table.StatisticsFile{SnapshotID: f.head(), StatisticsPath: f.plant(f.path(name)), FileSizeInBytes: 7}
		laketest.Edit(t, f.table(), table.NewSetStatisticsUpdate(file))
		return file.StatisticsPath
	}
	old := setStatistics("metadata/old.stats")
	f.rewrite()
	current := setStatistics("metadata/current.stats")

	f.expire(job.ExpireOptions{OlderThan: allOld.OlderThan, Orphans: true})
	f.gone(old, deletes[0].Path)
	f.exist(current)
}

func TestTagMadeJustBeforeTheCommitKeepsItsSnapshot(t *testing.T) {
	f := newFixture(t, nil)
	tagged, taggedAt := f.append(f.newFile()), f.head()
	dead := f.rewrite()
	f.rewrite()
	var once sync.Once
	result, err := f.tryExpire(allOld, false, func(call storage.Call, do func() error) error {
		if call.Op == "catalog-commit" {
			once.Do(func() { f.tag(taggedAt) })
		}
		return do()
	})
	require.NoError(t, err)
	assert.Equal(t, 1, result.SnapshotsExpired)
	assert.NotNil(t, f.table().Metadata().SnapshotByName("kept"))
	f.exist(tagged, f.table().Metadata().SnapshotByID(taggedAt).ManifestList)
	f.gone(dead)
}

func TestFileRegisteredAgainDuringTheJobStays(t *testing.T) {
	f := newFixture(t, nil)
	old := f.append(f.newFile())
	f.rewrite()
	stray := f.newFile()
	_, err := f.tryExpire(job.ExpireOptions{OlderThan: allOld.OlderThan, Orphans: true}, false, func(call storage.Call, do func() error) error {
		err := do()
		if call.Op == "catalog-commit" {
			f.append(old)
			f.append(stray)
		}
		return err
	})
	require.NoError(t, err)
	f.exist(old, stray)
}

func TestNextRunFinishesAnInterruptedDeletion(t *testing.T) {
	f := newFixture(t, nil)
	dead := f.append(f.newFile())
	f.rewrite()
	fault := &laketest.Fault{Match: laketest.Op("delete"), Lasting: true}
	result, err := f.tryExpire(allOld, false, fault.Intercept)
	require.ErrorIs(t, err, laketest.ErrInjected)
	assert.Equal(t, 1, result.SnapshotsExpired)
	f.exist(dead)

	assert.Equal(t, 3, f.expire(job.ExpireOptions{}).FilesDeleted)
	f.gone(dead)
	assert.Empty(t, must(os.ReadDir(onDisk(journalFolder(f.table())))))
}

func TestJournalOfACommitThatNeverLandedDeletesNothing(t *testing.T) {
	f := newFixture(t, nil)
	old := f.append(f.newFile())
	f.rewrite()
	fault := &laketest.Fault{Match: laketest.Op("catalog-commit")}
	_, err := f.tryExpire(allOld, false, fault.Intercept)
	require.ErrorIs(t, err, catalog.ErrUnknownOutcome)
	assert.Zero(t, f.expire(job.ExpireOptions{}).FilesDeleted)
	f.exist(old)
}

func TestUnreadableManifestStopsTheJob(t *testing.T) {
	for name, damage := range map[string]func(path string) error{
		"missing":   os.Remove,
		"empty":     func(path string) error { return os.Truncate(path, 0) },
		"cut short": func(path string) error { return os.Truncate(path, must(os.Stat(path)).Size()-20) },
		"cut after its header": func(path string) error {
			data := must(os.ReadFile(path))
			return os.Truncate(path, int64(bytes.Index(data, data[len(data)-16:])+16))
		},
	} {
		for _, pattern := range []string{"snap-*", "*-m0.avro"} {
			t.Run(name+" "+pattern, func(t *testing.T) {
				f := newFixture(t, nil)
				f.append(f.newFile())
				require.NoError(t, damage(must(filepath.Glob(f.path("metadata/" + pattern)))[0]))
				assert.Equal(t, fault.Corrupt, f.refuses(orphans, ".avro"))
			})
		}
	}
}

func TestSnapshotThatLostItsManifestListCanStillExpire(t *testing.T) {
	f := newFixture(t, nil)
	f.append(f.newFile())
	list := f.table().Metadata().CurrentSnapshot().ManifestList
	live := f.rewrite()
	require.NoError(t, os.Remove(onDisk(list)))
	assert.Equal(t, 1, f.expire(allOld).SnapshotsExpired)
	f.exist(live)
}

func TestTableRegisteredUnderASecondNameKeepsItsFiles(t *testing.T) {
	f := newFixture(t, iceberg.Properties{tablemeta.MetadataPreviousVersionsMaxKey: "1"})
	shared, twinVersion := f.append(f.newFile()), f.table().MetadataLocation()
	db := must(sql.Open("sqlite", filepath.Join(f.warehouse, "catalog.db")))
	defer db.Close()
	must(db.Exec(`INSERT INTO iceberg_tables VALUES ('default', 'gis', 'twin', ?, NULL, 'TABLE')`, twinVersion))
	dead := f.rewrite()
	f.rewrite()
	f.expire(allOld)
	f.exist(shared, twinVersion)
	f.gone(dead)
}

func TestEachManifestIsReadOnce(t *testing.T) {
	f := newFixture(t, nil)
	for range 20 {
		f.append(f.newFile())
	}
	f.rewrite()
	var mu sync.Mutex
	reads := map[string]int{}
	result, err := f.tryExpire(job.ExpireOptions{OlderThan: allOld.OlderThan, RetainLast: new(5), Orphans: true}, false, func(call storage.Call, do func() error) error {
		if mu.Lock(); call.Op == "read-file" && strings.HasSuffix(call.Path, ".avro") {
			reads[call.Path]++
		}
		mu.Unlock()
		return do()
	})
	require.NoError(t, err)
	assert.Equal(t, 16, result.SnapshotsExpired)
	assert.Len(t, reads, 21+20+2)
	for path, count := range reads {
		assert.Equal(t, 1, count, path)
	}
}

func TestAFolderGoesWithItsLastFile(t *testing.T) {
	f := newFixture(t, nil)
	for _, name := range []string{"day=1/bucket=0/a", "day=1/bucket=1/b", "day=2/bucket=0/c", "day=2/bucket=1/d"} {
		f.append(f.plant(f.table().DataFolder() + "/" + name + ".parquet"))
	}
	stray, awaiting := f.plant(f.path("data/day=2/bucket=1/notes.txt")), f.path("data/day=3")
	require.NoError(t, os.Mkdir(awaiting, 0o777))
	f.rewrite()
	f.expire(allOld)
	assert.NoDirExists(t, f.path("data/day=1"))
	assert.NoDirExists(t, f.path("data/day=2/bucket=0"))
	assert.DirExists(t, awaiting, "another writer may be about to fill it")
	f.exist(stray)
}
