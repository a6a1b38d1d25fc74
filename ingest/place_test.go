package ingest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/proj/projtest"
	"github.com/geoberg/geoberg/internal/spatial"
)

// pointIn is a line with a point in a system, which may be empty, and any further members.
func pointIn(id, system string, x, y float64, members ...string) string {
	if system != "" {
		members = append(members, `"crs":`+strconv.Quote(system))
	}
	members = append(members, fmt.Sprintf(`"geometry":{"type":"Point","coordinates":[%v,%v]}`, x, y))
	return fmt.Sprintf(`{"type":"Feature","id":%q,"properties":{},%s}`+"\n", id, strings.Join(members, ","))
}

// places returns each row's id, SRID and x to so many digits.
func (s *site) places(digits int) (places []string) {
	for _, row := range s.rows("asset_id", "srid", "bbox_min_x") {
		cut := strings.LastIndex(row, "/") + 1
		x, err := strconv.ParseFloat(row[cut:], 64)
		require.NoError(s, err)
		places = append(places, row[:cut]+strconv.FormatFloat(x, 'f', digits, 64))
	}
	return places
}

func TestANewTableTakesItsFirstSystemAndReprojectsTheRest(t *testing.T) {
	s := newSite(t)
	projtest.Need(t)
	result := s.ingest(job.IngestOptions{Extent: "2400000,1000000,2900000,1400000"},
		s.write("1.json", pointIn("a", "EPSG:2056", 2600000, 1200000)),
		s.write("2.json", pointIn("b", "", 7.438632, 46.951083)+pointIn("sydney", "", 151.2, -33.9)))
	require.Equal(t, []string{"a/2056/2600000", "b/2056/2600000"}, s.places(0))
	require.EqualValues(t, []int64{1, 1, 2}, []int64{result.Reprojected, result.Quarantined, result.Verified})
	use := result.Reprojections[0]
	require.Equal(t, []any{"EPSG:4326", "EPSG:2056", 1.0}, []any{use.From, use.To, *use.Accuracy})
	require.Contains(t, use.Operation, "CH1903+ to WGS 84")
	require.Contains(t, s.quarantine()[0].Text, "[151.2,-33.9]")
}

func TestAPointOutsideItsOwnSystemIsQuarantinedUnlessAnExtentCoversIt(t *testing.T) {
	s := newSite(t)
	result := s.load(job.IngestOptions{SRID: 2056}, pointIn("bern", "", 2600000, 1200000)+pointIn("milan", "", 2736000, 1036000)+
		pointIn("swapped", "", 1200000, 2600000)+pointIn("degrees", "", 7.4, 46.9))
	require.EqualValues(t, []int64{2, 2}, []int64{result.Rows, result.Quarantined})
	reasons := fmt.Sprint(s.quarantine())
	require.Contains(t, reasons, "1200000, 2600000, outside the valid range of EPSG:2056. If its axes are swapped")
	require.Contains(t, reasons, "7.4, 46.9, outside the valid range of EPSG:2056. Check")
	s.ingest(job.IngestOptions{FromQuarantine: true, Extent: "0,0,3e6,2e6"})
	require.Equal(t, []string{"bern/2056/2600000", "degrees/2056/7", "milan/2056/2736000"}, s.places(0))
}

func TestAnSRIDThatStandsForNothingMakesNoTable(t *testing.T) {
	s := newSite(t)
	source := s.write("a.json", pointIn("a", "", 1, 2))
	_, err := s.try(job.IngestOptions{SRID: 99999}, source)
	require.ErrorContains(t, err, "srid 99999 is not the EPSG code")
	s.spec.SRID = 102100
	_, err = s.try(plain, source)
	require.ErrorContains(t, err, "that system is 3857")
	_, err = s.catalog.Load(s.Context(), tableName)
	require.Error(t, err)

	s.spec.SRID = 0
	s.load(plain, pointIn("stated", "EPSG:99999", 1, 2))
	require.EqualValues(t, 1, s.ingest(job.IngestOptions{SRID: 99999}, source).Rows, "a table that has it keeps working")
}

