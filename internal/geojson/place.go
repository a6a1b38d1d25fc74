package geojson

import (
	"bytes"
	"cmp"
	"encoding/json"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
)

// JSON-FG gives a feature a place: its geometry in any system. The geometry member is then null, or a copy in WGS 84.

// placeScope has the members that say how to read a place, as `"name":value,`. A collection,
// a feature and the place itself may each have them, and the innermost counts.
type placeScope struct{ coordRefSys, measures string }

func (s placeScope) within(outer placeScope) placeScope {
	return placeScope{cmp.Or(s.coordRefSys, outer.coordRefSys), cmp.Or(s.measures, outer.measures)}
}

// note takes any compact member.
func (s *placeScope) note(member []byte, known *placeMeaning) {
	intern := func(last string) string {
		if string(member) == last {
			return last
		}
		return string(member)
	}
	if bytes.HasPrefix(member, []byte(`"coordRefSys":`)) {
		s.coordRefSys = intern(known.coordRefSys)
	} else if bytes.HasPrefix(member, []byte(`"measures":{"`)) && bytes.Contains(member, []byte(`"enabled":`)) {
		s.measures = intern(known.measures)
	}
}

// placeMeaning is what the last scope said.
type placeMeaning struct {
	placeScope
	srid                 int
	northFirst, measured bool
}

func (m *placeMeaning) read(scope placeScope) {
	if scope == m.placeScope {
		return
	}
	*m = placeMeaning{placeScope: scope}
	var members struct {
		CoordRefSys json.RawMessage
		Measures    struct{ Enabled bool }
	}
	_ = json.Unmarshal(CloseList([]byte("{"+scope.coordRefSys+scope.measures), '}'), &members) // What is not as JSON-FG has it says nothing.
	if m.measured = members.Measures.Enabled; len(members.CoordRefSys) > 0 {
		m.srid = decodeCRS(members.CoordRefSys)
		m.northFirst = m.srid > 0 && crs.NorthFirst(m.srid) && !crs.IsOGC(statedCRS(members.CoordRefSys))
	}
}

// placed is what a record has of JSON-FG.
type placed struct {
	// scope is the feature's own, and isJSONFG says that there is a coordRefSys at any level.
	scope    placeScope
	isJSONFG bool
	// found says that it has a place member that is an object, and name and value where that starts.
	found       bool
	name, value int
	// typ is the place's type as it is spelled, and kind is unknownKind for one that only JSON-FG has.
	typ  []byte
	kind kind
	own  placeScope
	// hasGeometry says that the geometry member is not null. Its problem is held back until it is known whether it counts.
	hasGeometry     bool
	geometryProblem string
}

// surveyPlace passes over the place member at name, whose value is an object.
func (d *decoder) surveyPlace(name, value int) (end int) {
	p := &d.placed
	p.found, p.name, p.value = true, name, value
	i := d.space(value + 1)
	for ; d.b[i] != '}'; i = d.next(i, '}') {
		switch name, value := d.name(i); string(name) {
		case "type":
			p.typ, _, i = d.value(value)
			p.kind = kindNamed(view(p.typ))
		case "coordRefSys", "measures":
			d.oneMember, i = d.keepMember(d.oneMember[:0], i)
			p.own.note(d.oneMember, &d.meaning)
		default:
			i = d.skip(value)
		}
	}
	return i + 1
}

// usePlace settles which of a feature's place and geometry is stored. A place that is not stays a foreign member.
func (d *decoder) usePlace() bool {
	p := &d.placed
	if p.isJSONFG = p.own.coordRefSys != "" || p.scope.coordRefSys != "" || d.collectionScope.coordRefSys != ""; !p.found {
		return false
	}
	scope := p.own.within(p.scope).within(d.collectionScope)
	if d.meaning.read(scope); p.isJSONFG {
		// Any crs member is the one that the quarantine gave the place.
		d.featureSRID = geometry.WGS84
	}
	// A table in WGS 84 takes the publisher's own transformation, and so needs no PROJ.
	better := d.meaning.srid > 0 && d.meaning.srid != crs.Unread && d.tableSRID != geometry.WGS84
	if !p.kind.isGeometry() || p.hasGeometry && !better {
		if !p.hasGeometry && p.kind == unknownKind && p.isJSONFG {
			p.geometryProblem = "its place is a " + excerpt(p.typ) + ", which a table cannot hold, and it has no geometry to fall back on"
		}
		d.feature.Members, _ = d.keepMember(d.feature.Members, p.name)
		return false
	}
	d.readPlace()
	return true
}

// readPlace gives the feature its place, with x first.
func (d *decoder) readPlace() {
	f, p := &d.feature, &d.placed
	if p.geometryProblem, d.geometrySRID, d.recognised = "", 0, true; p.isJSONFG {
		d.featureSRID = d.meaning.srid
	}
	swapAxes := d.swapAxes
	d.swapAxes, d.inPlace = swapAxes != d.meaning.northFirst, true
	defer func() { d.swapAxes, d.inPlace = swapAxes, false }()
	d.rootGeometry(p.value)
	if d.meaning.northFirst || d.meaning.measured {
		f.RawGeometry, d.geometryBBox = nil, 0 // Both would be read as GeoJSON.
	}
	// The scope would be wrong for the coordinates that an export has.
	for _, member := range [...]string{p.scope.coordRefSys, p.scope.measures} {
		if at := bytes.Index(f.Members, []byte(member)); member != "" && at >= 0 {
			f.Members = append(f.Members[:at], f.Members[at+len(member):]...)
		}
	}
}

// bareGeometry reads a record that is only a geometry. One with a coordRefSys is a place.
func (d *decoder) bareGeometry(start int, stated kind) {
	if d.placed = (placed{scope: d.placed.scope}); d.placed.scope.coordRefSys == "" {
		d.rootGeometry(start)
		return
	}
	d.placed.found, d.placed.value, d.placed.kind = true, start, stated
	d.usePlace()
}
