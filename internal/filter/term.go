package filter

import (
	"fmt"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/filter/syntax"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// term is an operand in a table: a column, a key of the map, or a constant.
type term struct {
	syntax.Operand
	leaf       *parquetrow.Leaf
	properties *parquetrow.StringMap
	divided    *divided
}

// stored returns a column's stored value, or the text of any other term. It is false for null.
func (t *term) stored(row parquetrow.Row) ([]byte, bool) {
	switch {
	case t.leaf != nil:
		return t.leaf.Bytes(row)
	case t.properties != nil:
		return t.properties.Get(row, t.Text)
	case t.divided != nil:
		return t.divided.text(row)
	}
	return []byte(t.Text), t.Form != syntax.Null
}

// holds returns the form of the term's values, or Null if they have none, as bytes and geometries.
func (t *term) holds() syntax.Form {
	if t.IsConstant() {
		return t.Form
	}
	if t.divided != nil {
		return t.divided.form
	}
	if t.leaf == nil {
		return syntax.Text
	}
	switch t.leaf.Type.(type) {
	case iceberg.StringType, iceberg.UUIDType:
		return syntax.Text
	case iceberg.BooleanType:
		return syntax.Boolean
	case iceberg.Int32Type, iceberg.Int64Type, iceberg.Float32Type, iceberg.Float64Type, iceberg.DecimalType:
		return syntax.Number
	case iceberg.TimeType:
		return syntax.Clock
	case iceberg.DateType, iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return syntax.Instant
	}
	return syntax.Null
}

// isText reports whether stored gives text.
func (t *term) isText() bool { return t.leaf == nil || t.leaf.Type.Equals(iceberg.StringType{}) }

// textReader returns what gives the term as text, the way that export writes it.
func (t *term) textReader() (func(parquetrow.Row) ([]byte, bool), error) {
	if t.isText() {
		return t.stored, nil
	}
	column, ok := tabledef.NewColumn(t.leaf)
	if !ok {
		return nil, t.mismatch(syntax.Text)
	}
	return func(row parquetrow.Row) ([]byte, bool) {
		if text, ok := column.AppendText(nil, row); ok {
			return text, true
		}
		name := column.NonFinite(row)
		return name, name != nil
	}, nil
}

func (t *term) mismatch(other syntax.Form) error {
	switch {
	case t.leaf == nil:
		return fmt.Errorf("%.40q is %s, and cannot be compared with %s", t.Text, t.holds(), other)
	case t.holds() == syntax.Null:
		return fmt.Errorf("column %q has type %s, which a filter can only test with IS NULL", t.Text, tabledef.TypeName(t.leaf.Type))
	}
	return fmt.Errorf("column %q has type %s, and cannot be compared with %s; give %s", t.Text, tabledef.TypeName(t.leaf.Type), other, t.holds())
}
