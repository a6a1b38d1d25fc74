package feature

import (
	"encoding/binary"

	"github.com/geoberg/geoberg/internal/geometry"
)

// The kinds of geometry that may have arcs. Geodatabases and GML use them also for shapes that have none.
const (
	CircularString geometry.Type = 8 + iota
	CompoundCurve
	CurvePolygon
	MultiCurve
	MultiSurface
)

var plainKinds = map[geometry.Type]geometry.Type{
	CompoundCurve: geometry.LineString, CurvePolygon: geometry.Polygon, MultiCurve: geometry.MultiLineString, MultiSurface: geometry.MultiPolygon,
}

// straighten appends WKB or EWKB with the plain kinds for those that may have arcs, which moves no point.
// It returns nil if the geometry is faulty, and an error if it has a part that no plain kind can hold.
func straighten(dst, wkb []byte) ([]byte, error) {
	s := straightener{rest: wkb, out: dst, order: binary.LittleEndian}
	if wkb[0] == 0 {
		s.order = binary.BigEndian
	}
	s.mark = wkb[0]
	if s.geometry(0); s.failed || len(s.rest) > 0 {
		return nil, s.err
	}
	return s.out, nil
}

// straightener has nothing left to read once it has failed, which ends every loop.
type straightener struct {
	rest, out []byte
	// mark stands for order, which all parts must have.
	mark   byte
	order  binary.ByteOrder
	failed bool
	err    error
}

func (s *straightener) fail() { s.rest, s.failed = nil, true }

func (s *straightener) take(size int) (taken []byte) {
	if size > len(s.rest) {
		s.fail()
		return nil
	}
	taken, s.rest = s.rest[:size], s.rest[size:]
	return taken
}

func (s *straightener) number() int {
	if taken := s.take(4); taken != nil {
		return int(s.order.Uint32(taken))
	}
	return 0
}

func (s *straightener) put(number int) {
	s.out = append(s.out, 0, 0, 0, 0)
	s.order.PutUint32(s.out[len(s.out)-4:], uint32(number))
}

// header reads one, and writes its plain form. The stride is the size of a position.
func (s *straightener) header() (kind geometry.Type, stride int) {
	const hasZ, hasM, hasSRID = 1 << 31, 1 << 30, 1 << 29
	if mark := s.take(1); mark == nil || mark[0] != s.mark {
		s.fail()
	}
	code := s.number()
	typ := geometry.Type(code &^ (hasZ | hasM | hasSRID))
	kind, stride = typ.Kind(), 16
	if typ.HasZ() || code&hasZ != 0 {
		stride += 8
	}
	if typ.HasM() || code&hasM != 0 {
		stride += 8
	}
	if plain, ok := plainKinds[kind]; ok {
		code -= int(kind - plain)
	} else if name := geometry.CurveNames[kind]; name != "" {
		s.err = geometry.CurveError(name)
		s.fail()
	}
	s.out = append(s.out, s.mark)
	if s.put(code); code&hasSRID != 0 {
		s.put(s.number())
	}
	return kind, stride
}

func (s *straightener) geometry(depth int) {
	kind, stride := s.header()
	switch {
	case depth > geometry.MaxNesting:
		s.fail()
	case kind == geometry.Point:
		s.out = append(s.out, s.take(stride)...)
	case kind == geometry.LineString || kind == CompoundCurve:
		s.line(kind, stride)
	default:
		count := s.number()
		for s.put(count); count > 0 && !s.failed; count-- {
			switch kind {
			case geometry.Polygon:
				s.line(geometry.LineString, stride)
			case CurvePolygon:
				s.line(s.innerKind(stride), stride)
			default:
				s.geometry(depth + 1)
			}
		}
	}
}

// innerKind reads the header of a part that has none in the plain form.
func (s *straightener) innerKind(stride int) geometry.Type {
	before := len(s.out)
	kind, own := s.header()
	if s.out = s.out[:before]; own != stride || kind != geometry.LineString && kind != CompoundCurve {
		s.fail()
	}
	return kind
}

// line writes a count and positions. Each part of a CompoundCurve starts where the one before has ended.
func (s *straightener) line(kind geometry.Type, stride int) {
	parts := 1
	if kind == CompoundCurve {
		parts = s.number()
	}
	s.put(0)
	start := len(s.out)
	for ; parts > 0 && !s.failed; parts-- {
		if kind == CompoundCurve && s.innerKind(stride) != geometry.LineString {
			s.fail()
		}
		positions := s.take(s.number() * stride)
		if len(s.out) > start && len(positions) > 0 && string(s.out[len(s.out)-stride:]) == string(positions[:stride]) {
			positions = positions[stride:]
		}
		s.out = append(s.out, positions...)
	}
	s.order.PutUint32(s.out[start-4:], uint32((len(s.out)-start)/stride))
}
