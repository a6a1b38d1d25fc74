package geojson

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/geoberg/geoberg/internal/feature"
)

// IDForm says how a row's id appeared in its feature.
type IDForm string

// The forms of id.
const (
	StringID IDForm = ""
	NumberID IDForm = "number"
	// NoID is an id that was derived, or taken from a property.
	NoID IDForm = "none"
)

const extraOpening = `{"v":1,`

// Extra is what the geojson_extra column keeps so that a row exports as it came.
// Its lists are JSON text in which a comma follows every element.
type Extra struct {
	ID IDForm
	// IDText is the source of a number that the id column spells another way.
	IDText []byte
	// Unquoted lists the keys in the properties map whose values were not strings.
	Unquoted []byte
	// Source has the members of properties that their own column does not give back exactly.
	Source []byte
	// The rest is as in Feature.
	Members, GeometryMembers           []byte
	BBox, GeometryBBox, NullProperties bool
}

// Reset starts the Extra of a feature, with nothing yet said of its id and properties.
func (x *Extra) Reset(f *feature.Feature) {
	x.ID, x.Unquoted, x.Source, x.Members, x.GeometryMembers = StringID, x.Unquoted[:0], x.Source[:0], f.Members, f.GeometryMembers
	x.IDText, x.BBox, x.GeometryBBox, x.NullProperties = nil, f.BBox, f.GeometryBBox, f.NullProperties
}

// AppendTo appends the column's value, or nothing if there is nothing to keep.
func (x *Extra) AppendTo(dst []byte) []byte {
	start := len(dst)
	dst = append(dst, extraOpening...)
	if x.ID != StringID {
		dst = append(append(append(dst, `"id":"`...), x.ID...), `",`...)
	}
	if len(x.IDText) > 0 {
		dst = append(AppendString(append(dst, `"id_text":`...), x.IDText), ',')
	}
	dst = appendList(dst, `"unquoted":[`, x.Unquoted, ']')
	dst = appendList(dst, `"source":{`, x.Source, '}')
	dst = appendList(dst, `"members":{`, x.Members, '}')
	dst = appendList(dst, `"geometry_members":[`, x.GeometryMembers, ']')
	if x.BBox {
		dst = append(dst, `"bbox":true,`...)
	}
	if x.GeometryBBox {
		dst = append(dst, `"geometry_bbox":true,`...)
	}
	if x.NullProperties {
		dst = append(dst, `"null_properties":true,`...)
	}
	if len(dst) == start+len(extraOpening) {
		return dst[:start]
	}
	return CloseList(dst, '}')
}

func appendList(dst []byte, opening string, elements []byte, closer byte) []byte {
	if len(elements) == 0 {
		return dst
	}
	return append(CloseList(append(append(dst, opening...), elements...), closer), ',')
}

// KeepSource records a property of which its column holds another spelling or type.
func (x *Extra) KeepSource(quotedKey []byte, v feature.Value) {
	x.Source = append(AppendValue(append(append(x.Source, quotedKey...), ':'), v), ',')
}

// ParsedExtra is an Extra with its lists ready for look-up. The zero value stands for a null column.
type ParsedExtra struct {
	Extra
	// UnquotedKeys is in the order in which ingest wrote the map.
	UnquotedKeys    []string
	unquoted        map[string]bool
	source          map[string]feature.Value
	geometryMembers map[int][]byte
}

// IsUnquoted reports whether the key's value in the properties map was not a string.
func (x *ParsedExtra) IsUnquoted(key []byte) bool {
	if x.unquoted == nil {
		x.unquoted = make(map[string]bool, len(x.UnquotedKeys))
		for _, name := range x.UnquotedKeys {
			x.unquoted[name] = true
		}
	}
	return x.unquoted[string(key)]
}

// SourceOf returns what KeepSource recorded, or a value of kind Absent.
func (x *ParsedExtra) SourceOf(key string) feature.Value { return x.source[key] }

// ParseExtra reads a value of the geojson_extra column.
func (c *Checker) ParseExtra(text []byte) (*ParsedExtra, error) {
	x := &ParsedExtra{}
	if len(text) == 0 {
		return x, nil
	}
	c.hold(text)
	d := decoder{lexer: c.lexer}
	version, syntax := d.extra(x)
	if version != "" && version != "1" {
		return nil, fmt.Errorf("geojson_extra has version %.10s, which this geoberg cannot read; upgrade it", version)
	}
	if version == "" || syntax.expected != "" || d.problem != "" {
		return nil, errors.New("geojson_extra is not as geoberg writes it; set it to null")
	}
	return x, nil
}

