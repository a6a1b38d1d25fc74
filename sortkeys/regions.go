package sortkeys

import (
	"slices"

	"github.com/geoberg/geoberg/internal/geometry"
)

// Regions divide space so that each part can be arranged by itself, and the
// parts together are still in order. They survive JSON.
type Regions struct {
	Order Order `json:"order"`
	// Cuts form a binary tree: regions from..to are parted by the cut before the middle one.
	Cuts []Cut `json:"cuts"`
}

// Cut parts the boxes below a key from the others.
type Cut struct {
	// ByY is for Packed, which cuts across the longer axis as it does within a region.
	ByY bool `json:"by_y"`
	At  Key  `json:"at"`
}

// Divide returns regions that hold equal shares of a sample, which it reorders.
func (o Order) Divide(sample []geometry.Box, count int) Regions {
	r := Regions{Order: o, Cuts: make([]Cut, count-1)}
	r.divide(sample, 0, count)
	return r
}

func (r Regions) divide(sample []geometry.Box, from, to int) {
	if to-from < 2 || len(sample) == 0 {
		return
	}
	centres := geometry.EmptyBox()
	for _, b := range sample {
		x, y := b.Centre()
		centres = centres.Union(geometry.Box{MinX: x, MinY: y, MaxX: x, MaxY: y})
	}
	middle := (from + to) / 2
	cut := &r.Cuts[middle-1]
	cut.ByY = centres.MaxY-centres.MinY > centres.MaxX-centres.MinX
	slices.SortFunc(sample, func(a, b geometry.Box) int { return r.key(a, cut.ByY).Compare(r.key(b, cut.ByY)) })
	below := len(sample) * (middle - from) / (to - from)
	cut.At = r.key(sample[below], cut.ByY)
	r.divide(sample[:below], from, middle)
	r.divide(sample[below:], middle, to)
}

func (r Regions) key(b geometry.Box, byY bool) Key {
	if r.Order != Packed || !isPlaced(b) {
		return r.Order.Key(b)
	}
	x, y := b.Centre()
	if byY {
		x, y = y, x
	}
	return Key{floatKey(x), floatKey(y)}
}

// Of returns the number of a box's region. Empty boxes go to the last.
func (r Regions) Of(b geometry.Box) int {
	keys := [2]Key{r.key(b, false)}
	if keys[1] = keys[0]; r.Order == Packed {
		keys[1] = r.key(b, true)
	}
	from, to := 0, len(r.Cuts)+1
	for to-from > 1 {
		middle := (from + to) / 2
		cut, key := r.Cuts[middle-1], keys[0]
		if cut.ByY {
			key = keys[1]
		}
		if key.Compare(cut.At) < 0 {
			to = middle
		} else {
			from = middle
		}
	}
	return from
}
