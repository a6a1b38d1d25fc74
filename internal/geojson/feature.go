// Package geojson turns GeoJSON into WKB, boxes and properties on all cores, and WKB back into GeoJSON.
package geojson

import (
	"cmp"

	"github.com/geoberg/geoberg/internal/feature"
)

// decoder reads one record at a time into buffers that it reuses.
type decoder struct {
	lexer
	tally
	keyTable

	swapAxes bool
	feature  feature.Feature
	// nested holds the compacted arrays and objects among the current properties.
	nested []byte
	// recognised is set if the record looks like GeoJSON, however faulty.
	recognised bool
	// featureSRID and geometrySRID come from the record's own crs members.
	featureSRID, geometrySRID int

	exactNames, namesClash bool
	// bareMembers are read from a bare geometry as from a feature.
	bareMembers  member
	geometries   int
	geometryBBox int
	width        int
	lastKind     kind
	wholeParts   [4]wholePart
	crsCache     crsCache

	// These serve JSON-FG. inPlace is set while a place is read as the geometry.
	placed          placed
	collectionScope placeScope
	meaning         placeMeaning
	tableSRID       int
	inPlace         bool
	oneMember       []byte
}

func (d *decoder) reset() {
	f := &d.feature
	f.Properties, f.Members, f.ID.Kind, f.ID.Text = f.Properties[:0], f.Members[:0], feature.Absent, nil
	f.NullProperties, f.BBox, f.GeometryBBox, f.StaleBBox, f.Garbled = true, false, false, false, false
	d.scratch, d.nested, d.problem, d.recognised = d.scratch[:0], d.nested[:0], "", false
	d.featureSRID, d.geometrySRID, d.bareMembers, d.width = 0, 0, 0, max(d.width, 2)
	d.placed = placed{}
}

// record reads the value at i into d.feature. If mayCollect is set and the value turns out
// to be a document of another kind, record stops there and returns that kind.
func (d *decoder) record(i int, mayCollect bool) (document kind, end int) {
	d.exactNames, d.namesClash = false, false
	if document, end = d.object(i, mayCollect); d.namesClash {
		d.exactNames = true
		document, end = d.object(i, mayCollect)
	}
	return document, end
}

func (d *decoder) object(start int, mayCollect bool) (document kind, end int) {
	d.reset()
	if d.b[start] != '{' {
		d.reject("not a GeoJSON object")
		return untyped, d.skip(start)
	}
	const wanted = typeMember | idMember | propertiesMember | geometryMember | featuresMember |
		coordinatesMember | geometriesMember | bboxMember | crsMember | placeMember
	var (
		f      = &d.feature
		set    memberSet
		stated kind
		bbox   int
		// bodies are where coordinates and geometries members start, which are foreign to a feature.
		bodies = make([]int, 0, 2)
	)
	i := d.space(start + 1)
	for ; d.b[i] != '}'; i = d.next(i, '}') {
		m, value := d.member(i, wanted, &set)
		switch m {
		case typeMember:
			stated, i = d.kind(value)
			d.recognised = d.recognised || stated < topology
			if mayCollect && (stated == featureCollection || stated == topology) {
				return stated, i
			}
		case idMember:
			i = d.id(i, value)
		case propertiesMember:
			i = d.properties(value)
		case geometryMember:
			i = d.featureGeometry(value)
		case crsMember:
			d.featureSRID, i = d.crs(value)
		case bboxMember:
			bbox, i = value, d.skip(value)
		case coordinatesMember, geometriesMember:
			bodies, i = append(bodies, i), d.skip(value)
		default:
			if m == featuresMember && mayCollect && stated == untyped && !d.recognised && d.b[value] == '[' {
				return featureCollection, value
			}
			i = d.foreignMember(m, i, value)
		}
	}
	hasGeometry := set.seen&geometryMember != 0
	if (hasGeometry || stated == featureKind) && d.usePlace() {
		// The feature's bbox is that of its geometry member.
		hasGeometry, bbox = true, 0
	}
	switch d.problem = cmp.Or(d.placed.geometryProblem, d.problem); {
	case hasGeometry && (stated == featureKind || stated == untyped):
		for _, body := range bodies {
			f.Members, _ = d.keepMember(f.Members, body)
		}
	case !hasGeometry && stated.isGeometry():
		f.Members, bbox, d.bareMembers = f.Members[:0], 0, idMember|propertiesMember
		d.bareGeometry(start, stated)
	case stated == featureKind:
		d.reject("the feature has no geometry member")
	default:
		d.reject(`not a GeoJSON feature: it needs "type": "Feature" and a geometry`)
	}
	if d.problem == "" && bbox|d.geometryBBox != 0 {
		d.checkBBoxes(bbox)
	}
	return untyped, i + 1
}

func (d *decoder) featureGeometry(i int) (end int) {
	earlier := d.problem
	if d.recognised, d.placed.hasGeometry = true, d.b[i] != 'n'; !d.placed.hasGeometry {
		d.reject("the geometry is null")
	}
	if end = d.rootGeometry(i); earlier == "" {
		d.placed.geometryProblem, d.problem = cmp.Or(d.placed.geometryProblem, d.problem), ""
	}
	return end
}

// foreignMember keeps a member that GeoJSON gives no meaning, and notes those of JSON-FG.
func (d *decoder) foreignMember(m member, name, value int) (end int) {
	if m == placeMember && d.b[value] == '{' && !d.placed.found {
		return d.surveyPlace(name, value)
	}
	f, start := &d.feature, len(d.feature.Members)
	f.Members, end = d.keepMember(f.Members, name)
	d.placed.scope.note(f.Members[start:], &d.meaning)
	return end
}

// id keeps an id that cannot name a row, such as null or an object, as a foreign member.
func (d *decoder) id(name, value int) (end int) {
	f := &d.feature
	if end = d.valueInto(&f.ID, value); f.ID.CanIdentify() {
		return end
	}
	f.ID = feature.Value{}
	f.Members, end = d.keepMember(f.Members, name)
	return end
}
