package compaction_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func compact(t *testing.T, tbl *lake.Table, opts job.CompactOptions) *job.CompactResult {
	t.Helper()
	result, err := compaction.Run(t.Context(), tabletest.Env(t), tabletest.Fresh(t, tbl).Table, opts)
	require.NoError(t, err)
	return result
}

// fill appends three overlapping drops of n rows each.
func fill(t *testing.T, tbl *lake.Table, n, zones int) []tabletest.Asset {
	t.Helper()
	var all []tabletest.Asset
	for drop := range 3 {
		assets := tabletest.Assets(t, drop*n, n, zones)
		tabletest.Append(t, tbl, assets)
		all = append(all, assets...)
	}
	return all
}

func zoned(t *testing.T, version string) *lake.Table {
	t.Helper()
	return laketest.Table(t, tabletest.Schema, tabletest.ByZone, iceberg.Properties{"format-version": version})
}

func without(assets []tabletest.Asset, deleted func(int64) bool) []tabletest.Asset {
	return slices.DeleteFunc(assets, func(a tabletest.Asset) bool { return deleted(a.ID) })
}

func TestDryRunIsThePlanAndASecondRunWritesNothing(t *testing.T) {
	for _, version := range []string{"1", "2", "3"} {
		for _, order := range []string{"", "hilbert", "h3", "bbox"} {
			tbl := zoned(t, version)
			assets := fill(t, tbl, 2000, 2)
			before := tabletest.Fresh(t, tbl).Table
			env := tabletest.Env(t)
			env.DryRun = true
			plan, err := compaction.Run(t.Context(), env, before, job.CompactOptions{Sort: order})
			require.NoError(t, err)
			require.Equal(t, before.MetadataLocation(), tabletest.Fresh(t, tbl).Table.MetadataLocation())

			result := compact(t, tbl, job.CompactOptions{Sort: order})
			assert.ElementsMatch(t, plan.Groups, result.Groups)
			assert.Equal(t, 6, result.FilesRewritten)
			assert.Len(t, tabletest.Files(t, tbl), 2)
			after := tabletest.Fresh(t, tbl).Table
			assert.Equal(t, tablemeta.OpReplace, after.Metadata().CurrentSnapshot().Summary.Operation)
			tabletest.RequireRows(t, tbl, assets)

			assert.Zero(t, compact(t, tbl, job.CompactOptions{Sort: order}).FilesRewritten)
			require.Equal(t, after.MetadataLocation(), tabletest.Fresh(t, tbl).Table.MetadataLocation())
			assert.Equal(t, 2, compact(t, tbl, job.CompactOptions{Sort: order, Force: true}).FilesRewritten)
		}
	}
}

func TestDeletesAreAppliedAndTheirFilesRemoved(t *testing.T) {
	for _, version := range []string{"2", "3"} {
		tbl := zoned(t, version)
		assets := fill(t, tbl, 2000, 2)
		for _, deleted := range []func(int64) bool{func(id int64) bool { return id%7 == 0 }, func(id int64) bool { return id < 2000 }} {
			require.NoError(t, tabletest.Delete(t, tbl, deleted))
			assets = without(assets, deleted)
		}
		tabletest.RequireRows(t, tbl, assets)
		result := compact(t, tbl, job.CompactOptions{})
		assert.EqualValues(t, 6000-len(assets), result.RowsDropped)
		assert.Positive(t, result.DeleteFilesRemoved)
		tabletest.RequireRows(t, tbl, assets)
		assert.Equal(t, "0", tabletest.Fresh(t, tbl).Table.Metadata().CurrentSnapshot().Summary.Properties["total-delete-files"])
	}
}

func TestPartitionFilterRewritesWholeFilesOfThosePartitions(t *testing.T) {
	tbl := zoned(t, "2")
	assets := fill(t, tbl, 1200, 12)
	assert.Equal(t, 12, compact(t, tbl, job.CompactOptions{Partitions: []string{"zone=1*", "zone=5"}}).FilesRewritten)
	tabletest.RequireRows(t, tbl, assets)
	_, err := compaction.Run(t.Context(), tabletest.Env(t), tbl, job.CompactOptions{Partitions: []string{"day=1"}})
	require.ErrorContains(t, err, `no partition field "day"; use zone`)
	assert.Equal(t, fault.Usage, fault.ClassOf(err))
}

