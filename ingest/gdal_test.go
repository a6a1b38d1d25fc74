package ingest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
)

func newGDALSite(t *testing.T) *site {
	if _, err := exec.LookPath("ogr2ogr"); err != nil {
		t.Skip("GDAL is not installed")
	}
	return newSite(t)
}

// named is a point with the property name.
func named(name string) string { return point(name, 1, fmt.Sprintf(`"properties":{"name":%q}`, name)) }

// convert has GDAL save GeoJSON in the format that a name calls for.
func (s *site) convert(name, geojson string, options ...string) string {
	path := filepath.Join(s.dir, name)
	if strings.HasSuffix(name, ".gdb") {
		options = append(options, "-f", "OpenFileGDB", "-nlt", "POINT")
	}
	from := s.write("from.geojsonl", geojson)
	require.NoError(s, os.MkdirAll(filepath.Dir(path), 0o755))
	said, err := exec.Command("ogr2ogr", append(options, path, from)...).CombinedOutput()
	require.NoError(s, err, string(said))
	return path
}

func (s *site) read(name string) string {
	data, err := os.ReadFile(filepath.Join(s.dir, name))
	require.NoError(s, err)
	return string(data)
}

func TestAShapefileIsOneSourceHoweverItComes(t *testing.T) {
	s := newGDALSite(t)
	path := s.convert("in/roads.shp", named("a")+named("b"))
	require.EqualValues(t, 2, s.ingest(plain, path).Rows)
	var members []string
	for _, part := range []string{"prj", "dbf", "shx", "shp"} {
		data := s.read("in/roads." + part)
		members = append(members, "deep/Other."+strings.ToUpper(part), data)
		s.write("mixed/"+map[string]string{"prj": "ROADS.PRJ", "dbf": "roads.Dbf", "shx": "Roads.shx", "shp": "Roads.SHP"}[part], data)
	}
	s.write("in/roads.qix", "an index that a viewer left")
	for _, again := range []string{"in", "in/roads.*", "mixed/Roads.SHP", filepath.Base(s.write("roads.zip", s.zipped(members...)))} {
		result := s.ingest(plain, filepath.Join(s.dir, again))
		require.Equal(t, []int{0, 1, 0}, []int{result.Loaded, result.Duplicates, result.Skipped}, again)
	}

	s.write("in/roads.dbf", strings.Replace(s.read("in/roads.dbf"), "b   ", "c   ", 2))
	require.EqualValues(t, 2, s.ingest(plain, path).Rows, "other attributes make another source")
	require.NoError(t, os.Remove(filepath.Join(s.dir, "in/roads.dbf")))
	_, err := s.try(plain, path)
	require.ErrorContains(t, err, "the Shapefile lacks its .dbf")
	left, err := os.ReadDir(s.env.SpillDir)
	require.NoError(t, err)
	require.Empty(t, left)
}

func TestADropWaitsForItsSideFilesAndMovesWithThem(t *testing.T) {
	s := newGDALSite(t)
	s.convert("in/a.shp", named("a"))
	send := func(parts ...string) {
		for _, part := range parts {
			s.drop("a."+part, s.read("in/a."+part), time.Hour)
		}
	}
	send("dbf")
	require.Equal(t, "the Shapefile lacks its .shp and .shx", s.ingest(s.dropOptions(0)).Sources[0].Reason)
	send("shp", "shx")
	time.Sleep(500 * time.Millisecond)
	require.Equal(t, "more of its files may be on their way, such as a .prj", s.ingest(s.dropOptions(400 * time.Millisecond)).Sources[0].Reason)
	send("prj")
	require.Equal(t, 1, s.ingest(s.dropOptions(0)).Loaded)
	require.Equal(t, []string{"archive/a.dbf", "archive/a.prj", "archive/a.shp", "archive/a.shx"}, s.dropped())

	send("shp", "shx", "prj")
	s.drop("a.dbf", s.read("in/a.dbf")[:100], time.Hour)
	require.Equal(t, 1, s.ingest(s.dropOptions(0)).Refused)
	require.Equal(t, []string{"refused/a.dbf", "refused/a.prj", "refused/a.shp", "refused/a.shp.reason.txt", "refused/a.shx"}, s.dropped()[4:])
	require.Contains(t, s.read("drops/refused/a.shp.reason.txt"), "truncated: its .dbf file has 100 of")

	send("shp", "shx", "prj", "dbf")
	require.Equal(t, 1, s.ingest(s.dropOptions(0)).Duplicates)
	kept, err := filepath.Glob(filepath.Join(s.dir, "drops/archive/*/*-a.shp/a.*"))
	require.NoError(t, err)
	require.Len(t, kept, 4, "they keep their names, in a folder of their own")
}

