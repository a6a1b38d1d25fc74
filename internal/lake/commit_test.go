package lake_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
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

func TestEveryFormatReadsBackAsWritten(t *testing.T) {
	for version := 1; version <= 3; version++ {
		t.Run(fmt.Sprint("format ", version), func(t *testing.T) {
			tbl := newTable(t, version)
			a, b, c := dataFile(tbl, -1, 10), dataFile(tbl, 7, 20), dataFile(tbl, 7, 20)
			a.Columns = manifest.PackColumns(map[int]manifest.ColumnStats{
				1: {Size: new(int64(5)), Values: new(int64(10)), Nulls: new(int64(0)), Lower: []byte{}, Upper: []byte("z")},
				2: {NaNs: new(int64(0))},
			})
			a.SplitOffsets, a.SortOrderID = []int64{4, 900}, new(0)
			tbl = appendFiles(tbl, a, b)
			tbl = must(replace(tbl, live(t, tbl, b), c))

			got := live(t, tbl, a)
			assert.Equal(t, []any{a.Columns, a.Partition, a.SplitOffsets, a.SortOrderID}, []any{got.Columns, got.Partition, got.SplitOffsets, got.SortOrderID})
			assert.Equal(t, "zone=-1", tbl.PartitionName(got))
			assert.Subset(t, summary(tbl), iceberg.Properties{
				"added-data-files": "1", "deleted-data-files": "1", "added-records": "20", "deleted-records": "20", "removed-files-size": "2000",
				"total-records": "30", "total-data-files": "2", "total-files-size": "3000", "total-delete-files": "0", "changed-partition-count": "1",
			})

			library := laketest.Library(tbl)
			tasks := must(library.Scan(table.WithRowFilter(iceberg.EqualTo(iceberg.Reference("zone"), int32(7)))).PlanFiles(t.Context()))
			require.Len(t, tasks, 1)
			assert.Equal(t, c.Path, tasks[0].File.FilePath())
		})
	}
}

func TestRowIDsAreInheritedOnceAndKept(t *testing.T) {
	tbl := newTable(t, 2)
	a, b, c := dataFile(tbl, 1, 10), dataFile(tbl, 1, 20), dataFile(tbl, 1, 5)
	tbl = appendFiles(tbl, a, b)
	require.Nil(t, live(t, tbl, b).FirstRowID)
	tbl = must(tbl.Evolve(t.Context(), func(tx *tablemeta.Transaction) error { return tx.UpgradeFormatVersion(3) }))
	tbl = appendFiles(tbl, c)
	assert.Equal(t, []int64{0, 5, 15}, []int64{*live(t, tbl, c).FirstRowID, *live(t, tbl, a).FirstRowID, *live(t, tbl, b).FirstRowID})

	d := dataFile(tbl, 1, 10)
	tbl = must(replace(tbl, live(t, tbl, a), d))
	assert.Equal(t, int64(15), *live(t, tbl, b).FirstRowID)
	assert.Equal(t, int64(35), *live(t, tbl, d).FirstRowID)
}

func TestRewriteSurvivesAppendsButNotDeletesOrRewrites(t *testing.T) {
	for version := 2; version <= 3; version++ {
		tbl := newTable(t, version)
		a, b, c := dataFile(tbl, 1, 10), dataFile(tbl, 1, 10), dataFile(tbl, 1, 10)
		planned := appendFiles(tbl, a, b, c)
		a, b, c = live(t, tbl, a), live(t, tbl, b), live(t, tbl, c)
		appendFiles(tbl, dataFile(tbl, 1, 1))
		addDeletes(planned, deletesOf(tbl, b), b)

		rewritten := dataFile(tbl, 1, 10)
		_, err := replace(planned, a, rewritten)
		require.NoError(t, err)
		assert.Equal(t, int64(1), live(t, tbl, rewritten).Sequence)

		before := onDisk(tbl.MetadataFolder())
		for _, stale := range []*manifest.File{a, b} {
			_, err = replace(planned, stale, dataFile(tbl, 1, 10))
			require.ErrorIs(t, err, lake.ErrConflict)
			_, err = planned.Commit(t.Context(), lake.Change{Operation: tablemeta.OpDelete, Add: []*manifest.File{deletesOf(tbl, stale)}, Touch: []*manifest.File{stale}})
			require.ErrorIs(t, err, lake.ErrConflict)
		}
		assert.Equal(t, before, onDisk(tbl.MetadataFolder()))
		assert.Empty(t, live(t, tbl, c).Deletes)
	}
}

func TestSharedPositionDeletesStayUntilTheirLastFileGoes(t *testing.T) {
	tbl := newTable(t, 2)
	a, b := dataFile(tbl, 1, 10), dataFile(tbl, 1, 10)
	shared := deletesOf(tbl, a)
	shared.ReferencedFile = ""
	tbl = addDeletes(appendFiles(tbl, a, b), shared)

	rewritten := dataFile(tbl, 1, 9)
	tbl = must(replace(tbl, live(t, tbl, a), rewritten))
	assert.Equal(t, paths(shared), paths(live(t, tbl, b).Deletes...))
	assert.Empty(t, live(t, tbl, rewritten).Deletes)

	tbl = must(replace(tbl, live(t, tbl, b), dataFile(tbl, 1, 9)))
	assert.Subset(t, summary(tbl), iceberg.Properties{"removed-delete-files": "1", "total-delete-files": "0", "total-position-deletes": "0"})
}

