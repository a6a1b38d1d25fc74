package csv

import (
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/feature/featuretest"
)

func scanText(t *testing.T, text string, opts feature.Options) ([]string, error) {
	return featuretest.Scan(t, Format, []byte(text), opts)
}

func requireRecords(t *testing.T, text string, opts feature.Options, want ...string) {
	t.Helper()
	got, err := scanText(t, text, opts)
	require.NoError(t, err, text)
	require.Equal(t, want, got, text)
}

func TestSpreadsheetsGiveTheSameAsCleanFiles(t *testing.T) {
	const header, first, second = "id,lon,lat,zip,size,open\n", "1,8.5,47.25,0800,1.5,true\n", "2,-0.125,51,8001,,false\n"
	const clean = header + first + second
	german := strings.NewReplacer(",", ";", ".", ",")
	for _, text := range []string{
		clean, strings.TrimSpace(clean), clean + "\x1a",
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "\n", ",,\n"),
		strings.ReplaceAll(clean, ",", "\t"), strings.ReplaceAll(clean, ",", "|"), strings.ReplaceAll(clean, ",", ", "),
		german.Replace(clean), "sep=;\n" + german.Replace(clean),
		"Wells,,,,,\nExported,2024,,,,\n,,,,,\n" + header + "\n" + first + ",,,,,\n" + second + "\n\n",
		"# a, b, c, d, e, f, g\n" + clean, header + first + "\ufeff" + header + second,
		`"` + strings.NewReplacer(",", `","`, "\n", "\"\n\"").Replace(strings.TrimSpace(clean)) + `"`,
		strings.NewReplacer("true", "TRUE", "0800", `="0800"`, ",,", ",NA,", "-", "−", "47.25", "47.25°").Replace(clean),
	} {
		require.True(t, sniff([]byte(text)), text)
		requireRecords(t, text, feature.Options{},
			`[8.5,47.25] {"id":1,"zip":"0800","size":1.5,"open":true} id 1 in 4326`,
			`[-0.125,51] {"id":2,"zip":"8001","size":null,"open":false} id 2 in 4326`)
	}
}

func TestWhereTheGeometryIs(t *testing.T) {
	for text, want := range map[string]string{
		"stop_lat,stop_lon\n2,1\n":                                          `[1,2] {} in 4326`,
		"decimalLatitude\tdecimalLongitude\n2\t1\n":                         `[1,2] {} in 4326`,
		"Y_COORD;X_COORD\n1'200'000,5;2.600.000\n":                          `[2600000,1200000.5] {}`,
		"x,y,long,lat\n500000,200000,1,2\n":                                 `[1,2] {"x":500000,"y":200000} in 4326`,
		"X,Y,WKT\n5,6,SRID=3067;POINT(1 2)\n":                               `[1,2] {"X":5,"Y":6} in 3067`,
		"Title\n,a,a,shape\n0,NA,5\" x,POINT(1 2)\n":                        `[1,2] {"field_1":0,"a":"NA","a_2":"5\" x"}`,
		"g\nLINESTRING (1 2, 3 4)\n":                                        `{"type":"LineString","coordinates":[[1,2],[3,4]]} {}`,
		"g\n\"POLYGON ((0 0, 1 0, 1 1))\"\n":                                `{"type":"Polygon","coordinates":[[[0,0],[1,0],[1,1],[0,0]]]} {}`,
		"g,code\n0020000001000008083FF00000000000004000000000000000,12E3\n": `[1,2] {"code":"12E3"} in 2056`,
	} {
		requireRecords(t, text, feature.Options{}, want)
	}
	requireRecords(t, "a,b,lon,lat\n1,2,3,4\n", feature.Options{XColumn: "B", YColumn: "a", SRID: 2056}, `[2,1] {"lon":3,"lat":4} in 2056`)
	requireRecords(t, "a,b\nPOINT(1 2),POINT(3 4)\n", feature.Options{GeometryColumn: "b", SwapAxes: true}, `[4,3] {"a":"POINT(1 2)"}`)
}

func TestNumbersWithThousandsAndIDsInCapitals(t *testing.T) {
	requireRecords(t, "ID;x;y;a;b;c\n1;1,5;2;-1.234,5;1\u00a0234;1.234\n", feature.Options{}, `[1.5,2] {"ID":1,"a":-1234.5,"b":1234,"c":"1.234"} id 1`)
	requireRecords(t, "x;y;a\n600.123;2,5;-1.234.567\n", feature.Options{DecimalMark: "comma"}, `[600123,2.5] {"a":-1234567}`)
	requireRecords(t, "x;y;a;b\n600,123;2;1.200;1,200\n", feature.Options{DecimalMark: "point"}, `[600123,2] {"a":1.200,"b":1200}`)
	requireRecords(t, "a;wkt\n1.200;POINT(1 2)\n", feature.Options{}, `[1,2] {"a":"1.200"}`)
	requireRecords(t, "a;b;wkt\n1.200;0.5;POINT(1 2)\n", feature.Options{}, `[1,2] {"a":1.200,"b":0.5}`)
	requireRecords(t, "Id,x,y,a\n0,1,2,\"1,234.5\"\n0,3,4,1'000\n", feature.Options{}, `[1,2] {"Id":0,"a":1234.5}`, `[3,4] {"Id":0,"a":1000}`)
}

