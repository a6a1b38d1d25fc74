package reproject

import (
	"math"
	"sync"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/proj"
)

// system is one end of a plan.
type system struct {
	srid int
	crs.Reach
	// fromDegrees serves only while the plan is made. If it gives nil, every area is the whole world.
	fromDegrees func() *proj.Pipeline
}

func newSystem(worker *proj.Worker, srid int, described proj.System) system {
	s := system{srid: srid, Reach: crs.ReachOf(srid)}
	s.fromDegrees = sync.OnceValue(func() *proj.Pipeline { return worker.FromDegrees(crs.ForPROJ(srid)) })
	if crs.IsCustom(srid) || crs.PROJJSON(srid) == nil {
		s.Reach = crs.ReachAround(srid, s.boxAround(described.Area))
	}
	return s
}

func (s *system) boxAround(area geometry.Box) geometry.Box {
	around := geometry.EmptyBox()
	for _, box := range s.boxesOf(area) {
		around = around.Union(box)
	}
	return around
}

// boxesOf covers an area that is given in degrees, in the system's coordinates.
func (s *system) boxesOf(area geometry.Box) []geometry.Box {
	if area.Wraps() {
		west, east := halves(area)
		return append(s.boxesOf(west), s.boxesOf(east)...)
	}
	if area.IsEmpty() || s.fromDegrees() == nil {
		return []geometry.Box{everywhere}
	}
	xy := lattice(area)
	s.fromDegrees().Transform(xy)
	if box, _ := finiteBox(xy); !box.IsEmpty() {
		return []geometry.Box{box}
	}
	return []geometry.Box{everywhere}
}

// latticeSteps is how finely a box is sampled. Its inside counts too, since a pole may lie there.
const latticeSteps = 32

func lattice(box geometry.Box) (xy []float64) {
	for i := range latticeSteps + 1 {
		for j := range latticeSteps + 1 {
			xy = append(xy, box.MinX+(box.MaxX-box.MinX)*float64(i)/latticeSteps, box.MinY+(box.MaxY-box.MinY)*float64(j)/latticeSteps)
		}
	}
	return xy
}

// finiteBox bounds the finite positions, and says whether all are.
func finiteBox(xy []float64) (box geometry.Box, all bool) {
	box, all = geometry.EmptyBox(), true
	for ; len(xy) > 0; xy = xy[2:] {
		if holds(everywhere, xy[0], xy[1]) {
			box = box.Union(geometry.Box{MinX: xy[0], MinY: xy[1], MaxX: xy[0], MaxY: xy[1]})
		} else {
			all = false
		}
	}
	return box, all
}

// halves cuts a box that wraps at the antimeridian.
func halves(box geometry.Box) (west, east geometry.Box) {
	west, east = box, box
	west.MaxX, east.MinX = 180, -180
	return west, east
}

func holds(box geometry.Box, x, y float64) bool {
	return x >= box.MinX && x <= box.MaxX && y >= box.MinY && y <= box.MaxY
}

// wrapped brings a longitude within ±180.
func (s *system) wrapped(x float64) float64 {
	if s.Degrees && math.Abs(x) > 180 {
		return x - math.Copysign(360, x)
	}
	return x
}