func TestLayersArePickedAndLandOnceEach(t *testing.T) {
	s := newGDALSite(t)
	s.convert("drops/city.gdb", named("road"), "-nln", "roads")
	s.convert("drops/city.gdb", named("river"), "-nln", "rivers", "-update")
	var members []string
	for _, layer := range []string{"roads", "rivers"} {
		s.convert(layer+".shp", named(layer))
		for _, part := range []string{".shp", ".shx", ".dbf"} {
			members = append(members, layer+part, s.read(layer+part))
		}
	}
	folder := func(name string) string {
		return "<Folder><name>" + name + "</name><Placemark><name>in " + name + "</name><Point><coordinates>1,2</coordinates></Point></Placemark></Folder>"
	}
	kml := s.write("city.kml", `<kml xmlns="http://www.opengis.net/kml/2.2"><Document>`+folder("roads")+folder("rivers")+folder("--version")+"</Document></kml>")
	for _, path := range []string{filepath.Join(s.dir, "drops/city.gdb"), s.write("city.zip", s.zipped(members...)), kml} {
		_, err := s.try(plain, path)
		require.ErrorContains(t, err, `layers: "roads", "rivers"`)
		require.EqualValues(t, 1, s.ingest(job.IngestOptions{Layer: "roads"}, path).Rows, path)
		require.EqualValues(t, 1, s.ingest(job.IngestOptions{Layer: "rivers"}, path).Rows, path)
		require.Equal(t, 1, s.ingest(job.IngestOptions{Layer: "ROADS"}, path).Duplicates, path)
	}
	require.EqualValues(t, 1, s.ingest(job.IngestOptions{Layer: "--version"}, kml).Rows)
	s.convert("city.gpkg", named("lake"), "-nln", "lakes")
	s.convert("city.gpkg", named("park")+named("lawn"), "-nln", "parks", "-update")
	twins := s.write("twins.zip", s.zipped("city.gpkg", s.read("city.gpkg"), "city.geojson", named("city")))
	require.EqualValues(t, 2, s.ingest(job.IngestOptions{Layer: "city.gpkg:parks"}, twins).Rows)
	_, err := s.try(job.IngestOptions{Layer: "roads"}, filepath.Join(s.dir, "rivers.shp"))
	require.ErrorContains(t, err, `it has no layer "roads"`)

	opts := s.dropOptions(0)
	opts.Layer, opts.DeleteLoaded = "roads", true
	require.Equal(t, 1, s.ingest(opts).Duplicates)
	require.Contains(t, s.dropped(), "archive/city.gdb/a00000001.gdbtable", "its other layer is in no table")
	require.NoDirExists(t, filepath.Join(s.dir, "drops/city.gdb"))

	rivers, err := filepath.Glob(filepath.Join(s.dir, "drops/archive/*/city.gdb/a0000000a.*"))
	require.NoError(t, err)
	for _, path := range rivers {
		require.NoError(t, os.Remove(path))
	}
	_, err = s.try(plain, filepath.Dir(rivers[0]))
	require.ErrorContains(t, err, `it lacks a0000000a.gdbtable, which has its table "rivers"`)
}

func TestAShapefilesEncodingAndSystemAreHonoured(t *testing.T) {
	s := newGDALSite(t)
	path := s.convert("a.shp", named("Łódź"), "-lco", "ENCODING=CP1250", "-a_srs", "EPSG:4258")
	s.ingest(plain, path)
	require.NoError(t, os.Remove(filepath.Join(s.dir, "a.cpg")))
	s.ingest(job.IngestOptions{Encoding: "windows-1250"}, path)
	require.Equal(t, 2, strings.Count(s.exported(), `"name":"Łódź"`))
	require.Equal(t, []string{"4258", "4258"}, s.rows("srid"))

	s.write("a.cpg", "CP1250")
	s.write("a.prj", "no system at all")
	_, err := s.try(plain, path)
	require.ErrorContains(t, err, "--srid")
	require.EqualValues(t, 1, s.ingest(job.IngestOptions{SRID: 4258}, path).Rows)
}

