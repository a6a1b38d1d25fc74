package tabledef

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// Column holds the property of the same name as a typed value.
type Column struct {
	*parquetrow.Leaf
	// Quoted columns are strings in JSON. The others are numbers or booleans.
	Quoted bool
	// Notation settles the texts that have two meanings.
	Notation notation.Options
	// NeverNull refuses a blank, as an id must.
	NeverNull bool

	codec codec
}

// Promoted lists a table's property columns: every top-level scalar that has no other role.
func Promoted(dataset *datafile.Dataset) []Column {
	taken := append(dataset.SpatialLeaves(), dataset.ID, SourceLeaf(dataset))
	var columns []Column
	for _, field := range dataset.Schema.Fields() {
		leaf := dataset.Leaf(field.ID)
		if leaf == nil || slices.Contains(taken, leaf) || slices.Contains([]string{Properties, IngestionTime, PartitionDate, Extra}, field.Name) {
			continue
		}
		if column, ok := NewColumn(leaf); ok {
			columns = append(columns, column)
		}
	}
	return columns
}

// NewColumn gives any leaf a text form, or returns false for bytes and geometries, which have none.
func NewColumn(leaf *parquetrow.Leaf) (Column, bool) {
	codec, quoted := codecOf(leaf.Type)
	return Column{Leaf: leaf, Quoted: quoted, codec: codec}, codec != nil
}

// Set is SetValue for a string.
func (c *Column) Set(b *parquetrow.Builder, text []byte) (exact bool, err error) {
	return c.SetValue(b, feature.Value{Text: text, Kind: feature.String})
}

// SetValue stores a property that is not null. Unless the column is a string, a blank or a word such as NaN stores null.
// Exact says that AppendText gives the same text back. The builder may keep the text until its row is made.
func (c *Column) SetValue(b *parquetrow.Builder, property feature.Value) (exact bool, err error) {
	text := property.Text
	if _, isText := c.Type.(iceberg.StringType); isText {
		b.SetBytes(c.Leaf, text)
		return true, nil
	}
	v, err := c.codec.parse(text, notationOf(property, c.Notation))
	if err != nil && !c.NeverNull && notation.IsMissing(text) {
		b.SetNull(c.Leaf)
		return false, nil
	} else if err != nil {
		return false, c.misfit(text, err)
	}
	switch c.Type.(type) {
	case iceberg.BooleanType:
		b.SetBytes(c.Leaf, booleans[v.integer:][:1])
	case iceberg.Float32Type, iceberg.Float64Type:
		b.SetFloat(c.Leaf, v.float)
	case iceberg.DecimalType, iceberg.UUIDType:
		err = b.SetLiteral(c.Leaf, v.literal)
	default:
		b.SetInt(c.Leaf, v.integer)
	}
	return c.writesAs(v, text), err
}

// notationOf keeps the point of a number that came as one, whatever the decimal mark of texts.
func notationOf(v feature.Value, given notation.Options) notation.Options {
	if v.Kind != feature.String {
		given.DecimalMark = ""
	}
	return given
}

func (c Column) misfit(text []byte, cause error) error {
	err := fmt.Errorf("property %q is %.60q, which does not fit a column of type %s", c.Name, text, c.Type)
	if doubt, ok := errors.AsType[*notation.Doubt](cause); ok {
		return fmt.Errorf("%w: %w", err, doubt)
	}
	return err
}

func (c Column) writesAs(v value, text []byte) bool {
	// A call through the interface would move the buffer to the heap.
	var buffer [32]byte
	switch codec := c.codec.(type) {
	case integerCodec:
		return bytes.Equal(codec.format(buffer[:0], v), text)
	case floatCodec:
		return bytes.Equal(codec.format(buffer[:0], v), text)
	}
	return bytes.Equal(c.codec.format(make([]byte, 0, 48), v), text)
}

var booleans = []byte{0, 1}

func (c Column) value(row parquetrow.Row) (v value, ok bool) {
	stored, ok := c.Bytes(row)
	if !ok {
		return v, false
	}
	switch c.Type.(type) {
	case iceberg.StringType:
		v.text = stored
	case iceberg.BooleanType:
		v.integer = int64(stored[0])
	case iceberg.Float32Type, iceberg.Float64Type:
		v.float, _ = c.Float(row)
		return v, isFinite(v.float)
	case iceberg.DecimalType, iceberg.UUIDType:
		v.literal = c.Literal(row)
	default:
		v.integer, _ = c.Int(row)
	}
	return v, true
}

// AppendText appends the row's value. It returns false for null, and for the NaN and infinities that JSON lacks.
func (c Column) AppendText(dst []byte, row parquetrow.Row) ([]byte, bool) {
	v, ok := c.value(row)
	if !ok {
		return dst, false
	}
	return c.codec.format(dst, v), true
}

// everyNotation has each value of each option. A text is subject to only one of them.
var everyNotation = []notation.Options{
	{},
	{DateOrder: notation.DayFirst, DecimalMark: notation.Comma, EpochUnit: notation.Seconds},
	{DateOrder: notation.MonthFirst, DecimalMark: notation.Point, EpochUnit: notation.Milliseconds},
	{EpochUnit: notation.Microseconds},
	{DateOrder: notation.YearFirst},
}

// Holds reports whether the row has the value that Set stores for the text, under whichever Notation it was loaded.
func (c Column) Holds(row parquetrow.Row, text []byte) bool {
	stored, ok := c.AppendText(make([]byte, 0, 48), row)
	if !ok {
		_, isText := c.Type.(iceberg.StringType)
		return !isText && notation.IsMissing(text)
	}
	return slices.ContainsFunc(everyNotation, func(how notation.Options) bool {
		parsed, err := c.codec.parse(text, how)
		return err == nil && c.writesAs(parsed, stored)
	})
}
