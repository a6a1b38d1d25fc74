package export_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/export"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/sample"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func newEnv(t *testing.T) job.Env {
	return job.Env{Memory: 256 << 20, SpillDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
}

func load(t *testing.T, text string, opts job.IngestOptions, spec job.TableSpec) *lake.Table {
	catalog, env := laketest.Catalog(t), newEnv(t)
	env.Stdin, opts.Sources, spec.PartitionBy = strings.NewReader(text), []string{job.StdinPath}, "none"
	result, err := ingest.Run(t.Context(), env, catalog, "gis.assets", opts, spec)
	require.NoError(t, err)
	require.Empty(t, result.Examples)
	loaded, err := catalog.Load(t.Context(), "gis.assets")
	require.NoError(t, err)
	return loaded
}

func run(t *testing.T, tbl *lake.Table, opts job.ExportOptions) (string, *job.ExportResult) {
	var out bytes.Buffer
	env := newEnv(t)
	env.Stdout = &out
	result, err := export.Run(t.Context(), env, tbl, opts)
	require.NoError(t, err)
	return out.String(), result
}

// decodeLines keeps each number's digits, so that 1.0 differs from 1.
func decodeLines(t *testing.T, text string) (features []map[string]any) {
	for line := range strings.Lines(text) {
		decoder := json.NewDecoder(strings.NewReader(line))
		decoder.UseNumber()
		var feature map[string]any
		require.NoError(t, decoder.Decode(&feature), line)
		features = append(features, feature)
	}
	return features
}

func exported(t *testing.T, tbl *lake.Table, opts job.ExportOptions) []map[string]any {
	opts.Format = job.SequenceFormat
	text, _ := run(t, tbl, opts)
	return decodeLines(t, text)
}

func ids(t *testing.T, tbl *lake.Table, opts job.ExportOptions) string {
	var all []string
	for _, feature := range exported(t, tbl, opts) {
		all = append(all, fmt.Sprint(feature["id"]))
	}
	slices.Sort(all)
	return strings.Join(all, " ")
}

const awkward = `{"type":"Feature","id":12,"properties":{"key":"a","n":12,"s":"12","d":1.50,"day":"2020-01-02","ok":true},"geometry":{"type":"Point","coordinates":[1,2]}}
{"type":"Feature","id":"12","properties":{"key":7,"n":"12","s":12,"d":null,"ok":"true"},"geometry":{"type":"Point","coordinates":[1.5,-2.25,3,4]}}
{"type":"Feature","properties":{"key":"c","n":1e3,"s":{"b":[1.0,null],"a":"\"\u0000"},"":"","x\ty":false},"geometry":{"type":"Point","coordinates":[]}}
{"type":"Feature","id":null,"title":{"a":[]},"bbox":[0,0,1,1],"properties":{"key":"d","geojson_extra":1,"asset_id":2},"geometry":{"type":"Polygon","bbox":[0,0,0,1,1,0],"coordinates":[[[0,0],[1,0],[1,1],[0,0]]]}}
{"type":"Feature","id":"e","properties":{"key":"e"},"geometry":{"type":"GeometryCollection","a":1,"bbox":[-0.1,2,3,4],"geometries":[{"type":"MultiPoint","coordinates":[[-0.1,2]]},{"type":"Point","b":2,"c":3,"coordinates":[3,4]}]}}
`

func TestFeaturesComeBackAsTheyCame(t *testing.T) {
	columns := []job.ColumnSpec{
		{Name: "n", Type: "long"}, {Name: "s", Type: "string"}, {Name: "d", Type: "double"}, {Name: "day", Type: "date"}, {Name: "ok", Type: "boolean"},
	}
	for name, c := range map[string]struct {
		opts job.IngestOptions
		spec job.TableSpec
	}{
		"default":          {},
		"id property":      {opts: job.IngestOptions{IDProperty: "key"}},
		"promoted columns": {spec: job.TableSpec{Columns: columns}},
		"native geometry":  {spec: job.TableSpec{Geometry: "geometry", Box: "none"}},
		"ewkb, struct box": {spec: job.TableSpec{Geometry: "ewkb", Box: "box3d"}},
	} {
		t.Run(name, func(t *testing.T) {
			require.ElementsMatch(t, decodeLines(t, awkward), exported(t, load(t, awkward, c.opts, c.spec), job.ExportOptions{}))
		})
	}
}

func TestValuesThatAnotherEngineChangedWin(t *testing.T) {
	tbl := load(t, `{"type":"Feature","id":1,"properties":{"d":1.50,"a":1,"b":2},"geometry":{"type":"Point","coordinates":[1,2]}}`,
		job.IngestOptions{}, job.TableSpec{Columns: []job.ColumnSpec{{Name: "d", Type: "double"}}})
	dataset, err := datafile.Describe(tbl, spatial.Columns{})
	require.NoError(t, err)
	files, err := tbl.Files(t.Context())
	require.NoError(t, err)
	changed, err := dataset.Rewrite(t.Context(), files, datafile.WriteOptions{Budget: newEnv(t).Budget()}, func(_ *spatial.Profile, b *parquetrow.Builder, _ parquetrow.Row) (bool, error) {
		b.SetBytes(dataset.ID, []byte("one"))
		b.SetFloat(dataset.LeafNamed("d"), 2.5)
		b.SetMap(dataset.StringMap("properties"), []parquetrow.Entry{
			{Key: []byte("b"), Value: []byte("3")}, {Key: []byte("a"), Value: []byte(`1,"x":2`)}, {Key: []byte("d"), Value: []byte("9")},
		})
		return true, nil
	})
	require.NoError(t, err)
	tbl, err = tbl.Commit(t.Context(), lake.Change{Operation: tablemeta.OpOverwrite, Add: changed, Remove: files})
	require.NoError(t, err)
	text, _ := run(t, tbl, job.ExportOptions{})
	require.Contains(t, text, `"id":"one","properties":{"d":2.5,"b":3,"a":"1,\"x\":2"}`)
}

func TestWindows(t *testing.T) {
	var text string
	for id, geometry := range map[string]string{
		"fiji": `"Point","coordinates":[179,-17]`, "samoa": `"Point","coordinates":[-172,-14]`, "origin": `"Point","coordinates":[0,0]`,
		"diagonal": `"LineString","coordinates":[[10,10],[20,20]]`, "empty": `"Polygon","coordinates":[]`,
	} {
		text += fmt.Sprintf(`{"type":"Feature","id":%q,"geometry":{"type":%s}}`, id, geometry)
	}
	tbl := load(t, text, job.IngestOptions{}, job.TableSpec{})
	for opts, want := range map[*job.ExportOptions]string{
		{}:                            "diagonal empty fiji origin samoa",
		{BBox: "-180,-90,180,90"}:     "diagonal fiji origin samoa",
		{BBox: "0,0,10,10"}:           "diagonal origin",
		{BBox: "11,18,12,19"}:         "diagonal",
		{BBox: "170,-20,-170,20"}:     "fiji samoa",
		{BBox: "50,50,60,60"}:         "",
		{Intersects: "POINT (15 15)"}: "diagonal",
		{Intersects: "POLYGON ((11 18, 12 18, 12 19, 11 18))"}:     "",
		{Intersects: "LINESTRING (0 0, 30 30)", BBox: "-1,-1,1,1"}: "origin",
	} {
		require.Equal(t, want, ids(t, tbl, *opts), opts)
		var collection struct{ Features []any }
		text, result := run(t, tbl, *opts)
		require.NoError(t, json.Unmarshal([]byte(text), &collection))
		require.Len(t, collection.Features, int(result.Rows))
	}
}

func TestAWindowSkipsRowGroupsAndMissesNoRow(t *testing.T) {
	var text strings.Builder
	require.NoError(t, sample.Write(&text, sample.Options{Seed: 1, Kind: sample.Points, Framing: sample.Sequence, Features: 20_000}))
	var want []map[string]any
	for _, feature := range decodeLines(t, text.String()) {
		position := feature["geometry"].(map[string]any)["coordinates"].([]any)
		if x, _ := position[0].(json.Number).Float64(); x >= 0 && x <= 20 {
			want = append(want, feature)
		}
	}
	lines, result := run(t, load(t, text.String(), job.IngestOptions{}, job.TableSpec{}), job.ExportOptions{BBox: "0,-90,20,90", Format: job.SequenceFormat})
	require.NotEmpty(t, want)
	require.Positive(t, result.RowGroupsSkipped)
	got := decodeLines(t, lines)
	for _, features := range [][]map[string]any{want, got} {
		slices.SortFunc(features, func(a, b map[string]any) int { return strings.Compare(a["id"].(string), b["id"].(string)) })
	}
	require.Equal(t, want, got)
}

func TestAGeographyIsFoundWhereItsArcBulges(t *testing.T) {
	tbl := load(t, `{"id":"arc","geometry":{"type":"LineString","coordinates":[[-60,60],[60,60]]}}`, job.IngestOptions{}, job.TableSpec{Edges: "spherical"})
	require.Equal(t, "arc", ids(t, tbl, job.ExportOptions{BBox: "-1,73,1,75"}))
	_, err := export.Run(t.Context(), newEnv(t), tbl, job.ExportOptions{Intersects: "POINT (0 60)"})
	require.ErrorContains(t, err, "use --bbox")
}

func TestEveryFeatureKeepsItsSRID(t *testing.T) {
	const point = `"geometry":{"type":"Point","coordinates":[1,2]}}`
	mixed := job.IngestOptions{AllowMixedSRID: true}
	tbl := load(t, `{"id":"a","crs":"EPSG:27700",`+point+`{"id":"b",`+point, mixed, job.TableSpec{})
	collection, _ := run(t, tbl, job.ExportOptions{})
	require.True(t, strings.HasPrefix(collection, `{"type":"FeatureCollection","crs":{"type":"name","properties":{"name":"urn:ogc:def:crs:EPSG::27700"}}`))
	again := exported(t, load(t, collection, mixed, job.TableSpec{}), job.ExportOptions{})
	require.ElementsMatch(t, exported(t, tbl, job.ExportOptions{}), again)
	for _, feature := range again {
		require.Equal(t, feature["id"] == "a", feature["crs"] != nil)
	}
	_, err := export.Run(t.Context(), newEnv(t), tbl, job.ExportOptions{BBox: "10,0,-10,5", SRID: 27700})
	require.ErrorContains(t, err, "no antimeridian")
}
