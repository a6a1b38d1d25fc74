package sortkeys

import (
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parallel"
)

const (
	// Each step makes row groups smaller by refineStep, so that they end with a quarter of their usual rows at the least.
	refineSteps, refineStep = 4, 0.7
	// checkWindows tell two layouts apart to within a few percent.
	checkWindows = 2048
)

// packNoWorse packs rows, in smaller groups if a window would otherwise read more than in the groups that they replace.
func packNoWorse(rows []int32, boxes []geometry.Box, sizes []uint32, limits Limits) []Group {
	groups := pack(rows, boxes, sizes, limits)
	if len(limits.Replaced) == 0 || len(rows) == 0 {
		return groups
	}
	centres := make([]geometry.Box, min(checkWindows, len(rows)))
	for i := range centres {
		centres[i] = boxes[rows[i*len(rows)/len(centres)]]
	}
	windows := WindowsOn(centres, WindowSide(limits.Replaced))
	before, size := windows.RowsRead(limits.Replaced), limits.groupRows(int64(len(rows)))
	for range refineSteps {
		if size = int64(float64(size) * refineStep); size < minRunGroupRows || windows.RowsRead(TilesOf(groups, boxes)) <= before {
			break
		}
		groups = pack(rows, boxes, sizes, limits.exactly(size))
	}
	return groups
}

// TilesOf returns what a reader will know of each group.
func TilesOf(groups []Group, boxes []geometry.Box) []Tile {
	tiles := make([]Tile, len(groups))
	parallel.For(len(groups), func(i int) {
		box := geometry.EmptyBox()
		for _, row := range groups[i].Rows {
			if !box.Contains(boxes[row]) && !boxes[row].IsEmpty() {
				box = box.Union(boxes[row])
			}
		}
		tiles[i] = Tile{Rows: int64(len(groups[i].Rows)), Box: box, HasBox: true}
	})
	return tiles
}
