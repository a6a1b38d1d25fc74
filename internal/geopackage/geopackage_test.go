package geopackage

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"io"
	"math/rand/v2"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	_ "modernc.org/sqlite"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/feature/featuretest"
	"github.com/geoberg/geoberg/internal/geometry"
)

const tables = `
	CREATE TABLE gpkg_contents (table_name);
	CREATE TABLE gpkg_geometry_columns (table_name, column_name, srs_id);
	CREATE TABLE gpkg_spatial_ref_sys (srs_id, organization, organization_coordsys_id, definition);
	INSERT INTO gpkg_spatial_ref_sys VALUES (7, 'epsg', 2056, ''), (8, 'NONE', 8, 'PROJCS["a",AUTHORITY["EPSG","3067"]]');
	INSERT INTO gpkg_geometry_columns VALUES ('a"b', 'geom', 7);`

// point is 1, 2 as a literal, with an envelope.
var point = fmt.Sprintf("x'4750000307000000%064x%x'", 0, geometry.AppendPoint(nil, 1, 2))

func connect(t *testing.T, path string) *sql.DB {
	db, err := sql.Open("sqlite", (&url.URL{Scheme: "file", Path: path}).String())
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, db.Close()) })
	return db
}

func createWith(t *testing.T, pragmas, statements string) (path string) {
	path = filepath.Join(t.TempDir(), "a?b#c.gpkg")
	_, err := connect(t, path).ExecContext(t.Context(), "PRAGMA page_size = 512; PRAGMA synchronous = OFF;"+pragmas+tables+statements)
	require.NoError(t, err)
	return path
}

func create(t *testing.T, statements string) (path string) { return createWith(t, "", statements) }

func fileOf(t *testing.T, statements string) []byte {
	data, err := os.ReadFile(create(t, statements))
	require.NoError(t, err)
	return data
}

func points(rows int) string {
	return fmt.Sprintf(`CREATE TABLE "a""b" (fid INTEGER PRIMARY KEY, geom, n INT, t TEXT);
		WITH RECURSIVE r(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM r LIMIT %d) INSERT INTO "a""b" SELECT n * n * n - 5, %s, n, 'x' FROM r;`, rows, point)
}

func TestValuesKeepTheirTypes(t *testing.T) {
	data := fileOf(t, `CREATE TABLE "a""b" (parcel INTEGER PRIMARY KEY, GEOM, id TEXT, rowid BOOLEAN, f FLOAT, r REAL, at DATETIME, b BLOB, j TEXT);
		CREATE TABLE gpkg_data_columns (table_name, column_name, mime_type);
		INSERT INTO gpkg_data_columns VALUES ('a"b', 'j', 'application/json');
		INSERT INTO "a""b" VALUES (9007199254740993, `+point+`, '007', 1, 0.10000000149011612, 3, '2024-03-31T01:02:03.000Z', x'00ff', '{"a": [1]}');
		INSERT INTO "a""b" (parcel, geom) VALUES (1, NULL), (2, x'475000'), (3, x'4750000107000000010800000000000000');`)
	got, err := featuretest.Scan(t, Format, data, feature.Options{})
	require.NoError(t, err)
	require.Equal(t, []string{
		"! it has no geometry", "! its geometry does not begin with a standard GeoPackage header", "! " + geometry.CurveError("CircularString").Error(),
		`[1,2] {"parcel":9007199254740993,"id":"007","rowid":true,"f":0.1,"r":3.0,"at":"2024-03-31T01:02:03.000Z","b":"00FF","j":{"a":[1]}} id "007" in 2056`,
	}, got)
}