func TestKeptBBoxesGiveWayToRenewedOnes(t *testing.T) {
	s := newSite(t)
	projtest.Need(t)
	s.spec.SRID = 4326
	const part = `{"type":"Point","bbox":[1,2,1,2],"coordinates":[1.2,2.1]}`
	s.load(plain, `{"type":"Feature","id":"a","crs":"EPSG:3857","bbox":[1,2,1,2],"note":{"bbox":1},"properties":{},`+
		`"geometry":{"type":"GeometryCollection","bbox":[1,2,1,2],"kind":"x","geometries":[`+part+`]}}`)
	require.JSONEq(t, `{"v":1,"members":{"note":{"bbox":1}},"geometry_members":[[0,{"kind":"x"}]],"bbox":true,"geometry_bbox":true}`,
		s.rows("geojson_extra")[0])
}

func TestARetryStartsFromTheSourcesCoordinates(t *testing.T) {
	s := newSite(t)
	projtest.Need(t)
	s.spec.SRID = 4326
	result := s.load(job.IngestOptions{SRID: 4269, Extent: "-80,0,180,90"},
		pointIn("ny", "EPSG:2263", 988000, 212000)+pointIn("guam", "", 144.8, 13.4)+pointIn("west", "EPSG:3857", -1e7, 4e6))
	require.EqualValues(t, 2, result.Quarantined)
	result = s.ingest(job.IngestOptions{FromQuarantine: true, Accuracy: 1000})
	require.True(t, result.Reprojections[1].Ballpark)
	require.Equal(t, []string{"guam/4326/144.80", "ny/4326/-73.99", "west/4326/-89.83"}, s.places(2))
}

func TestAFileIsRefusedIfMostOfItLacksItsSystem(t *testing.T) {
	s := newSite(t)
	metres := pointIn("zero", "", 0, 0) + pointIn("a", "", 2600000, 1200000) + pointIn("b", "", 2600001, 1200000)
	for _, text := range []string{metres, strings.Repeat(metres, misplacedLead+100)} {
		_, err := s.try(plain, s.write("metres.json", text))
		require.ErrorContains(t, err, "most of its features cannot be stored")
		require.ErrorContains(t, err, "pass --srid")
	}
	_, err := s.catalog.Load(s.Context(), tableName)
	require.Error(t, err)
}

func TestASystemWithoutACodeIsStoredByItsDefinition(t *testing.T) {
	s := newSite(t)
	definition := func(name string) string {
		return `{"type":"EngineeringCRS","name":"` + name + `","datum":{"name":"peg"},"coordinate_system":{"subtype":"Cartesian","axis":[` +
			`{"name":"Easting","abbreviation":"E","direction":"east","unit":"metre"},{"name":"Northing","abbreviation":"N","direction":"north","unit":"metre"}]}}`
	}
	s.load(job.IngestOptions{AllowMixedSRID: true, Extent: "0,0,10,10"},
		pointIn("a", definition("mine"), 1, 2)+pointIn("b", definition("quarry"), 1, 2)+pointIn("c", definition("far"), 11, 2))
	properties := s.table().Metadata().Properties()
	for i, name := range []string{"mine", "quarry"} {
		srid, err := strconv.Atoi(strings.Split(s.places(0)[i], "/")[1])
		require.NoError(t, err)
		require.JSONEq(t, definition(name), properties[crs.Property(srid)])
		require.Equal(t, i == 0, properties.GetInt(spatial.SRIDProperty, 0) == srid)
	}

	var text bytes.Buffer
	s.env.Stdout = &text
	_, err := ExportQuarantine(t.Context(), s.env, s.table(), job.QuarantineOptions{})
	require.NoError(t, err)
	require.Contains(t, text.String(), `"name":`+strconv.Quote(definition("far")))
	listed, err := json.Marshal(s.quarantine()[0])
	require.NoError(t, err)
	require.Contains(t, string(listed), `"crs":`+definition("far"))
}
