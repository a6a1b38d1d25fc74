package inspect_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/inspect"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func write(t testing.TB, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	return path
}

func points(n int, properties func(i int) string) string {
	var lines strings.Builder
	for i := range n {
		fmt.Fprintf(&lines, `{"type":"Feature","id":%d,"properties":{%s},"geometry":{"type":"Point","coordinates":[%d,2]}}`+"\n", i, properties(i), i%100)
	}
	return lines.String()
}

// inspected also returns how many scans it took, and the refusal of any source.
func inspected(t testing.TB, env job.Env, sources ...string) (result *job.InspectResult, scans int, refusal error) {
	survey := inspect.New(env, notation.Options{})
	defer survey.Close()
	started := make(chan bool, 100)
	_, refusal = ingest.Read(t.Context(), env, job.IngestOptions{Sources: sources}, ingest.Reader{
		Scan: func(ctx context.Context, scanner feature.Scanner, source *feature.Source) (feature.Summary, error) {
			started <- true
			return survey.Scan(ctx, scanner, source)
		},
	})
	result, err := survey.Result(t.Context())
	require.NoError(t, err)
	return result, len(started), refusal
}

func typesOf(r *job.InspectResult) (types []string) {
	for _, p := range r.Properties {
		types = append(types, fmt.Sprint(p.Name, " ", p.Type, " ", p.Filled))
	}
	return types
}

func TestASourceIsDescribedAndSoIsItsTable(t *testing.T) {
	t.Parallel()
	env := tabletest.Env(t)
	source := write(t, "a.geojsonl", `
{"type":"Feature","id":1,"properties":{"zip":"01234","big":9007199254740993,"open":"yes","tags":["a"],"none":null,"h":1},"geometry":{"type":"Point","coordinates":[1,2,3]}}
{"type":"Feature","id":1.0,"properties":{"zip":"10115","big":9007199254740992,"open":"","h":2.5},"geometry":{"type":"LineString","coordinates":[[-5,0],[0,9]]}}
`)
	want := &job.InspectResult{
		Features: 2, GeometryTypes: map[string]int64{"Point Z": 1, "LineString": 1}, Geometries: 2, Extent: []float64{-5, 0, 1, 9},
		WithID: 2, IDsRepeat: true, CandidateIDs: []string{"zip", "big"},
		Properties: []job.Property{
			{Name: "zip", Type: "string", Filled: 2, FillRate: 1, Examples: []string{"01234", "10115"}},
			{Name: "big", Type: "long", Filled: 2, FillRate: 1, Examples: []string{"9007199254740993", "9007199254740992"}},
			{Name: "open", Type: "boolean", Filled: 1, FillRate: 0.5, Examples: []string{"yes"}},
			{Name: "tags", Type: "string", Filled: 1, FillRate: 0.5, Examples: []string{`["a"]`}, Nested: true},
			{Name: "none", Examples: []string{}},
			{Name: "h", Type: "double", Filled: 2, FillRate: 1, Examples: []string{"1", "2.5"}},
		},
	}
	result, _, err := inspected(t, env, source)
	require.NoError(t, err)
	require.Equal(t, want, result)

	cat := laketest.Open(t, catalog.Config{Warehouse: t.TempDir()})
	_, err = ingest.Run(t.Context(), env, cat, "gis.a", job.IngestOptions{Sources: []string{source}}, job.TableSpec{Columns: []job.ColumnSpec{{Name: "h", Type: "double"}}})
	require.NoError(t, err)
	table, err := cat.Load(t.Context(), "gis.a")
	require.NoError(t, err)
	result, err = inspect.Table(t.Context(), env, table, notation.Options{})
	require.NoError(t, err)
	require.Equal(t, []string{"big long 2", "zip string 2", "open boolean 1", "tags string 1", "none  0"}, typesOf(result))
	require.Equal(t, job.System{SRID: 4326, CRS: "EPSG:4326", Geometries: 2, Extent: want.Extent}, result.System)
	require.Equal(t, []any{want.GeometryTypes, true, []string{"big", "zip"}}, []any{result.GeometryTypes, result.IDsRepeat, result.CandidateIDs})
}

func TestOneValueFarAwayCounts(t *testing.T) {
	t.Parallel()
	const n = 40_000
	env := tabletest.Env(t)
	env.Memory = 1 << 20 // The hashes of ids go to disk.
	first := write(t, "a.geojsonl", points(n, func(i int) string {
		gap := fmt.Sprint(i)
		if i == n-2 {
			gap = "null"
		}
		return fmt.Sprintf(`"key":"k%d","again":%d,"gap":%s,"across":%d,"grows":%d`, i, i%(n-1), gap, i, i/(n-1)<<40)
	}))
	second := write(t, "b.geojsonl", points(1, func(int) string { return `"key":"z","again":-1,"gap":-1,"across":17.0,"grows":1` }))
	result, _, err := inspected(t, env, first)
	require.NoError(t, err)
	require.Equal(t, []string{"key", "across"}, result.CandidateIDs)
	require.Equal(t, []string{"key string 40000", "again int 40000", "gap int 39999", "across int 40000", "grows long 40000"}, typesOf(result))
	require.False(t, result.IDsRepeat)

	result, _, err = inspected(t, env, first, second)
	require.NoError(t, err)
	require.Equal(t, []string{"key"}, result.CandidateIDs)
	require.True(t, result.IDsRepeat)
}

func TestARefusedOrRepeatedScanDoesNotCount(t *testing.T) {
	t.Parallel()
	features := points(5000, func(i int) string { return fmt.Sprint(`"k":`, i) })
	collection := `{"type":"FeatureCollection","features":[` + strings.ReplaceAll(features, "\n", ",\n")
	lateCRS := write(t, "a.geojson", collection+`],"crs":{"type":"name","properties":{"name":"EPSG:3857"}}}`)
	result, scans, err := inspected(t, tabletest.Env(t), lateCRS, write(t, "b.geojson", collection))
	require.ErrorContains(t, err, "b.geojson: refused: line 5001")
	require.Equal(t, 3, scans)
	require.Equal(t, []any{int64(5000), "EPSG:3857", false, []string{"k"}}, []any{result.Features, result.CRS, result.IDsRepeat, result.CandidateIDs})
}

func TestWhatIngestWouldNotStoreIsPointedOut(t *testing.T) {
	t.Parallel()
	result, _, err := inspected(t, tabletest.Env(t), write(t, "a.geojsonl", `{"type":"Point","coordinates":[530120,180344]}
{"type":"Feature","properties":{"k":1},"geometry":null}
`))
	require.NoError(t, err)
	require.Contains(t, result.Warning, "pass --srid")
	require.Contains(t, result.Problem, "a.geojsonl, feature 2: the geometry is null")
	require.Equal(t, []string{"k int 1"}, typesOf(result))
}

func TestKeysThatNeverRepeatAreBounded(t *testing.T) {
	t.Parallel()
	result, _, err := inspected(t, tabletest.Env(t), write(t, "a.geojsonl", points(12_000, func(i int) string { return fmt.Sprintf(`"all":1,"k%d":1`, i) })))
	require.NoError(t, err)
	require.True(t, result.MoreProperties)
	require.Len(t, result.Properties, 10_000)
	require.EqualValues(t, 12_000, result.Properties[0].Filled)
}
