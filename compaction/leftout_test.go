package compaction_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func compactDamaged(t *testing.T, tbl *lake.Table, named ...*manifest.File) (leftOut []string) {
	t.Helper()
	result, err := compaction.Run(t.Context(), tabletest.Env(t), tabletest.Fresh(t, tbl).Table, job.CompactOptions{})
	require.Equal(t, fault.Corrupt, fault.ClassOf(err), err)
	require.ErrorContains(t, err, "restore")
	for _, file := range named {
		require.ErrorContains(t, err, file.Path)
	}
	for _, left := range result.LeftOut {
		leftOut = append(leftOut, left.File)
	}
	return leftOut
}

func TestDamagedFilesAreNamedAndTheRestIsCompacted(t *testing.T) {
	tbl := zoned(t, "2")
	var assets []tabletest.Asset
	var flipped []*manifest.File
	var restores []func()
	// More damaged files in one partition than the job has rounds.
	for drop := range 14 {
		rows := tabletest.Assets(t, drop*200, 200, 2)
		files := tabletest.Append(t, tbl, rows)
		if assets = append(assets, rows...); drop < 10 {
			flipped, restores = append(flipped, files[0]), append(restores, tabletest.FlipBit(t, tbl, files[0]))
		}
	}
	missing := tabletest.Append(t, tbl, tabletest.Assets(t, 9000, 1, 1))[0]
	content, err := tbl.Storage().ReadFile(t.Context(), missing.Path)
	require.NoError(t, err)
	require.NoError(t, tbl.Storage().Delete(t.Context(), missing.Path))

	for range 2 {
		assert.Len(t, compactDamaged(t, tbl, append(flipped, missing)...), 11)
		assert.Len(t, tabletest.Files(t, tbl), 11+2)
	}
	for _, restore := range restores {
		restore()
	}
	require.NoError(t, tbl.Storage().WriteFile(t.Context(), missing.Path, content))
	assert.Empty(t, compact(t, tbl, job.CompactOptions{}).LeftOut)
	tabletest.RequireRows(t, tbl, append(assets, tabletest.Assets(t, 9000, 1, 1)...))
}

func TestADamagedDeleteFileKeepsItsDataFile(t *testing.T) {
	for _, version := range []string{"2", "3"} {
		tbl := zoned(t, version)
		assets := fill(t, tbl, 400, 1)
		deleted := func(id int64) bool { return id < 100 }
		require.NoError(t, tabletest.Delete(t, tbl, deleted))
		files := tabletest.Files(t, tbl)
		under := files[slices.IndexFunc(files, func(f *manifest.File) bool { return len(f.Deletes) > 0 })]
		restore := tabletest.FlipBit(t, tbl, under.Deletes[0])

		assert.Equal(t, []string{under.Path}, compactDamaged(t, tbl, under.Deletes[0]))
		assert.Len(t, tabletest.Files(t, tbl), 2)
		restore()
		tabletest.RequireRows(t, tbl, without(assets, deleted))
	}
}

func TestAFileListedTwiceStaysAndTheRestIsCompacted(t *testing.T) {
	tbl := zoned(t, "2")
	twice := tabletest.Assets(t, 5000, 10, 1)
	file := tabletest.Append(t, tbl, twice)[0]
	tabletest.ListAgain(t, tbl, file)
	assets := fill(t, tbl, 200, 2)
	for _, a := range twice {
		assets = append(assets, a, a)
	}
	for _, rewritten := range []int{6, 2} {
		result := compact(t, tbl, job.CompactOptions{Force: true})
		assert.Equal(t, rewritten, result.FilesRewritten)
		require.Len(t, result.LeftOut, 1)
		assert.Contains(t, fmt.Sprint(result.LeftOut[0]), file.Path+" the table lists this file more than once")
		tabletest.RequireRows(t, tbl, assets)
	}
}
