package rowfeature

import (
	"slices"

	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// mapKeys is what follows from a row's map keys and geojson_extra alone. It serves every row that has the same.
type mapKeys struct {
	extra *geojson.ParsedExtra
	keys  []mapKey
	// openings has each key as JSON with its colon, once a feature has needed them.
	openings []byte
}

type mapKey struct {
	// unquoted says that the value came without quotes. A key that is unwanted gives no property,
	// and one that is a column gives it only where the column does not.
	unquoted, unwanted, isColumn bool
	openingEnd                   int
}

// readMap returns a row's entries, and what follows from their keys.
func (e *Encoder) readMap(row parquetrow.Row, extra *geojson.ParsedExtra) ([]parquetrow.Entry, *mapKeys) {
	entries, k, _ := e.entries.Read(e.properties, row)
	if extra == k.extra {
		return entries, k
	}
	k.extra, k.keys, k.openings = extra, k.keys[:0], k.openings[:0]
	// Ingest lists the unquoted keys in the map's order. Only a map that another engine has reordered needs look-ups.
	expected := extra.UnquotedKeys
	for i := range entries {
		name := entries[i].Key
		key := mapKey{unwanted: e.only != nil && !e.only[string(name)], isColumn: e.isColumn[string(name)]}
		if key.unquoted = len(expected) > 0 && expected[0] == string(name); key.unquoted {
			expected = expected[1:]
		}
		k.keys = append(k.keys, key)
	}
	for i := 0; len(expected) > 0 && i < len(entries); i++ {
		k.keys[i].unquoted = extra.IsUnquoted(entries[i].Key)
	}
	return entries, k
}

// hides reports whether the current feature already has a property of this key, or is not to have one.
func (e *Encoder) hides(key *mapKey, name []byte) bool {
	return key.unwanted || e.Added.Name != "" && e.Added.Name == string(name) || key.isColumn && slices.Contains(e.written, string(name))
}

func (e *Encoder) appendMap(text []byte, row parquetrow.Row, extra *geojson.ParsedExtra) []byte {
	entries, k := e.readMap(row, extra)
	if len(k.openings) == 0 {
		for i := range entries {
			k.openings = append(geojson.AppendString(k.openings, entries[i].Key), ':')
			k.keys[i].openingEnd = len(k.openings)
		}
	}
	start := 0
	for i := range entries {
		entry, key := &entries[i], &k.keys[i]
		opening := k.openings[start:key.openingEnd]
		if start = key.openingEnd; e.hides(key, entry.Key) {
			continue
		}
		switch text = append(text, opening...); {
		case entry.Null:
			text = append(text, "null"...)
		case key.unquoted:
			text = e.checker.AppendUnquoted(text, entry.Value)
		default:
			text = geojson.AppendString(text, entry.Value)
		}
		text = append(text, ',')
	}
	return text
}
