package geometry

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
)

// Sedona's own serialisation, in little-endian order:
//
//	1 byte   kind<<4 | dimensions<<1 | has SRID   (dimensions: 1 XY, 2 XYZ, 3 XYM, 4 XYZM)
//	3 bytes  SRID, big-endian
//	4 bytes  number of positions, or of a collection's members
//	         every position; or every member, each padded to 8 bytes
//	         the counts of parts, rings and positions, in the order WKB has them
const (
	sedonaHeader  = 8
	sedonaAlign   = 8
	sedonaMaxSRID = 1<<24 - 1
)

var errSedonaTruncated = errors.New("the Sedona geometry ends early")

// FromSedona converts Sedona's geometry serialisation to ISO WKB, and returns its SRID or 0.
func FromSedona(data []byte) (wkb []byte, srid int, err error) {
	r := sedonaReader{wkb: make([]byte, 0, len(data)+16)}
	size, err := r.geometry(data, 0)
	if err != nil {
		return nil, 0, err
	}
	if len(data)-size >= sedonaAlign {
		return nil, 0, fmt.Errorf("%d bytes follow the Sedona geometry", len(data)-size)
	}
	if data[0]&1 != 0 {
		srid = int(binary.BigEndian.Uint32(data) & sedonaMaxSRID)
	}
	return r.wkb, srid, nil
}

type sedonaReader struct {
	wkb            []byte
	coords, counts []byte
	dimensions     Type
	short          bool
}

// geometry converts the geometry that data starts with, and returns its size.
func (r *sedonaReader) geometry(data []byte, depth int) (int, error) {
	if len(data) < sedonaHeader {
		return 0, errSedonaTruncated
	}
	kind, dimensions := Type(data[0]>>4), Type(data[0]>>1&7)
	if kind < Point || kind > GeometryCollection || dimensions < 1 || dimensions > 4 {
		return 0, fmt.Errorf("not a Sedona geometry: it starts with 0x%02x", data[0])
	}
	r.dimensions = (dimensions - 1) * withZ
	count := binary.LittleEndian.Uint32(data[4:])
	if kind == GeometryCollection {
		return r.collection(data, count, depth)
	}
	size := uint64(count) * uint64(r.dimensions.stride())
	if size > uint64(len(data)-sedonaHeader) {
		return 0, errSedonaTruncated
	}
	r.coords, r.counts = data[sedonaHeader:][:size], data[sedonaHeader+size:]
	r.body(kind, count)
	if r.short || len(r.coords) > 0 {
		return 0, errors.New("the Sedona geometry's counts do not match its positions")
	}
	return len(data) - len(r.counts), nil
}

func (r *sedonaReader) collection(data []byte, members uint32, depth int) (int, error) {
	if depth >= MaxNesting {
		return 0, fmt.Errorf("the Sedona geometry nests more than %d collections deep", MaxNesting)
	}
	r.header(GeometryCollection)
	r.put(members)
	typeAt, end := len(r.wkb)-8, sedonaHeader
	for range members {
		memberAt := len(r.wkb)
		size, err := r.geometry(data[end:], depth+1)
		if err != nil {
			return 0, err
		}
		end = min(end+sedonaPadded(size), len(data))
		// Sedona calls every collection XY, while WKB gives it its members' dimensions.
		dimensions := (binary.LittleEndian.Uint32(r.wkb[typeAt:]) / 1000) | (binary.LittleEndian.Uint32(r.wkb[memberAt+1:]) / 1000)
		binary.LittleEndian.PutUint32(r.wkb[typeAt:], dimensions*1000+uint32(GeometryCollection))
	}
	return end, nil
}

func (r *sedonaReader) body(kind Type, positions uint32) {
	r.header(kind)
	switch {
	case kind == Point && positions == 0:
		for range r.dimensions.stride() / 8 {
			r.wkb = binary.LittleEndian.AppendUint64(r.wkb, math.Float64bits(math.NaN()))
		}
	case kind == Point:
		r.positions(1)
	case kind == LineString:
		r.positions(r.put(positions))
	case kind == Polygon && positions == 0:
		r.put(0)
	case kind == Polygon:
		r.rings()
	case kind == MultiPoint:
		for range r.put(positions) {
			r.body(Point, 1)
		}
	case kind == MultiLineString:
		for lines := r.put(r.count()); lines > 0 && !r.short; lines-- {
			r.body(LineString, r.count())
		}
	case kind == MultiPolygon:
		for polygons := r.put(r.count()); polygons > 0 && !r.short; polygons-- {
			r.header(Polygon)
			r.rings()
		}
	}
}

