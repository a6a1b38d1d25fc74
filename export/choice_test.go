package export_test

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/export"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/proj/projtest"
	"github.com/geoberg/geoberg/internal/tabletest"
)

// line has points from 0 to 10 degrees east, with their number as their id and as a typed column.
func line(t *testing.T, points int) *lake.Table {
	var text strings.Builder
	for i := range points {
		fmt.Fprintf(&text, `{"id":"%d","properties":{"n":%[1]d,"even":%t,"name":"p%[1]d"},"geometry":{"type":"Point","coordinates":[%[3]g,50]}}`,
			i, i%2 == 0, float64(10*i)/float64(points))
	}
	return load(t, text.String(), job.IngestOptions{}, job.TableSpec{Columns: []job.ColumnSpec{{Name: "n", Type: "long"}}})
}

func TestAllConditionsApplyAndPrune(t *testing.T) {
	tbl := line(t, 10_000)
	for want, opts := range map[string]job.ExportOptions{
		"17 9000": {IDs: []string{"17", "9000", "nobody"}},
		"4 6":     {Where: "n BETWEEN 3 AND 7 AND even"},
		"1000":    {Where: "even", IDs: []string{"2", "999", "1000"}, BBox: "0.5,49,2,51"},
	} {
		require.Equal(t, want, ids(t, tbl, opts))
		opts.Count = true
		text, result := run(t, tbl, opts)
		require.Equal(t, fmt.Sprintln(len(strings.Fields(want))), text)
		require.Less(t, result.RowsRead, int64(3000))
	}
	for limit, want := range map[int64]int{0: 0, 1: 1, 700: 700, 5001: 5000} {
		require.Len(t, exported(t, tbl, job.ExportOptions{Where: "even", Limit: &limit}), want)
		text, result := run(t, tbl, job.ExportOptions{Where: "even", Limit: &limit, Count: true})
		require.Equal(t, fmt.Sprintln(want), text)
		require.Equal(t, limit > 5000, result.RowsRead == 10_000)
	}
}

func TestColumnsChooseProperties(t *testing.T) {
	tbl := line(t, 1)
	feature := exported(t, tbl, job.ExportOptions{Columns: []string{"name", "asset_id", "geom_wkb"}})[0]
	require.Equal(t, map[string]any{"name": "p0", "asset_id": "0"}, feature["properties"])
	require.NotNil(t, feature["geometry"])
	for _, opts := range []job.ExportOptions{{Columns: []string{"n", "nxme"}}, {Where: "nxme IS NULL"}} {
		err := failure(t, tbl, opts)
		require.ErrorContains(t, err, `did you mean "name"?`)
		require.Equal(t, fault.Usage, fault.ClassOf(err))
	}
}

func TestAnEarlierSnapshotHasItsOwnRows(t *testing.T) {
	tbl := line(t, 3)
	first := fmt.Sprint(tbl.Metadata().CurrentSnapshot().SnapshotID)
	tabletest.DeletePoint(t, tabletest.Fresh(t, tbl), "1")
	tbl = tabletest.Fresh(t, tbl).Table
	for point, want := range map[string]string{"": "0 2", first: "0 1 2", lake.Previous: "0 1 2"} {
		require.Equal(t, want, ids(t, tbl, job.ExportOptions{AsOf: point}))
		text, _ := run(t, tbl, job.ExportOptions{AsOf: point, Count: true})
		require.Equal(t, fmt.Sprintln(len(strings.Fields(want))), text)
	}
	require.Equal(t, fault.Usage, fault.ClassOf(failure(t, tbl, job.ExportOptions{AsOf: "no-such-tag"})))
}

func regionFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "region")
	require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func TestARegionComesFromAFile(t *testing.T) {
	tbl := line(t, 10)
	for text, want := range map[string]string{
		"\ufeffpolygon ((0.5 49, 2.5 49, 2.5 51, 0.5 51, 0.5 49))\n": "1 2",
		`{"type":"FeatureCollection","features":[{"type":"Feature","geometry":{"type":"Point","coordinates":[3,50]}},
			{"type":"Feature","geometry":{"type":"LineString","coordinates":[[7,49],[7,51]]}}]}`: "3 7",
	} {
		require.Equal(t, want, ids(t, tbl, job.ExportOptions{IntersectsFile: regionFile(t, text)}))
	}
	for text, want := range map[string]string{
		"a,b": "neither GeoJSON nor WKT", `{"type":"FeatureCollection","features":[]}`: "empty", `{"type":"FeatureCollection","features":[`: "truncated",
		`{"type":"Feature","geometry":{"type":"Point","coordinates":["x"]}}`: "feature 1",
	} {
		require.ErrorContains(t, failure(t, tbl, job.ExportOptions{IntersectsFile: regionFile(t, text)}), want)
	}
	env := newEnv(t)
	env.Folders = pathname.Folders{t.TempDir()}
	_, err := export.Run(t.Context(), env, tbl, job.ExportOptions{IntersectsFile: regionFile(t, "POINT (1 50)")})
	require.ErrorContains(t, err, "outside the folders")
}

func TestRowsAndRegionsAreReprojected(t *testing.T) {
	projtest.Need(t)
	tbl := line(t, 5000)
	text, result := run(t, tbl, job.ExportOptions{SRID: 3857, BBox: "111200,6e6,111400,7e6"})
	require.Contains(t, text, `EPSG::3857"}},"features":[`+"\n"+`{"type":"Feature","id":"500"`)
	require.Regexp(t, `"coordinates":\[111319\.4907\d*,6446275\.841`, text)
	require.Equal(t, [2]int64{1, 1}, [2]int64{result.Rows, result.Reprojected})
	require.Positive(t, result.RowGroupsSkipped)
	region := regionFile(t, `{"type":"Polygon","crs":"EPSG:3857","coordinates":[[[111200,6e6],[111400,6e6],[111400,7e6],[111200,7e6],[111200,6e6]]]}`)
	require.Equal(t, "500", ids(t, tbl, job.ExportOptions{IntersectsFile: region}))

	mixed := load(t, `{"id":"degrees","bbox":[9.9,49.9,10.1,50.1],"geometry":{"type":"Point","coordinates":[10,50]}}
		{"id":"metres","crs":"EPSG:3857","geometry":{"type":"Point","coordinates":[1113195,6446276]}}`, job.IngestOptions{AllowMixedSRID: true}, job.TableSpec{})
	require.Equal(t, "degrees metres", ids(t, mixed, job.ExportOptions{SRID: 4326, Reproject: true, BBox: "9,49,11,51"}))
	text, _ = run(t, mixed, job.ExportOptions{SRID: 3857, Reproject: true})
	require.Contains(t, text, `"bbox":[1113194.9`)
	require.NotContains(t, text, "49.9")

	env := newEnv(t)
	env.Stdout = io.Discard
	_, err := export.Run(t.Context(), env, tbl, job.ExportOptions{SRID: 2193, Accuracy: 1000})
	require.ErrorContains(t, err, "Leave such rows out with --where, or choose another --srid")
}
