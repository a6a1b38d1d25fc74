package geometry

import (
	"encoding/binary"
	"math"
)

// Extent is what one pass over a geometry learns. A range with no values has its minimum above its maximum.
type Extent struct {
	Box
	MinZ, MaxZ, MinM, MaxM float64
	Type                   Type
	// SRID is the one that the bytes state, or 0.
	SRID int
	// Extended is set for EWKB that is not also ISO WKB.
	Extended bool
	// HasNaN is set if an x or y is NaN, other than in an empty point. The box leaves those values out.
	HasNaN bool
}

// EmptyExtent holds nothing, and is where a union starts.
func EmptyExtent() Extent { return emptyExtent }

var emptyExtent = Extent{Box: EmptyBox(), MinZ: math.Inf(1), MaxZ: math.Inf(-1), MinM: math.Inf(1), MaxM: math.Inf(-1)}

// Bounds returns the planar extent of ISO WKB or EWKB in either byte order. It allocates only for an error.
func Bounds(wkb []byte) (extent Extent, err error) {
	err = extent.Measure(wkb)
	return extent, err
}

// Measure is Bounds in place, for loops in which copying an Extent would cost as much as measuring it.
func (e *Extent) Measure(wkb []byte) error {
	*e = emptyExtent
	if typ, coords := onlyPart(wkb); coords != nil && widenBox(&e.Box, coords) {
		e.Type = typ
		return nil
	}
	w := walker{rest: wkb}
	if err := w.walk(e.add); err != nil {
		*e = emptyExtent
		return err
	}
	e.SRID, e.Extended = w.srid, w.extended
	return nil
}

// onlyPart spares the walk for the usual geometries: it returns the positions of a flat,
// little-endian point, line or polygon without holes, and nil for anything else.
func onlyPart(wkb []byte) (typ Type, coords []byte) {
	const point, line, polygon = 5, 9, 13
	if len(wkb) < point+16 || wkb[0] != 1 {
		return 0, nil
	}
	word := func(at int) uint64 { return uint64(binary.LittleEndian.Uint32(wkb[at:])) }
	switch typ, size := Type(word(1)), uint64(len(wkb)); {
	case typ == Polygon && word(5) == 1 && size == polygon+16*word(9):
		return typ, wkb[polygon:]
	case typ == LineString && size == line+16*word(5):
		return typ, wkb[line:]
	case typ == Point && size == point+16:
		return typ, wkb[point:]
	}
	return 0, nil
}

func (e *Extent) add(p part) {
	if e.Type == 0 {
		e.Type = p.typ
	}
	if len(p.coords) == 0 {
		return
	}
	if p.typ < withZ && !p.bigEndian && widenBox(&e.Box, p.coords) {
		return
	}
	stride := p.typ.stride()
	for at := 0; at < len(p.coords); at += stride {
		x, y := p.ordinate(at), p.ordinate(at+8)
		if math.IsNaN(x) || math.IsNaN(y) {
			emptyPoint := p.typ.Kind() == Point && math.IsNaN(x) && math.IsNaN(y)
			e.HasNaN = e.HasNaN || !emptyPoint
		}
		widen(&e.MinX, &e.MaxX, x)
		widen(&e.MinY, &e.MaxY, y)
		if p.typ.HasZ() {
			widen(&e.MinZ, &e.MaxZ, p.ordinate(at+16))
		}
		if p.typ.HasM() {
			widen(&e.MinM, &e.MaxM, p.ordinate(at+stride-8))
		}
	}
}

// widen ignores NaN.
func widen(low, high *float64, v float64) {
	if v < *low {
		*low = v
	}
	if v > *high {
		*high = v
	}
}
