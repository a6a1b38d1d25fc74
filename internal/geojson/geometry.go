package geojson

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
)

// tally is what writing coordinates finds out.
type tally struct {
	repairs feature.Repairs
	// widths has bit n set if some position has n ordinates.
	widths uint8
}

// rootGeometry writes the geometry at i as WKB. The width of its positions must be known before
// the first is written, so it assumes that of the last geometry, and starts again if that was wrong.
func (d *decoder) rootGeometry(i int) (end int) {
	f := &d.feature
	for {
		f.WKB, f.GeometryMembers = f.WKB[:0], f.GeometryMembers[:0]
		d.tally, d.geometries, d.geometryBBox = tally{}, 0, 0
		end = d.geometry(i, 0)
		width := max(bits.Len8(d.widths)-1, 2)
		if width == d.width {
			break
		}
		d.width = width
	}
	if bits.OnesCount8(d.widths) > 1 {
		d.repairs |= feature.ZFilled
	}
	var extent geometry.Extent
	if d.problem == "" {
		if err := extent.Measure(f.WKB); err != nil {
			d.reject(err.Error())
		}
	}
	f.Box, f.Repairs, f.RawGeometry = extent.Box, d.repairs, d.b[i:end]
	return end
}

func (d *decoder) geometry(i, depth int) int {
	if d.b[i] != '{' {
		d.reject("a geometry is not an object")
		return d.skip(i)
	}
	if depth >= MaxDepth/2 {
		fail(i, shallower)
	}
	f := &d.feature
	ordinal, wkbStart, before := d.geometries, len(f.WKB), d.tally
	d.geometries++
	var (
		set            memberSet
		stated, wrote  kind
		coordinates    int
		guessedProblem string
	)
	wanted := typeMember | coordinatesMember | geometriesMember | crsMember
	if depth == 0 {
		wanted |= bboxMember | d.bareMembers
	}
	if d.inPlace {
		wanted |= scopeMember
	}
	for i = d.space(i + 1); d.b[i] != '}'; i = d.next(i, '}') {
		m, value := d.member(i, wanted, &set)
		switch m {
		case typeMember:
			stated, i = d.kind(value)
		case coordinatesMember:
			if coordinates, wrote = value, stated; !stated.isGeometry() || stated == geometryCollection {
				wrote = d.guessKind(value)
			}
			problem := d.problem
			i = d.coordinates(value, wrote)
			guessedProblem, d.problem = d.problem, problem
		case geometriesMember:
			wrote, i = geometryCollection, d.collection(value, depth)
		case crsMember:
			i = d.geometryCRS(value)
		case bboxMember:
			d.geometryBBox, i = value, d.skip(value)
		case foreign:
			f.GeometryMembers = strconv.AppendInt(append(f.GeometryMembers, '['), int64(ordinal), 10)
			f.GeometryMembers, i = d.keepMember(append(f.GeometryMembers, ",{"...), i)
			f.GeometryMembers = append(f.GeometryMembers[:len(f.GeometryMembers)-1], "}],"...)
		default:
			i = d.skip(value)
		}
	}
	switch body := set.seen & (coordinatesMember | geometriesMember); {
	case !stated.isGeometry():
		d.reject(untypedProblem(stated, f.GeometryMembers))
	case stated == geometryCollection && body != geometriesMember:
		d.reject("a GeometryCollection must have geometries and no coordinates")
	case stated != geometryCollection && body != coordinatesMember:
		d.reject("a " + kindNames[stated] + " must have coordinates and no geometries")
	case stated != wrote:
		f.WKB, d.tally, d.lastKind = f.WKB[:wkbStart], before, stated
		d.coordinates(coordinates, stated)
	default:
		d.reject(guessedProblem)
	}
	return i + 1
}

func untypedProblem(stated kind, members []byte) string {
	if stated != untyped {
		return "the geometry's type is not a geometry type"
	}
	for _, name := range []string{`{"x":`, `{"rings":`, `{"paths":`, `{"points":`} {
		if bytes.Contains(members, []byte(name)) {
			return "this is Esri JSON, not GeoJSON; ask the service for f=geojson, or convert it with ogr2ogr"
		}
	}
	return "the geometry has no type"
}

