package reproject

import (
	"encoding/binary"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/proj"
	"github.com/geoberg/geoberg/internal/proj/projtest"
)

func newWorker(t *testing.T, accuracy float64) *Worker {
	t.Parallel()
	projtest.Need(t)
	return &Worker{Plans: &Plans{Accuracy: accuracy}}
}

func shape(t *testing.T, text string) []byte {
	parsed, err := wkt.Unmarshal(text)
	require.NoError(t, err)
	encoded, err := wkb.Marshal(parsed, binary.LittleEndian, wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN))
	require.NoError(t, err)
	return encoded
}

func TestCommonCasesNeedNoOption(t *testing.T) {
	w := newWorker(t, 0)
	for _, c := range []struct {
		place          string
		from, to       int
		x, y, toX, toY float64
	}{
		{"Bern", 2056, 4326, 2600000, 1200000, 7.4386, 46.9511},
		{"Bern, inward", 4326, 2056, 7.438632, 46.951083, 2600000, 1200000},
		{"Milan, past the Swiss area", 2056, 4326, 2736000, 1036000, 9.1771, 45.4623},
		{"Bergen, two zones from its own", 25833, 4326, -32000, 6734000, 5.32473, 60.38967},
		{"New York, in feet and on NAD83", 2263, 4326, 988000, 212000, -73.9865, 40.7486},
		{"Wellington, whose authority has northing first", 2193, 4326, 1749000, 5428000, 174.7793, -41.2857},
		{"Amersfoort, with a height system", 7415, 4326, 155000, 463000, 5.3872, 52.1552},
		{"the Aleutians", 4269, 4326, 178, 52, 178, 52},
	} {
		result, err := w.Apply(geometry.AppendPoint(nil, c.x, c.y), c.from, c.to)
		require.NoError(t, err, c.place)
		require.InEpsilonSlice(t, []float64{c.toX, c.toY}, []float64{result.Box.MinX, result.Box.MinY}, 2e-5, c.place)
	}
}

func TestTheCataloguesRangesAreThoseOfPROJ(t *testing.T) {
	w := newWorker(t, 0)
	// Among them are feet, northing first, the meridian of Paris, the antimeridian and a pole.
	for _, srid := range []int{2056, 2263, 31467, 27572, 3460, 3031, 3857, 7415} {
		route, err := proj.FindRoute(crs.ForPROJ(srid), crs.ForPROJ(geometry.WGS84))
		require.NoError(t, err)
		w.proj, err = proj.NewWorker()
		require.NoError(t, err)
		s := newSystem(w.proj, srid, route.From)
		want := crs.ReachAround(srid, s.boxAround(route.From.Area)).Valid
		slack := (want.MaxX - want.MinX) / 20
		require.True(t, want.Grown(slack).Contains(s.Valid) && s.Valid.Grown(slack).Contains(want), "%d: %v, not %v", srid, s.Valid, want)
	}
}

func TestAnInexactOperationNeedsItsAccuracyStated(t *testing.T) {
	strict, two, lax := newWorker(t, 0), &Worker{Plans: &Plans{Accuracy: 2}}, &Worker{Plans: &Plans{Accuracy: ballparkError}}

	guam := geometry.AppendPoint(nil, 144.8, 13.4)
	for _, w := range []*Worker{strict, two} {
		_, err := w.Apply(guam, 4269, 4326)
		require.ErrorIs(t, err, ErrUnfit)
		require.ErrorContains(t, err, "Pass --accuracy 1000")
	}
	result, err := lax.Apply(guam, 4269, 4326)
	require.NoError(t, err)
	require.True(t, result.Operation.Ballpark)

	_, err = two.Apply(geometry.AppendPoint(nil, -100, 40), 4269, 4326)
	if err != nil { // Where the grids are installed, two metres can be had.
		require.ErrorContains(t, err, "--accuracy 4")
	}

	london := geometry.AppendPoint(nil, 530000, 180000)
	result, err = two.Apply(london, 27700, 4326)
	require.NoError(t, err)
	if _, err = strict.Apply(london, 27700, 4326); result.Operation.Accuracy == 1 {
		t.Skip("the grid OSTN15 is installed")
	}
	require.ErrorIs(t, err, ErrUnfit)
	require.ErrorContains(t, err, "needs the grid uk_os_OSTN15_NTv2_OSGBtoETRS.tif, which PROJ lacks. Install it, or pass --accuracy 2")
}

