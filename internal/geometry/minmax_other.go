//go:build !amd64

package geometry

import (
	"encoding/binary"
	"math"
)

// widenBox makes a box hold some little-endian pairs of x and y. If one is NaN it changes nothing, and returns false.
func widenBox(box *Box, coords []byte) (ok bool) {
	b := *box
	for ; len(coords) >= 16; coords = coords[16:] {
		x := math.Float64frombits(binary.LittleEndian.Uint64(coords))
		y := math.Float64frombits(binary.LittleEndian.Uint64(coords[8:]))
		b = Box{min(b.MinX, x), min(b.MinY, y), max(b.MaxX, x), max(b.MaxY, y)}
	}
	if ok = !math.IsNaN(b.MinX) && !math.IsNaN(b.MinY); ok {
		*box = b
	}
	return ok
}