func TestABadRowIsQuarantinedAlone(t *testing.T) {
	requireRecords(t, "x,y,n\n1.5,2,3\n,,4\n1,,5\neast,2,6\n\"600,123\",2,7\n1,2,Main St, 8\n1,2\nTotal,,many\n", feature.Options{},
		`[1.5,2] {"n":3}`, "! it has no geometry", `! its coordinate "y" is empty`, `! its coordinate "x" is "east", which is not a decimal number`,
		`! its coordinate "x" is "600,123", which `+errAmbiguous.Error(),
		"! the row has more than the 3 cells of the header; put quotes around a cell that has a ','", `[1,2] {"n":null}`,
		`! its coordinate "x" is "Total", which is not a decimal number`)
	requireRecords(t, "x,y,n\n1,2,3\n1,2", feature.Options{AllowPartial: true}, `[1,2] {"n":3}`, "! the row is truncated")
}

func TestRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"x,y,lon,lat\n1,2,3,4\n":           `"x and y", "lon and lat". Pick one with --x-column and --y-column`,
		"from,to\nPOINT(1 2),POINT(3 4)\n": `"from", "to". Pick one with --geometry-column`,
		"x,y,n\n1,2,3\n1,2":                "line 3, byte offset 12: truncated",
		"x,y,n\n1,2,\"a\n3,4,b\n":          "line 2, byte offset 10: truncated: it ends inside the quotes",
		"x,y,n\n1,2,\"a\n3,4,\"b\"\n":      "line 2, byte offset 10: the CSV has a quote here",
		"x,y,n\n1,2,Z\xfcrich\n":           "line 2, byte offset 11: byte 0xFC is not valid UTF-8",
		"x,y\n1,2\n\x00":                   "zero byte",
	} {
		_, err := scanText(t, text, feature.Options{})
		require.ErrorContains(t, err, want, text)
		refusal, _ := errors.AsType[*feature.Refusal](err)
		require.False(t, refusal.NoGeometry, text)
	}
	_, err := scanText(t, "x,y\n1,2\n", feature.Options{XColumn: "e", YColumn: "n"})
	require.ErrorContains(t, err, `no column "e", which --x-column names. Its columns are "x", "y"`)

	for _, text := range []string{"", "\x00\x01", "size_x,size_y\n1,2\n", "POINT(1 2),a\n", "field,meaning\ngeometry,the outline\nlat,degrees\n"} {
		_, err := scanText(t, text, feature.Options{})
		refusal, _ := errors.AsType[*feature.Refusal](err)
		require.True(t, refusal != nil && refusal.NoGeometry, "%q: %v", text, err)
	}
	for _, text := range []string{"hello\n", `{"a":1,"b":2}` + "\n", `1,2]},"id":1}` + "\n" + `{"type":"Feature","id":2,"x":1}`} {
		require.False(t, sniff([]byte(text)), text)
	}
}

func TestALateCodeMakesItsWholeColumnText(t *testing.T) {
	const rows = 40_000
	text := "x,y,zip,late,sparse\n" + strings.Repeat("1.5,2.5,8001,NA,\n", rows)
	got, err := scanText(t, text+"1,2,0800,7,a\n", feature.Options{})
	require.NoError(t, err)
	require.Len(t, got, rows+1)
	require.Equal(t, `[1.5,2.5] {"zip":"8001","late":null,"sparse":null}`, got[0])
	featuretest.RequireFewAllocations(t, Format, []byte(text), rows)
	featuretest.RequireFewAllocations(t, Format, []byte("n;wkt\n"+strings.Repeat("1,5;POLYGON((0 0,1.12345678901234567 0,1 1,0 0))\n", rows)), rows)
}

func TestAWordAmongNumbersChangesNoOtherRow(t *testing.T) {
	for _, rows := range []int{2, 30_000} {
		got, err := scanText(t, "x,y,height,name\n"+strings.Repeat("1.5,2.5,12,Elm\n", rows)+"1,2,unknown,1984\n", feature.Options{})
		require.NoError(t, err)
		require.Equal(t, []string{`[1.5,2.5] {"height":12,"name":"Elm"}`, `[1,2] {"height":"unknown","name":"1984"}`}, got[rows-1:])
	}
}

