package geometry

import (
	"cmp"
	"math"
)

// Fault is a way in which a geometry breaks the rules of OGC Simple Features. These are the ones that GEOS tells apart.
type Fault string

// The faults.
const (
	NotFinite            Fault = "not_finite"
	TooFewPoints         Fault = "too_few_points"
	RingNotClosed        Fault = "ring_not_closed"
	SelfIntersection     Fault = "self_intersection"
	RingSelfIntersection Fault = "ring_self_intersection"
	HoleOutsideShell     Fault = "hole_outside_shell"
	NestedHoles          Fault = "nested_holes"
	NestedShells         Fault = "nested_shells"
	DisconnectedInterior Fault = "disconnected_interior"
)

var faultReasons = map[Fault]string{
	NotFinite:            "a coordinate is NaN or infinite",
	TooFewPoints:         "a line has fewer than two different points, or a ring fewer than three",
	RingNotClosed:        "a ring does not end where it starts",
	SelfIntersection:     "the boundary crosses or runs along itself",
	RingSelfIntersection: "a ring passes through the same point twice",
	HoleOutsideShell:     "a hole lies outside its polygon",
	NestedHoles:          "a hole lies inside another hole",
	NestedShells:         "a polygon lies inside another part of its multipolygon",
	DisconnectedInterior: "rings touch so that they cut the polygon in two",
}

// Reason says what is wrong, in a sentence.
func (f Fault) Reason() string { return faultReasons[f] }

// Invalidity is a fault and its place. The zero value stands for a valid geometry.
type Invalidity struct {
	Fault Fault
	X, Y  float64
}

type xy struct{ x, y float64 }

func (p xy) has(f Fault) Invalidity { return Invalidity{f, p.x, p.y} }

// compareXY is the order of the sweep: west to east, and then south to north.
func compareXY(a, b xy) int {
	switch {
	case a.x < b.x || a.x == b.x && a.y < b.y:
		return -1
	case a == b:
		return 0
	}
	return 1
}

// Validator checks geometries for one goroutine, and reuses its memory.
type Validator struct {
	// Spherical leaves out the checks that take edges for straight lines.
	Spherical bool

	sweep sweep
	// members counts the polygons that are still to come of a multipolygon, which is checked as a whole.
	members uint32
	found   Invalidity
}

// Check returns one fault of any WKB, if it has any. Its time grows as n log n with the positions, whatever their shape.
func (v *Validator) Check(wkb []byte) (Invalidity, error) {
	v.found, v.members = Invalidity{}, 0
	v.sweep.reset()
	w := walker{rest: wkb}
	if err := w.walk(v.add); err != nil {
		return Invalidity{}, err
	}
	v.checkArea()
	return v.found, nil
}

func (v *Validator) add(p part) {
	kind := p.typ.Kind()
	switch {
	case p.ring > 0:
		v.found = cmp.Or(v.found, v.sweep.addRing(p))
		return
	case v.members > 0:
		v.members--
		return
	}
	v.checkArea()
	if kind == MultiPolygon {
		v.members = p.count
	} else if kind <= LineString {
		v.found = cmp.Or(v.found, checkPath(p))
	}
}

// checkArea checks the rings that have been added since it was last called.
func (v *Validator) checkArea() {
	if v.found.Fault == "" && !v.Spherical && len(v.sweep.rings) > 0 {
		v.found = v.sweep.run()
	}
	v.sweep.reset()
}

func (p part) position(i int) xy {
	return xy{p.ordinate(i * p.typ.stride()), p.ordinate(i*p.typ.stride() + 8)}
}

// checkPath finds the faults that a point, a line or a ring has by itself. Repeated positions count once.
func checkPath(p part) Invalidity {
	if p.count == 0 {
		return Invalidity{}
	}
	first, kind := p.position(0), p.typ.Kind()
	if kind == Point && math.IsNaN(first.x) && math.IsNaN(first.y) {
		return Invalidity{} // That is how WKB writes an empty point.
	}
	last, distinct := first, 1
	for i := range int(p.count) {
		next := p.position(i)
		if !(math.Abs(next.x) <= math.MaxFloat64 && math.Abs(next.y) <= math.MaxFloat64) {
			return next.has(NotFinite)
		}
		if next != last {
			last, distinct = next, distinct+1
		}
	}
	switch {
	case kind == Polygon && last != first:
		return first.has(RingNotClosed)
	case kind == Polygon && distinct < 4, kind == LineString && distinct < 2:
		return first.has(TooFewPoints)
	}
	return Invalidity{}
}
