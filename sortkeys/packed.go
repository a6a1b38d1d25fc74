package sortkeys

import (
	"math"
	"slices"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parallel"
)

// point is a row at its box's centre.
type point struct {
	at   [2]float32
	row  int32
	size uint32
}

// pack tiles the rows by their centres, takes out those whose size would spoil
// their tile, and packs these among themselves. Size classes so follow from the data.
func pack(rows []int32, boxes []geometry.Box, sizes []uint32, limits Limits) []Group {
	if len(rows) == 0 {
		return nil
	}
	points := make([]point, len(rows))
	parallel.Ranges(len(rows), func(from, to int) {
		for i := from; i < to; i++ {
			x, y := boxes[rows[i]].Centre()
			points[i] = point{[2]float32{float32(x), float32(y)}, rows[i], sizes[rows[i]]}
		}
	})
	files := min(max(limits.Files, 1), len(points))
	count := limits.Groups(int64(len(points)), measure(points).bytes)
	count = min((count+files-1)/files*files, len(points))
	tiles := split(points, share{groups: count, files: files}, limits.GroupBytes)

	groups := inInputOrder(tiles, rows, len(boxes))
	outliers := removeOutliers(groups, points, boxes)
	apart := Limits{GroupRows: int(limits.groupRows(int64(len(points)))), GroupBytes: limits.GroupBytes, Files: 1, TableRows: limits.TableRows}
	for _, g := range pack(outliers, boxes, sizes, apart) {
		groups = append(groups, Group{Rows: g.Rows, File: files - 1, Outliers: true})
	}
	return groups
}

// share is what a region is to become.
type share struct {
	groups, firstFile, files int
}

type tile struct {
	points []point
	file   int
	// continues says that the tile is in one row group with the one before it.
	continues bool
}

// A row group is tiled too, into blocks of blockRows. DuckDB skips 2,048 rows at a time if none of them matches,
// and neighbours that lie this close compress 3 to 5% better.
const blockRows = 256

type spread struct {
	low, high [2]float32
	bytes     int64
}

func measure(points []point) spread {
	lowX, lowY := points[0].at[0], points[0].at[1]
	highX, highY := lowX, lowY
	var bytes int64
	for i := range points {
		// Comparisons, as the min and max builtins spend time on NaN.
		x, y := points[i].at[0], points[i].at[1]
		if x < lowX {
			lowX = x
		} else if x > highX {
			highX = x
		}
		if y < lowY {
			lowY = y
		} else if y > highY {
			highY = y
		}
		bytes += int64(points[i].size)
	}
	return spread{[2]float32{lowX, lowY}, [2]float32{highX, highY}, bytes}
}

// split cuts across the longer axis, first between files and then between row groups.
func split(points []point, s share, groupBytes int64) []tile {
	extent := measure(points)
	s.groups = min(max(s.groups, int((extent.bytes+groupBytes-1)/groupBytes)), len(points))
	if s.groups == 1 && len(points) <= blockRows {
		return []tile{{points: points, file: s.firstFile}}
	} else if s.groups == 1 {
		s.groups = (len(points) + blockRows - 1) / blockRows
		blocks := split(points, s, groupBytes)
		for i := range blocks {
			blocks[i].continues = i > 0
		}
		return blocks
	}
	shares := [2]share{{s.groups / 2, s.firstFile, 1}, {0, s.firstFile, 1}}
	if s.files > 1 {
		half := s.files / 2
		shares[0] = share{max(s.groups*half/s.files, 1), s.firstFile, half}
		shares[1] = share{0, s.firstFile + half, s.files - half}
	}
	shares[1].groups = s.groups - shares[0].groups
	axis := 0
	if extent.high[1]-extent.low[1] > extent.high[0]-extent.low[0] {
		axis = 1
	}
	cut := len(points) * shares[0].groups / s.groups
	selectNth(points, cut, axis)

	halves := [2][]point{points[:cut], points[cut:]}
	var tiles [2][]tile
	splitHalf := func(i int) { tiles[i] = split(halves[i], shares[i], groupBytes) }
	if len(points) >= parallelRows {
		parallel.For(2, splitHalf)
	} else {
		splitHalf(0)
		splitHalf(1)
	}
	return append(tiles[0], tiles[1]...)
}

// selectNth moves the n lowest points along an axis to the front.
func selectNth(points []point, n, axis int) {
	for seed := uint64(1); n > 0 && n < len(points); {
		// A pivot from a sample, at the wanted rank, needs few passes.
		var most [31]float32
		sample := most[:min(3+len(points)/128, len(most))]
		for i := range sample {
			seed = seed*6364136223846793005 + 1442695040888963407
			sample[i] = points[int(seed>>33)%len(points)].at[axis&1]
		}
		slices.Sort(sample)
		pivot := sample[n*len(sample)/len(points)]
		below := partition(points, pivot, axis)
		if n < below {
			points = points[:below]
			continue
		}
		if below == 0 {
			if pivot > math.MaxFloat32 {
				return
			}
			below = partition(points, math.Nextafter32(pivot, float32(math.Inf(1))), axis)
		}
		points, n = points[below:], n-below
	}
}

// partition moves the points below pivot to the front, without a branch to mispredict.
func partition(points []point, pivot float32, axis int) int {
	below := 0
	for i := range points {
		value := points[i].at[axis&1]
		points[i], points[below] = points[below], points[i]
		step := 0
		if value < pivot {
			step = 1
		}
		below += step
	}
	return below
}

// inInputOrder lists each tile's rows as they came. Ids and times then compress
// as they did, and the writer reads memory forwards.
func inInputOrder(tiles []tile, rows []int32, allRows int) []Group {
	tileOf := make([]int32, allRows)
	groups := make([]Group, len(tiles))
	parallel.For(len(tiles), func(t int) {
		for _, p := range tiles[t].points {
			tileOf[p.row] = int32(t)
		}
		groups[t] = Group{Rows: make([]int32, 0, len(tiles[t].points)), File: tiles[t].file}
	})
	for _, row := range rows {
		g := &groups[tileOf[row]]
		g.Rows = append(g.Rows, row)
	}
	joined := groups[:0]
	for t, g := range groups {
		if last := len(joined) - 1; tiles[t].continues {
			joined[last].Rows = append(joined[last].Rows, g.Rows...)
		} else {
			joined = append(joined, g)
		}
	}
	return joined
}
