package geojson

import (
	"bytes"
	"math"

	"github.com/geoberg/geoberg/internal/geometry"
)

// statedBox is a bbox member.
type statedBox struct {
	geometry.Box
	given, wellFormed, flat bool
	// places is the most decimal places of any of its numbers.
	places int
}

func (d *decoder) bbox(i int) (stated statedBox) {
	if stated.given = d.b[i] != 'n'; d.b[i] != '[' {
		return stated
	}
	values := make([]float64, 0, 8)
	for i = d.space(i + 1); d.b[i] != ']'; i = d.next(i, ']') {
		end := d.numberEnd(i)
		if end == i || inWord[d.b[end]] || len(values) == cap(values) {
			return stated
		}
		value, plain := d.decimal(i, new(wholePart))
		if plain == i {
			value, _ = parseFloat(d.b[i:end])
		}
		if dot := bytes.IndexByte(d.b[i:end], '.'); dot >= 0 {
			stated.places = max(stated.places, end-i-dot-1)
		}
		values, i = append(values, value), end
	}
	if half := len(values) / 2; half >= 2 && len(values)%2 == 0 {
		stated.Box = geometry.Box{MinX: values[0], MinY: values[1], MaxX: values[half], MaxY: values[half+1]}
		if d.swapAxes {
			stated.Box = stated.Swapped()
		}
		stated.wellFormed, stated.flat = true, half == 2
	}
	return stated
}

// stale reports whether the member disagrees with the true box by more than the rounding of either.
func (s statedBox) stale(box geometry.Box) bool {
	if !s.given || box.IsEmpty() {
		return false
	}
	// Coordinates are seldom rounded to fewer than five places, and boxes are often single precision.
	rounding := math.Pow10(-min(s.places, 5))
	near := func(a, b float64) bool { return math.Abs(a-b) < max(rounding, math.Abs(a)*2e-7) }
	if !s.wellFormed || !near(s.MinY, box.MinY) || !near(s.MaxY, box.MaxY) {
		return true
	}
	if s.Wraps() {
		// Across the antimeridian the planar box says only that both edges lie within it.
		return s.MinX > box.MaxX+rounding || s.MaxX < box.MinX-rounding
	}
	return !near(s.MinX, box.MinX) || !near(s.MaxX, box.MaxX)
}

// checkBBoxes judges the bbox members of the current feature and of its geometry.
func (d *decoder) checkBBoxes(featureBBox int) {
	f := &d.feature
	if featureBBox != 0 {
		if f.BBox = d.recomputable(featureBBox); !f.BBox {
			f.Members, _ = d.compact(append(f.Members, `"bbox":`...), featureBBox, true)
			f.Members = append(f.Members, ',')
		}
	}
	if d.geometryBBox != 0 {
		if f.GeometryBBox = d.recomputable(d.geometryBBox); !f.GeometryBBox {
			f.GeometryMembers, _ = d.compact(append(f.GeometryMembers, `[0,{"bbox":`...), d.geometryBBox, true)
			f.GeometryMembers = append(f.GeometryMembers, "}],"...)
		}
	}
}

func (d *decoder) recomputable(i int) bool {
	stated := d.bbox(i)
	if stated.stale(d.feature.Box) {
		d.feature.StaleBBox = true
		return true
	}
	return stated.given && (d.swapAxes || stated.flat && stated.Box == d.feature.Box)
}
