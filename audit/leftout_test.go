package audit

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func TestRepairLeavesDamagedAndRepeatedFilesAlone(t *testing.T) {
	cat, _ := newTable(t, job.TableSpec{})
	for _, id := range []string{"a", "b", "c"} {
		tabletest.AppendPoints(t, tabletest.Load(t, cat), faulty(id))
	}
	tbl := tabletest.Load(t, cat).Table
	files := tabletest.Files(t, tbl)
	tabletest.FlipBit(t, tbl, files[0])
	tabletest.ListAgain(t, tbl, files[1])

	result := run(t, cat, job.AuditOptions{Repair: true})
	require.Equal(t, map[string]int64{corruptFile: 1, listedTwice: 1, boxMisses: 3}, result.ByKind)
	require.Equal(t, []int64{1, 1}, []int64{result.Repaired, int64(result.FilesRewritten)})
	var paths []string
	for _, file := range tabletest.Files(t, tbl) {
		paths = append(paths, file.Path)
	}
	require.Len(t, paths, 4)
	require.Subset(t, paths, []string{files[0].Path, files[1].Path})
	require.NotContains(t, paths, files[2].Path)
}

func TestAFileThatPassedIsFoundWhenListedAgain(t *testing.T) {
	cat, _ := newTable(t, job.TableSpec{})
	tabletest.AppendPoints(t, tabletest.Load(t, cat), good("a"))
	require.Zero(t, run(t, cat, job.AuditOptions{}).Findings)
	tbl := tabletest.Load(t, cat).Table
	tabletest.ListAgain(t, tbl, tabletest.Files(t, tbl)[0])
	require.Equal(t, map[string]int64{listedTwice: 1}, run(t, cat, job.AuditOptions{}).ByKind)
}
