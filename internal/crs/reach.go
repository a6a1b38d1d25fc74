package crs

import (
	"fmt"
	"strings"

	"github.com/geoberg/geoberg/internal/geometry"
)

// MetresInDegree is near enough for margins.
const MetresInDegree = 111_000

const (
	// No system has coordinates beyond this, whatever its false origin.
	maxMetres = 1e8
	// Agencies use a grid well past its area: Norway has one UTM zone for four. These bound how far, in metres.
	minMargin, maxMargin = 250e3, 1500e3
)

// Reach says which coordinates a system can mean.
type Reach struct {
	// Metres is about the length of a unit. Degrees says that the unit is one.
	Metres  float64
	Degrees bool
	Valid   geometry.Box
}

// ReachOf needs no PROJ, as the catalogue has the area of use of each EPSG system. Any other gets the widest reach.
func ReachOf(srid int) Reach {
	var area geometry.Box
	if _, err := fmt.Sscan(entryOf(srid).area, &area.MinX, &area.MinY, &area.MaxX, &area.MaxY); err != nil {
		area = geometry.EmptyBox()
	}
	return ReachAround(srid, area)
}

// Reaches keeps the valid ranges of the systems that one goroutine has met.
type Reaches struct {
	srid   int
	latest geometry.Box
	valid  map[int]geometry.Box
}

// Hold reports whether a box is within a system's valid range. It leaves the usual systems in degrees to geometry.CheckCoordinates.
func (r *Reaches) Hold(box geometry.Box, srid int) bool {
	if geometry.InDegrees(srid) || box.IsEmpty() {
		return true
	}
	if srid != r.srid {
		if r.valid == nil {
			r.valid = map[int]geometry.Box{}
		}
		if _, known := r.valid[srid]; !known {
			r.valid[srid] = ReachOf(srid).Valid
		}
		r.srid, r.latest = srid, r.valid[srid]
	}
	return r.latest.Contains(box)
}

// ReachAround takes the system's area of use in its own coordinates, or an empty box.
func ReachAround(srid int, area geometry.Box) Reach {
	unit := UnitOf(srid)
	r := Reach{Metres: unit.Metres}
	switch {
	case strings.HasPrefix(strings.ToLower(unit.Name), "degree"):
		return Reach{MetresInDegree, true, geometry.Box{MinX: -360, MinY: -90, MaxX: 360, MaxY: 90}}
	case unit.Name == "":
		r.Metres = 1
	case unit.Metres == 0:
		r.Metres = MetresInDegree
	}
	if r.Valid = (geometry.Box{}).Grown(maxMetres / r.Metres); !area.IsEmpty() && r.Valid.Contains(area) {
		r.Valid = area.Grown(r.Margin(area))
	}
	return r
}

// Margin is how far outside a box its operation or system is still used.
func (r Reach) Margin(box geometry.Box) float64 {
	return min(max(box.MaxX-box.MinX, box.MaxY-box.MinY, minMargin/r.Metres), maxMargin/r.Metres)
}
