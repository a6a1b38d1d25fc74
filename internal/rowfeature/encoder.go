package rowfeature

import (
	"encoding/binary"
	"slices"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// Encoder turns rows into GeoJSON features, for one goroutine.
type Encoder struct {
	*Mapping
	// Members is JSON that goes into each feature, with a comma after each member.
	Members []byte
	// Added is a property for each feature, if it has a name. It hides a row's own of that name.
	Added Property
	// Moved, if it has an SRID, takes the place of the row's own geometry. Set it for every row or for none.
	Moved Geometry
	// MeasuresDropped counts the geometries that had an M and no Z.
	MeasuresDropped int64

	checker geojson.Checker
	extras  parquetrow.Memo[parsedExtra]
	entries parquetrow.MapReader[mapKeys]
	value   []byte
	// written has the keys that columns gave the current row. A column wins over the map.
	written []string
}

// Property is a name and a value in JSON.
type Property struct {
	Name, JSON string
}

// Append appends a row as a feature. The profile is that of the row's file.
func (e *Encoder) Append(text []byte, file *spatial.Profile, row parquetrow.Row) ([]byte, error) {
	extra, err := e.extraOf(row)
	if err != nil {
		return nil, err
	}
	text = append(text, `{"type":"Feature",`...)
	text = append(append(e.appendID(text, row, extra), extra.Members...), e.Members...)
	shape, err := e.GeometryOf(file, row)
	if err != nil {
		return nil, err
	}
	if shape.SRID > 0 && shape.SRID != e.OuterSRID {
		text = geojson.AppendCRS(text, shape.SRID)
	} else if shape.SRID == 0 && file.FileCRS != "" {
		text = append(geojson.AppendString(append(text, `"crs":{"type":"name","properties":{"name":`...), []byte(file.FileCRS)), "}},"...)
	}
	text = e.appendProperties(text, row, extra)
	wkb := shape.WKB
	if wkb == nil {
		return append(text, `"geometry":null}`...), nil
	}
	// Growing a very large text step by step would take several times its size.
	if text = slices.Grow(text, 2*len(wkb)); extra.BBox {
		text = geojson.AppendBBox(text, wkb)
	}
	if text, err = geojson.AppendGeometry(append(text, `"geometry":`...), wkb, extra); err != nil {
		return nil, err
	}
	if code := geometry.Type(binary.LittleEndian.Uint32(wkb[1:])); code.HasM() && !code.HasZ() {
		e.MeasuresDropped++
	}
	return append(text, '}'), nil
}

type parsedExtra struct {
	extra *geojson.ParsedExtra
	err   error
}

func (e *Encoder) extraOf(row parquetrow.Row) (*geojson.ParsedExtra, error) {
	var text []byte
	if e.extra != nil {
		text, _ = e.extra.Bytes(row)
	}
	parsed, known := e.extras.Of(text)
	if !known {
		if parsed.extra, parsed.err = e.checker.ParseExtra(text); parsed.err == nil && e.Moved.SRID != 0 {
			e.checker.RenewParsedBBoxes(parsed.extra)
		}
	}
	return parsed.extra, parsed.err
}

// readID puts the feature's id in e.value, if it has one.
func (e *Encoder) readID(row parquetrow.Row, extra *geojson.ParsedExtra) (given, quoted bool) {
	if e.id == nil || extra.ID == geojson.NoID {
		return false, false
	}
	e.value, given = e.id.AppendText(e.value[:0], row)
	return given, e.id.Quoted && extra.ID != geojson.NumberID
}

func (e *Encoder) appendID(text []byte, row parquetrow.Row, extra *geojson.ParsedExtra) []byte {
	given, quoted := e.readID(row, extra)
	if !given {
		return text
	}
	if text = append(text, `"id":`...); quoted {
		return append(geojson.AppendString(text, e.value), ',')
	}
	return append(e.checker.AppendUnquoted(text, extra.SpellID(e.value)), ',')
}

func (e *Encoder) appendProperties(text []byte, row parquetrow.Row, extra *geojson.ParsedExtra) []byte {
	text = append(text, `"properties":{`...)
	start := len(text)
	if e.written = e.written[:0]; e.Added.Name != "" {
		text = append(append(append(geojson.AppendString(text, []byte(e.Added.Name)), ':'), e.Added.JSON...), ',')
	}
	for i := range e.columns {
		column, before := &e.columns[i], len(text)
		if column.name == e.Added.Name {
			continue
		}
		text = append(text, column.opening...)
		var given bool
		if column.typed != nil {
			text, given = e.appendTyped(text, row, column.typed, extra.SourceOf(column.name))
		} else if value := e.Value(column.name, row); value != nil {
			text, given = appendNested(text, value), true
		}
		if given {
			text, e.written = append(text, ','), append(e.written, column.name)
		} else {
			text = text[:before]
		}
	}
	if e.properties != nil {
		text = e.appendMap(text, row, extra)
	}
	if len(text) == start && extra.NullProperties {
		return append(text[:start-1], "null,"...)
	}
	return append(geojson.CloseList(text, '}'), ',')
}

// appendTyped prefers a property's source text, unless another engine has changed the column since.
func (e *Encoder) appendTyped(text []byte, row parquetrow.Row, column *tabledef.Column, source feature.Value) (_ []byte, given bool) {
	if e.value, given = column.AppendText(e.value[:0], row); !given {
		if name := column.NonFinite(row); name != nil {
			return geojson.AppendString(text, name), true
		}
	}
	switch {
	case !given && source.Kind == feature.Null, source.Kind > feature.Null && column.Holds(row, source.Text):
		if source.Kind == feature.String {
			return geojson.AppendString(text, source.Text), true
		}
		return e.checker.AppendUnquoted(text, source.Text), true
	case column.Quoted:
		return geojson.AppendString(text, e.value), given
	}
	return append(text, e.value...), given
}
