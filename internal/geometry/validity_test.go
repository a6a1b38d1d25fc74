package geometry

import (
	"encoding/binary"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func TestEachFaultHasItsPlace(t *testing.T) {
	const frame = "(0 0,9 0,9 9,0 9,0 0)"
	var v Validator
	for wkt, want := range map[string]Invalidity{
		"POINT EMPTY":                                                               {},
		"LINESTRING(0 0,2 2,2 0,0 2)":                                               {},
		"POLYGON Z((0 0 1,1 0 2,1 0 3,1 1 4,0 0 5))":                                {},
		"POLYGON(" + frame + ",(0 4,4 4,4 6,0 4),(0 4,4 1,4 2,0 4))":                {},
		"MULTIPOLYGON((" + frame + ",(1 1,8 1,8 8,1 1)),EMPTY,((5 1,7 2,7 3,5 1)))": {},
		"GEOMETRYCOLLECTION(MULTIPOLYGON((" + frame + ")),POLYGON(" + frame + "))":  {},

		"MULTILINESTRING((0 0,1 1),(2 3,2 3))":                       {TooFewPoints, 2, 3},
		"POLYGON((1 2,3 4,3 4,1 2))":                                 {TooFewPoints, 1, 2},
		"POLYGON((1 2,3 2,3 4,1 4))":                                 {RingNotClosed, 1, 2},
		"POLYGON((0 0,4 2,4 0,0 2,0 0))":                             {SelfIntersection, 2, 1},
		"POLYGON((0 0,4 0,6 0,4 0,4 4,0 0))":                         {SelfIntersection, 4, 0},
		"POLYGON((0 0,8 0,8 8,4 0,0 8,0 0))":                         {RingSelfIntersection, 4, 0},
		"POLYGON(" + frame + ",(9 4,12 4,12 6,9 4))":                 {HoleOutsideShell, 9, 4},
		"POLYGON(" + frame + ",(1 1,8 1,8 8,1 1),(5 2,7 2,7 3,5 2))": {NestedHoles, 5, 2},
		"MULTIPOLYGON((" + frame + "),((5 2,7 2,7 3,5 2)))":          {NestedShells, 5, 2},
		"POLYGON(" + frame + ",(0 4,4 4,4 6,0 4),(4 4,9 4,6 6,4 4))": {DisconnectedInterior, 9, 4},
	} {
		wkb, err := WKBOfText(wkt)
		require.NoError(t, err, wkt)
		got, err := v.Check(wkb)
		require.NoError(t, err)
		require.Equal(t, want, got, wkt)
	}
}

func polygonOf(rings ...[]xy) []byte {
	wkb := binary.LittleEndian.AppendUint32([]byte{1, 3, 0, 0, 0}, uint32(len(rings)))
	for _, ring := range rings {
		wkb = binary.LittleEndian.AppendUint32(wkb, uint32(len(ring)+1))
		for _, p := range append(ring, ring[0]) {
			wkb = append(wkb, AppendPoint(nil, p.x, p.y)[5:]...)
		}
	}
	return wkb
}

// The boxes of a star's edges nearly all overlap, so a check that pairs them by an index takes minutes here.
func TestLargePolygonsTakeLittleTime(t *testing.T) {
	const n = 100_000
	rings := [][]xy{make([]xy, n)}
	for i := range n {
		y, x := math.Sincos(2 * math.Pi * float64(i) / n)
		radius := 2 + 1000*float64(i%2)
		rings[0][i] = xy{radius * x, radius * y}
		if low := float64(i) / n; i%4 == 0 {
			rings = append(rings, []xy{{-0.5, low - 1}, {0.5, low}, {0.5, low + 1.0/n}})
		}
	}
	var v Validator
	started := time.Now()
	found, err := v.Check(polygonOf(rings...))
	require.NoError(t, err)
	require.Zero(t, found)
	require.Less(t, time.Since(started), 20*time.Second)

	rings[0][1], rings[0][3] = rings[0][3], rings[0][1]
	found, _ = v.Check(polygonOf(rings...))
	require.Equal(t, SelfIntersection, found.Fault)
}

func TestExtremeCoordinates(t *testing.T) {
	var v Validator
	for _, scale := range []float64{1e-320, 1e-170, 1e170, math.MaxFloat64} {
		square := []xy{{-scale, -scale}, {scale, -scale}, {scale, scale}, {-scale, scale}}
		found, _ := v.Check(polygonOf(square))
		require.Zero(t, found, scale)
		square[1], square[2] = square[2], square[1]
		found, _ = v.Check(polygonOf(square))
		require.Equal(t, Invalidity{Fault: SelfIntersection}, found, scale)
	}
	found, _ := v.Check(polygonOf([]xy{{0, 0}, {1, math.Inf(1)}, {1, 1}}))
	require.Equal(t, NotFinite, found.Fault)
}
