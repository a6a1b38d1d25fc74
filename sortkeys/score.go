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

// WindowSide is the width of a typical window: 0.1° or 10 km, or a hundredth of the data's extent where that is less.
func WindowSide(tiles []Tile) float64 {
	extent := geometry.EmptyBox()
	for _, t := range tiles {
		if t.isPlaced() {
			extent = extent.Union(t.Box)
		}
	}
	if extent.IsEmpty() {
		return 0
	}
	side := 10_000.0
	if geometry.CheckCoordinates(extent, geometry.WGS84) == nil {
		side = 0.1
	}
	return math.Min(side, math.Max(extent.MaxX-extent.MinX, extent.MaxY-extent.MinY)/100)
}

// WindowsOn centres a window on each box that has a place.
func WindowsOn(boxes []geometry.Box, side float64) (windows Windows) {
	for _, box := range boxes {
		if x, y := box.Centre(); isPlaced(box) {
			windows = append(windows, geometry.Box{MinX: x - side/2, MinY: y - side/2, MaxX: x + side/2, MaxY: y + side/2})
		}
	}
	return windows
}

// GuessWindows spreads windows inside the tiles, the same ones each time. That needs no rows and is good
// enough to choose between layouts, but some land on empty space, so figures for people use WindowsOn.
func GuessWindows(tiles []Tile) Windows {
	const count = 256
	var rows, seen int64
	for _, t := range tiles {
		if t.isPlaced() {
			rows += t.Rows
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	places := make([]geometry.Box, 0, count)
	for _, t := range tiles {
		if !t.isPlaced() {
			continue
		}
		for seen += t.Rows; int64(2*len(places)+1)*rows < 2*seen*count; {
			x := t.Box.MinX + random.Float64()*(t.Box.MaxX-t.Box.MinX)
			y := t.Box.MinY + random.Float64()*(t.Box.MaxY-t.Box.MinY)
			places = append(places, geometry.Box{MinX: x, MinY: y, MaxX: x, MaxY: y})
		}
	}
	return WindowsOn(places, WindowSide(tiles))
}

// Meeting returns the share of the windows that meet a box.
func (w Windows) Meeting(box geometry.Box) float64 {
	hits := 0
	for _, window := range w {
		if window.Meets(box) {
			hits++
		}
	}
	return float64(hits) / float64(max(len(w), 1))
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

// Score is the share of the tiles' rows that a window reads on average. Lower is better.
func (w Windows) Score(tiles []Tile) float64 {
	var rows int64
	for _, t := range tiles {
		rows += t.Rows
	}
	return w.RowsRead(tiles) / float64(max(rows, 1))
}