func TestSideFilesStateTheSystemAndTheTypes(t *testing.T) {
	scanWith := func(text, types, system string) ([]string, error) {
		source := featuretest.SourceOf(t, []byte(text), feature.Options{})
		source.Sides = map[string]*io.SectionReader{}
		for part, side := range map[string]string{typesPart: types, systemPart: system} {
			source.Sides[part] = io.NewSectionReader(strings.NewReader(side), 0, int64(len(side)))
		}
		return featuretest.ScanSource(t, Format, source)
	}
	const grid = `PROJCS["a",AUTHORITY["EPSG","2056"]]`
	got, err := scanWith("r,h,zip,n,ok,list\n1,2,8001,7,1,[1]\n3,4,8002,007,0,\n", `CoordX,CoordY,"String(4)",Integer,Integer(Boolean),JSonIntegerList`+"\r\n", grid)
	require.NoError(t, err)
	require.Equal(t, []string{`[1,2] {"zip":"8001","n":7,"ok":true,"list":[1]} in 2056`, `[3,4] {"zip":"8002","n":"007","ok":false,"list":null} in 2056`}, got)
	got, err = scanWith("lon,lat\n1,2\n", "", grid)
	require.NoError(t, err)
	require.Equal(t, []string{"[1,2] {} in 4326"}, got)
	got, err = scanWith("lon,lat\n1,2\n", "", `GEOGCS["NZGD49",AUTHORITY["EPSG","4272"]]`)
	require.NoError(t, err)
	require.Equal(t, []string{"[1,2] {} in 4272"}, got)
	_, err = scanWith("x,y,n\n1,2,3\n", "Real,Real", "")
	require.ErrorContains(t, err, "it has 3 columns, and its .csvt file has 2 types")
}

func TestDegreesAreNeverTakenForAGridsMetres(t *testing.T) {
	requireRecords(t, "lon,lat\n8.5,47.3\n", feature.Options{SRID: 2056}, "[8.5,47.3] {} in 4326")
	requireRecords(t, "lon,lat\n8.5,47.3\n", feature.Options{SRID: 4149}, "[8.5,47.3] {} in 4149")
	requireRecords(t, "lon,lat\n2600000,1200000\n", feature.Options{SRID: 2056}, "[2600000,1200000] {} in 2056")
}

func TestAPrjIsNoTable(t *testing.T) {
	require.False(t, sniff([]byte(`PROJCS["a",PARAMETER["False_Easting",2600000.0],PARAMETER["False_Northing",1200000.0]]`)))
}

func TestCurvesLoadUnlessTheyHaveArcs(t *testing.T) {
	const arc = "! it is a CircularString"
	for text, want := range map[string]string{
		"COMPOUNDCURVE Z ((0 0 1,1 1 2),(1 1 2,2 0 3))":                                             `{"type":"LineString","coordinates":[[0,0,1],[1,1,2],[2,0,3]]} {}`,
		"MULTISURFACE (CURVEPOLYGON (COMPOUNDCURVE ((0 0,1 0),(1 0,1 1,0 0))),((5 5,6 5,6 6,5 5)))": `{"type":"MultiPolygon","coordinates":[[[[0,0],[1,0],[1,1],[0,0]]],[[[5,5],[6,5],[6,6],[5,5]]]]} {}`,
		"MULTICURVE ((0 0,1 1),CIRCULARSTRING (0 0,1 1,2 0))":                                       arc,
		"010B00000001000000010800000000000000":                                                      arc,
		"010A000000FFFFFFFF0102000000":                                                              "! ",
	} {
		got, err := scanText(t, "wkt\n\""+text+"\"\n", feature.Options{})
		require.NoError(t, err)
		require.True(t, strings.HasPrefix(got[0], want), got)
	}
}

func TestPiecesAreCutBetweenRecords(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		text := make([]byte, random.IntN(24))
		for i := range text {
			text[i] = "\"\",,\n\r a"[random.IntN(8)]
		}
		s, want := splitter{delimiter: ',', newline: '\n'}, 0
		for at := 0; at < len(text); {
			_, next := s.split(text[at:], 2)
			if at += next; text[at-1] == '\n' && s.fault != unclosedQuote {
				want = at
			}
		}
		require.Equal(t, want, s.lastEnd(text), "%q", text)
	}

	var text strings.Builder
	var want []string
	text.WriteString("x,y,note\n")
	for i := range 400 {
		note := strings.Repeat("a\n1,2,\"b\"", 1+random.IntN(400)+i/399*40_000)
		fmt.Fprintf(&text, "%d,0,\"%s\"\n", i, strings.ReplaceAll(note, `"`, `""`))
		want = append(want, fmt.Sprintf(`[%d,0] {"note":%q}`, i, note))
	}
	requireRecords(t, text.String(), feature.Options{}, want...)
}

func TestDamagedCSVNeverPanics(t *testing.T) {
	featuretest.Damage(t, Format, []byte("Title\nid;lon;lat;n\r\n1;8,5;-1.200,25;\"a\"\"\nb\"\n2; 3e1 ;4;=\"07\"\n"), 2000)
	featuretest.Damage(t, Format, []byte("a,geom\n1.5e+3,\"MULTIPOINT Z (1 2 3,4 5 6)\"\nNA,0101000000000000000000F03F0000000000000040\n"), 2000)
}
