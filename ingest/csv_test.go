package ingest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/tabledef"
)

func TestACSVIsReadWithItsSideFilesAndMayStillGrow(t *testing.T) {
	s := newSite(t)
	const rows = "r,h,name\n2600000,1200000,first of all\n"
	types, system := "CoordX,CoordY,String", `PROJCS["a",AUTHORITY["EPSG","2056"]]`
	path := s.write("in/wells.csv", rows)
	s.write("in/wells.csvt", types)
	s.write("in/WELLS.prj", system)
	require.EqualValues(t, 1, s.ingest(plain, path).Rows)
	zipped := s.write("wells.zip", s.zipped("a.prj", system, "a.csv", rows, "a.csvt", types))
	require.Equal(t, 1, s.ingest(plain, zipped).Duplicates)

	require.NoError(t, os.WriteFile(path, []byte(rows+"2600001,1200001,second\n"), 0o600))
	result := s.ingest(plain, filepath.Dir(path))
	require.Equal(t, []int64{1, 0}, []int64{result.Rows, int64(result.Skipped)})
}

func TestTheSearchForAnEarlierLoadReadsSideFiles(t *testing.T) {
	s := newSite(t)
	s.create(2, tabledef.IngestionTime)
	// Without the .csvt these have no geometry, and without the .prj they are no degrees.
	s.write("in/wells.csvt", "CoordX,CoordY")
	s.write("in/wells.prj", `PROJCS["a",AUTHORITY["EPSG","2056"]]`)
	const first, second, third = "r,h\n2600000,1200000\n", "2600100,1200100\n", "2600200,1200200\n"
	load := func(rows string) int64 { return s.ingest(plain, s.write("in/wells.csv", rows)).Rows }
	s.load(plain, point("a", 1))
	rollBack := s.mark()
	require.EqualValues(t, 1, load(first))
	rollBack()
	s.blur()
	require.EqualValues(t, 2, load(first+second), "its start was rolled back")
	s.blur()
	require.EqualValues(t, 1, load(first+second+third), "its start is in the table")
}

func TestADropWaitsForTheSideFilesThatWouldChangeItsRows(t *testing.T) {
	s := newSite(t)
	for _, name := range []string{"a.shp", "a.shx", "a.dbf", "a.prj", "b.gml"} {
		s.drop(name, "", time.Hour)
	}
	s.drop("c.csv", "lon,lat\n139,35\n", time.Hour)
	s.drop("d.csv", "lon,lat\n139,36\n", time.Hour)
	time.Sleep(300 * time.Millisecond)
	opts := s.dropOptions(250 * time.Millisecond)
	var reasons []string
	for _, source := range s.ingest(opts).Sources {
		reasons = append(reasons, filepath.Ext(source.Reason))
	}
	require.ElementsMatch(t, []string{".cpg", ".xsd", ".prj", ".prj"}, reasons)

	s.drop("c.prj", `GEOGCS["Tokyo",AUTHORITY["EPSG","4301"]]`, time.Hour)
	time.Sleep(300 * time.Millisecond)
	require.Equal(t, 1, s.ingest(opts).Loaded)
	opts.SRID = 4301
	require.Equal(t, 1, s.ingest(opts).Loaded, "the option stands in for a .prj")
	require.Equal(t, []string{"4301", "4301"}, s.rows("srid"))
}

func TestOneNameInSeveralFormatsIsSeveralLayers(t *testing.T) {
	s := newSite(t)
	others := []string{"wells.json", `{"licence":"CC0"}`, "wells.txt", "Read me.", "wells.tsv", "code\tmeaning\na\tdry\n"}
	require.EqualValues(t, 1, s.ingest(plain, s.write("one.zip", s.zipped(append(others, "wells.geojson", point("a", 1))...))).Rows)

	twins := s.write("two.zip", s.zipped(append(others, "wells.geojson", point("b", 2), "csv/wells.csv", "lon,lat\n3,3\n")...))
	_, err := s.try(plain, twins)
	require.ErrorContains(t, err, `2 layers: "wells.geojson", "wells.csv"`)
	require.EqualValues(t, 1, s.ingest(job.IngestOptions{Layer: "wells.csv"}, twins).Rows)
	require.Equal(t, []string{"1", "3"}, s.rows("bbox_min_x"))
	require.EqualValues(t, 1, s.ingest(job.IngestOptions{Layer: "wells.geojson"}, twins).Rows)
}
