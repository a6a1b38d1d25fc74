package compaction

import (
	"cmp"
	"slices"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
)

// touched leaves out the large files of a run where other runs have too few rows to be worth a merge.
// New data in one region then rewrites that region, and not the whole run.
func (g goals) touched(files []datafile.FileLayout) []datafile.FileLayout {
	boxes := make([]geometry.Box, len(files))
	for i, file := range files {
		boxes[i] = extentOf(file)
	}
	// Each file of a large run looks only at the files that start to its left or within it.
	byLeftEdge := make([]int, len(files))
	for i := range byLeftEdge {
		byLeftEdge[i] = i
	}
	slices.SortFunc(byLeftEdge, func(a, b int) int { return cmp.Compare(boxes[a].MinX, boxes[b].MinX) })
	isTouched := func(i int) bool {
		var others float64
		for _, j := range byLeftEdge {
			if boxes[j].MinX > boxes[i].MaxX || tierRatio*others >= float64(files[i].File.Rows) {
				break
			}
			if boxes[j].Meets(boxes[i]) && files[j].Run != files[i].Run {
				others += rowsWithin(files[j], boxes[i])
			}
		}
		return tierRatio*others >= float64(files[i].File.Rows)
	}
	var kept []datafile.FileLayout
	for i, file := range files {
		large := float64(file.File.Size) >= minRegionShare*float64(g.targetFileSize)
		if file.Run == "" || !large || g.mustRewrite(file) != "" || isTouched(i) {
			kept = append(kept, file)
		}
	}
	return kept
}

// minRegionShare of the target size is what each file of a run of several has at the least, unless the target was raised since.
const minRegionShare = 0.4

var everywhere = geometry.Box{MinX: -1e300, MinY: -1e300, MaxX: 1e300, MaxY: 1e300}

func extentOf(file datafile.FileLayout) geometry.Box {
	extent := geometry.EmptyBox()
	for _, group := range file.Groups {
		if !group.HasBox {
			return everywhere
		}
		extent = extent.Union(group.Box)
	}
	return extent
}

// rowsWithin estimates how many of a file's rows lie in a region, as if each row group's were evenly spread.
func rowsWithin(file datafile.FileLayout, region geometry.Box) (rows float64) {
	share := func(low, high, from, to float64) float64 {
		if low == high {
			return 1
		}
		return (min(high, to) - max(low, from)) / (high - low)
	}
	for _, group := range file.Groups {
		if b := group.Box; group.HasBox && b.Meets(region) {
			rows += float64(group.Rows) * share(b.MinX, b.MaxX, region.MinX, region.MaxX) * share(b.MinY, b.MaxY, region.MinY, region.MaxY)
		}
	}
	return rows
}
