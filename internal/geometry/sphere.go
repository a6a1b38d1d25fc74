package geometry

import (
	"math"
	"slices"

	"github.com/golang/geo/s2"
)

const (
	// s2Error is more than S2 pads a latitude by, in degrees. A smaller bulge is rounding.
	s2Error = 1e-12
	// sphereTolerance lets another library's trigonometry differ from ours by 0.1 mm.
	sphereTolerance = 1e-9
)

// SphericalBounds is Bounds for a geography, whose edges are great-circle arcs
// and whose rings enclose their smaller side. The box holds every arc's bulge
// and any enclosed pole, and wraps if an edge crosses the antimeridian.
func SphericalBounds(wkb []byte) (Extent, error) {
	extent, err := Bounds(wkb)
	if err != nil || extent.HasNaN || CheckCoordinates(extent.Box, WGS84) != nil {
		return extent, err // Such coordinates have no place on the sphere.
	}
	union := NewWrappingUnion()
	err = sphericalParts(wkb, union.Add)
	extent.Box = union.Box()
	return extent, err
}

// CoversOnSphere reports whether the box, which may wrap, holds the whole geography.
// Unlike a test of its bounds, it accepts parts on both sides of the antimeridian.
func (b Box) CoversOnSphere(wkb []byte) bool {
	grown, covers := b.Grown(sphereTolerance), true
	err := sphericalParts(wkb, func(part Box) { covers = covers && grown.Covers(part) })
	return covers && err == nil
}

// WrappingUnion joins boxes that may cross the antimeridian.
type WrappingUnion struct {
	plain Box
	// Every box lies in the longitudes from east up to 180 and from -180 up to west.
	east, west float64
	wraps      bool
}

// NewWrappingUnion returns a union of nothing.
func NewWrappingUnion() WrappingUnion {
	return WrappingUnion{plain: EmptyBox(), east: math.Inf(1), west: math.Inf(-1)}
}

// Add widens the union.
func (u *WrappingUnion) Add(b Box) {
	plain := b.Unwrapped()
	if plain.IsEmpty() {
		return
	}
	if !u.plain.Contains(plain) {
		u.plain = u.plain.Union(plain)
	}
	switch {
	case b.Wraps():
		u.wraps, u.east, u.west = true, min(u.east, b.MinX), max(u.west, b.MaxX)
	case b.MinX+b.MaxX >= 0:
		u.east = min(u.east, b.MinX)
	default:
		u.west = max(u.west, b.MaxX)
	}
}

// Box returns the union, which wraps only if one of its boxes did.
func (u *WrappingUnion) Box() Box {
	if u.wraps && u.east > u.west {
		return Box{u.east, u.plain.MinY, u.west, u.plain.MaxY}
	}
	return u.plain
}

// sphericalParts gives the box of each point, line, ring and enclosed pole.
func sphericalParts(wkb []byte, visit func(Box)) error {
	// A hole around a pole takes it out of the polygon again.
	var north, south bool
	endPolygon := func() {
		if north {
			visit(Box{-180, 90, 180, 90})
		}
		if south {
			visit(Box{-180, -90, 180, -90})
		}
		north, south = false, false
	}
	w := walker{rest: wkb}
	err := w.walk(func(p part) {
		if p.ring == 0 {
			endPolygon()
		}
		if len(p.coords) == 0 || math.IsNaN(p.ordinate(0)) {
			return
		}
		var box Box
		box.MinX, box.MaxX = p.longitudes()
		box.MinY, box.MaxY = p.latitudes()
		visit(box)
		if p.ring > 0 && box.MaxX-box.MinX >= 360 && box.MinY > -90 && box.MaxY < 90 {
			loop := p.smallerSide()
			north = north != loop.ContainsPoint(s2.PointFromCoords(0, 0, 1))
			south = south != loop.ContainsPoint(s2.PointFromCoords(0, 0, -1))
		}
	})
	endPolygon()
	return err
}

// longitudes follows the path the short way round at each edge. It works in
// degrees, so that the ends of the range are exactly two of the vertices.
func (p part) longitudes() (west, east float64) {
	previous := math.Remainder(p.ordinate(0), 360)
	west, east = previous, previous
	low, high, turns := previous, previous, 0.0
	for at, stride := 0, p.typ.stride(); at < len(p.coords); at += stride {
		x := math.Remainder(p.ordinate(at), 360)
		switch step := x - previous; {
		case math.Abs(step) == 180: // The arc passes over a pole.
			return -180, 180
		case step > 180:
			turns--
		case step < -180:
			turns++
		}
		previous = x
		if unrolled := x + 360*turns; unrolled < low {
			low, west = unrolled, x
		} else if unrolled > high {
			high, east = unrolled, x
		}
	}
	switch {
	case high-low >= 360-s2Error:
		return -180, 180
	case west == 180 && east < 180:
		return -180, east
	case east == -180 && west > -180:
		return west, 180
	}
	return west, east
}

func (p part) latitudes() (south, north float64) {
	south, north = math.Inf(1), math.Inf(-1)
	arcs := s2.NewRectBounder()
	for at, stride := 0, p.typ.stride(); at < len(p.coords); at += stride {
		widen(&south, &north, max(-90, min(90, p.ordinate(at+8))))
		arcs.AddPoint(p.point(at))
	}
	bound := arcs.RectBound()
	if low := bound.Lo().Lat.Degrees(); low < south-s2Error {
		south = max(low-s2Error, -90)
	}
	if high := bound.Hi().Lat.Degrees(); high > north+s2Error {
		north = min(high+s2Error, 90)
	}
	return south, north
}

func (p part) point(offset int) s2.Point {
	return s2.PointFromLatLng(s2.LatLngFromDegrees(p.ordinate(offset+8), p.ordinate(offset)).Normalized())
}

func (p part) smallerSide() *s2.Loop {
	points := make([]s2.Point, p.count)
	for i := range points {
		points[i] = p.point(i * p.typ.stride())
	}
	// S2 wants no repeated vertex, not even the closing one.
	points = slices.CompactFunc(points, s2.Point.ApproxEqual)
	if last := len(points) - 1; points[0].ApproxEqual(points[last]) {
		points = points[:last]
	}
	if len(points) < 3 {
		return s2.EmptyLoop()
	}
	loop := s2.LoopFromPoints(points)
	loop.Normalize()
	return loop
}
