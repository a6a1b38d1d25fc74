package geometry

import (
	"encoding/binary"
	"math"
)

// AppendPoint appends a point as little-endian ISO WKB.
func AppendPoint(dst []byte, x, y float64) []byte {
	dst = binary.LittleEndian.AppendUint32(append(dst, 1), uint32(Point))
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64(dst, math.Float64bits(x)), math.Float64bits(y))
}

// AppendSwapped appends WKB with each x and y exchanged.
func AppendSwapped(dst, wkb []byte) ([]byte, error) {
	swapped := append(dst, wkb...)
	w := walker{rest: swapped[len(dst):]}
	err := w.walk(func(p part) {
		for at := p.coords; len(at) > 0; at = at[p.typ.stride():] {
			x, y := (*[8]byte)(at), (*[8]byte)(at[8:])
			*x, *y = *y, *x
		}
	})
	return swapped, err
}
