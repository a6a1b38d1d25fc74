package geometry

import (
	"math"
	"reflect"
	"slices"

	"github.com/twpayne/go-geom"
)

// Equal reports whether two geometries have the same type, dimensions and
// structure, and ordinates that differ by at most the tolerance.
func Equal(a, b geom.T, tolerance float64) bool {
	if a == nil || reflect.TypeOf(a) != reflect.TypeOf(b) {
		return a == nil && b == nil
	}
	if collection, ok := a.(*geom.GeometryCollection); ok {
		others, _ := b.(*geom.GeometryCollection)
		return slices.EqualFunc(collection.Geoms(), others.Geoms(), func(a, b geom.T) bool { return Equal(a, b, tolerance) })
	}
	// An empty geometry has no positions to give it dimensions.
	if a.Layout() != b.Layout() && len(a.FlatCoords()) > 0 {
		return false
	}
	near := func(p, q float64) bool { return p == q || math.Abs(p-q) <= tolerance }
	return slices.Equal(a.Ends(), b.Ends()) &&
		slices.EqualFunc(a.Endss(), b.Endss(), slices.Equal) &&
		slices.EqualFunc(a.FlatCoords(), b.FlatCoords(), near)
}
