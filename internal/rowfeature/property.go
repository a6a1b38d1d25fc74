package rowfeature

import (
	"encoding/json/jsontext"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// Extra returns a row's geojson_extra, which must not be changed. It is nil if the table has none, or it cannot be read.
func (e *Encoder) Extra(row parquetrow.Row) *geojson.ParsedExtra {
	if e.extra == nil {
		return nil
	}
	extra, _ := e.extraOf(row)
	return extra
}

// InColumn returns the property that a column gives a feature, as its source had it. It may be Absent.
func (e *Encoder) InColumn(row parquetrow.Row, column *tabledef.Column, source feature.Value) feature.Value {
	text, given := e.appendTyped(nil, row, column, source)
	if !given {
		return feature.Value{}
	}
	return valueOf(text)
}

// InMap returns the property that an entry of the map gives a feature.
func (e *Encoder) InMap(entry *parquetrow.Entry, extra *geojson.ParsedExtra) feature.Value {
	switch {
	case entry.Null:
		return feature.Value{Text: []byte("null"), Kind: feature.Null}
	case extra == nil || !extra.IsUnquoted(entry.Key):
		return feature.Value{Text: entry.Value, Kind: feature.String}
	}
	return valueOf(e.checker.AppendUnquoted(nil, entry.Value))
}

func valueOf(json []byte) feature.Value {
	switch json[0] {
	case '"':
		text, _ := jsontext.AppendUnquote([]byte{}, json) // What is not UTF-8 is replaced, as for any reader of the export.
		return feature.Value{Text: text, Kind: feature.String}
	case 'n':
		return feature.Value{Text: json, Kind: feature.Null}
	case 't', 'f', '[', '{':
		return feature.Value{Text: json, Kind: feature.Other}
	}
	return feature.Value{Text: json, Kind: feature.Number}
}
