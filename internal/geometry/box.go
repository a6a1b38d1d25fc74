// Package geometry has boxes, the bounds of WKB, and comparison at a tolerance.
package geometry

import "math"

// Box is an axis-aligned rectangle, edges included.
type Box struct {
	MinX float64 `json:"min_x"`
	MinY float64 `json:"min_y"`
	MaxX float64 `json:"max_x"`
	MaxY float64 `json:"max_y"`
}

// EmptyBox holds nothing, and is where a union starts.
func EmptyBox() Box {
	return Box{math.Inf(1), math.Inf(1), math.Inf(-1), math.Inf(-1)}
}

// IsEmpty is also true of inverted and NaN boxes.
func (b Box) IsEmpty() bool { return !(b.MinX <= b.MaxX && b.MinY <= b.MaxY) }

// Union returns the smallest box that holds both.
func (b Box) Union(o Box) Box {
	return Box{min(b.MinX, o.MinX), min(b.MinY, o.MinY), max(b.MaxX, o.MaxX), max(b.MaxY, o.MaxY)}
}

// Meets reports whether the boxes share a point.
func (b Box) Meets(o Box) bool {
	return b.MinX <= o.MaxX && b.MaxX >= o.MinX && b.MinY <= o.MaxY && b.MaxY >= o.MinY
}

// Contains reports whether o lies wholly in b.
func (b Box) Contains(o Box) bool {
	return b.MinX <= o.MinX && b.MaxX >= o.MaxX && b.MinY <= o.MinY && b.MaxY >= o.MaxY
}

// Centre returns the middle of the box.
func (b Box) Centre() (x, y float64) { return b.MinX/2 + b.MaxX/2, b.MinY/2 + b.MaxY/2 }

// Wraps reports whether the box crosses the antimeridian, which is written as MinX > MaxX.
func (b Box) Wraps() bool { return b.MinX > b.MaxX && b.MinY <= b.MaxY }

// Unwrapped returns a box that the usual filter can use: all longitudes if this one wraps.
func (b Box) Unwrapped() Box {
	if b.Wraps() {
		b.MinX, b.MaxX = -180, 180
	}
	return b
}

// MeetsWindow is Meets for a query window, which may cross the antimeridian.
func (b Box) MeetsWindow(window Box) bool {
	if !window.Wraps() {
		return b.Meets(window)
	}
	// Each half runs on past ±180, because longitudes are stored as given.
	east, west := window, window
	east.MaxX += 360
	west.MinX -= 360
	return b.Meets(east) || b.Meets(west)
}

// Covers is Contains for boxes of which either may cross the antimeridian.
func (b Box) Covers(o Box) bool {
	if !b.Wraps() {
		return b.Contains(o.Unwrapped())
	}
	if b.MinY > o.MinY || b.MaxY < o.MaxY {
		return false
	}
	if o.Wraps() {
		return b.MinX <= o.MinX && b.MaxX >= o.MaxX
	}
	return b.MinX <= o.MinX || b.MaxX >= o.MaxX
}

// Grown returns the box with a margin on every side.
func (b Box) Grown(margin float64) Box {
	return Box{b.MinX - margin, b.MinY - margin, b.MaxX + margin, b.MaxY + margin}
}

// Swapped returns the box with its axes exchanged.
func (b Box) Swapped() Box { return Box{b.MinY, b.MinX, b.MaxY, b.MaxX} }
