package geojson

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"slices"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
)

var errMalformedWKB = errors.New("malformed WKB")

// geometryEncoder consumes WKB. After a fault it reads zeros, which end every loop.
type geometryEncoder struct {
	wkb        []byte
	err        error
	members    map[int][]byte
	geometries int
}

// AppendGeometry appends little-endian ISO WKB as a GeoJSON geometry, with the members that extra holds for it.
// GeoJSON has no place for an M without a Z, which is left out.
func AppendGeometry(dst, wkb []byte, extra *ParsedExtra) ([]byte, error) {
	e := geometryEncoder{wkb: wkb, members: extra.geometryMembers}
	dst = e.geometry(dst, 0)
	if extra.GeometryBBox && e.err == nil {
		dst = CloseList(AppendBBox(append(dst[:len(dst)-1], ','), wkb), '}')
	}
	return dst, e.err
}

// AppendFeature appends a feature's id, properties, foreign members and geometry, which is null if it has no WKB.
func AppendFeature(dst []byte, f *feature.Feature) (_ []byte, err error) {
	dst = append(dst, `{"type":"Feature",`...)
	if f.ID.Kind != feature.Absent {
		dst = append(AppendValue(append(dst, `"id":`...), f.ID), ',')
	}
	dst = append(dst, `"properties":{`...)
	for _, p := range f.Properties {
		dst = append(AppendValue(append(AppendString(dst, p.Key.Name), ':'), p.Value), ',')
	}
	dst = append(append(append(CloseList(dst, '}'), ','), f.Members...), `"geometry":`...)
	if len(f.WKB) == 0 {
		return append(dst, "null}"...), nil
	}
	dst, err = AppendGeometry(dst, f.WKB, &ParsedExtra{})
	return append(dst, '}'), err
}

// AppendBBox appends a bbox member and a comma, unless the geometry has no box.
func AppendBBox(dst, wkb []byte) []byte {
	extent, err := geometry.Bounds(wkb)
	if err != nil || extent.IsEmpty() {
		return dst
	}
	dst = append(dst, `"bbox":[`...)
	for _, edge := range [...]float64{extent.MinX, extent.MinY, extent.MaxX, extent.MaxY} {
		dst = append(feature.AppendFloat(dst, edge), ',')
	}
	return append(CloseList(dst, ']'), ',')
}

func (e *geometryEncoder) take(n int) []byte {
	if len(e.wkb) < n || e.err != nil {
		e.err = errMalformedWKB
		return make([]byte, n)
	}
	taken := e.wkb[:n]
	e.wkb = e.wkb[n:]
	return taken
}

func (e *geometryEncoder) count() int {
	n := int(binary.LittleEndian.Uint32(e.take(4)))
	if n > len(e.wkb)/4 {
		e.err = errMalformedWKB
		return 0
	}
	return n
}

func (e *geometryEncoder) header() (kind, geometry.Type) {
	code := geometry.Type(binary.LittleEndian.Uint32(e.take(5)[1:]))
	if code.Kind() < geometry.Point || code.Kind() > geometry.GeometryCollection {
		e.err = errMalformedWKB
		return lineString, geometry.LineString
	}
	return kind(code.Kind()), code
}

func (e *geometryEncoder) geometry(dst []byte, depth int) []byte {
	k, code := e.header()
	dst = append(append(append(dst, `{"type":"`...), kindNames[k]...), `",`...)
	if e.members != nil {
		dst = append(dst, e.members[e.geometries]...)
		e.geometries++
	}
	if k != geometryCollection {
		return append(e.coordinates(append(dst, `"coordinates":`...), k, code), '}')
	}
	if depth > geometry.MaxNesting {
		e.err = errMalformedWKB
	}
	dst = append(dst, `"geometries":[`...)
	for range e.count() {
		dst = append(e.geometry(dst, depth+1), ',')
	}
	return append(CloseList(dst, ']'), '}')
}

func (e *geometryEncoder) coordinates(dst []byte, k kind, code geometry.Type) []byte {
	if k == point {
		if len(e.wkb) >= 16 && math.IsNaN(floatAt(e.wkb)) && math.IsNaN(floatAt(e.wkb[8:])) {
			e.take(8 * widthOf(code))
			return append(dst, "[]"...)
		}
		dst = e.positions(dst, 1, code)
		return dst[:len(dst)-1]
	}
	dst = append(dst, '[')
	n := e.count()
	if k == lineString {
		return CloseList(e.positions(dst, n, code), ']')
	}
	for range n {
		partKind, partCode := lineString, code
		if k != polygon {
			if partKind, partCode = e.header(); partKind != k-multiPoint+point {
				e.err = errMalformedWKB
				break
			}
		}
		dst = append(e.coordinates(dst, partKind, partCode), ',')
	}
	return CloseList(dst, ']')
}

func widthOf(code geometry.Type) int {
	width := 2
	if code.HasZ() {
		width++
	}
	if code.HasM() {
		width++
	}
	return width
}

// positions appends n positions, each followed by a comma.
func (e *geometryEncoder) positions(dst []byte, n int, code geometry.Type) []byte {
	width := widthOf(code)
	if n*8*width > len(e.wkb) || e.err != nil {
		e.err = errMalformedWKB
		return append(dst, ',')
	}
	data, start := e.take(n*8*width), len(dst)
	closes := n > 2 && bytes.Equal(data[:8*width], data[len(data)-8*width:])
	if closes {
		data = data[:len(data)-8*width]
	}
	for ; len(data) > 0; data = data[8*width:] {
		dst = slices.Grow(dst, 4*feature.FloatRoom)
		text := (*[4 * feature.FloatRoom]byte)(dst[len(dst):cap(dst)])
		text[0] = '['
		end := e.ordinate(text, e.ordinate(text, 1, floatAt(data)), floatAt(data[8:]))
		// JTS writes NaN for a missing Z.
		for i := 2; i < width && code.HasZ() && math.Abs(floatAt(data[8*i:])) <= math.MaxFloat64; i++ {
			end = e.ordinate(text, end, floatAt(data[8*i:]))
		}
		text[end-1], text[end] = ']', ','
		dst = dst[:len(dst)+end+1]
	}
	if closes {
		dst = append(dst, dst[start:start+bytes.IndexByte(dst[start:], ']')+2]...)
	}
	return dst
}

// ordinate puts a number and a comma at a place in text, and returns their end.
func (e *geometryEncoder) ordinate(text *[4 * feature.FloatRoom]byte, at int, value float64) int {
	if !(math.Abs(value) <= math.MaxFloat64) {
		e.err, value = geometry.ErrNotFinite, 0
	}
	at += feature.PutFloat((*[feature.FloatRoom]byte)(text[at:]), value)
	text[at] = ','
	return at + 1
}
