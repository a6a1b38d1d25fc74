package audit

import (
	"fmt"
	"math"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
)

// claim checks rows against what a manifest or a footer says of them.
type claim struct {
	spatial.Claims
	kind string
	// ranges has, for each box column, the values that a reader expects.
	ranges []valueRange
	// refuted is set by the first row that does not fit. The others would add nothing.
	refuted bool
}

type valueRange struct {
	leaf      *parquetrow.Leaf
	low, high float64
	allNull   bool
}

func newClaim(kind string, s *spatial.Profile, claims spatial.Claims) claim {
	c := claim{Claims: claims, kind: kind}
	for i, leaf := range s.BoxLeaves() {
		stats, r := claims.Box[i], valueRange{leaf: leaf, low: math.Inf(-1), high: math.Inf(1)}
		if low, ok := parquetrow.FloatBound(stats.Lower); ok {
			r.low = low
		}
		if high, ok := parquetrow.FloatBound(stats.Upper); ok {
			r.high = high
		}
		values := claims.Rows
		if stats.Values != nil {
			values = *stats.Values
		}
		r.allNull = stats.Nulls != nil && *stats.Nulls == values
		c.ranges = append(c.ranges, r)
	}
	return c
}

// window is what two claims allow for min x, min y, max x and max y. It spares most rows the claims' own checks.
type window struct {
	low, high [4]float64
	// complete is set if the claims say nothing else.
	complete bool
}

func newWindow(a, b *claim) window {
	w := window{complete: len(a.ranges) == len(window{}.low) && !a.HasNative && !b.HasNative}
	for i := 0; w.complete && i < len(w.low); i++ {
		w.low[i], w.high[i] = max(a.ranges[i].low, b.ranges[i].low), min(a.ranges[i].high, b.ranges[i].high)
		w.complete = !a.ranges[i].allNull && !b.ranges[i].allNull
	}
	return w
}

func (w *window) admits(f *facts) bool {
	b := &f.stored
	return w.complete && f.hasBox &&
		w.low[0] <= b.MinX && b.MinX <= w.high[0] && w.low[1] <= b.MinY && b.MinY <= w.high[1] &&
		w.low[2] <= b.MaxX && b.MaxX <= w.high[2] && w.low[3] <= b.MaxY && b.MaxY <= w.high[3]
}

// check returns a flaw, with the claimed box, for the first row that a reader would wrongly skip.
func (c *claim) check(s *spatial.Profile, f *facts) (flaw, []any) {
	if c.refuted {
		return flaw{}, nil
	}
	for i := range c.ranges {
		r := &c.ranges[i]
		if value, ok := r.leaf.Float(f.row); ok && (value < r.low || value > r.high || r.allNull) {
			c.refuted = true
			said := fmt.Sprintf("lies between %v and %v", r.low, r.high)
			if r.allNull {
				said = "is always null"
			}
			claimed := geometry.Box{MinX: c.ranges[0].low, MinY: c.ranges[1].low, MaxX: c.ranges[2].high, MaxY: c.ranges[3].high}
			return flaw{c.kind, fmt.Sprintf("they say that %s %s, and a row has %v", r.leaf.Name, said, value)}, sides(claimed)
		}
	}
	if c.HasNative && !f.within(s, c.Native) {
		c.refuted = true
		return flaw{c.kind, fmt.Sprintf("those of %s do not contain a row's geometry", s.Native().Name)}, sides(c.Native)
	}
	return flaw{}, nil
}

func sides(b geometry.Box) []any {
	return []any{side(b.MinX), side(b.MinY), side(b.MaxX), side(b.MaxY)}
}

func side(value float64) any {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		return fmt.Sprint(value)
	}
	return value
}