// guessKind serves coordinates that come before their type, by their depth and by what came last.
func (d *decoder) guessKind(i int) kind {
	depth := 0
	for ; d.b[i] == '[' && depth < 4; i = d.space(i + 1) {
		depth++
	}
	if depth == 2 && d.lastKind == multiPoint || depth == 3 && d.lastKind == multiLineString {
		return d.lastKind
	}
	return [...]kind{point, point, lineString, polygon, multiPolygon}[depth]
}

func (d *decoder) header(k kind) {
	code := uint32(k) + [...]uint32{3: 1000, 4: 3000}[d.width]
	if d.inPlace && d.meaning.measured && d.width == 3 {
		code = uint32(geometry.Type(k).With(false, true))
	}
	d.feature.WKB = binary.LittleEndian.AppendUint32(append(d.feature.WKB, 1), code)
}

// openCount leaves room for a count, which setCount fills in.
func (d *decoder) openCount() int {
	d.feature.WKB = append(d.feature.WKB, 0, 0, 0, 0)
	return len(d.feature.WKB) - 4
}

func (d *decoder) setCount(at, n int) {
	binary.LittleEndian.PutUint32(d.feature.WKB[at:at+4:at+4], uint32(n))
}

func (d *decoder) collection(i, depth int) int {
	if d.b[i] != '[' {
		d.reject("geometries is not an array")
		return d.skip(i)
	}
	d.header(geometryCollection)
	count, n := d.openCount(), 0
	for i = d.space(i + 1); d.b[i] != ']'; n++ {
		i = d.next(d.geometry(i, depth+1), ']')
	}
	d.setCount(count, n)
	return i + 1
}

func (d *decoder) misshapen(i int) int {
	d.reject("the coordinates are not nested as the geometry's type requires")
	return d.skip(i)
}

func (d *decoder) coordinates(i int, k kind) int {
	if d.b[i] != '[' {
		return d.misshapen(i)
	}
	d.header(k)
	switch k {
	case point:
		if end := d.space(i + 1); d.b[end] == ']' {
			for range d.width {
				d.feature.WKB = binary.LittleEndian.AppendUint64(d.feature.WKB, geometry.EmptyOrdinate)
			}
			return end + 1
		}
		end, _ := d.positions(i, 1)
		return end
	case lineString:
		end, n := d.path(i, false)
		if n == 1 {
			d.reject("a line has only one position")
		}
		return end
	case polygon:
		return d.rings(i)
	}
	count, n := d.openCount(), 0
	for i = d.space(i + 1); d.b[i] != ']'; n++ {
		if k == multiPoint {
			d.header(point)
			i, _ = d.positions(i, 1)
		} else {
			i = d.coordinates(i, k-multiPoint+point)
		}
		i = d.next(i, ']')
	}
	d.setCount(count, n)
	return i + 1
}

func (d *decoder) rings(i int) int {
	count, n := d.openCount(), 0
	for i = d.space(i + 1); d.b[i] != ']'; n++ {
		end, positions := d.path(i, true)
		i = d.next(end, ']')
		if positions == 0 && n == 0 && d.b[i] == ']' {
			// GEOS spells an empty polygon [[]].
			d.feature.WKB = d.feature.WKB[:count+4]
			break
		}
		if positions < 4 {
			d.reject("a ring has fewer than three corners")
		}
	}
	d.setCount(count, n)
	return i + 1
}

func (d *decoder) path(i int, ring bool) (end, n int) {
	if d.b[i] != '[' {
		return d.misshapen(i), 0
	}
	count := d.openCount()
	for i = d.space(i + 1); d.b[i] != ']'; {
		end, read := d.positions(i, maxRun)
		i, n = d.next(end, ']'), n+read
	}
	if wkb, size := d.feature.WKB, 8*d.width; ring && len(wkb) >= count+4+size {
		first, last := (*[16]byte)(wkb[count+4:]), (*[16]byte)(wkb[len(wkb)-size:])
		if floatAt(first[:]) != floatAt(last[:]) || floatAt(first[8:]) != floatAt(last[8:]) {
			d.feature.WKB = append(wkb, wkb[count+4:][:size]...)
			d.repairs |= feature.RingClosed
			n++
		}
	}
	d.setCount(count, n)
	return i + 1, n
}

func floatAt(b []byte) float64 { return math.Float64frombits(binary.LittleEndian.Uint64(b)) }