// each calls visit for the elements of the array or object at i. Visit returns each one's end.
func (l *lexer) each(i int, opener byte, visit func(i int) int) int {
	if l.b[i] != opener {
		fail(i, string(opener))
	}
	closer := opener + 2
	for i = l.space(i + 1); l.b[i] != closer; {
		i = l.next(visit(i), closer)
	}
	return i + 1
}

func (d *decoder) extra(x *ParsedExtra) (version string, syntax syntaxError) {
	defer catch(&syntax)
	d.each(0, '{', func(i int) int {
		name, i := d.name(i)
		switch string(name) {
		case "unquoted":
			return d.each(i, '[', func(i int) int {
				key, _, end := d.value(i)
				x.UnquotedKeys = append(x.UnquotedKeys, string(key))
				return end
			})
		case "source":
			x.source = map[string]feature.Value{}
			return d.each(i, '{', func(i int) int {
				key, at := d.name(i)
				text, kind, _ := d.value(at)
				x.source[string(key)] = feature.Value{Text: bytes.Clone(text), Kind: kind}
				return d.keepInto(&x.Source, i)
			})
		case "members":
			return d.each(i, '{', func(i int) int { return d.keepInto(&x.Members, i) })
		case "geometry_members":
			x.geometryMembers = map[int][]byte{}
			return d.each(i, '[', func(i int) int { return d.geometryMember(x, i) })
		}
		value, _, end := d.value(i)
		switch set := string(value) == "true"; string(name) {
		case "v":
			version = string(value)
		case "id":
			x.ID = IDForm(value)
		case "id_text":
			x.IDText = bytes.Clone(value)
		case "bbox":
			x.BBox = set
		case "geometry_bbox":
			x.GeometryBBox = set
		case "null_properties":
			x.NullProperties = set
		}
		return end
	})
	return version, syntax
}

func (d *decoder) keepInto(list *[]byte, i int) (end int) {
	if d.b[i] != '"' {
		fail(i, "a member name in double quotes")
	}
	*list, end = d.keepMember(*list, i)
	return end
}

func (d *decoder) geometryMember(x *ParsedExtra, i int) int {
	x.GeometryMembers, _ = d.compact(x.GeometryMembers, i, true)
	x.GeometryMembers = append(x.GeometryMembers, ',')
	ordinal := 0
	return d.each(i, '[', func(i int) int {
		if end := d.digitsEnd(i); end > i {
			ordinal, _ = strconv.Atoi(view(d.b[i:end]))
			return end
		}
		members := x.geometryMembers[ordinal]
		end := d.each(i, '{', func(i int) int { return d.keepInto(&members, i) })
		x.geometryMembers[ordinal] = members
		return end
	})
}

// Revised returns the column's value without what it says of some properties, and with the Unquoted and Source of added.
func (x *ParsedExtra) Revised(keys []string, added *Extra) []byte {
	revised := x.Extra
	revised.Unquoted, revised.Source = nil, nil
	for _, key := range x.UnquotedKeys {
		if !slices.Contains(keys, key) {
			revised.Unquoted = append(AppendString(revised.Unquoted, []byte(key)), ',')
		}
	}
	for _, key := range slices.Sorted(maps.Keys(x.source)) {
		if !slices.Contains(keys, key) {
			revised.KeepSource(AppendString(nil, []byte(key)), x.source[key])
		}
	}
	revised.Unquoted, revised.Source = append(revised.Unquoted, added.Unquoted...), append(revised.Source, added.Source...)
	return revised.AppendTo(nil)
}

// SpellID returns a row's id as its feature spelled it, unless another engine has changed the id since.
func (x *Extra) SpellID(stored []byte) []byte {
	if len(x.IDText) == 0 {
		return stored
	}
	was, _ := feature.AppendNumberID(nil, x.IDText)
	if is, ok := feature.AppendNumberID(nil, stored); ok && bytes.Equal(is, was) {
		return x.IDText
	}
	return stored
}
