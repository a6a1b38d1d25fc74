package filter

import (
	"github.com/geoberg/geoberg/internal/filter/syntax"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// divided is a column of which some values are in the map: misfits, or those that table alter has yet to move.
// Both are read as text, and compared in the column's form. Its statistics say nothing of the map, so it prunes nothing.
type divided struct {
	column     tabledef.Column
	form       syntax.Form
	properties *parquetrow.StringMap
	key        string
}

// divide makes a column's term read the map too, if it must.
func (b *binder) divide(t *term) {
	column, hasText := tabledef.NewColumn(t.leaf)
	if hasText && b.properties != nil && tabledef.MayBeInMap(b.dataset, t.leaf) {
		b.need(b.properties.Key, b.properties.Value)
		t.divided, t.leaf = &divided{column, t.holds(), b.properties, tabledef.PropertyIn(b.dataset, t.leaf)}, nil
	}
}

func (d *divided) text(row parquetrow.Row) ([]byte, bool) {
	if text, ok := d.column.AppendText(nil, row); ok {
		return text, true
	}
	return d.properties.Get(row, d.key)
}
