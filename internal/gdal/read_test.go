//go:build linux

package gdal

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/feature/featuretest"
	"github.com/geoberg/geoberg/internal/geometry"
)

func TestValuesKeepTheirTypes(t *testing.T) {
	installed(t)
	repeated := func(name string, values ...string) (elements string) {
		for _, value := range values {
			elements += fmt.Sprintf("<a:%s>%s</a:%[1]s>", name, value)
		}
		return elements
	}
	got, err := scan(t, GML, gml("", repeated("long", "9007199254740993")+repeated("ok", "true")+repeated("share", "0.30000000000000004")+
		repeated("words", "a,b", "c/d")+repeated("shares", "0.1", "2.5")+repeated("flags", "true", "false")), "", feature.Options{})
	require.NoError(t, err)
	require.Equal(t, `long=9007199254740993 ok=true share=0.30000000000000004 words=["a,b","c/d"] shares=[0.1,2.5] flags=[true,false] `+"\n", got)

	got, err = scan(t, GML, gml("", repeated("code", "007")), xsd(placeType("code")), feature.Options{})
	require.NoError(t, err)
	require.Equal(t, "code=007 \n", got)
}

func TestOneOfSeveralGeometriesMustBePicked(t *testing.T) {
	installed(t)
	text := gml("", "<a:label>"+gmlPoint+"</a:label>")
	schema := xsd(strings.Replace(placeType("label"), "xs:string", "gml:PointPropertyType", 1))
	_, err := scan(t, GML, text, schema, feature.Options{})
	require.ErrorContains(t, err, `2 geometries: "shape", "label". Pick one with --geometry-column`)
	got, err := scan(t, GML, text, schema, feature.Options{GeometryColumn: "label"})
	require.NoError(t, err)
	require.Equal(t, "shape=0101000000000000000000F03F0000000000000040 \n", got)
}

func TestGMLInAnUnknownSystemOrInSeveralIsRefused(t *testing.T) {
	installed(t)
	second := "</a:place></gml:featureMember><gml:featureMember><a:place><a:shape>" + gmlPoint + "</a:shape>"
	for text, want := range map[string]string{
		gml("", strings.Replace(second, "4326", "4230", 1)):          `several coordinate systems: "EPSG:4326", "EPSG:4230"`,
		strings.Replace(gml("", ""), "EPSG:4326", "urn:own:grid", 1): "--srid",
	} {
		_, err := scan(t, GML, text, "", feature.Options{})
		require.ErrorContains(t, err, want)
	}
}

func TestCurvesLoadUnlessTheyHaveArcs(t *testing.T) {
	installed(t)
	curve := func(segment string) string {
		return `<gml:MultiCurve><gml:curveMember><gml:Curve><gml:segments><gml:` + segment + `><gml:posList>0 0 1 1 2 0</gml:posList></gml:` +
			segment + `></gml:segments></gml:Curve></gml:curveMember></gml:MultiCurve>`
	}
	second := "</a:place></gml:featureMember><gml:featureMember><a:place><a:shape>" + curve("Arc") + "</a:shape>"
	got, err := featuretest.Scan(t, GML, []byte(strings.Replace(gml("", second), gmlPoint, curve("LineStringSegment"), 1)), feature.Options{})
	require.NoError(t, err)
	require.Equal(t, []string{`{"type":"MultiLineString","coordinates":[[[0,0],[1,1],[2,0]]]} {}`, "! " + geometry.CurveError("CircularString").Error()}, got)
}

func TestKMLFoldersAreLayersIfTheyHavePlacemarks(t *testing.T) {
	installed(t)
	const folder = `<Folder><name>a</name><Placemark><ExtendedData><Data name="own"><value>7</value></Data></ExtendedData>` +
		`<Point><coordinates>1,2</coordinates></Point></Placemark></Folder>`
	scanKML := func(folders string) ([]string, error) {
		text := `<kml xmlns="http://www.opengis.net/kml/2.2"><Document><Folder><name>empty</name></Folder>` + folders + `</Document></kml>`
		return featuretest.Scan(t, KML, []byte(text), feature.Options{})
	}
	got, err := scanKML(folder)
	require.NoError(t, err)
	require.Len(t, got, 1)
	require.Regexp(t, `^\[1,2\] \{.*"own":"7"\} in 4326$`, got[0])
	_, err = scanKML(folder + strings.Replace(folder, ">a<", ">b<", 1))
	require.ErrorContains(t, err, `it has 2 layers: "a", "b"`)
}

func TestALongSourceArrivesWholeAndInOrder(t *testing.T) {
	installed(t)
	var geojson, want strings.Builder
	for i := range 2*rowsPerQuery + 1 {
		fmt.Fprintf(&geojson, `{"type":"Feature","properties":{"n":%d},"geometry":{"type":"Point","coordinates":[1,2]}}`+"\n", i)
		fmt.Fprintf(&want, "n=%d \n", i)
	}
	to := t.TempDir() + "/a.fgb"
	_, err := Convert(t.Context(), Conversion{From: write(t, t.TempDir(), "a.geojsonl", geojson.String()), FromDriver: "GeoJSONSeq",
		To: to, ToDriver: "FlatGeobuf", Options: []string{"-lco", "SPATIAL_INDEX=NO"}})
	require.NoError(t, err)
	data, err := os.ReadFile(to)
	require.NoError(t, err)
	got, err := scan(t, FlatGeobuf, string(data), "", feature.Options{})
	require.NoError(t, err)
	require.True(t, want.String() == got, "%d lines", strings.Count(got, "\n"))
}

func TestXMLIsToldByItsRoot(t *testing.T) {
	for head, want := range map[string][2]bool{
		"\ufeff<?xml version=\"1.0\"?>\n<!-- <gml:x> -->\n<kml xmlns=": {true, false},
		"<wfs:FeatureCollection\n":                                     {false, true},
		`<gmd:MD_Metadata xmlns:gml="http://www.opengis.net/gml">`:     {},
		`{"type":"FeatureCollection","name":"<kml>"`:                   {},
	} {
		require.Equal(t, want, [2]bool{isKML([]byte(head)), isGML([]byte(head))}, head)
	}
}
