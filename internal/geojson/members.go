package geojson

import (
	"fmt"
	"strings"
)

// member is a name that GeoJSON gives a meaning, as one bit of a set.
type member uint16

const (
	foreign    member = 0
	typeMember member = 1 << iota
	idMember
	propertiesMember
	geometryMember
	coordinatesMember
	geometriesMember
	featuresMember
	bboxMember
	crsMember
	// These are JSON-FG's. A scopeMember is coordRefSys or measures.
	placeMember
	scopeMember

	// unrepeatable members hold data that "the last one wins" would lose.
	unrepeatable = propertiesMember | geometryMember | coordinatesMember | geometriesMember
)

func memberNamed(name []byte) member {
	switch string(name) {
	case "type":
		return typeMember
	case "id":
		return idMember
	case "properties":
		return propertiesMember
	case "geometry":
		return geometryMember
	case "coordinates":
		return coordinatesMember
	case "geometries":
		return geometriesMember
	case "features":
		return featuresMember
	case "bbox":
		return bboxMember
	case "crs":
		return crsMember
	case "place":
		return placeMember
	case "coordRefSys", "measures":
		return scopeMember
	}
	return foreign
}

// usualMember recognises, with its colon, a name that nearly every feature has.
func usualMember(text *[padding]byte) (m member, size int) {
	const typeName, id, properties, geometry, coordinates = `"type":`, `"id":`, `"properties":`, `"geometry":`, `"coordinates":`
	switch {
	case string(text[:len(typeName)]) == typeName:
		return typeMember, len(typeName)
	case string(text[:len(id)]) == id:
		return idMember, len(id)
	case string(text[:len(properties)]) == properties:
		return propertiesMember, len(properties)
	case string(text[:len(geometry)]) == geometry:
		return geometryMember, len(geometry)
	case string(text[:len(coordinates)]) == coordinates:
		return coordinatesMember, len(coordinates)
	}
	return foreign, 0
}

// memberSet tracks the members of one object.
type memberSet struct{ seen, folded member }

// member reads a name, and returns what it means among the wanted members and where its value starts.
// Letter case is ignored, unless that makes two names one: then the record is read again, exactly.
func (d *decoder) member(i int, wanted member, set *memberSet) (m member, value int) {
	if m, size := usualMember(d.ahead(i)); m&wanted&^set.seen != 0 {
		set.seen |= m
		return m, d.space(i + size)
	}
	name, value := d.name(i)
	var lower [len("coordinates")]byte
	if m = memberNamed(name) & wanted; m == foreign && !d.exactNames && len(name) <= len(lower) {
		for j, c := range name {
			lower[j] = c | 0x20
		}
		m = memberNamed(lower[:len(name)]) & wanted
		set.folded |= m
	}
	if set.seen&m != 0 {
		if set.folded&m != 0 {
			d.namesClash = true
		} else if m&unrepeatable != 0 {
			d.reject("the member " + string(name) + " is given twice")
		}
	}
	set.seen |= m
	return m, value
}

// keepMember appends the member whose name starts at i, and a comma, as valid JSON.
func (d *decoder) keepMember(dst []byte, i int) (_ []byte, end int) {
	dst, i = d.compact(dst, i, true)
	dst, end = d.compact(append(dst, ':'), d.colon(i), true)
	return append(dst, ','), end
}

// kind is the value of a type member. Geometries have their WKB codes.
type kind uint8

const (
	untyped kind = iota
	point
	lineString
	polygon
	multiPoint
	multiLineString
	multiPolygon
	geometryCollection
	featureKind
	featureCollection
	topology
	unknownKind
)

var kindNames = [...]string{
	point: "Point", lineString: "LineString", polygon: "Polygon", multiPoint: "MultiPoint",
	multiLineString: "MultiLineString", multiPolygon: "MultiPolygon", geometryCollection: "GeometryCollection",
	featureKind: "Feature", featureCollection: "FeatureCollection", topology: "Topology",
}

func (k kind) isGeometry() bool { return k >= point && k <= geometryCollection }

func kindNamed(name string) kind {
	name = strings.TrimSpace(name)
	for k := point; k < unknownKind; k++ {
		if len(name) == len(kindNames[k]) && strings.EqualFold(name, kindNames[k]) {
			return k
		}
	}
	return unknownKind
}

// kind reads a type member. It rejects one that GeoJSON does not have.
func (d *decoder) kind(i int) (k kind, end int) {
	const usualFeature, usualPolygon, usualPoint = `"Feature"`, `"Polygon"`, `"Point"`
	switch text := d.ahead(i); {
	case string(text[:len(usualFeature)]) == usualFeature:
		return featureKind, i + len(usualFeature)
	case string(text[:len(usualPolygon)]) == usualPolygon:
		return polygon, i + len(usualPolygon)
	case string(text[:len(usualPoint)]) == usualPoint:
		return point, i + len(usualPoint)
	}
	name, _, end := d.value(i)
	if k = kindNamed(view(name)); k == unknownKind {
		d.reject(fmt.Sprintf("GeoJSON has no type %+.40q", name))
	}
	return k, end
}
