package reproject

import (
	"slices"

	"github.com/geoberg/geoberg/internal/geometry"
)

// Cover returns boxes in the system of stored geometries. One that meets none of them cannot lie in the
// window, which is in another system and may wrap. Where that is hard to tell, they cover everything.
func (w *Worker) Cover(window geometry.Box, windowSRID, storedSRID int) []geometry.Box {
	if window.Wraps() {
		west, east := halves(window)
		return append(w.Cover(west, windowSRID, storedSRID), w.Cover(east, windowSRID, storedSRID)...)
	}
	back := w.Plans.plan(pair{windowSRID, storedSRID})
	if back.same || window.IsEmpty() {
		return []geometry.Box{window}
	}
	for _, o := range slices.Backward(back.operations) { // The roughest has the widest area.
		if o.Pipeline == "" {
			continue
		}
		pipeline, err := w.pipelineOf(o)
		if err != nil {
			break
		}
		xy := lattice(window)
		pipeline.Transform(xy)
		if box, all := finiteBox(xy); all {
			return back.target.around(box)
		}
	}
	return []geometry.Box{everywhere}
}

// around allows for what lies between the points of a lattice, for any other operation, and for longitudes beyond 180.
func (s *system) around(box geometry.Box) []geometry.Box {
	box = box.Grown(2*max(box.MaxX-box.MinX, box.MaxY-box.MinY)/latticeSteps + 2*ballparkError/s.Metres)
	boxes := []geometry.Box{box}
	if s.Degrees {
		for _, turn := range []float64{-360, 360} {
			boxes = append(boxes, geometry.Box{MinX: box.MinX + turn, MinY: box.MinY, MaxX: box.MaxX + turn, MaxY: box.MaxY})
		}
	}
	return boxes
}
