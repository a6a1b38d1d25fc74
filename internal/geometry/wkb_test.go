package geometry

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"math"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twpayne/go-geom"
	"github.com/twpayne/go-geom/encoding/ewkb"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"
	"github.com/twpayne/go-geom/encoding/wkt"
)

var samples = []string{
	"POINT (1 2)", "POINT Z (1 2 3)", "POINT M (1 2 4)", "POINT ZM (1 2 3 4)",
	"LINESTRING (3 -1, -2 5, 0 0)", "LINESTRING ZM (3 -1 9 1, -2 5 -9 2)",
	"POLYGON ((0 0, 9 0, 9 8, 0 0), (5 1, 6 1, 6 2, 5 1))", "POLYGON Z ((0 0 1, 9 0 2, 9 8 3, 0 0 1))",
	"MULTIPOINT (1 2, -3 4)", "MULTILINESTRING M ((0 0 1, 1 1 2), (5 5 3, 7 -6 4, 1 1 5))",
	"MULTIPOLYGON (((0 0, 1 0, 1 1, 0 0)), ((5 5, 9 5, 9 9, 5 5), (8 6, 8.5 6, 8.5 7, 8 6)))",
	"GEOMETRYCOLLECTION (MULTILINESTRING ((0 0, 1 1), (2 2, 3 3)), POINT (7 7), POLYGON ((0 0, 1 0, 1 -1, 0 0)))",
	"GEOMETRYCOLLECTION Z (POINT Z (1 2 3), LINESTRING Z (0 0 0, 4 4 4))",
}

var empties = []string{
	"POINT EMPTY", "LINESTRING EMPTY", "POLYGON EMPTY", "MULTIPOINT EMPTY", "MULTILINESTRING EMPTY", "MULTIPOLYGON EMPTY",
	"GEOMETRYCOLLECTION EMPTY", "GEOMETRYCOLLECTION (POLYGON EMPTY, GEOMETRYCOLLECTION (MULTIPOLYGON EMPTY), POINT EMPTY)",
}

func parse(t testing.TB, text string) geom.T {
	t.Helper()
	g, err := wkt.Unmarshal(text)
	require.NoError(t, err)
	return g
}

func iso(t testing.TB, text string) []byte {
	t.Helper()
	data, err := wkb.Marshal(parse(t, text), binary.LittleEndian, wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN))
	require.NoError(t, err)
	return data
}

func TestEveryFlavourOfWKBReadsAsGoGeomDoes(t *testing.T) {
	for _, text := range samples {
		g := parse(t, text)
		want := g.Bounds()
		withSRID, err := geom.SetSRID(parse(t, text), 27700)
		require.NoError(t, err)
		bigISO, err := wkb.Marshal(g, binary.BigEndian)
		require.NoError(t, err)
		littleEWKB, err := ewkb.Marshal(withSRID, binary.LittleEndian)
		require.NoError(t, err)
		bigEWKB, err := ewkb.Marshal(withSRID, binary.BigEndian)
		require.NoError(t, err)

		for i, data := range [][]byte{iso(t, text), bigISO, littleEWKB, bigEWKB} {
			got, err := Bounds(data)
			require.NoError(t, err, text)
			require.Equal(t, Box{want.Min(0), want.Min(1), want.Max(0), want.Max(1)}, got.Box, text)
			require.Equal(t, i/2*27700, got.SRID, text)
			if z := g.Layout().ZIndex(); z >= 0 {
				require.Equal(t, []float64{want.Min(z), want.Max(z)}, []float64{got.MinZ, got.MaxZ}, text)
			}
			if m := g.Layout().MIndex(); m >= 0 {
				require.Equal(t, []float64{want.Min(m), want.Max(m)}, []float64{got.MinM, got.MaxM}, text)
			}
			plain, err := ISO(data)
			require.NoError(t, err)
			require.Equal(t, iso(t, text), plain, text)
			require.Zero(t, testing.AllocsPerRun(100, func() { _, _ = Bounds(data) }))
		}
		extended, err := EWKB.Encode(iso(t, text), 27700)
		require.NoError(t, err)
		require.Equal(t, littleEWKB, extended, text)
	}
}

