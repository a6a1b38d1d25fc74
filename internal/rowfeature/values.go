package rowfeature

import "github.com/geoberg/geoberg/internal/parquetrow"

// Values receives the parts of a feature other than its geometry, for a format that has columns.
// Texts last only for the call.
type Values interface {
	ID(text []byte, unquoted bool)
	// Field takes a value that is not null of Mapping.Fields()[i], as its type is written. A nested one is JSON.
	Field(i int, text []byte)
	// Entry takes a property from the map. Unquoted says that its value was no string.
	Entry(entry *parquetrow.Entry, unquoted bool)
}

// Split passes on the id and the properties that Append would write.
func (e *Encoder) Split(row parquetrow.Row, to Values) error {
	extra, err := e.extraOf(row)
	if err != nil {
		return err
	}
	if given, quoted := e.readID(row, extra); given {
		to.ID(e.value, !quoted)
	}
	e.written = e.written[:0]
	for i := range e.columns {
		if e.readField(&e.columns[i], row) {
			to.Field(i, e.value)
			e.written = append(e.written, e.columns[i].name)
		}
	}
	if e.properties != nil {
		entries, k := e.readMap(row, extra)
		for i := range entries {
			if key := &k.keys[i]; !e.hides(key, entries[i].Key) {
				to.Entry(&entries[i], key.unquoted)
			}
		}
	}
	return nil
}

// readField puts a column's text in e.value, unless it is null.
func (e *Encoder) readField(c *column, row parquetrow.Row) (given bool) {
	if c.typed == nil {
		value := e.Value(c.name, row)
		e.value = appendNested(e.value[:0], value)
		return value != nil
	}
	if e.value, given = c.typed.AppendText(e.value[:0], row); !given {
		e.value = append(e.value, c.typed.NonFinite(row)...)
	}
	return given || len(e.value) > 0
}
