package geojson

import (
	"bytes"
	"encoding/binary"
	"math"

	"github.com/geoberg/geoberg/internal/feature"
)

const tooFewOrdinates = "a position has fewer than two numbers"

// maxRun keeps the scheduler from waiting long for assembly code, which it cannot interrupt.
const maxRun = 4096

// positions appends from one to most of the positions that start at i, and returns the end of the last.
func (d *decoder) positions(i, most int) (end, n int) {
	const size = 16
	if wkb := d.feature.WKB; readsPlain && d.width == 2 && !d.swapAxes {
		if written, end := readPlain(wkb[len(wkb):min(len(wkb)+most*size, cap(wkb))], d.b[i:]); written > 0 {
			d.feature.WKB = d.feature.WKB[:len(wkb)+written]
			d.widths |= 1 << 2
			return i + end, written / size
		}
	}
	return d.position(i), 1
}

// position appends one position to the WKB, d.width ordinates wide.
func (d *decoder) position(i int) int {
	if d.b[i] != '[' {
		return d.misshapen(i)
	}
	if d.width == 2 {
		if x, comma := d.decimal(i+1, &d.wholeParts[0]); comma > i+1 && d.b[comma] == ',' {
			second := d.space(comma + 1)
			if y, end := d.decimal(second, &d.wholeParts[1]); end > second && d.b[end] == ']' {
				d.widths |= 1 << 2
				d.appendXY(x, y)
				return end + 1
			}
		}
	}
	return d.ordinates(i)
}

// ordinates reads a position that is not just two plain numbers.
func (d *decoder) ordinates(i int) int {
	var ordinates [4]float64
	width := 0
	i = d.space(i + 1)
	for n := 0; d.b[i] != ']'; n++ {
		value, end := d.decimal(i, &d.wholeParts[n&3])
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
	d.appendXY(ordinates[0], ordinates[1])
	for _, value := range ordinates[2:d.width] {
		d.feature.WKB = binary.LittleEndian.AppendUint64(d.feature.WKB, math.Float64bits(value))
	}
	return i + 1
}

func (d *decoder) appendXY(x, y float64) {
	if d.swapAxes {
		x, y = y, x
	}
	wkb := binary.LittleEndian.AppendUint64(d.feature.WKB, math.Float64bits(x))
	d.feature.WKB = binary.LittleEndian.AppendUint64(wkb, math.Float64bits(y))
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
		d.repairs |= feature.QuotedNumber
	default:
		var kind wordKind
		if kind, end = d.word(i); kind == nullWord {
			d.repairs |= feature.NullOrdinate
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
