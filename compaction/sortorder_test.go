package compaction_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
	"github.com/geoberg/geoberg/sortkeys"
)

// sortedByMinX returns a table of three files that declare its sort order.
func sortedByMinX(t *testing.T, rows int) (*lake.Table, []tabletest.Asset) {
	t.Helper()
	order, err := table.NewSortOrder(1, []table.SortField{
		{SourceIDs: []int{3}, Transform: iceberg.IdentityTransform{}, Direction: table.SortASC, NullOrder: table.NullsFirst},
	})
	require.NoError(t, err)
	tbl := laketest.Edit(t, zoned(t, "2"), table.NewAddSortOrderUpdate(&order), table.NewSetDefaultSortOrderUpdate(-1))
	var all []tabletest.Asset
	for drop := range 3 {
		assets := tabletest.Assets(t, drop*rows, rows, 1)
		for i := range assets {
			assets[i].Payload = strings.Repeat("x", 400)
		}
		tabletest.AppendWith(t, tabletest.Env(t), tbl, sortkeys.BBox, assets)
		all = append(all, assets...)
	}
	return tbl, all
}

// requireSortedFiles checks how many files declare the order, and that they have it.
func requireSortedFiles(t *testing.T, tbl *lake.Table, want int) {
	t.Helper()
	type place struct {
		position int64
		x        float64
	}
	dataset, files := tabletest.Fresh(t, tbl), map[string][]place{}
	tabletest.Visit(t, dataset, func(b *datafile.Batch, i int) {
		if dataset.IsSorted(b.File) {
			files[b.File.Path] = append(files[b.File.Path], place{b.Positions[i], dataset.Box(b.Rows[i]).MinX})
		}
	})
	require.Len(t, files, want)
	for _, places := range files {
		slices.SortFunc(places, func(a, b place) int { return cmp.Compare(a.position, b.position) })
		require.True(t, slices.IsSortedFunc(places, func(a, b place) int { return cmp.Compare(a.x, b.x) }))
	}
}

func TestADeclaredSortOrderIsKeptUnlessAnotherIsNamed(t *testing.T) {
	tbl, assets := sortedByMinX(t, 20_000)
	for drop := range 2 {
		unsorted := tabletest.Assets(t, 100_000+drop*100, 100, 1)
		tabletest.Append(t, tbl, unsorted)
		assets = append(assets, unsorted...)
	}
	result := compact(t, tbl, job.CompactOptions{})
	assert.Equal(t, []int{2, 3}, []int{result.FilesRewritten, result.FilesInSortOrder})

	deleted := func(id int64) bool { return id%3 == 0 && id < 40_000 }
	require.NoError(t, tabletest.Delete(t, tbl, deleted))
	assets = without(assets, deleted)
	spilling := tabletest.Env(t)
	spilling.Memory = 8 << 20
	result, err := compaction.Run(t.Context(), spilling, tabletest.Fresh(t, tbl).Table, job.CompactOptions{})
	require.NoError(t, err)
	assert.Equal(t, []int{2, 2}, []int{result.FilesRewritten, result.DeleteFilesRemoved})
	requireSortedFiles(t, tbl, 3)
	assert.Zero(t, compact(t, tbl, job.CompactOptions{}).FilesRewritten)

	assert.Equal(t, 4, compact(t, tbl, job.CompactOptions{Force: true}).FilesRewritten)
	requireSortedFiles(t, tbl, 3)

	assert.Equal(t, 1, compact(t, tbl, job.CompactOptions{Sort: "packed", Force: true}).FilesWritten)
	requireSortedFiles(t, tbl, 0)
	tabletest.RequireRows(t, tbl, assets)
}

func TestAnEditKeepsTheSortOrderUnlessItChangesAKey(t *testing.T) {
	tbl, _ := sortedByMinX(t, 1000)
	dataset, files := tabletest.Fresh(t, tbl), tabletest.Files(t, tbl)
	written, err := dataset.Rewrite(t.Context(), files, datafile.WriteOptions{Budget: tabletest.Env(t).Budget()}, func(s *spatial.Profile, b *parquetrow.Builder, row parquetrow.Row) (bool, error) {
		if id, _ := s.ID.Int(row); id == 500 {
			b.SetFloat(s.MinX, -180)
		}
		b.SetBytes(dataset.LeafNamed("payload"), nil)
		return true, nil
	})
	require.NoError(t, err)
	require.Len(t, written, 3)
	_, err = dataset.Table.Commit(t.Context(), lake.Change{Operation: tablemeta.OpOverwrite, Add: written, Remove: files})
	require.NoError(t, err)
	requireSortedFiles(t, tbl, 2)
}
