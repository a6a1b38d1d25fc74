// Package wkt turns the geometries that tables hold as text into WKB, without allocating.
package wkt

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
)

// Append appends WKT, EWKT or hexadecimal WKB as WKB or EWKB. The SRID is the one before EWKT, or 0.
func Append(dst, text []byte) (_ []byte, srid int, err error) {
	text = bytes.TrimSpace(text)
	if digits, ok := cutHex(text); ok {
		wkb, err := hex.AppendDecode(dst, digits)
		if err != nil {
			return dst, 0, errors.New("its geometry starts as hexadecimal WKB, and is cut off or has other characters")
		}
		return wkb, 0, nil
	}
	p := parser{wkb: dst}
	srid, p.rest = cutSRID(text)
	if p.geometry(0); p.peek() != 0 || len(p.rest) > 0 {
		p.expected("its end")
	}
	if p.err != nil {
		return dst, 0, p.err
	}
	return p.wkb, srid, nil
}

// Begins reports whether a text begins as one that Append reads, or as a curve.
func Begins(text []byte) bool {
	text = bytes.TrimSpace(text)
	if digits, ok := cutHex(text); ok {
		var start [9]byte
		_, err := hex.Decode(start[:], digits[:2*len(start)])
		code := binary.BigEndian.Uint32(start[1:])
		if start[0] == 1 {
			code = binary.LittleEndian.Uint32(start[1:])
		}
		const ewkbFlags = 0xe0000000
		typ := geometry.Type(code &^ ewkbFlags)
		return err == nil && typ < 4000 && (typ.Kind() >= geometry.Point && typ.Kind() <= geometry.GeometryCollection || geometry.CurveNames[typ.Kind()] != "")
	}
	var p parser
	_, p.rest = cutSRID(text)
	kind, _ := p.tag()
	return kind != 0 && (p.peek() == '(' || p.empty())
}

// cutHex also takes the prefixes of PostgreSQL's bytea and of SQL's literals.
func cutHex(text []byte) (digits []byte, ok bool) {
	const shortest = 2 * 9
	if len(text) > 2 && (text[0] == '\\' || text[0] == '0') && text[1] == 'x' {
		text = text[2:]
	}
	return text, len(text) >= shortest && text[0] == '0' && (text[1] == '0' || text[1] == '1')
}

func cutSRID(text []byte) (srid int, rest []byte) {
	if rest, ok := cutWord(text, "SRID="); ok {
		if code, size := feature.CutFloat(rest); size > 0 && size < len(rest) && rest[size] == ';' && code == float64(int32(code)) {
			return max(int(code), 0), rest[size+1:]
		}
	}
	return 0, text
}

func cutWord(text []byte, word string) (rest []byte, ok bool) {
	if len(text) >= len(word) && text[0]|0x20 == word[0]|0x20 && strings.EqualFold(string(text[:len(word)]), word) {
		return text[len(word):], true
	}
	return text, false
}

// parser has nothing left to read after a fault, which ends every loop.
type parser struct {
	rest, wkb []byte
	err       error
	// dimensions is the Z and M of every part, and width their ordinates. The first tag or position sets them.
	dimensions geometry.Type
	width      int
}

func (p *parser) fail(err error) {
	if p.rest = nil; p.err == nil {
		p.err = err
	}
}

func (p *parser) expected(what string) {
	if p.err != nil {
		return
	}
	if len(p.rest) == 0 {
		p.fail(errors.New("its WKT is cut off, as a spreadsheet does to a cell of over 32,767 characters"))
		return
	}
	p.fail(fmt.Errorf("its geometry is not WKT: expected %s, found %+q", what, p.rest[:min(len(p.rest), 24)]))
}

func isSpace(c byte) bool { return c <= ' ' && (c == ' ' || c == '\t' || c == '\n' || c == '\r') }

// peek passes white space, and returns the next byte or 0.
func (p *parser) peek() byte {
	for ; len(p.rest) > 0; p.rest = p.rest[1:] {
		if c := p.rest[0]; !isSpace(c) {
			return c
		}
	}
	return 0
}

func (p *parser) take(c byte) bool {
	if p.peek() != c {
		return false
	}
	p.rest = p.rest[1:]
	return true
}

func (p *parser) need(c byte) {
	if !p.take(c) {
		p.expected("'" + string(c) + "'")
	}
}

func (p *parser) word(word string) (ok bool) {
	p.peek()
	p.rest, ok = cutWord(p.rest, word)
	return ok
}

func (p *parser) empty() bool { return p.peek()|0x20 == 'e' && p.word("EMPTY") }

var kindNames = func() (names [geometry.GeometryCollection + 1]string) {
	for kind := range names {
		names[kind] = geometry.Type(kind).String()
	}
	return names
}()

// tag reads a kind and any dimensions after it. The kind is 0 if there is none.
func (p *parser) tag() (kind, dimensions geometry.Type) {
	p.peek()
	for k := geometry.Point; k <= geometry.GeometryCollection && kind == 0; k++ {
		if rest, ok := cutWord(p.rest, kindNames[k]); ok {
			p.rest = rest
			kind = k
		}
	}
	if kind == 0 {
		for code, name := range geometry.CurveNames {
			if kind == 0 && p.word(name) {
				kind = code
			}
		}
	}
	if kind == 0 || p.peek() == '(' {
		return kind, 0
	}
	z := p.word("Z")
	return kind, dimensions.With(z, p.word("M"))
}