func TestEmptyGeometriesHaveEmptyBounds(t *testing.T) {
	for _, text := range empties {
		got, err := Bounds(iso(t, text))
		require.NoError(t, err, text)
		require.Equal(t, EmptyBox(), got.Box, text)
		require.False(t, got.HasNaN, text)
	}
}

func TestNaNIsReportedAndLeftOut(t *testing.T) {
	data, err := wkb.Marshal(geom.NewLineStringFlat(geom.XY, []float64{1, 2, math.NaN(), 9, 3, 4}), binary.LittleEndian)
	require.NoError(t, err)
	got, err := Bounds(data)
	require.NoError(t, err)
	require.True(t, got.HasNaN)
	require.Equal(t, Box{1, 2, 3, 9}, got.Box)
}

func TestMalformedWKBIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "ends early",
		"0102000000ffffffff":                   "ends early",
		"0103000000ffffffff":                   "ends early",
		"0107000000ffffffff":                   "ends early",
		"010800000000000000":                   "type 8",
		"020100000000000000":                   "byte order",
		"01020000000000000000":                 "1 bytes follow",
		"010600000001000000010200000000000000": "LineString inside a MultiPolygon",
	} {
		data, err := hex.DecodeString(text)
		require.NoError(t, err)
		_, err = Bounds(data)
		require.ErrorContains(t, err, want, text)
	}
	level := []byte{1, 7, 0, 0, 0, 1, 0, 0, 0}
	_, err := Bounds(append(bytes.Repeat(level, MaxNesting), iso(t, "POINT (1 2)")...))
	require.NoError(t, err)
	_, err = Bounds(bytes.Repeat(level, 1_000_000))
	require.ErrorContains(t, err, "nests more than")
}

func TestEncodingsRoundTripAndAreToldApart(t *testing.T) {
	for _, text := range append(samples, empties...) {
		for _, encoding := range encodings {
			for _, srid := range []int{0, 4326} {
				stored, err := encoding.Encode(iso(t, text), srid)
				require.NoError(t, err)
				if encoding != EWKB || srid != 0 {
					require.Equal(t, encoding, EncodingOf(stored), text)
				}
				decoded, _, err := encoding.Decode(stored)
				require.NoError(t, err, text)
				decoded, err = ISO(decoded)
				require.NoError(t, err)
				again, err := encoding.Encode(decoded, srid)
				require.NoError(t, err)
				require.Equal(t, stored, again, text)
				want, _ := Bounds(iso(t, text))
				got, _ := Bounds(decoded)
				require.Equal(t, want, got, text)
			}
		}
	}
}

func FuzzStoredGeometry(f *testing.F) {
	for _, text := range append(samples, empties...) {
		for _, encoding := range encodings {
			stored, err := encoding.Encode(iso(f, text), 4326)
			require.NoError(f, err)
			f.Add(stored)
		}
	}
	region, err := ParseRegion("POLYGON ((0 0, 4 4, 4 0, 0 4, 0 0))")
	require.NoError(f, err)
	f.Fuzz(func(t *testing.T, stored []byte) {
		encoding := EncodingOf(stored)
		if encoding == "" {
			return
		}
		decoded, _, err := encoding.Decode(stored)
		require.NoError(t, err)
		want, err := Bounds(decoded)
		require.NoError(t, err)
		plain, err := ISO(decoded)
		require.NoError(t, err)
		got, err := Bounds(plain)
		require.NoError(t, err)
		require.Equal(t, want.Box, got.Box)

		sphere, err := SphericalBounds(plain)
		require.NoError(t, err)
		if !want.HasNaN && CheckCoordinates(want.Box, WGS84) == nil {
			require.True(t, sphere.CoversOnSphere(plain))
		}
		_, _ = region.Intersects(plain)
		_, _ = Sedona.Encode(plain, 0)
	})
}
