package geometry

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/golang/geo/s2"
	"github.com/stretchr/testify/require"
)

func TestCheckCoordinates(t *testing.T) {
	require.NoError(t, CheckCoordinates(Box{-360, -90.00000000000003, 360, 90.0000076}, WGS84))
	require.NoError(t, CheckCoordinates(EmptyBox(), WGS84))
	require.NoError(t, CheckCoordinates(Box{530120, 180344, 530121, 180345}, 27700))
	require.ErrorIs(t, CheckCoordinates(Box{0, -90.001, 0, 0}, WGS84), ErrLatitude)
	require.ErrorIs(t, CheckCoordinates(Box{0, 0, 361, 0}, 4269), ErrLongitude)
	require.ErrorIs(t, CheckCoordinates(Box{0, 0, math.Inf(1), 0}, 27700), ErrNotFinite)
	require.ErrorIs(t, CheckCoordinates(Box{0, math.NaN(), 1, 1}, 27700), ErrNotFinite)
}

func TestEqual(t *testing.T) {
	all := slices.Concat(samples, empties)
	for i, a := range all {
		for j, b := range all {
			require.Equal(t, i == j, Equal(parse(t, a), parse(t, b), 1e-9), "%s, %s", a, b)
		}
	}
	require.True(t, Equal(parse(t, "POINT (1 2)"), parse(t, "POINT (1 2.0000000005)"), 1e-9))
	require.False(t, Equal(parse(t, "POINT (1 2)"), parse(t, "POINT (1 2.000000002)"), 1e-9))
	require.False(t, Equal(parse(t, "POINT Z (1 2 3)"), parse(t, "POINT M (1 2 3)"), 1e-9))
	require.False(t, Equal(parse(t, "MULTILINESTRING ((0 0, 1 1), (2 2, 3 3))"), parse(t, "MULTILINESTRING ((0 0, 1 1, 2 2, 3 3))"), 1e-9))
}

func TestRegionIntersects(t *testing.T) {
	region, err := ParseRegion("POLYGON ((0 0, 10 0, 10 10, 0 10, 0 0), (4 4, 6 4, 6 6, 4 6, 4 4))")
	require.NoError(t, err)
	require.Equal(t, Box{0, 0, 10, 10}, region.Box)
	for text, want := range map[string]bool{
		"POINT (5 5)":                                   false,
		"POINT Z (10 10 7)":                             true,
		"LINESTRING (9 12, 12 9)":                       false,
		"POLYGON ((-5 -5, 50 -5, -5 50, -5 -5))":        true,
		"POLYGON ((9 9, 14 14, 14 9, 9 14, 9 9))":       true, // crosses itself
		"GEOMETRYCOLLECTION (POINT EMPTY, POINT (1 1))": true,
		"POLYGON EMPTY":                                 false,
	} {
		got, err := region.Intersects(iso(t, text))
		require.NoError(t, err, text)
		require.Equal(t, want, got, text)
	}
	_, err = ParseRegion("POINT EMPTY")
	require.ErrorContains(t, err, "empty")
}

func TestWindowAcrossTheAntimeridian(t *testing.T) {
	window := Box{170, -10, -170, 10}
	for x, want := range map[float64]bool{175: true, -175: true, 185: true, -185: true, 0: false, 200: false, -160: false} {
		require.Equal(t, want, Box{x, 0, x, 0}.MeetsWindow(window), x)
	}
}

func TestSphericalBounds(t *testing.T) {
	// The top of the arc between two points at latitude 45 that are 90 apart.
	bulge := math.Atan(math.Sqrt2) * 180 / math.Pi
	for text, want := range map[string]Box{
		"POINT (-180 12.5)":                                                        {-180, 12.5, -180, 12.5},
		"POINT (190 1)":                                                            {-170, 1, -170, 1},
		"LINESTRING (0 45, 90 45)":                                                 {0, 45, 90, bulge},
		"LINESTRING (135 -45, -135 -45)":                                           {135, -bulge, -135, -45},
		"LINESTRING (180 0, -170 0)":                                               {-180, 0, -170, 0},
		"LINESTRING (0 80, 180 80)":                                                {-180, 80, 180, 90},
		"MULTIPOINT (179 0, -179 1)":                                               {-179, 0, 179, 1},
		"POLYGON ((0 45, 90 45, 180 45, -90 45, 0 45))":                            {-180, 45, 180, 90},
		"POLYGON ((0 45, -90 45, 180 45, 90 45, 0 45))":                            {-180, 45, 180, 90},
		"POLYGON ((0 -70, 120 -70, -120 -70, 0 -70))":                              {-180, -90, 180, -70},
		"POLYGON ((0 0, 0 10, 10 0, 0 0))":                                         {0, 0, 10, 10},
		"MULTILINESTRING ((170 0, -170 0), (99 0, 99 1))":                          {99, 0, -170, 1},
		"POLYGON ((0 9, 120 9, -120 9, 0 9), (0 45, 90 45, 180 45, -90 45, 0 45))": {-180, 9, 180, bulge},
	} {
		got, err := SphericalBounds(iso(t, text))
		require.NoError(t, err)
		require.InDeltaSlice(t, []float64{want.MinX, want.MinY, want.MaxX, want.MaxY}, []float64{got.MinX, got.MinY, got.MaxX, got.MaxY}, 1e-9, text)
	}
	require.True(t, Box{170, 0, -170, 1}.CoversOnSphere(iso(t, "MULTIPOINT (179 0, -179 1)")))
	require.False(t, Box{0, 45, 90, 45}.CoversOnSphere(iso(t, "LINESTRING (0 45, 90 45)")))
	require.False(t, Box{-170, 0, 170, 0}.CoversOnSphere(iso(t, "LINESTRING (170 0, -170 0)")))
}

func TestSphericalBoundsHoldEveryPointOfAnArc(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		a := s2.LatLngFromDegrees(random.Float64()*180-90, random.Float64()*360-180)
		b := s2.LatLngFromDegrees(random.Float64()*180-90, random.Float64()*360-180)
		text := fmt.Sprintf("LINESTRING (%v %v, %v %v)", a.Lng.Degrees(), a.Lat.Degrees(), b.Lng.Degrees(), b.Lat.Degrees())
		got, err := SphericalBounds(iso(t, text))
		require.NoError(t, err)
		for step := 1.0; step < 20; step++ {
			at := s2.LatLngFromPoint(s2.Interpolate(step/20, s2.PointFromLatLng(a), s2.PointFromLatLng(b)))
			x, y := at.Lng.Degrees(), at.Lat.Degrees()
			require.True(t, got.Covers(Box{x, y, x, y}), "%s at %v %v: %v", text, x, y, got.Box)
		}
	}
}
