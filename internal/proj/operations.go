package proj

// #include "api.h"
import "C"

import (
	"fmt"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/geometry"
)

// System is what PROJ knows of one end of a Route.
type System struct {
	Datum string
	// Area is where the system is meant to be used, in degrees. It may wrap, and is empty if it is not known.
	Area geometry.Box
}

// Operation is one way from a system to another.
type Operation struct {
	Name string
	// Accuracy is in metres, and negative if it is not known.
	Accuracy float64
	// Ballpark says that the operation ignores a difference between datums.
	Ballpark bool
	// Area is as in System. Offshore says that it is a box around a sea, which may hold land that it does not serve.
	Area     geometry.Box
	Offshore bool
	// Pipeline is for Worker.Transform. It is empty if there are MissingGrids.
	Pipeline     string
	MissingGrids []string
}

// Route is all that PROJ offers between two systems.
type Route struct {
	From, To System
	// Operations are in PROJ's order.
	Operations []Operation
}

// FindRoute takes two definitions as Identify does. For each, it uses the first that PROJ knows.
func FindRoute(from, to []string) (*Route, error) {
	s, err := openWithDatabase()
	if err != nil {
		return nil, err
	}
	defer s.close()
	source, err := s.firstKnown(from)
	if err != nil {
		return nil, fmt.Errorf("the source's system: %w", err)
	}
	target, err := s.firstKnown(to)
	if err != nil {
		return nil, fmt.Errorf("the target's system: %w", err)
	}
	source, target = s.horizontal(source), s.horizontal(target)
	route := &Route{From: s.describe(source), To: s.describe(target)}
	route.Operations = s.operations(source, target, C.PROJ_GRID_AVAILABILITY_IGNORED)
	if lacksGrid := func(o Operation) bool { return o.Pipeline == "" }; slices.ContainsFunc(route.Operations, lacksGrid) {
		// PROJ looks for detours through other datums only once it has ruled out the direct ways.
		missing := slices.DeleteFunc(route.Operations, func(o Operation) bool { return len(o.MissingGrids) == 0 })
		usable := s.operations(source, target, C.PROJ_GRID_AVAILABILITY_DISCARD_OPERATION_IF_MISSING_GRID)
		route.Operations = append(slices.DeleteFunc(usable, lacksGrid), missing...)
	}
	return route, nil
}

func (s *session) firstKnown(definitions []string) (system *C.PJ, err error) {
	for _, definition := range definitions {
		if system, err = s.system(definition); err == nil {
			return system, nil
		}
	}
	return nil, err
}

func (s *session) describe(system *C.PJ) System {
	described := System{Datum: s.datumName(system)}
	described.Area, _ = s.areaOf(system)
	return described
}

func (s *session) areaOf(object *C.PJ) (area geometry.Box, name string) {
	var west, south, east, north C.double
	var text C.text
	const unknown = -1000
	if C.dl_get_area_of_use(s.context, object, &west, &south, &east, &north, &text) == 0 || west == unknown {
		return geometry.EmptyBox(), ""
	}
	return geometry.Box{MinX: float64(west), MinY: float64(south), MaxX: float64(east), MaxY: float64(north)}, C.GoString(text)
}

// axisSwaps takes the steps out of an operation's name that do not happen, as x always comes first.
var axisSwaps = strings.NewReplacer("axis order change (2D) + ", "", " + axis order change (2D)", "")

func (s *session) operations(source, target *C.PJ, grids C.int) (operations []Operation) {
	factory := C.dl_create_operation_factory_context(s.context, nil)
	if factory == nil {
		return nil
	}
	defer C.dl_operation_factory_context_destroy(factory)
	C.dl_operation_factory_context_set_spatial_criterion(s.context, factory, C.PROJ_SPATIAL_CRITERION_PARTIAL_INTERSECTION)
	C.dl_operation_factory_context_set_grid_availability_use(s.context, factory, grids)
	for _, found := range s.ownAll(C.dl_create_operations(s.context, source, target, factory)) {
		o := Operation{
			Name:     axisSwaps.Replace(C.GoString(C.dl_get_name(found))),
			Accuracy: float64(C.dl_coordoperation_get_accuracy(s.context, found)),
			Ballpark: C.dl_coordoperation_has_ballpark_transformation(s.context, found) != 0,
		}
		var place string
		o.Area, place = s.areaOf(found)
		o.Offshore = strings.Contains(place, "- offshore") && !strings.Contains(place, "onshore")
		var complete bool
		if o.MissingGrids, complete = s.missingGrids(found); complete {
			if ordered := s.xFirst(found); ordered != nil {
				o.Pipeline = C.GoString(C.dl_as_proj_string(s.context, ordered, C.PJ_PROJ_5, nil))
			}
		}
		operations = append(operations, o)
	}
	return operations
}

// missingGrids names none if one of them is not published, as nobody could then install them all.
func (s *session) missingGrids(operation *C.PJ) (names []string, complete bool) {
	for i := range C.dl_coordoperation_get_grid_used_count(s.context, operation) {
		var name, url C.text
		var available C.int
		C.dl_coordoperation_get_grid_used(s.context, operation, i, &name, nil, nil, &url, nil, nil, &available)
		if available == 0 && C.GoString(url) == "" {
			return nil, false
		} else if available == 0 {
			names = append(names, C.GoString(name))
		}
	}
	return names, len(names) == 0
}
