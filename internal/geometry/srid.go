package geometry

import (
	"errors"
	"math"
)

// WGS84 is the SRID of GeoJSON, and of a table that states no other.
const WGS84 = 4326

// degreeRounding is how far past a limit single-precision rounding can carry a latitude: about a metre.
const degreeRounding = 1e-5

// The reasons why coordinates are not accepted.
var (
	ErrNotFinite = errors.New("a coordinate is not a finite number")
	ErrLatitude  = errors.New("latitude is beyond ±90")
	ErrLongitude = errors.New("longitude is beyond ±360")
)

// InDegrees reports whether an EPSG code is one of the widely used systems of longitude and latitude.
func InDegrees(srid int) bool {
	switch srid {
	case WGS84, 4979, // WGS 84 with heights
		4258, 4937, 4230, 4277, 4171, 4314, // Europe
		4269, 4267, 4152, 4759, 6318, 4617, 4674, 4618, // the Americas
		4283, 7844, 4167, 4490, 4612, 6668, 4301, 4737, 4148: // Oceania, Asia, Africa
		return true
	}
	return false
}

// IsLonLat reports whether the box is empty or, but for rounding, within ±180 and ±90.
func (b Box) IsLonLat() bool {
	return b.IsEmpty() || Box{-180, -90, 180, 90}.Grown(degreeRounding).Contains(b)
}

// IsInWorld reports whether a box is not empty, and could be in degrees.
func (b Box) IsInWorld() bool {
	return -180 <= b.MinX && b.MinX <= b.MaxX && b.MaxX <= 180 && -90 <= b.MinY && b.MinY <= b.MaxY && b.MaxY <= 90
}

// CheckCoordinates is the one rule for which coordinates a table accepts,
// given the box of a geometry. The box of an empty geometry passes.
func CheckCoordinates(b Box, srid int) error {
	if b.IsInWorld() || b == EmptyBox() {
		return nil
	}
	x, y := max(-b.MinX, b.MaxX), max(-b.MinY, b.MaxY)
	switch {
	case !(x <= math.MaxFloat64 && y <= math.MaxFloat64):
		return ErrNotFinite
	case y > 90+degreeRounding && InDegrees(srid):
		return ErrLatitude
	case x > 360+degreeRounding && InDegrees(srid):
		return ErrLongitude
	}
	return nil
}