func TestConcurrentEqualityDeletesApplyToRewrittenRows(t *testing.T) {
	tbl := newTable(t, 2)
	a, b := dataFile(tbl, 1, 10), dataFile(tbl, 1, 10)
	planned := appendFiles(tbl, a, b)
	a, b = live(t, tbl, a), live(t, tbl, b)
	deletes := equalityDeletes(tbl, 1)
	addDeletes(planned, deletes)

	_, err := replace(planned, a, dataFile(tbl, 2, 10))
	require.ErrorIs(t, err, lake.ErrConflict, "the delete does not reach another partition")
	rewritten := dataFile(tbl, 1, 20)
	must(planned.Commit(t.Context(), lake.Change{Operation: tablemeta.OpReplace, Remove: []*manifest.File{a, b}, Add: []*manifest.File{rewritten}}))
	assert.Equal(t, paths(deletes), paths(live(t, tbl, rewritten).Deletes...))
}

func TestNewVectorReplacesTheOld(t *testing.T) {
	tbl := newTable(t, 3)
	a, b := dataFile(tbl, 1, 10), dataFile(tbl, 1, 10)
	ofA, ofB, again := deletesOf(tbl, a), deletesOf(tbl, b), deletesOf(tbl, a)
	ofB.Path, ofB.ContentOffset = ofA.Path, 46
	tbl = addDeletes(addDeletes(appendFiles(tbl, a, b), ofA), ofB)
	tbl = addDeletes(tbl, again, live(t, tbl, a))

	assert.Equal(t, paths(again), paths(live(t, tbl, a).Deletes...))
	assert.Equal(t, int64(46), live(t, tbl, b).Deletes[0].ContentOffset)
	assert.Subset(t, summary(tbl), iceberg.Properties{"added-dvs": "1", "removed-dvs": "1", "total-delete-files": "2"})
}

func TestConcurrentWritersAllLand(t *testing.T) {
	warehouse := t.TempDir()
	props := iceberg.Properties{"write.metadata.delete-after-commit.enabled": "true", "write.metadata.previous-versions-max": "1", "commit.manifest.min-count-to-merge": "5"}
	var writers sync.WaitGroup
	for range 4 {
		cat := laketest.Open(t, catalog.Config{Warehouse: warehouse})
		writers.Go(func() {
			if _, err := cat.Create(t.Context(), name, schema, byZone, props); !errors.Is(err, catalog.ErrTableExists) {
				assert.NoError(t, err)
			}
			for range 8 {
				tbl := must(cat.Load(t.Context(), name))
				must(tbl.Commit(t.Context(), lake.Change{
					Operation: tablemeta.OpAppend, Add: []*manifest.File{dataFile(tbl, 1, 1)},
					Prepare: func(_ context.Context, fresh *lake.Table) (iceberg.Properties, error) {
						return iceberg.Properties{"count": strconv.Itoa(fresh.Metadata().Properties().GetInt("count", 0) + 1)}, nil
					},
				}))
			}
		})
	}
	writers.Wait()
	tbl := must(laketest.Open(t, catalog.Config{Warehouse: warehouse}).Load(t.Context(), name))
	assert.Len(t, liveFiles(tbl), 32)
	assert.Equal(t, "32", tbl.Metadata().Properties()["count"])
	assert.Equal(t, "32", summary(tbl)["total-records"])
	assert.LessOrEqual(t, len(manifests(tbl)), 5)
	assert.Len(t, onDisk(tbl.MetadataFolder()), 2+32+32+7, "versions, lists, added and merged manifests")
}

func TestCommitThatLandsWithAnErrorIsFound(t *testing.T) {
	fault := &laketest.Fault{Match: laketest.Op("catalog-commit"), After: true}
	_, tbl := newIntercepted(t, nil, fault.Intercept)
	tbl = appendFiles(tbl, dataFile(tbl, 1, 1))
	assert.Len(t, fault.Failed(), 1)
	assert.Len(t, tbl.Metadata().Snapshots(), 1)
}

func TestCommitThatLandsLateKeepsItsFiles(t *testing.T) {
	var late func() error
	plain, tbl := newIntercepted(t, nil, func(call storage.Call, do func() error) error {
		if call.Op != "catalog-commit" {
			return do()
		}
		require.Nil(t, late, "an unknown outcome must not be retried")
		late = do
		return laketest.ErrInjected
	})
	_, err := tbl.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: []*manifest.File{dataFile(tbl, 1, 1)}})
	require.ErrorIs(t, err, catalog.ErrUnknownOutcome)
	assert.Equal(t, fault.Transient, fault.ClassOf(err))
	assert.Len(t, onDisk(plain.MetadataFolder()), 4, "two versions, a list and a manifest")
}

func TestTidyMergesManifestsAndDropsDeadDeletesOnce(t *testing.T) {
	tbl := newTable(t, 2)
	first := dataFile(tbl, 0, 1)
	needed := deletesOf(tbl, first)
	tbl = addDeletes(addDeletes(appendFiles(tbl, first), needed), deletesOf(tbl, dataFile(tbl, 0, 1)))
	for zone := range int32(20) {
		tbl = appendFiles(tbl, dataFile(tbl, zone, 1))
	}
	before := liveFiles(tbl)
	want := lake.TidyResult{DeleteFilesRemoved: 1, ManifestsRewritten: 22}
	assert.Equal(t, want, must(tbl.Tidy(t.Context(), true)))
	assert.Equal(t, tbl.MetadataLocation(), must(tbl.Reload(t.Context())).MetadataLocation())
	assert.Equal(t, want, must(tbl.Tidy(t.Context(), false)))
	assert.Equal(t, before, liveFiles(tbl))
	assert.Zero(t, must(tbl.Tidy(t.Context(), false)))
}
