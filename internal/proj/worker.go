package proj

// #include "api.h"
import "C"

import (
	"fmt"
	"runtime"
)

// Worker runs pipelines for one goroutine at a time, in a PROJ context that lasts as long as it does.
type Worker struct {
	session *session
}

// NewWorker fails if PROJ is not installed.
func NewWorker() (*Worker, error) {
	s, err := open()
	if err != nil {
		return nil, err
	}
	w := &Worker{s}
	runtime.AddCleanup(w, (*session).close, s)
	return w, nil
}

// Pipeline is an operation that is ready to run in its Worker.
type Pipeline struct {
	worker *Worker
	object *C.PJ
}

// Compile takes a pipeline of a Route.
func (w *Worker) Compile(pipeline string) (*Pipeline, error) {
	object := w.session.create(pipeline)
	if object == nil {
		return nil, fmt.Errorf("PROJ cannot run %q; check that its grids are whole", pipeline)
	}
	return &Pipeline{w, object}, nil
}

// FromDegrees returns a pipeline from longitude and latitude into a system, which ignores datums, or nil.
// Finding it takes PROJ longer than most routes do.
func (w *Worker) FromDegrees(definitions []string) *Pipeline {
	s := w.session
	system, err := s.firstKnown(definitions)
	if err != nil {
		return nil
	}
	ways := s.operations(s.create("+proj=longlat +ellps=WGS84 +type=crs"), s.horizontal(system), C.PROJ_GRID_AVAILABILITY_IGNORED)
	if len(ways) == 0 || ways[0].Pipeline == "" {
		return nil
	}
	pipeline, _ := w.Compile(ways[0].Pipeline) // One that cannot run is as good as none.
	return pipeline
}

// Transform changes pairs of x and y in place. A pair that has no result is no longer finite.
func (p *Pipeline) Transform(xy []float64) {
	if last := len(xy) - 2; last > 0 && xy[0] == xy[last] && xy[1] == xy[last+1] {
		defer copy(xy[last:], xy) // A ring ends where it began.
		xy = xy[:last]
	}
	if len(xy) > 1 {
		C.dl_transform(p.object, (*C.double)(&xy[0]), C.size_t(len(xy)/2))
		runtime.KeepAlive(p.worker)
	}
}
