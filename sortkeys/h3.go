package sortkeys

import (
	"math"

	"github.com/uber/h3-go/v4"
)

// h3Resolution has cells about 9 m across, finer than any row group. A cell's
// index begins with its ancestors' digits, so sorting keeps coarser cells together.
const h3Resolution = 12

func h3Key(longitude, latitude float64) uint64 {
	// H3 answers an impossible latitude with a valid but unrelated cell.
	latitude = math.Max(-90, math.Min(90, latitude))
	cell, err := h3.LatLngToCell(h3.NewLatLng(latitude, longitude), h3Resolution)
	if err != nil {
		return math.MaxUint64 // A position that is not finite sorts last.
	}
	return uint64(cell)
}