func TestPointsOutOfRangeAreTheirOwnFault(t *testing.T) {
	w := newWorker(t, 0)
	for _, c := range []struct {
		from, to int
		x, y     float64
	}{
		{2056, 4326, 0, 0}, {2056, 4326, 1200000, 2600000}, {32632, 4326, 500000, 3e7}, {3857, 4326, 0, 1e12},
		{4326, 2056, 151.2, -33.9}, {4326, 32632, -171, 47}, {4326, 3857, 0, -90}, {4326, 3857, 0, 91}, {2056, 4326, math.Inf(1), 0},
	} {
		_, err := w.Apply(geometry.AppendPoint(nil, c.x, c.y), c.from, c.to)
		require.ErrorContains(t, err, "lies outside", c)
		require.NotErrorIs(t, err, ErrUnfit, c)
	}
}

func TestOnlyXAndYChange(t *testing.T) {
	w := newWorker(t, 0)
	source := shape(t, "GEOMETRYCOLLECTION ZM (POINT ZM EMPTY, LINESTRING ZM (0 0 5 6, 180 0 7 8), POLYGON ZM EMPTY)")
	result, err := w.Apply(source, 4326, 3857)
	require.NoError(t, err)
	require.Zero(t, result.Operation.Accuracy)
	require.Equal(t, shape(t, "GEOMETRYCOLLECTION ZM (POINT ZM EMPTY, LINESTRING ZM (0 0 5 6, 20037508.342789244 0 7 8), POLYGON ZM EMPTY)"), result.WKB)
}

func TestNoEdgeIsTornAtTheAntimeridian(t *testing.T) {
	w := newWorker(t, 0)
	fiji, err := w.Apply(shape(t, "LINESTRING (2100000 4000000, 2150000 4000000)"), 3460, 4326)
	require.NoError(t, err)
	require.InDeltaSlice(t, []float64{179.69, 180.16}, []float64{fiji.Box.MinX, fiji.Box.MaxX}, 0.01)

	world, err := w.Apply(shape(t, "LINESTRING (-20000000 0, 20000000 0)"), 3857, 4326)
	require.NoError(t, err)
	require.InDeltaSlice(t, []float64{-179.66, 179.66}, []float64{world.Box.MinX, world.Box.MaxX}, 0.01)

	_, err = w.Apply(shape(t, "LINESTRING (179 0, 181 0)"), 4326, 3857)
	require.ErrorContains(t, err, "cut it there")
	pole := shape(t, "POLYGON ((-1000 -1000, 1000 -1000, 1000 1000, -1000 1000, -1000 -1000))")
	_, err = w.Apply(pole, 3031, 4326)
	require.ErrorContains(t, err, "round a pole")
	w.Plans.Arcs = true
	_, err = w.Apply(pole, 3031, 4326)
	require.NoError(t, err)
}

func TestACoverHoldsAllThatLandsInItsWindow(t *testing.T) {
	w := newWorker(t, 0)
	random := rand.New(rand.NewPCG(17, 0))
	for _, c := range []struct {
		stored, output int
		area           geometry.Box
	}{
		{2056, 4326, geometry.Box{MinX: 2.5e6, MinY: 1.1e6, MaxX: 2.8e6, MaxY: 1.3e6}},
		{4326, 3031, geometry.Box{MinX: -180, MinY: -90, MaxX: 180, MaxY: -70}},
		{4326, 3857, geometry.Box{MinX: 170, MinY: -80, MaxX: 190, MaxY: 80}},
	} {
		for range 100 {
			x, y := c.area.MinX+random.Float64()*(c.area.MaxX-c.area.MinX), c.area.MinY+random.Float64()*(c.area.MaxY-c.area.MinY)
			result, err := w.Apply(geometry.AppendPoint(nil, x, y), c.stored, c.output)
			require.NoError(t, err)
			window, size := result.Box, math.Pow(10, 6.5*random.Float64())/w.plan.target.Metres
			window.MinX, window.MaxY = window.MinX-size, window.MaxY+size*random.Float64()
			cover := w.Cover(window, c.output, c.stored)
			require.True(t, slices.ContainsFunc(cover, func(box geometry.Box) bool { return holds(box, x, y) }), "%v, %v in %v", x, y, window)
		}
	}
	bern := w.Cover(geometry.Box{MinX: 7.4, MinY: 46.9, MaxX: 7.5, MaxY: 47}, 4326, 2056)
	require.True(t, geometry.Box{MinX: 2590e3, MinY: 1190e3, MaxX: 2610e3, MaxY: 1210e3}.Contains(bern[0]), bern)
}

func TestPROJNeverFetchesAGrid(t *testing.T) {
	projtest.Need(t)
	var requests atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	t.Setenv("PROJ_NETWORK_ENDPOINT", server.URL)
	t.Setenv("PROJ_NETWORK", "ON")
	w := &Worker{Plans: &Plans{Accuracy: 2}}
	_, err := w.Apply(geometry.AppendPoint(nil, 530000, 180000), 27700, 4326)
	require.NoError(t, err)
	require.Zero(t, requests.Load())
}
