package geojson

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
)

func TestDecimalsEqualParseFloat(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var c Checker
	var last wholePart
	check := func(text string) {
		c.hold([]byte(text))
		got, end := c.decimal(0, &last)
		want, _ := strconv.ParseFloat(text, 64)
		if end != len(text) || math.Float64bits(got) != math.Float64bits(want) {
			t.Fatalf("%s read as %v up to %d", text, got, end)
		}
	}
	for _, text := range []string{"-0", "0.0", "9007199254740993", "9007199254740995", "4503599627370497.5", "9999999999999999999"} {
		check(text)
	}
	for range 500_000 {
		digits := strconv.FormatUint(random.Uint64N(powersOfTen[1+random.IntN(maxDigits)]), 10)
		if dot := 1 + random.IntN(len(digits)); dot < len(digits) {
			digits = digits[:dot] + "." + digits[dot:]
		}
		digits = []string{"", "-"}[random.IntN(2)] + digits
		check(digits)
		// A neighbour has the same whole part.
		if whole, _, _ := strings.Cut(digits, "."); len(whole) < 10 {
			check(whole + "." + strconv.Itoa(1e9 + random.IntN(1e9))[1:1+random.IntN(10)])
		}
		// The middle between two doubles is the hardest to round.
		check(strconv.FormatUint(1<<52+random.Uint64N(1<<52), 10) + []string{".5", ".499", ".501"}[random.IntN(3)])
	}
}

var fuzzSeeds = []string{
	`{"type":"Feature","id":7,"properties":{"a":"\u00e9\ud83d\ude00\n","b":[1.0,{"c":null}],"a":-1e3},"geometry":{"type":"Point","coordinates":[1.5,-2e0]}}`,
	`{"geometry":{"coordinates":[[[0,0],[1,0],[1,1],[0,0]]],"type":"MultiLineString"},"type":"Feature"}`,
	`{"type":"MultiPolygon","coordinates":[[[[0,0,1],[1,0,1],[1,1,1],[0,0,1]]],[]],"name":"x"}`,
	`{"type":"GeometryCollection","geometries":[{"type":"MultiPoint","coordinates":[[1,2,3,4]]},{"type":"LineString","coordinates":[]}]}`,
	expand("<fc><a>,<b>],\"crs\":\"EPSG:3857\"}\n{\"broken\n<c>"),
}

// FuzzScanner holds the scanner to encoding/json and go-geom wherever they read the text,
// and everywhere to one outcome whatever the chunk size.
func FuzzScanner(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) { checkScanner(t, text) })
}

func TestMutatedFeatures(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := strings.Split(`[|]|{|}|,|:|"|\|0|9|.|-|e| |null|[]|é|\u12|"type"|`+"\n|\xff", "|")
	for range 4000 {
		text := fuzzSeeds[random.IntN(len(fuzzSeeds))]
		for range 1 + random.IntN(2) {
			at := random.IntN(len(text))
			text = text[:at] + pieces[random.IntN(len(pieces))] + text[at+random.IntN(2):]
		}
		checkScanner(t, text)
	}
}

func checkScanner(t *testing.T, text string) {
	records, err := scanAlike(t, text, feature.Options{})
	if err != nil {
		if json.Valid([]byte(text)) && utf8.ValidString(text) && strings.HasPrefix(text, "{") && !strings.Contains(err.Error(), "nesting") {
			require.NotContains(t, err.Error(), "malformed JSON", text)
		}
		return
	}
	for _, r := range records {
		if r.Problem == "" {
			checkGeometry(t, r)
			checkProperties(t, r)
		}
	}
}

func checkGeometry(t *testing.T, r record) {
	_, err := geometry.Bounds(r.WKB)
	require.NoError(t, err, r.Text)
	if r.Repairs == 0 {
		if err := verify([]byte(r.Geometry), r.WKB, false); !errors.Is(err, feature.ErrUnverifiable) {
			require.NoError(t, err, r.Text)
		}
	}
	printed, err := AppendGeometry(nil, r.WKB, &ParsedExtra{})
	require.NoError(t, err, r.Text)
	require.True(t, json.Valid(printed), "%s", printed)
	again, _, err := scanText(string(printed), feature.Options{}, 1<<20)
	require.NoError(t, err)
	require.Equal(t, r.WKB, again[0].WKB, r.Text)
}

func checkProperties(t *testing.T, r record) {
	var members, properties map[string]json.RawMessage
	if json.Unmarshal([]byte(r.Text), &members) != nil || json.Unmarshal(members["properties"], &properties) != nil {
		return
	}
	require.Len(t, r.Properties, len(properties), r.Text)
	for key, raw := range properties {
		var want bytes.Buffer
		var text string
		if raw[0] == '"' && json.Unmarshal(raw, &text) == nil {
			want.WriteString(text)
		} else {
			require.NoError(t, json.Compact(&want, raw))
		}
		require.Equal(t, want.String(), string(r.Properties[key].Text), r.Text)
		require.Equal(t, raw[0] == '"', r.Properties[key].Kind == feature.String, r.Text)
	}
}

