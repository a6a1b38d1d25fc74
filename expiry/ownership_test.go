package expiry

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func TestRegisteredFilesStayUnlessAskedFor(t *testing.T) {
	f := newFixture(t, nil)
	elsewhere := t.TempDir()
	require.NoError(t, os.Symlink(elsewhere, f.path("linked")))
	register := func() []string {
		paths := []string{f.append(f.plant(f.path("../assets-raw/a.parquet"))), f.append(f.plant(f.path("linked/b.parquet")))}
		f.rewrite()
		return paths
	}
	originals := register()
	assert.Equal(t, []job.KeptFiles{{Reason: job.KeptRegistered, Files: 2, Bytes: 14, Paths: originals}}, f.expire(everything).Kept)
	f.exist(originals...)

	register()
	assert.Empty(t, f.expire(job.ExpireOptions{OlderThan: allOld.OlderThan, DeleteRegistered: true}).Kept)
	f.gone(originals...)
}

func TestOwnFilesUnderAnEarlierDataPathGo(t *testing.T) {
	f := newFixture(t, iceberg.Properties{tablemeta.WriteDataPathKey: t.TempDir()})
	old := f.append(f.newFile())
	must(f.table().Evolve(t.Context(), func(tx *tablemeta.Transaction) error {
		return tx.SetProperties(iceberg.Properties{tablemeta.WriteDataPathKey: t.TempDir()})
	}))
	f.rewrite()
	f.expire(allOld)
	f.gone(old)
}

func TestLentFilesStayUntilTheBorrowerIsDone(t *testing.T) {
	f := newFixture(t, nil)
	borrower := f.sibling("gis.borrower", nil)
	lent, dead := borrower.append(f.append(f.newFile())), f.append(f.newFile())
	borrower.append(borrower.newFile())
	borrower.rewrite()
	f.rewrite()
	assert.Equal(t, []job.KeptFiles{{Reason: job.KeptOtherTable, For: "gis.borrower", Files: 1, Bytes: 7, Paths: []string{lent}}}, f.expire(allOld).Kept)
	f.gone(dead)

	assert.Equal(t, job.KeptRegistered, borrower.expire(allOld).Kept[0].Reason)
	f.exist(lent)
	f.expire(orphans)
	f.gone(lent)
}

func TestUnreadableTableDefersDeletion(t *testing.T) {
	f := newFixture(t, nil)
	borrower := f.sibling("gis.borrower", nil)
	lent, dead := borrower.append(f.append(f.newFile())), f.append(f.newFile())
	f.rewrite()
	version := onDisk(borrower.table().MetadataLocation())
	whole := must(os.ReadFile(version))
	f.plant(version)
	for _, expired := range []int{2, 0} {
		result := f.expire(allOld)
		assert.Equal(t, expired, result.SnapshotsExpired)
		assert.Zero(t, result.FilesDeleted)
		require.Len(t, result.Kept, 1)
		assert.Equal(t, job.KeptUnreadableTable, result.Kept[0].Reason)
		assert.Len(t, f.journals(), 1)
	}

	require.NoError(t, os.WriteFile(version, whole, 0o644))
	f.expire(job.ExpireOptions{})
	f.exist(lent)
	f.gone(dead)
	assert.Empty(t, f.journals())
}

// plantVersion writes an edited copy of the current metadata file under the given number.
func (f *fixture) plantVersion(number string, edit func(metadata map[string]any)) string {
	decoder := json.NewDecoder(strings.NewReader(string(must(os.ReadFile(onDisk(f.table().MetadataLocation()))))))
	decoder.UseNumber()
	var metadata map[string]any
	require.NoError(f, decoder.Decode(&metadata))
	edit(metadata)
	path := f.path("metadata/" + number + "-" + uuid.NewString() + ".metadata.json")
	require.NoError(f, os.WriteFile(path, must(json.Marshal(metadata)), 0o644))
	require.NoError(f, os.Chtimes(path, time.Time{}, time.Now().AddDate(0, 0, -7)))
	return path
}

func TestVersionOfATableWithoutSnapshotsOwnsNothing(t *testing.T) {
	f := newFixture(t, nil)
	f.plantVersion("00000", func(metadata map[string]any) { metadata["table-uuid"] = uuid.NewString() })
	f.append(f.newFile())
	garbage := f.newFile()
	f.expire(orphans)
	f.gone(garbage)
}

func TestVersionThatMayHaveLostARaceIsLeftToOrphans(t *testing.T) {
	f := newFixture(t, iceberg.Properties{tablemeta.MetadataPreviousVersionsMaxKey: "1"})
	first := f.table().MetadataLocation()
	f.append(f.newFile())
	rival := f.plantVersion("00001", func(map[string]any) {})
	for range 4 {
		f.append(f.newFile())
	}
	assert.Equal(t, 5, f.expire(allOld).FilesByKind[job.MetadataFile])
	f.gone(first)
	f.exist(rival)
	f.expire(orphans)
	f.gone(rival)

	number, _ := catalog.MetadataNumber(f.table().MetadataLocation())
	require.Equal(t, 6, number)
	f.plantVersion("00006", func(metadata map[string]any) { metadata["last-updated-ms"] = time.Now().Add(2 * time.Hour).UnixMilli() })
	f.rewrite()
	f.refuses(allOld, "too late to have lost a race")
}

func TestChecksumFilesGoWithTheirFiles(t *testing.T) {
	f := newFixture(t, nil)
	checksumOf := func(location string) string {
		path := filepath.Join(filepath.Dir(onDisk(location)), "."+filepath.Base(location)+".crc")
		require.NoError(t, os.WriteFile(path, []byte("crc\x00\x00\x00\x02\x00"), 0o644))
		return path
	}
	dead := []string{checksumOf(f.append(f.newFile())), checksumOf(f.table().Metadata().CurrentSnapshot().ManifestList)}
	live := []string{checksumOf(f.rewrite()), checksumOf(f.plant(f.path("data/_SUCCESS")))}
	orphaned := []string{checksumOf(f.newFile()), checksumOf(f.path("data/gone.parquet"))}
	assert.Equal(t, 2, f.expire(allOld).FilesByKind[job.ChecksumFile])
	f.gone(dead...)
	f.exist(orphaned...)
	f.expire(everything)
	f.gone(orphaned...)
	f.exist(live...)
}

func TestDisabledGarbageCollectionIsNotArguedWith(t *testing.T) {
	f := newFixture(t, iceberg.Properties{tablemeta.GCEnabledKey: "false"})
	f.append(f.newFile())
	f.rewrite()
	_, err := f.tryExpire(allOld, false, nil)
	require.ErrorContains(t, err, "other branches")
	assert.NotContains(t, err.Error(), "true")
	assert.Zero(t, must(Estimate(t.Context(), job.Env{}, f.table(), allOld)).SnapshotsExpired)
}