func TestBudgetsStopEarlyAndTheNextRunGoesOn(t *testing.T) {
	tbl := zoned(t, "2")
	assets := fill(t, tbl, 4000, 8)
	budget := job.Size(tabletest.Files(t, tbl)[0].Size * 7)
	byBytes := compact(t, tbl, job.CompactOptions{MaxBytes: budget})
	assert.Equal(t, []int{6, 6}, []int{byBytes.FilesRewritten, byBytes.GroupsLeft})
	byTime := compact(t, tbl, job.CompactOptions{MaxTime: 1})
	assert.Equal(t, []int{3, 5}, []int{byTime.FilesRewritten, byTime.GroupsLeft})
	assert.Equal(t, 15, compact(t, tbl, job.CompactOptions{}).FilesRewritten)
	tabletest.RequireRows(t, tbl, assets)
}

func TestAFileOver128MiBKeepsEveryRow(t *testing.T) {
	tbl := zoned(t, "2")
	assets := tabletest.Assets(t, 0, 14_000, 1)
	noise := make([]byte, 10_000)
	random := rand.NewChaCha8([32]byte{})
	for i := range assets {
		_, _ = random.Read(noise)
		assets[i].Payload = string(noise)
	}
	require.Greater(t, tabletest.Append(t, tbl, assets)[0].Size, int64(128<<20))
	assert.EqualValues(t, len(assets), compact(t, tbl, job.CompactOptions{Force: true}).RowsWritten)
	tabletest.RequireRows(t, tbl, assets)
}

func TestAFileWithAWrongRecordCountIsLeftOut(t *testing.T) {
	tbl := zoned(t, "2")
	fill(t, tbl, 100, 1)
	current := tabletest.Fresh(t, tbl).Table
	file := tabletest.Files(t, tbl)[0]
	content, err := tbl.Storage().ReadFile(t.Context(), file.Path)
	require.NoError(t, err)
	lying := *file
	lying.Path, lying.Rows = file.Path+".copy", file.Rows+1
	require.NoError(t, tbl.Storage().WriteFile(t.Context(), lying.Path, content))
	current, err = current.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: []*manifest.File{&lying}})
	require.NoError(t, err)
	_, err = compaction.Run(t.Context(), tabletest.Env(t), current, job.CompactOptions{})
	require.ErrorContains(t, err, "but its manifest lists 101 rows")
	assert.Equal(t, fault.Corrupt, fault.ClassOf(err))
	assert.Len(t, tabletest.Files(t, tbl), 2, "the lying file, and the others merged")
}

func TestAnUnfitOrderStopsAllAndARefusedFileOnlyItself(t *testing.T) {
	tbl := zoned(t, "2")
	fill(t, tbl, 100, 2)
	metres := tabletest.Assets(t, 1000, 10, 1)
	for i := range metres {
		metres[i].SRID, metres[i].Zone = 3857, 9
	}
	tabletest.Append(t, tbl, metres)
	_, err := compaction.Run(t.Context(), tabletest.Env(t), tabletest.Fresh(t, tbl).Table, job.CompactOptions{Sort: "h3"})
	require.ErrorContains(t, err, "SRID 3857 is projected")
	require.Len(t, tabletest.Files(t, tbl), 7)

	orc := &manifest.File{Path: tbl.DataFolder() + "/old.orc", Format: iceberg.OrcFile, Rows: 1, Size: 1, Partition: [][]byte{nil}}
	current, err := tabletest.Fresh(t, tbl).Table.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: []*manifest.File{orc}})
	require.NoError(t, err)
	_, err = compaction.Run(t.Context(), tabletest.Env(t), current, job.CompactOptions{})
	require.ErrorContains(t, err, "old.orc is an ORC file")
	assert.Equal(t, fault.Failed, fault.ClassOf(err))
	assert.Len(t, tabletest.Files(t, tbl), 4, "the ORC file, and one for each zone")
}

func TestRowLineageSurvives(t *testing.T) {
	tbl := zoned(t, "3")
	fill(t, tbl, 1000, 2)
	lineage := func() map[int64][2]int64 {
		dataset, all := tabletest.Fresh(t, tbl), map[int64][2]int64{}
		tabletest.Visit(t, dataset, func(b *datafile.Batch, i int) {
			id, _ := dataset.Leaves[0].Int(b.Rows[i])
			rowID, hasID := dataset.Leaf(iceberg.RowIDFieldID).Int(b.Rows[i])
			sequence, _ := dataset.Leaf(iceberg.LastUpdatedSequenceNumberFieldID).Int(b.Rows[i])
			assert.True(t, hasID)
			assert.Equal(t, id/1000+1, sequence)
			all[id] = [2]int64{rowID, sequence}
		})
		return all
	}
	before := lineage()
	for range 2 {
		require.Positive(t, compact(t, tbl, job.CompactOptions{Force: true}).FilesRewritten)
		require.Equal(t, before, lineage())
	}
}

