package geometry

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// MaxNesting is how deep geometry collections may nest in WKB.
const MaxNesting = 128

// Type is an ISO WKB type code: one of the seven kinds, plus 1000 for Z and 2000 for M.
type Type uint32

// The seven kinds of geometry.
const (
	Point Type = iota + 1
	LineString
	Polygon
	MultiPoint
	MultiLineString
	MultiPolygon
	GeometryCollection
)

const (
	withZ Type = 1000
	withM Type = 2000

	ewkbZ    = 0x80000000
	ewkbM    = 0x40000000
	ewkbSRID = 0x20000000
)

var kindNames = [...]string{"", "Point", "LineString", "Polygon", "MultiPoint", "MultiLineString", "MultiPolygon", "GeometryCollection"}

// Kind drops the dimensions from a type.
func (t Type) Kind() Type { return t % 1000 }

// HasZ reports whether positions have a height.
func (t Type) HasZ() bool { return t/1000&1 != 0 }

// HasM reports whether positions have a measure.
func (t Type) HasM() bool { return t >= withM }

// String names the type as GeoParquet does, such as "Polygon Z".
func (t Type) String() string {
	return kindNames[t.Kind()] + [...]string{"", " Z", " M", " ZM"}[t/1000]
}

// stride is the size of one position in bytes.
func (t Type) stride() int { return [...]int{16, 24, 24, 32}[t/1000&3] }

var errTruncated = errors.New("WKB ends early")

// A part is one geometry's header, with its positions if it has any, or one ring of a polygon.
type part struct {
	coords    []byte
	typ       Type
	count     uint32 // positions, rings or members
	ring      int32  // 0 for a geometry, 1 for a shell, more for holes
	bigEndian bool
}

// ordinate reads the number at a byte offset of the positions.
func (p part) ordinate(offset int) float64 {
	if p.bigEndian {
		return math.Float64frombits(binary.BigEndian.Uint64(p.coords[offset:]))
	}
	return math.Float64frombits(binary.LittleEndian.Uint64(p.coords[offset:]))
}

// walker is the one WKB parser. It checks every count against the bytes that
// remain, so its time is linear in its input whatever the counts claim.
type walker struct {
	rest []byte
	srid int
	// These are set if any part departs from little-endian ISO WKB.
	bigEndian, extended bool
}

func (w *walker) walk(visit func(part)) error {
	if err := w.geometry(0, 0, visit); err != nil {
		return err
	}
	if len(w.rest) > 0 {
		return fmt.Errorf("%d bytes follow the WKB", len(w.rest))
	}
	return nil
}

func (w *walker) geometry(depth int, want Type, visit func(part)) error {
	var p part
	if err := w.header(&p); err != nil {
		return err
	}
	kind := p.typ.Kind()
	if want != 0 && kind != want {
		return fmt.Errorf("WKB has a %s inside a Multi%s", kind, want)
	}
	if kind == Point {
		p.count = 1
	} else if !w.uint32(p.bigEndian, &p.count) {
		return errTruncated
	}
	if kind <= LineString && !w.positions(&p) {
		return errTruncated
	}
	visit(p)
	switch kind {
	case Point, LineString:
		return nil
	case Polygon:
		for range p.count {
			p.ring++
			if !w.uint32(p.bigEndian, &p.count) || !w.positions(&p) {
				return errTruncated
			}
			visit(p)
		}
		return nil
	case GeometryCollection:
		want = 0
	default:
		want = kind - MultiPoint + Point
	}
	if depth >= MaxNesting {
		return fmt.Errorf("WKB nests more than %d collections deep", MaxNesting)
	}
	for range p.count {
		if err := w.geometry(depth+1, want, visit); err != nil {
			return err
		}
	}
	return nil
}

func (w *walker) header(p *part) error {
	if len(w.rest) == 0 {
		return errTruncated
	}
	if w.rest[0] > 1 {
		return fmt.Errorf("not WKB: byte order mark is 0x%02x", w.rest[0])
	}
	p.bigEndian = w.rest[0] == 0
	w.rest = w.rest[1:]
	var code uint32
	if !w.uint32(p.bigEndian, &code) {
		return errTruncated
	}
	p.typ = Type(code &^ (ewkbZ | ewkbM | ewkbSRID))
	if kind := p.typ.Kind(); kind < Point || kind > GeometryCollection || p.typ >= 4000 {
		return fmt.Errorf("WKB type %d is not a point, line, polygon or collection of them", uint32(p.typ))
	}
	w.bigEndian = w.bigEndian || p.bigEndian
	if uint32(p.typ) == code {
		return nil
	}
	w.extended = true
	if code&ewkbZ != 0 && !p.typ.HasZ() {
		p.typ += withZ
	}
	if code&ewkbM != 0 && !p.typ.HasM() {
		p.typ += withM
	}
	if code&ewkbSRID != 0 {
		var srid uint32
		if !w.uint32(p.bigEndian, &srid) {
			return errTruncated
		}
		if w.srid == 0 {
			w.srid = int(int32(srid))
		}
	}
	return nil
}

func (w *walker) uint32(bigEndian bool, into *uint32) bool {
	if len(w.rest) < 4 {
		return false
	}
	if bigEndian {
		*into = binary.BigEndian.Uint32(w.rest)
	} else {
		*into = binary.LittleEndian.Uint32(w.rest)
	}
	w.rest = w.rest[4:]
	return true
}

func (w *walker) positions(p *part) bool {
	size := uint64(p.count) * uint64(p.typ.stride())
	if size > uint64(len(w.rest)) {
		return false
	}
	p.coords, w.rest = w.rest[:size], w.rest[size:]
	return true
}

// ISO returns any WKB or EWKB as little-endian ISO WKB: wkb itself if it already is.
func ISO(wkb []byte) ([]byte, error) {
	check := walker{rest: wkb}
	if err := check.walk(func(part) {}); err != nil || !check.bigEndian && !check.extended {
		return wkb, err
	}
	return reencode(make([]byte, 0, len(wkb)), wkb, func(dst []byte, typ Type) []byte {
		return binary.LittleEndian.AppendUint32(dst, uint32(typ))
	})
}

// AppendEWKB appends any WKB as PostGIS's little-endian extended WKB.
func AppendEWKB(dst, wkb []byte, srid int) ([]byte, error) {
	return reencode(dst, wkb, func(dst []byte, typ Type) []byte {
		code := uint32(typ.Kind())
		if typ.HasZ() {
			code |= ewkbZ
		}
		if typ.HasM() {
			code |= ewkbM
		}
		if srid == 0 {
			return binary.LittleEndian.AppendUint32(dst, code)
		}
		dst = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(dst, code|ewkbSRID), uint32(srid))
		srid = 0 // Only the outermost geometry states it.
		return dst
	})
}

func reencode(dst, wkb []byte, appendType func([]byte, Type) []byte) ([]byte, error) {
	w := walker{rest: wkb}
	err := w.walk(func(p part) {
		if p.ring == 0 {
			dst = appendType(append(dst, 1), p.typ)
		}
		if p.typ.Kind() != Point {
			dst = binary.LittleEndian.AppendUint32(dst, p.count)
		}
		dst = p.appendCoords(dst)
	})
	return dst, err
}

// appendCoords appends the positions in little-endian order.
func (p part) appendCoords(dst []byte) []byte {
	if !p.bigEndian {
		return append(dst, p.coords...)
	}
	for i := 0; i < len(p.coords); i += 8 {
		dst = binary.LittleEndian.AppendUint64(dst, binary.BigEndian.Uint64(p.coords[i:]))
	}
	return dst
}
