package export_test

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/export"
	"github.com/geoberg/geoberg/internal/job"
)

func TestCSVKeepsTextAsText(t *testing.T) {
	tbl := load(t, `{"id":1,"properties":{"=a":"=1+1","b":" @x","WKT":"-2+3","n":-5,"s":"-5","B":"say \"hi\",\nthen","e":"","z":null,"":[1]},
		"geometry":{"type":"Point","coordinates":[1,2.5]}}`, job.IngestOptions{}, job.TableSpec{})
	text, result := run(t, tbl, job.ExportOptions{Format: job.CSVFormat})
	require.Equal(t, "\ufeff"+`"id","'=a","b","WKT_2","n","s","B_2","e","z","unnamed",WKT`+"\r\n"+
		`1,"'=1+1","' @x","'-2+3",-5,"-5","say ""hi"",`+"\n"+`then","",,"[1]","POINT(1 2.5)"`+"\r\n", text)
	require.Equal(t, map[string]string{"WKT": "WKT_2", "B": "B_2", "": "unnamed"}, result.ColumnsRenamed)
	require.EqualValues(t, 4, result.FormulasEscaped)
}

func TestAPropertyGetsTheTypeThatAllItsValuesFit(t *testing.T) {
	for values, want := range map[[2]string]string{
		{"1", "-2"}: "Integer64", {"1", "9007199254740993"}: "Integer64", {"1", "-2.5"}: "Real", {"1e3", "NaN"}: "Real", {"true", "null"}: "Integer(Boolean)",
		{"0.5", "9007199254740993"}: "String", {"1", "9223372036854775808"}: "String", {"1", "1e999"}: "String", {"1", `"1"`}: "String", {"1", "true"}: "String",
	} {
		const feature = `{"properties":{"v":%s},"geometry":{"type":"Point","coordinates":[1,2]}}`
		tbl := load(t, fmt.Sprintf(feature+feature, values[0], values[1]), job.IngestOptions{}, job.TableSpec{})
		text, _ := run(t, tbl, job.ExportOptions{Format: job.CSVFormat, SideFiles: true})
		require.Contains(t, text, `name=".csvt"`+"\r\n\r\n"+want+",WKT\n", values)
	}
}

func TestAFormatRefusesWhatItCannotHold(t *testing.T) {
	const point = `"geometry":{"type":"Point","coordinates":[1,2]}}`
	mixed := load(t, `{"id":"a","crs":"EPSG:27700",`+point+`{"id":"b",`+point, job.IngestOptions{AllowMixedSRID: true}, job.TableSpec{})
	require.ErrorContains(t, failure(t, mixed, job.ExportOptions{Format: job.GeoParquetFormat}), "EPSG:4326 and EPSG:27700")
	_, result := run(t, mixed, job.ExportOptions{Format: job.GeoParquetFormat, SRID: 27700})
	require.Equal(t, [2]int64{1, 1}, [2]int64{result.Rows, result.OtherSRIDs})

	var wide strings.Builder
	for i := range 1991 {
		fmt.Fprintf(&wide, `{"properties":{"k%d":1},%s`, i, point)
	}
	tbl := load(t, wide.String(), job.IngestOptions{}, job.TableSpec{})
	require.ErrorContains(t, failure(t, tbl, job.ExportOptions{Format: job.GeoPackageFormat}), "more than 1990 different properties")
	_, result = run(t, tbl, job.ExportOptions{Format: job.GeoPackageFormat, Columns: []string{"k7"}})
	require.EqualValues(t, 1991, result.Rows)
}

func TestAGeoPackageHasAWholeIndexInAnyMemory(t *testing.T) {
	tbl := line(t, 6000)
	for _, c := range []struct{ rows, memory int64 }{{0, 64 << 20}, {51, 64 << 20}, {52, 64 << 20}, {51 * 51, 64 << 20}, {6000, 512 << 10}} {
		file, err := os.Create(filepath.Join(t.TempDir(), "out.gpkg"))
		require.NoError(t, err)
		env := newEnv(t)
		env.Stdout, env.Memory = file, c.memory
		_, err = export.Run(t.Context(), env, tbl, job.ExportOptions{Format: job.GeoPackageFormat, Where: fmt.Sprint("n < ", c.rows)})
		require.NoError(t, err)
		require.NoError(t, file.Close())
		left, err := os.ReadDir(env.SpillDir)
		require.NoError(t, err)
		require.Empty(t, left)

		db, err := sql.Open("sqlite", file.Name())
		require.NoError(t, err)
		var check string
		var rows, found int64
		require.NoError(t, db.QueryRow(`SELECT rtreecheck('rtree_assets_geom'), count(DISTINCT n),
			count(*) FILTER (WHERE fid IN (SELECT id FROM rtree_assets_geom WHERE minx <= n * 10.0 / 6000 AND maxx >= n * 10.0 / 6000 AND miny = 50))
			FROM assets`).Scan(&check, &rows, &found))
		var counted int64
		require.NoError(t, db.QueryRow("SELECT feature_count FROM gpkg_ogr_contents WHERE table_name = 'assets'").Scan(&counted))
		require.NoError(t, db.Close())
		require.Equal(t, []any{"ok", c.rows, c.rows, c.rows}, []any{check, rows, found, counted})
	}
}
