package sortkeys

import (
	"math"
	"slices"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parallel"
)

const (
	// outlierCost is the share of windows that read a row once it is set apart.
	outlierCost = 0.15
	// maxOutlierShare leaves a group alone when its boxes are all large.
	maxOutlierShare = 0.25
	// minSaving, in rows a window, is what a further row group must be worth.
	minSaving = 32

	probesPerGroup = 64
	maxProbes      = 16 << 10
	sizeClasses    = 64
)

// removeOutliers takes the largest boxes out of each group for as long as that
// lowers the rows that a window centred on a feature is expected to read.
func removeOutliers(groups []Group, points []point, boxes []geometry.Box) []int32 {
	if len(groups) == 1 {
		return nil
	}
	probes := make([]geometry.Box, min(len(groups)*probesPerGroup, maxProbes, len(points)))
	for i := range probes {
		x, y := boxes[points[i*len(points)/len(probes)].row].Centre()
		probes[i] = geometry.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}
	}
	// Going through the boxes in their order, once, is much faster than fetching each group's.
	classes := make([]uint8, len(boxes))
	parallel.Ranges(len(boxes), func(from, to int) {
		for i := from; i < to; i++ {
			classes[i] = uint8(sizeClass(boxes[i]))
		}
	})
	largestKept, savings := make([]int, len(groups)), make([]float64, len(groups))
	parallel.For(len(groups), func(g int) { largestKept[g], savings[g] = bestCut(groups[g].Rows, boxes, probes) })
	var saving float64
	for _, s := range savings {
		saving += s
	}
	if saving < minSaving {
		return nil
	}
	removed := make([][]int32, len(groups))
	parallel.For(len(groups), func(g int) {
		if savings[g] == 0 {
			return
		}
		groups[g].Rows = slices.DeleteFunc(groups[g].Rows, func(row int32) bool {
			if int(classes[row]) <= largestKept[g] {
				return false
			}
			removed[g] = append(removed[g], row)
			return true
		})
	})
	return slices.Concat(removed...)
}

// sizeClass grows by one each time that a box's longer side doubles.
func sizeClass(b geometry.Box) int {
	exponent := int(max(math.Float64bits(b.MaxX-b.MinX)<<1, math.Float64bits(b.MaxY-b.MinY)<<1)>>53) - 1023
	return min(max(exponent+sizeClasses/2, 0), sizeClasses-1)
}

// bestCut returns the largest size class to keep in a group, and the rows a window that this saves.
func bestCut(rows []int32, boxes, probes []geometry.Box) (largestKept int, saving float64) {
	var count [sizeClasses]int
	var bounds [sizeClasses]geometry.Box
	for class := range bounds {
		bounds[class] = geometry.EmptyBox()
	}
	var fetched [64]geometry.Box
	for some := range slices.Chunk(rows, len(fetched)) {
		// Without a branch between them, the cache misses overlap.
		for i, row := range some {
			fetched[i] = boxes[row]
		}
		for _, b := range fetched[:len(some)] {
			class := sizeClass(b)
			count[class]++
			if !bounds[class].Contains(b) {
				bounds[class] = bounds[class].Union(b)
			}
		}
	}
	for class := 1; class < sizeClasses; class++ {
		bounds[class] = bounds[class].Union(bounds[class-1])
	}
	var hits []geometry.Box
	for _, probe := range probes {
		if bounds[sizeClasses-1].Meets(probe) {
			hits = append(hits, probe)
		}
	}
	cost := func(removed int) float64 {
		return float64((len(rows)-removed)*len(hits))/float64(len(probes)) + outlierCost*float64(removed)
	}
	whole, removed := cost(0), 0
	largestKept = sizeClasses - 1
	for class := sizeClasses - 1; class > 0; class-- {
		if count[class] == 0 {
			continue
		}
		if removed += count[class]; float64(removed) > maxOutlierShare*float64(len(rows)) {
			break
		}
		hits = slices.DeleteFunc(hits, func(probe geometry.Box) bool { return !bounds[class-1].Meets(probe) })
		if saved := whole - cost(removed); saved > saving {
			largestKept, saving = class-1, saved
		}
	}
	return largestKept, saving
}
