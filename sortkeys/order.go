// Package sortkeys arranges boxes into row groups and files, so that a window
// meets few of them. It does no IO.
package sortkeys

import (
	"errors"
	"fmt"
	"math"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parallel"
)

// Order is a way to arrange rows.
type Order string

// The orders. Packed is the default.
const (
	Packed  Order = "packed"
	Hilbert Order = "hilbert"
	H3      Order = "h3"
	BBox    Order = "bbox"
)

// Parse returns the order of this name. No name means Packed.
func Parse(name string) (Order, error) {
	switch order := Order(name); order {
	case "":
		return Packed, nil
	case Packed, Hilbert, H3, BBox:
		return order, nil
	}
	return "", fmt.Errorf("%q is not a sort order; use packed, hilbert, h3 or bbox", name)
}

// Accepts refuses an SRID in which the order's keys would be meaningless.
func (o Order) Accepts(srid int) error {
	if o == H3 && srid == 0 {
		return errors.New("h3 order needs longitude and latitude, and nothing states the table's SRID; set the property geoberg.srid, or use --sort packed")
	}
	if o == H3 && !geometry.InDegrees(srid) {
		return fmt.Errorf("h3 order needs longitude and latitude, but SRID %d is projected; use --sort packed", srid)
	}
	return nil
}

// Key places a box along an order.
type Key struct{ Hi, Lo uint64 }

// LastKey is the key of a box that has no place, such as an empty one.
var LastKey = Key{math.MaxUint64, math.MaxUint64}

// Compare orders keys.
func (k Key) Compare(o Key) int {
	switch {
	case k == o:
		return 0
	case k.Hi < o.Hi || k.Hi == o.Hi && k.Lo < o.Lo:
		return -1
	}
	return 1
}

// Key depends on the box alone, so keys from different runs and processes
// compare. Packed has no key of its own: it gives Hilbert's, whose ranges are
// compact regions that can then be packed one at a time. Empty boxes come last.
func (o Order) Key(b geometry.Box) Key {
	switch {
	case !isPlaced(b):
		return LastKey
	case o == BBox:
		return Key{floatKey(b.MinX), floatKey(b.MinY)}
	case o == H3:
		return Key{Hi: h3Key(b.Centre())}
	}
	return Key{Hi: hilbertKey(b.Centre())}
}

// isPlaced is false for empty boxes, and for endless ones, which have no centre.
func isPlaced(b geometry.Box) bool {
	x, y := b.Centre()
	return !b.IsEmpty() && !math.IsNaN(x+y)
}

// floatKey sorts as Iceberg does, with -0 before 0.
func floatKey(v float64) uint64 {
	bits := math.Float64bits(v)
	if bits>>63 == 1 {
		return ^bits
	}
	return bits | 1<<63
}

// Group is one row group.
type Group struct {
	// Rows index the boxes, in the order to write them.
	Rows []int32
	// File counts from 0, and never falls from one group to the next.
	File int
	// Outliers are large or empty boxes that Packed set apart. They come last.
	Outliers bool
	// Empty groups hold the boxes that have no place in the order.
	Empty bool
}

// Arrange puts every row in exactly one group. sizes are the rows' bytes.
func (o Order) Arrange(boxes []geometry.Box, sizes []uint32, limits Limits) []Group {
	placed := make([]int32, 0, len(boxes))
	var empty []int32
	for i, b := range boxes {
		if isPlaced(b) {
			placed = append(placed, int32(i))
		} else {
			empty = append(empty, int32(i))
		}
	}
	var groups []Group
	if o == Packed {
		groups = packNoWorse(placed, boxes, sizes, limits)
	} else {
		sortRows(placed, func(row int32) Key { return o.Key(boxes[row]) })
		groups = cutInOrder(placed, sizes, limits)
	}
	lastFile := max(limits.Files-1, 0)
	limits.Files, limits.OtherRows, limits.Staying = 1, 0, 0
	for _, g := range cutInOrder(empty, sizes, limits) {
		groups = append(groups, Group{Rows: g.Rows, File: lastFile, Outliers: o == Packed, Empty: true})
	}
	return groups
}

// ArrangeByKey is Arrange for an order that the caller's keys give.
func ArrangeByKey(sizes []uint32, limits Limits, keyOf func(row int32) Key) []Group {
	rows := make([]int32, len(sizes))
	for i := range rows {
		rows[i] = int32(i)
	}
	sortRows(rows, keyOf)
	return cutInOrder(rows, sizes, limits)
}

func sortRows(rows []int32, keyOf func(row int32) Key) {
	keyed := make([]Keyed, len(rows))
	parallel.Ranges(len(rows), func(from, to int) {
		for i := from; i < to; i++ {
			keyed[i] = Keyed{keyOf(rows[i]), rows[i]}
		}
	})
	Sort(keyed)
	for i, k := range keyed {
		rows[i] = k.Row
	}
}

// cutInOrder cuts rows into groups of about the same size, keeping their order.
func cutInOrder(rows []int32, sizes []uint32, limits Limits) []Group {
	if len(rows) == 0 {
		return nil
	}
	var total, done int64
	for _, row := range rows {
		total += int64(sizes[row])
	}
	count := limits.Groups(int64(len(rows)), total)
	perGroup := (len(rows) + count - 1) / count
	var groups []Group
	for len(rows) > 0 {
		n, bytes := 1, int64(sizes[rows[0]])
		for ; n < min(perGroup, len(rows)) && bytes+int64(sizes[rows[n]]) <= limits.GroupBytes; n++ {
			bytes += int64(sizes[rows[n]])
		}
		groups = append(groups, Group{Rows: rows[:n], File: int(done * int64(limits.Files) / (total + 1))})
		rows, done = rows[n:], done+bytes
	}
	return groups
}