// raced runs meanwhile on another handle when the job first writes a data file.
func raced(t *testing.T, version string, meanwhile func(other *lake.Table)) (*lake.Table, []tabletest.Asset, *job.CompactResult) {
	t.Helper()
	warehouse := t.TempDir()
	other, err := laketest.Open(t, catalog.Config{Warehouse: warehouse}).Create(t.Context(), "gis.a", tabletest.Schema, tabletest.ByZone, iceberg.Properties{"format-version": version})
	require.NoError(t, err)
	assets := fill(t, other, 1200, 4)
	var once sync.Once
	tbl, err := laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: func(call storage.Call, do func() error) error {
		if call.Op == "create" && strings.HasSuffix(call.Path, ".parquet") {
			once.Do(func() { meanwhile(other) })
		}
		return do()
	}}).Load(t.Context(), "gis.a")
	require.NoError(t, err)
	return other, assets, compact(t, tbl, job.CompactOptions{})
}

func TestAConcurrentAppendCostsNothing(t *testing.T) {
	late := tabletest.Assets(t, 5000, 100, 4)
	tbl, assets, result := raced(t, "2", func(other *lake.Table) { tabletest.Append(t, other, late) })
	assert.Equal(t, []int{0, 12}, []int{result.Conflicts, result.FilesRewritten})
	tabletest.RequireRows(t, tbl, append(assets, late...))
}

func TestAConcurrentDeleteIsKeptAndReplansOneGroup(t *testing.T) {
	for _, version := range []string{"2", "3"} {
		deleted := func(id int64) bool { return id == 41 }
		tbl, assets, result := raced(t, version, func(other *lake.Table) { assert.NoError(t, tabletest.Delete(t, other, deleted)) })
		assert.Equal(t, []int{1, 12, 0}, []int{result.Conflicts, result.FilesRewritten, result.GroupsLeft})
		tabletest.RequireRows(t, tbl, without(assets, deleted))
		assert.Len(t, tabletest.Files(t, tbl), 4)
	}
}

func TestAConcurrentRewriteDoublesNoRow(t *testing.T) {
	tbl, assets, result := raced(t, "2", func(other *lake.Table) {
		old := tabletest.Files(t, other)
		compact(t, other, job.CompactOptions{})
		for _, file := range old { // As an expiry would.
			assert.NoError(t, other.Storage().Delete(t.Context(), file.Path))
		}
	})
	assert.Equal(t, []int{4, 0}, []int{result.Conflicts, result.FilesRewritten})
	tabletest.RequireRows(t, tbl, assets)
}

func TestBesideAnAppenderAndADeleter(t *testing.T) {
	tbl := zoned(t, "2")
	assets := fill(t, tbl, 40_000, 4)
	ctx, stop := context.WithCancel(t.Context())
	var writers sync.WaitGroup
	var appended []tabletest.Asset
	var deletes atomic.Int64
	every200ms := func(do func()) {
		writers.Go(func() {
			for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
				do()
			}
		})
	}
	every200ms(func() {
		drop := tabletest.Assets(t, len(assets)+len(appended), 100, 4)
		tabletest.Append(t, tbl, drop)
		appended = append(appended, drop...)
	})
	every200ms(func() {
		next := deletes.Load() * 1001
		if err := tabletest.Delete(t, tbl, func(id int64) bool { return id == next }); err == nil {
			deletes.Add(1)
		} else if !errors.Is(err, lake.ErrConflict) {
			t.Error(err)
			stop()
		}
	})
	for deletes.Load() < 5 && ctx.Err() == nil {
		assert.Positive(t, compact(t, tbl, job.CompactOptions{Force: true}).FilesRewritten)
		time.Sleep(150 * time.Millisecond)
	}
	stop()
	writers.Wait()
	tabletest.RequireRows(t, tbl, without(append(assets, appended...), func(id int64) bool { return id%1001 == 0 && id/1001 < deletes.Load() }))
}