func (r *sedonaReader) rings() {
	for rings := r.put(r.count()); rings > 0 && !r.short; rings-- {
		r.positions(r.put(r.count()))
	}
}

func (r *sedonaReader) header(kind Type) {
	r.wkb = append(r.wkb, 1)
	r.put(uint32(kind + r.dimensions))
}

func (r *sedonaReader) put(n uint32) uint32 {
	r.wkb = binary.LittleEndian.AppendUint32(r.wkb, n)
	return n
}

func (r *sedonaReader) count() uint32 {
	if len(r.counts) < 4 {
		r.short = true
		return 0
	}
	n := binary.LittleEndian.Uint32(r.counts)
	r.counts = r.counts[4:]
	return n
}

func (r *sedonaReader) positions(n uint32) {
	size := uint64(n) * uint64(r.dimensions.stride())
	if size > uint64(len(r.coords)) {
		r.short = true
		return
	}
	r.wkb, r.coords = append(r.wkb, r.coords[:size]...), r.coords[size:]
}

func sedonaPadded(size int) int { return (size + sedonaAlign - 1) &^ (sedonaAlign - 1) }

// AppendSedona appends WKB in Sedona's geometry serialisation.
func AppendSedona(dst, wkb []byte, srid int) ([]byte, error) {
	if srid < 0 || srid > sedonaMaxSRID {
		return dst, fmt.Errorf("SRID %d does not fit Sedona's 24 bits", srid)
	}
	out := sedonaWriter{data: dst, base: len(dst), srid: uint32(srid)}
	w := walker{rest: wkb}
	if err := w.walk(out.add); err != nil {
		return dst, err
	}
	out.finish()
	if out.inCollection {
		out.pad()
	}
	return out.data, out.err
}

type sedonaWriter struct {
	data         []byte
	base         int // where the whole value starts in data
	srid         uint32
	inCollection bool
	err          error

	// The rest describes the geometry being written, which is never a collection.
	typ       Type
	start     int
	positions uint32
	members   uint32 // those of a multi-geometry that are still to come
	counts    []byte
}

func (s *sedonaWriter) add(p part) {
	kind := p.typ.Kind()
	switch {
	case p.ring > 0:
	case s.members > 0:
		s.members--
	default:
		s.begin(p)
		if kind == Point && math.IsNaN(p.ordinate(0)) || kind == GeometryCollection || kind == Polygon && p.count == 0 {
			return
		}
	}
	if kind != Point && kind != MultiPoint && s.typ.Kind() != LineString {
		s.counts = binary.LittleEndian.AppendUint32(s.counts, p.count)
	}
	if len(p.coords) == 0 {
		return
	}
	if p.typ/1000 != s.typ/1000 {
		s.err = fmt.Errorf("a %s inside a %s has no Sedona form", p.typ, s.typ)
	}
	s.positions += p.count
	s.data = p.appendCoords(s.data)
}

func (s *sedonaWriter) begin(p part) {
	s.finish()
	s.pad()
	kind := p.typ.Kind()
	s.typ, s.start, s.positions = p.typ, len(s.data), 0
	dimensions := p.typ/1000 + 1
	if kind == GeometryCollection {
		s.inCollection, s.positions, dimensions = true, p.count, 1
	} else if kind >= MultiPoint {
		s.members = p.count
	}
	first := uint32(kind<<4|dimensions<<1) | min(s.srid, 1)
	s.data = append(binary.BigEndian.AppendUint32(s.data, first<<24|s.srid), 0, 0, 0, 0)
}

func (s *sedonaWriter) finish() {
	if s.typ != 0 {
		binary.LittleEndian.PutUint32(s.data[s.start+4:], s.positions)
		s.data, s.counts = append(s.data, s.counts...), s.counts[:0]
	}
}

func (s *sedonaWriter) pad() {
	size := len(s.data) - s.base
	s.data = append(s.data, make([]byte, sedonaPadded(size)-size)...)
}