func TestAShapefileKeepsItsLongIntegersAndItsSystemOfHeights(t *testing.T) {
	s := newGDALSite(t)
	const long = `"n":9007199254740993001`
	s.ingest(plain, s.convert("a.shp", point("a", 1, `"properties":{`+long+`}`), "-a_srs", "EPSG:5498"))
	require.Contains(t, s.exported(), long)
	require.Equal(t, []string{"5498"}, s.rows("srid"))
}

func TestAShapefileThatLacksWhatItNeedsLoadsNothing(t *testing.T) {
	s := newGDALSite(t)
	path := s.convert("in/a.shp", named("plain")+named("Zürich"), "-lco", "ENCODING=CP1252", "-a_srs", "EPSG:27700")
	require.NoError(t, os.Remove(filepath.Join(s.dir, "in/a.cpg")))
	_, err := s.try(plain, path)
	require.ErrorContains(t, err, `feature 2: its "id" is "Z\xfcrich", which is not UTF-8. Send the Shapefile with its .cpg`)
	require.EqualValues(t, 2, s.ingest(job.IngestOptions{Encoding: "windows-1252"}, path).Rows)

	sides := []string{"a.shx", s.read("in/a.shx"), "a.dbf", s.read("in/a.dbf"), "a.prj", s.read("in/a.prj")}
	_, err = s.try(plain, s.write("twice.zip", s.zipped(append(sides, "a.shp", s.read("in/a.shp"), "a.kml", "<kml><Placemark/></kml>")...)))
	require.ErrorContains(t, err, `2 layers: "a.kml", "a.shp"`)

	_, err = s.try(plain, filepath.Join(s.dir, "in/a.dbf"))
	require.ErrorContains(t, err, "Send it as GeoJSON, GeoParquet")
	s.write("in/a.prj", s.read("in/a.prj")[:100])
	_, err = s.try(plain, path)
	require.ErrorContains(t, err, "Its .prj file is damaged")

	require.NoError(t, os.Remove(path))
	s.write("in/b.json", features("b"))
	for _, orphans := range []string{filepath.Dir(path), s.write("a.zip", s.zipped(append(sides, "c.json", features("c"))...))} {
		_, err = s.try(plain, orphans)
		require.ErrorContains(t, err, "the Shapefile lacks its .shp", orphans)
	}
}

func TestNoPartOfADamagedSourceLoads(t *testing.T) {
	s := newGDALSite(t)
	var many strings.Builder
	for i := range 200 {
		many.WriteString(named(fmt.Sprintf("n%03d", i)))
	}
	random := rand.New(rand.NewPCG(17, 1))
	for source, file := range map[string]string{"a.shp": "a.shp", "a.fgb": "a.fgb", "a.gdb": "a.gdb/a00000009.gdbtable", "a.kml": "a.kml", "a.gml": "a.gml"} {
		path := s.convert(source, many.String())
		whole := s.read(file)
		cuts := []int{20, len(whole)/2 + random.IntN(len(whole)/4)}
		if source == "a.fgb" {
			// This ends after a whole feature, where GDAL has nothing to say.
			cuts = append(cuts, len(whole)-(strings.LastIndex(whole, "n199")-strings.LastIndex(whole, "n198")))
		}
		for _, cut := range cuts {
			s.write(file, whole[:cut])
			_, err := s.try(plain, path)
			require.Regexp(t, "refused: (truncated|it cannot be read as)", err, "%s cut at %d", source, cut)
			require.NotContains(t, err.Error(), s.env.SpillDir)
		}
	}
	require.NoDirExists(t, filepath.Join(s.dir, "warehouse"))
}

func TestWithoutGDALADropWaits(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	s := newSiteIn(t)
	const kml = "<kml><Placemark/></kml>"
	_, err := s.try(plain, s.write("a.kml", kml))
	require.ErrorContains(t, err, "Install the package gdal-bin")
	s.drop("a.kmz", s.zipped("doc.kml", kml), time.Hour)
	s.drop("b.json", features("b"), time.Hour)
	result := s.ingest(s.dropOptions(0))
	require.Equal(t, []int{1, 1, 1}, []int{result.Loaded, result.Waiting, result.Postponed})
	require.Contains(t, fmt.Sprint(result.Sources), "gdal-bin")
	require.Equal(t, []string{"a.kmz", "archive/b.json"}, s.dropped())
}