func TestEveryRowComesOnceAndInOrder(t *testing.T) {
	const rows = 10_000
	data := fileOf(t, points(rows))
	got, err := featuretest.Scan(t, Format, data, feature.Options{IDProperty: "fid"})
	require.NoError(t, err)
	require.Len(t, got, rows)
	for n, line := range got {
		require.Equal(t, fmt.Sprintf(`[1,2] {"fid":%d,"n":%d,"t":"x"} in 2056`, n*n*n-5, n), line)
	}
	featuretest.RequireFewAllocations(t, Format, data, rows)

	got, err = featuretest.Scan(t, Format, fileOf(t, strings.Replace(points(rows), "n * n * n", "n", 1)), feature.Options{})
	require.NoError(t, err)
	require.Len(t, got, rows, "keys without gaps")
	for n, line := range got {
		require.Equal(t, fmt.Sprintf(`[1,2] {"n":%d,"t":"x"} in 2056`, n), line)
	}
}

// The pages are read without SQLite, so its own queries are the oracle.
func TestRowsAreThoseThatSQLiteReads(t *testing.T) {
	random := rand.New(rand.NewPCG(17, 2))
	for pragmas, key := range map[string]string{
		"":                              "k INTEGER PRIMARY KEY",
		"PRAGMA encoding = 'UTF-16le';": "k INTEGER PRIMARY KEY DESC",
		"PRAGMA encoding = 'UTF-16be';": "k INT PRIMARY KEY",
		"PRAGMA auto_vacuum = FULL;":    "k INTEGER",
		"PRAGMA page_size = 65536;":     "k INTEGER PRIMARY KEY AUTOINCREMENT",
	} {
		statements := `BEGIN; CREATE TABLE "a""b" (n INT, geom, ` + key + `, r DOUBLE, t TEXT, twice INT AS (n % 9 * 2) STORED);`
		for i := range 400 {
			if i == 200 {
				statements += `ALTER TABLE "a""b" ADD late REAL DEFAULT '3'; ALTER TABLE "a""b" ADD word DEFAULT 'é'; ALTER TABLE "a""b" ADD none;`
			}
			statements += fmt.Sprintf(`INSERT INTO "a""b" (n, geom, k, r, t) VALUES (%d, %s, nullif(%d, 0), %d / 2.0, '%s');`, int64(random.Uint64())>>random.IntN(64),
				point, (i-100)<<40, random.IntN(9)-4, strings.Repeat("東😀", random.IntN(1<<random.IntN(11))))
		}
		path := createWith(t, pragmas, statements+`DELETE FROM "a""b" WHERE n % 3 = 0; UPDATE "a""b" SET none = 1 WHERE n % 5 = 0; COMMIT;
			CREATE TABLE oracle AS SELECT json_object('n', n, 'k', k, 'r', r, 't', t, 'twice', twice, 'late', late, 'word', word, 'none', none) AS line
			FROM "a""b" ORDER BY rowid`)
		var want string
		require.NoError(t, connect(t, path).QueryRowContext(t.Context(), `SELECT group_concat('[1,2] ' || line || ' in 2056', char(10)) FROM oracle`).Scan(&want))
		data, err := os.ReadFile(path)
		require.NoError(t, err)
		got, err := featuretest.Scan(t, Format, data, feature.Options{})
		require.NoError(t, err)
		require.Equal(t, strings.Split(want, "\n"), got, key)
	}
}

func TestALoopAmongThePagesIsRefused(t *testing.T) {
	const root = 5
	data := fileOf(t, points(100))
	page := data[(root-1)*512:]
	require.EqualValues(t, interiorPage, page[0])
	for _, last := range []uint32{root, be.Uint32(page[be.Uint16(page[12:]):]), 0, 1 << 30} {
		be.PutUint32(page[8:], last)
		_, err := featuretest.Scan(t, Format, data, feature.Options{})
		require.ErrorContains(t, err, "the GeoPackage is damaged", last)
	}
}

