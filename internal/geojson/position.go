package geojson

import (
	"bytes"
	"encoding/binary"
	"math"
)

const tooFewOrdinates = "a position has fewer than two numbers"

// position appends one position to the WKB, d.width ordinates wide.
func (d *decoder) position(i int) int {
	if d.b[i] != '[' {
		return d.misshapen(i)
	}
	var ordinates [4]float64
	width := 0
	i = d.space(i + 1)
	for n := 0; d.b[i] != ']'; n++ {
		value, end := d.decimal(i)
		given := true
		if end == i {
			if value, end, given = d.unusualOrdinate(i); !given && n < 2 {
				d.reject(tooFewOrdinates)
			}
		}
		if given {
			ordinates[n&3], width = value, n+1
		}
		if d.b[end] == ']' {
			i = end
			break
		}
		if i = end + 1; d.b[end] != ',' || d.b[i] <= ' ' {
			i = d.next(end, ']')
		}
	}
	if width < 2 {
		d.reject(tooFewOrdinates)
	} else if width > len(ordinates) {
		d.reject("a position has more than four numbers")
	} else {
		d.widths |= 1 << width
	}
	x, y := ordinates[0], ordinates[1]
	if d.swapAxes {
		x, y = y, x
	}
	// The built-in min and max pay for NaNs, which cannot occur here.
	if x < d.box.MinX {
		d.box.MinX = x
	}
	if x > d.box.MaxX {
		d.box.MaxX = x
	}
	if y < d.box.MinY {
		d.box.MinY = y
	}
	if y > d.box.MaxY {
		d.box.MaxY = y
	}
	wkb := binary.LittleEndian.AppendUint64(d.feature.WKB, math.Float64bits(x))
	wkb = binary.LittleEndian.AppendUint64(wkb, math.Float64bits(y))
	for _, value := range ordinates[2:d.width] {
		wkb = binary.LittleEndian.AppendUint64(wkb, math.Float64bits(value))
	}
	d.feature.WKB = wkb
	return i + 1
}

// unusualOrdinate reads whatever is not a plain decimal. A null is not given.
func (d *decoder) unusualOrdinate(i int) (value float64, end int, given bool) {
	var text []byte
	switch d.b[i] {
	case '[', '{':
		return 0, d.misshapen(i), true
	case '"':
		text, end = d.text(i)
		text = bytes.TrimSpace(text)
		d.repairs |= QuotedNumber
	default:
		var kind wordKind
		if kind, end = d.word(i); kind == nullWord {
			d.repairs |= NullOrdinate
			return 0, end, false
		}
		text = d.b[i:end]
	}
	value, ok := parseFloat(text)
	if !ok || math.IsNaN(value) || math.IsInf(value, 0) {
		d.reject("a coordinate is not a finite number")
		return 0, end, true
	}
	return value, end, true
}
