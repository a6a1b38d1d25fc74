package sortkeys

import (
	"math"
	"math/rand/v2"

	"github.com/geoberg/geoberg/internal/geometry"
)

// Tile is what a reader knows of a row group before reading it.
type Tile struct {
	Rows int64 `json:"rows"`
	// Box is empty when no row has a box. Without HasBox the group is always read.
	Box    geometry.Box `json:"box"`
	HasBox bool         `json:"has_box"`
}

func (t Tile) isPlaced() bool { return t.HasBox && isPlaced(t.Box) }

// Windows are typical queries: small, and centred where the rows are.
type Windows []geometry.Box

const windowCount = 256

// TypicalWindows draws the same windows for the same tiles. They are 0.1° or
// 10 km wide, or a hundredth of the data's extent where that is less.
func TypicalWindows(tiles []Tile) Windows {
	extent := geometry.EmptyBox()
	var rows int64
	for _, t := range tiles {
		if t.isPlaced() {
			extent, rows = extent.Union(t.Box), rows+t.Rows
		}
	}
	if rows == 0 {
		return Windows{{}}
	}
	side := 10_000.0
	if geometry.CheckCoordinates(extent, geometry.WGS84) == nil {
		side = 0.1
	}
	reach := math.Min(side, math.Max(extent.MaxX-extent.MinX, extent.MaxY-extent.MinY)/100) / 2

	random := rand.New(rand.NewPCG(1, 1))
	windows := make(Windows, 0, windowCount)
	var seen int64
	for _, t := range tiles {
		if !t.isPlaced() {
			continue
		}
		for seen += t.Rows; int64(2*len(windows)+1)*rows < 2*seen*windowCount; {
			x := t.Box.MinX + random.Float64()*(t.Box.MaxX-t.Box.MinX)
			y := t.Box.MinY + random.Float64()*(t.Box.MaxY-t.Box.MinY)
			windows = append(windows, geometry.Box{MinX: x - reach, MinY: y - reach, MaxX: x + reach, MaxY: y + reach})
		}
	}
	return windows
}

// Meeting returns the share of the windows that meet a box.
func (w Windows) Meeting(box geometry.Box) float64 {
	hits := 0
	for _, window := range w {
		if window.Meets(box) {
			hits++
		}
	}
	return float64(hits) / float64(len(w))
}

// RowsRead returns how many of the tiles' rows a window reads on average.
func (w Windows) RowsRead(tiles []Tile) float64 {
	var read float64
	for _, t := range tiles {
		if t.HasBox {
			read += float64(t.Rows) * w.Meeting(t.Box)
		} else {
			read += float64(t.Rows)
		}
	}
	return read
}

// Score is the share of rows that a typical window reads. Lower is better.
func Score(tiles []Tile) float64 {
	var rows int64
	for _, t := range tiles {
		rows += t.Rows
	}
	return TypicalWindows(tiles).RowsRead(tiles) / float64(max(rows, 1))
}