func TestSystems(t *testing.T) {
	for srsID, want := range map[int]string{8: "in 3067", -1: "in 5070", 99: "in 5070"} {
		data := fileOf(t, points(1)+fmt.Sprintf("UPDATE gpkg_geometry_columns SET srs_id = %d", srsID))
		got, err := featuretest.Scan(t, Format, data, feature.Options{SRID: 5070})
		require.NoError(t, err)
		require.Contains(t, got[0], want)
	}
}

func TestChangesInTheLogAreRead(t *testing.T) {
	path := create(t, points(1)+`PRAGMA journal_mode = WAL; UPDATE "a""b" SET t = 'new'`)
	copied, parts := filepath.Join(t.TempDir(), "a?b#c.gpkg"), map[string][]byte{}
	for _, suffix := range []string{"", "-wal"} {
		data, err := os.ReadFile(path + suffix)
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(copied+suffix, data, 0o600))
		parts[suffix] = data
	}
	got, err := featuretest.Scan(t, Format, parts[""], feature.Options{})
	require.NoError(t, err)
	require.Equal(t, []string{`[1,2] {"n":0,"t":"x"} in 2056`}, got, "without its log")

	logged := *Format
	logged.NewScanner = feature.Parallel(func(ctx context.Context, source *feature.Source, pieces *feature.Pieces) error {
		source.Path = func(context.Context) (string, error) { return copied, nil }
		source.Sides = map[string]*io.SectionReader{logPart: io.NewSectionReader(bytes.NewReader(parts["-wal"]), 0, int64(len(parts["-wal"])))}
		return cut(ctx, source, pieces)
	})
	got, err = featuretest.Scan(t, &logged, parts[""], feature.Options{})
	require.NoError(t, err)
	require.Equal(t, []string{`[1,2] {"n":0,"t":"new"} in 2056`}, got)
}

func TestRefusals(t *testing.T) {
	const endless = " AS WITH RECURSIVE r(geom) AS (SELECT 0 UNION ALL SELECT geom FROM r) SELECT * FROM r;"
	good := fileOf(t, points(100))
	wiped := append([]byte{}, good...)
	clear(wiped[len(wiped)-1024:])
	for want, data := range map[string][]byte{
		`"a\"b" is a view`:                  fileOf(t, `CREATE VIEW "a""b"`+endless),
		`"gpkg_geometry_columns" is a view`: fileOf(t, "DROP TABLE gpkg_geometry_columns; CREATE VIEW gpkg_geometry_columns"+endless),
		"is a virtual table":                fileOf(t, `CREATE VIRTUAL TABLE "a""b" USING rtree(geom, a, b)`),
		`"big" of "a\"b" is computed`:       fileOf(t, `CREATE TABLE "a""b" (geom, big AS (zeroblob(1e8)))`),
		"raise --max-expansion":             fileOf(t, points(5000)+fmt.Sprintf(`ALTER TABLE "a""b" ADD big DEFAULT '%0900000d'`, 0)),
		"lacks the table":                   fileOf(t, ""),
		"no layer with geometry":            fileOf(t, "DROP TABLE gpkg_geometry_columns"),
		"SQLite database without":           fileOf(t, "DROP TABLE gpkg_contents"),
		"which the file does not define":    fileOf(t, points(1)+"DELETE FROM gpkg_spatial_ref_sys"),
		`not a GeoPackage: it begins "<h`:   []byte("<html>"),
		"truncated":                         good[:len(good)-512],
		"the GeoPackage is damaged":         wiped,
	} {
		_, err := Format.NewScanner(2).Scan(t.Context(), featuretest.SourceOf(t, data, feature.Options{}),
			func(int) feature.Chunk { return featuretest.Discard{} })
		require.ErrorContains(t, err, want)
	}
}

func TestADamagedGeoPackageNeverPanics(t *testing.T) {
	featuretest.Damage(t, Format, fileOf(t, points(20)+`UPDATE "a""b" SET t = hex(zeroblob(700)) WHERE n = 3; ALTER TABLE "a""b" ADD late DEFAULT 1`), 300)
}