func FuzzAppendString(f *testing.F) {
	f.Add("plain text of some length, é \"q\" \\ \n \x00 \xff\xfe end")
	for length := range 18 {
		for _, odd := range []string{"", `"`, `\`, "\x1f", "é", "\xc3"} {
			f.Add(strings.Repeat("a", length) + odd)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		var back string
		require.NoError(t, json.Unmarshal(AppendString(nil, []byte(text)), &back))
		require.Equal(t, strings.ToValidUTF8(text, "\ufffd"), back)
	})
}

func TestOnlyNumbersOfJSONArePlain(t *testing.T) {
	chance := rand.New(rand.NewPCG(1, 1))
	for range 5000 {
		text := make([]byte, chance.IntN(6))
		for i := range text {
			text[i] = "-.0017"[chance.IntN(6)]
		}
		require.Equal(t, json.Valid(text), isPlainNumber(text), "%s", text)
	}
}

func TestPositionsEqualParseFloat(t *testing.T) {
	chance := rand.New(rand.NewPCG(2, 2))
	for range 300 {
		var positions []string
		var want []float64
		for range 2 + chance.IntN(12) {
			var pair []string
			for _, whole := range []string{"-12", "1234567"} {
				text := fmt.Sprintf("%s.%010d", whole, chance.Int64N(1e10))[:len(whole)+2+chance.IntN(10)]
				if chance.IntN(10) == 0 {
					text = []string{"7", "-0.0", "3.5e1", " 1.5", "12.25"}[chance.IntN(5)]
				}
				value, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
				require.NoError(t, err)
				pair, want = append(pair, text), append(want, value)
			}
			positions = append(positions, "["+strings.Join(pair, ",")+"]")
		}
		text := `{"type":"LineString","coordinates":[` + strings.Join(positions, ",") + "]}"
		records, err := scanAlike(t, text, feature.Options{})
		require.NoError(t, err)
		wkb, err := binary.Append(binary.LittleEndian.AppendUint32([]byte{1, 2, 0, 0, 0}, uint32(len(positions))), binary.LittleEndian, want)
		require.NoError(t, err)
		require.Equal(t, wkb, records[0].WKB, text)
	}
}

func TestVerifyNoticesAChangedGeometry(t *testing.T) {
	records, err := scanAlike(t, `{"type":"Point","coordinates":[1,2,3]}`, feature.Options{})
	require.NoError(t, err)
	stored := records[0].WKB
	require.NoError(t, verify([]byte(`{"type":"point","coordinates":[2,1,3.0000000001]}`), stored, true))
	for _, other := range []string{`[1,2,3.00000001]`, `[1,2]`, `[2,1,3]`} {
		require.ErrorContains(t, verify([]byte(`{"type":"Point","coordinates":`+other+`}`), stored, false), "differs")
	}
}

func TestDamagedWKBIsAnError(t *testing.T) {
	records, err := scanAlike(t, fuzzSeeds[2]+fuzzSeeds[3], feature.Options{})
	require.NoError(t, err)
	for _, r := range records {
		for n := range len(r.WKB) {
			_, err := AppendGeometry(nil, r.WKB[:n], &ParsedExtra{})
			require.Error(t, err)
		}
	}
}

func TestRevisedExtra(t *testing.T) {
	parse := func(text string) *ParsedExtra {
		extra, err := new(Checker).ParseExtra([]byte(text))
		require.NoError(t, err)
		return extra
	}
	const rest = `"members":{"t":1},"geometry_members":[[0,{"g":2}]]}`
	extra := parse(`{"v":1,"id":"none","unquoted":["a","b"],"source":{"c":"3","d":null,"e":"\"x"},` + rest)
	revised := extra.Revised([]string{"a", "c"}, &Extra{Source: []byte(`"a":1.50,`)})
	require.Equal(t, `{"v":1,"id":"none","unquoted":["b"],"source":{"d":null,"e":"\"x","a":1.50},`+rest, string(revised))

	require.Empty(t, parse(`{"v":1,"unquoted":["a"]}`).Revised([]string{"a"}, &Extra{}))
	_, err := new(Checker).ParseExtra([]byte(`{"v":2}`))
	require.ErrorContains(t, err, "version 2")
}

func TestPlainPositionsEqualParseFloat(t *testing.T) {
	if !readsPlain {
		t.Skip("this processor lacks the instructions")
	}
	random := rand.New(rand.NewPCG(3, 4))
	digits := func(n int) string { return fmt.Sprintf("%019d", random.Uint64N(1e19))[:n] }
	number := func() string {
		text := []string{"", "-"}[random.IntN(2)] + digits(random.IntN(1+random.IntN(18)))
		return text + []string{"", "." + digits(random.IntN(17)), "." + digits(7), "e1", "-", ".1.1"}[random.IntN(6)]
	}
	space := func() string { return []string{"", " "}[random.IntN(2)] }
	plain := regexp.MustCompile(`^-?\d+(\.\d*)?$`)
	var c Checker
	for range 100_000 {
		var text string
		var want []byte
		end, stopped := 0, false
		for range 3 {
			x, y := number(), number()
			text += "[" + space() + x + "," + space() + y + space() + "]"
			for _, each := range []string{x, y} {
				whole, _, _ := strings.Cut(each, ".")
				stopped = stopped || !plain.MatchString(each) || len(each) > 16 || len(whole) > 15
			}
			if !stopped {
				for _, each := range []string{x, y} {
					value, _ := strconv.ParseFloat(each, 64)
					want, end = binary.LittleEndian.AppendUint64(want, math.Float64bits(value)), len(text)
				}
			}
			text += "," + space()
		}
		c.hold([]byte(text))
		wkb := make([]byte, 48)
		if written, got := readPlain(wkb, c.b); got != end || !bytes.Equal(wkb[:written], want) {
			t.Fatalf("%s read as %x up to %d", text, wkb[:written], got)
		}
		if written, _ := readPlain(wkb[:31], c.b); written != min(len(want), 16) {
			t.Fatalf("%s filled %d bytes of 31", text, written)
		}
	}
}
