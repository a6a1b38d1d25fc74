package reproject

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/crs"
)

// ErrUnfit is in the errors that lie with the operations at hand, and not with a geometry.
var ErrUnfit = errors.New("no operation is good enough")

type unfitError struct{ error }

func (unfitError) Is(target error) bool { return target == ErrUnfit }

func unfit(format string, args ...any) error { return unfitError{fmt.Errorf(format, args...)} }

func outOfRange(x, y float64, srid int) error {
	return fmt.Errorf("the point %.12g, %.12g lies outside the valid range of %s", x, y, crs.EPSG(srid))
}

// choose returns the index of the operation for a position. Each position has its own, as
// in PROJ, so that neighbours still share their borders. Failed are those that gave it no result.
func (p *plan) choose(x, y, accepted float64, failed []int) (int, error) {
	if !holds(p.source.Valid, x, y) {
		return 0, outOfRange(x, y, p.from)
	}
	atX, atY := p.source.wrapped(x), y
	best, usable := p.candidates(atX, atY, failed)
	if usable < 0 || p.operations[usable].Ballpark {
		atX, atY = p.nearestPlace(atX, atY, failed)
		nearBest, nearUsable := p.candidates(atX, atY, failed)
		if usable = nearUsable; best < 0 || p.operations[best].Ballpark {
			best = nearBest
		}
	}
	switch {
	case best < 0:
		return 0, fmt.Errorf("the point %.12g, %.12g lies outside the area in which it can be reprojected %s", x, y, p)
	case usable < 0:
		return 0, unfit("%s. Install it", p.lacks(p.operations[best]))
	}
	return usable, p.judge(p.operations[best], p.operations[usable], accepted)
}

// candidates returns the best operation that applies at a position, and the best that can run. Each is -1 if there is none.
func (p *plan) candidates(x, y float64, failed []int) (best, usable int) {
	best = -1
	for i, o := range p.operations {
		if !o.appliesAt(x, y) || slices.Contains(failed, i) {
			continue
		}
		if best < 0 {
			best = i
		}
		if o.Pipeline != "" {
			return best, i
		}
	}
	return best, -1
}

func (o *Operation) appliesAt(x, y float64) bool {
	for _, place := range o.places {
		if holds(place, x, y) {
			return true
		}
	}
	return false
}

// nearestPlace moves a position into the closest area of an operation that can run, if that is within its margin.
func (p *plan) nearestPlace(x, y float64, failed []int) (nearX, nearY float64) {
	nearX, nearY, least := x, y, math.Inf(1)
	for i, o := range p.operations {
		if o.Ballpark || o.Pipeline == "" || slices.Contains(failed, i) {
			continue
		}
		for _, place := range o.places {
			atX, atY := min(max(x, place.MinX), place.MaxX), min(max(y, place.MinY), place.MaxY)
			if distance := max(math.Abs(atX-x), math.Abs(atY-y)); distance < least && distance <= p.source.Margin(place) {
				nearX, nearY, least = atX, atY, distance
			}
		}
	}
	return nearX, nearY
}

func (p *plan) judge(best, usable *Operation, accepted float64) error {
	offBy := usable.worstError()
	if accepted > 0 && offBy <= accepted || accepted == 0 && !usable.Ballpark && (best == usable || usable.needsNoGrid) {
		return nil
	}
	return &inexactError{p, best, usable}
}

// inexactError is put into words only when it is shown.
type inexactError struct {
	plan         *plan
	best, usable *Operation
}

func (*inexactError) Is(target error) bool { return target == ErrUnfit }

func (e *inexactError) Error() string {
	offBy := e.usable.worstError()
	fallback := fmt.Sprintf("%s, which may be off by %v m", e.usable.Name, offBy)
	if e.usable.Ballpark {
		fallback = "a ballpark transformation, which ignores the datums and may be off by hundreds of metres"
	}
	if e.best != e.usable {
		return fmt.Sprintf("%s. Install it, or pass --accuracy %v to accept %s", e.plan.lacks(e.best), offBy, fallback)
	}
	return fmt.Sprintf("the best way %s at this place is %s. Pass --accuracy %v to accept it", e.plan, fallback, offBy)
}

func (p *plan) lacks(best *Operation) string {
	return fmt.Sprintf("the best way %s needs the grid %s, which PROJ lacks", p, strings.Join(best.MissingGrids, " with "))
}