func (p *parser) geometry(depth int) {
	kind, dimensions := p.tag()
	switch {
	case kind == 0:
		p.expected("a type such as POINT")
	case kind == feature.CircularString || kind > feature.MultiSurface:
		p.fail(geometry.CurveError(geometry.CurveNames[kind]))
	case depth >= geometry.MaxNesting:
		p.fail(fmt.Errorf("its WKT nests more than %d collections deep", geometry.MaxNesting))
	case p.width == 0:
		p.settleDimensions(dimensions)
	case dimensions != 0 && dimensions != p.dimensions:
		p.fail(errors.New("the parts of its WKT have different dimensions"))
	}
	if p.err == nil {
		p.body(kind, depth)
	}
}

// settleDimensions counts the first position's ordinates unless a tag says them, as PostGIS leaves the Z out of its tags.
func (p *parser) settleDimensions(tagged geometry.Type) {
	ahead := parser{rest: p.rest}
	for tagged == 0 && ahead.peek() != 0 {
		if ahead.peek()-'0' <= 9 {
			count := ahead.countOrdinates()
			tagged = tagged.With(count >= 3, count >= 4)
			break
		}
		var kind geometry.Type
		if ahead.peek() > '9' {
			kind, tagged = ahead.tag()
		}
		if kind == 0 {
			ahead.rest = ahead.rest[1:]
		}
	}
	if p.dimensions, p.width = tagged, 2; tagged.HasZ() {
		p.width++
	}
	if tagged.HasM() {
		p.width++
	}
}

// countOrdinates passes the rest of a position, without reading its numbers.
func (p *parser) countOrdinates() (count int) {
	for c := p.peek(); c > ' ' && c != ',' && c != ')'; c = p.peek() {
		end := 0
		for end < len(p.rest) && p.rest[end] > ' ' && p.rest[end] != ',' && p.rest[end] != ')' {
			end++
		}
		p.rest, count = p.rest[end:], count+1
	}
	return count
}

func (p *parser) body(kind geometry.Type, depth int) {
	p.wkb = geometry.AppendHeader(p.wkb, kind+p.dimensions)
	switch kind {
	case geometry.Point:
		p.point(depth > 0)
	case geometry.LineString:
		p.list(p.position)
	case geometry.Polygon:
		p.list(func() { p.list(p.position) })
	case geometry.GeometryCollection:
		p.list(func() { p.geometry(depth + 1) })
	case feature.CompoundCurve, feature.CurvePolygon, feature.MultiCurve:
		p.list(func() { p.member(geometry.LineString, depth+1) })
	case feature.MultiSurface:
		p.list(func() { p.member(geometry.Polygon, depth+1) })
	default:
		p.list(func() { p.body(kind-geometry.MultiPoint+geometry.Point, depth+1) })
	}
}

// member reads a part of a curve, which has a tag unless it is of the usual kind.
func (p *parser) member(usual geometry.Type, depth int) {
	if c := p.peek(); c == '(' || c|0x20 == 'e' {
		p.body(usual, depth)
	} else {
		p.geometry(depth)
	}
}

// point may go without brackets inside a MultiPoint.
func (p *parser) point(nested bool) {
	switch {
	case p.empty():
		for range p.width {
			p.wkb = binary.LittleEndian.AppendUint64(p.wkb, geometry.EmptyOrdinate)
		}
	case nested && p.peek() != '(':
		p.position()
	default:
		p.need('(')
		p.position()
		p.need(')')
	}
}

func (p *parser) list(element func()) {
	at, count := len(p.wkb), uint32(0)
	if p.wkb = append(p.wkb, 0, 0, 0, 0); p.empty() {
		return
	}
	p.need('(')
	for more := p.err == nil; more; more = p.take(',') {
		element()
		count++
	}
	p.need(')')
	binary.LittleEndian.PutUint32(p.wkb[at:], count)
}

func (p *parser) position() {
	rest, wkb := p.rest, p.wkb
	for i := range p.width {
		before := len(rest)
		for len(rest) > 0 && isSpace(rest[0]) {
			rest = rest[1:]
		}
		value, size := cutOrdinate(rest)
		if size == 0 || i > 0 && len(rest) == before {
			p.rest = rest
			p.expected("a number")
			return
		}
		wkb, rest = binary.LittleEndian.AppendUint64(wkb, math.Float64bits(value)), rest[size:]
	}
	p.rest, p.wkb = rest, wkb
}

// cutOrdinate also reads the NaN that stands for a missing Z or M.
func cutOrdinate(text []byte) (value float64, size int) {
	if value, size = feature.CutFloat(text); size == 0 {
		if _, ok := cutWord(text, "NaN"); ok {
			return math.Float64frombits(geometry.EmptyOrdinate), len("NaN")
		}
	}
	return value, size
}
