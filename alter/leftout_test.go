package alter

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func TestABackfillGoesOnAroundBadFiles(t *testing.T) {
	cat, _ := newTable(t)
	tbl := tabletest.Load(t, cat).Table
	damaged := tabletest.Files(t, tbl)[0]
	// The first page holds ids, which only the rewrite reads.
	restore := tabletest.FlipBit(t, tbl, damaged)
	tabletest.AppendPoints(t, tabletest.Load(t, cat), building("c", "7"))

	_, err := run(t, cat, addFloors, false)
	require.ErrorContains(t, err, damaged.Path)
	require.Equal(t, fault.Corrupt, fault.ClassOf(err))
	restore()
	require.Equal(t, map[string]string{"a": "map 3", "b": "map many", "c": "column 7"}, floors(t, cat))

	tabletest.ListAgain(t, tbl, damaged)
	tabletest.AppendPoints(t, tabletest.Load(t, cat), building("d", "9"))
	result, err := run(t, cat, addFloors, false)
	require.ErrorContains(t, err, "1 data file was not rewritten: "+damaged.Path+": the table lists this file more than once")
	require.Equal(t, 1, result.FilesRewritten)
}
