package reproject

import (
	"fmt"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/proj"
)

// Worker reprojects for one goroutine. It needs PROJ only once some coordinates must change.
type Worker struct {
	Plans *Plans

	proj      *proj.Worker
	pipelines map[*Operation]*proj.Pipeline
	// plan is the latest, and worst the least accurate of its operations that the current geometry has needed.
	plan      *plan
	worst     int
	positions geometry.Positions
	source    []float64
	wkb       []byte
}

// Result is a geometry in its new system. It is valid until the worker's next one.
type Result struct {
	WKB []byte
	Box geometry.Box
	// Operation is the least accurate that was used, or nil if no coordinate had to be touched.
	Operation *Operation
}

// keptBuffer is the largest geometry whose buffers a worker keeps, in bytes.
const keptBuffer = 1 << 20

// Apply reprojects little-endian WKB between SRIDs. Its error wraps crs.ErrNoPROJ or ErrUnfit, or else lies with the geometry.
func (w *Worker) Apply(wkb []byte, from, to int) (Result, error) {
	if w.plan == nil || w.plan.pair != (pair{from, to}) {
		w.plan = w.Plans.plan(pair{from, to})
	}
	if w.plan.err != nil {
		return Result{}, w.plan.err
	}
	if len(wkb) > keptBuffer {
		defer func() { w.positions, w.source, w.wkb = geometry.Positions{}, nil, nil }()
	}
	if err := w.positions.Read(wkb); err != nil {
		return Result{}, err
	}
	if w.plan.same || len(w.positions.XY) == 0 {
		return Result{WKB: wkb, Box: w.positions.Box()}, nil
	}
	w.source, w.worst = append(w.source[:0], w.positions.XY...), 0
	if err := w.transform(w.positions.XY, w.source); err != nil {
		return Result{}, err
	}
	box := w.positions.Box()
	if box.MaxX-box.MinX > w.longestEdge() && !w.Plans.Arcs {
		if err := w.mendTear(); err != nil {
			return Result{}, err
		}
		box = w.positions.Box()
	}
	w.wkb = w.positions.AppendWKB(w.wkb[:0], wkb)
	return Result{w.wkb, box, w.plan.operations[w.worst]}, nil
}

// transform changes xy, of which source is a copy. PROJ gets each run of positions that share an operation at once.
func (w *Worker) transform(xy, source []float64) error {
	start, current := 0, -1
	for i := 0; i < len(source); i += 2 {
		chosen, err := w.plan.choose(source[i], source[i+1], w.Plans.Accuracy, nil)
		if err == nil && chosen != current && i > 0 {
			err, start = w.run(current, xy[start:i], source[start:i], nil), i
		}
		if current = chosen; err != nil {
			return err
		}
	}
	return w.run(current, xy[start:], source[start:], nil)
}

// run applies one operation, and gives the next best a try where that has no result, as outside a grid.
func (w *Worker) run(operation int, xy, source []float64, failed []int) error {
	pipeline, err := w.pipelineOf(w.plan.operations[operation])
	if err != nil {
		return err
	}
	pipeline.Transform(xy)
	for i := 0; i < len(xy); i += 2 {
		if holds(w.plan.target.Valid, xy[i], xy[i+1]) {
			w.worst = max(w.worst, operation)
			continue
		}
		if holds(everywhere, xy[i], xy[i+1]) {
			return outOfRange(source[i], source[i+1], w.plan.to)
		}
		failed := append(failed, operation)
		next, err := w.plan.choose(source[i], source[i+1], w.Plans.Accuracy, failed)
		if copy(xy[i:i+2], source[i:]); err == nil {
			err = w.run(next, xy[i:i+2], source[i:i+2], failed)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (w *Worker) pipelineOf(o *Operation) (pipeline *proj.Pipeline, err error) {
	if pipeline = w.pipelines[o]; pipeline != nil {
		return pipeline, nil
	}
	if w.proj == nil {
		if w.proj, err = proj.NewWorker(); err != nil {
			return nil, err
		}
		w.pipelines = map[*Operation]*proj.Pipeline{}
	}
	if w.pipelines[o], err = w.proj.Compile(o.Pipeline); err != nil {
		return nil, unfitError{err}
	}
	return w.pipelines[o], nil
}

// longestEdge is the span in x beyond which an edge may have been torn at the edge of the target's map.
func (w *Worker) longestEdge() float64 {
	if w.plan.target.Degrees {
		return 180
	}
	return 90 * crs.MetresInDegree / w.plan.target.Metres
}

// mendTear keeps a geometry that crosses the antimeridian whole, with longitudes beyond 180. Its edges would otherwise span the world.
func (w *Worker) mendTear() error {
	torn, err := w.isTorn()
	if torn && w.plan.target.Degrees {
		for i := 0; i < len(w.positions.XY); i += 2 {
			if w.positions.XY[i] < 0 {
				w.positions.XY[i] += 360
			}
		}
		torn, err = w.isTorn()
	}
	if torn {
		return fmt.Errorf("it goes round a pole or over the edge of the map of %s; cut it there", crs.EPSG(w.plan.to))
	}
	return err
}

// isTorn looks for a long edge whose middle does not land between its ends.
func (w *Worker) isTorn() (bool, error) {
	xy, start := w.positions.XY, 0
	for _, end := range w.positions.Ends {
		for i := start; i+2 < end; i += 2 {
			low, high := min(xy[i], xy[i+2]), max(xy[i], xy[i+2])
			if high-low <= w.longestEdge() {
				continue
			}
			source := []float64{(w.source[i] + w.source[i+2]) / 2, (w.source[i+1] + w.source[i+3]) / 2}
			middle := []float64{source[0], source[1]}
			if err := w.transform(middle, source); err != nil {
				return false, err
			}
			if high > 180 && middle[0] < 0 && w.plan.target.Degrees {
				middle[0] += 360
			}
			if middle[0] <= low || middle[0] >= high {
				return true, nil
			}
		}
		start = end
	}
	return false, nil
}
