package tabledef

import (
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// ExtraLeaf returns a table's geojson_extra column, or nil.
func ExtraLeaf(dataset *datafile.Dataset) *parquetrow.Leaf {
	if leaf := dataset.LeafNamed(Extra); leaf != nil && leaf.Type.Equals(iceberg.PrimitiveTypes.String) {
		return leaf
	}
	return nil
}

// NonFinite names a row's NaN or infinity, for which JSON has no number. It returns nil for any other value.
func (c Column) NonFinite(row parquetrow.Row) []byte {
	if v, _ := c.value(row); !isFinite(v.float) {
		return nonFiniteText(v.float)
	}
	return nil
}

func nonFiniteText(value float64) []byte {
	switch {
	case value > 0:
		return []byte("Infinity")
	case value < 0:
		return []byte("-Infinity")
	}
	return []byte("NaN")
}

// LiteralText is Column.AppendText for a value inside a list, map or struct.
func LiteralText(literal iceberg.Literal) (text []byte, quoted, ok bool) {
	codec, quoted := codecOf(literal.Type())
	if instant, ok := literal.(parquetrow.Instant); ok {
		literal = instant.Literal
	}
	v := value{literal: literal}
	switch l := literal.(type) {
	case iceberg.StringLiteral:
		v.text = []byte(l)
	case iceberg.BoolLiteral:
		if l {
			v.integer = 1
		}
	case iceberg.Float32Literal:
		v.float = float64(l)
	case iceberg.Float64Literal:
		v.float = float64(l)
	case iceberg.Int32Literal:
		v.integer = int64(l)
	case iceberg.Int64Literal:
		v.integer = int64(l)
	case iceberg.DateLiteral:
		v.integer = int64(l)
	case iceberg.TimeLiteral:
		v.integer = int64(l)
	case iceberg.TimestampLiteral:
		v.integer = int64(l)
	case iceberg.TimestampNsLiteral:
		v.integer = int64(l)
	}
	if codec == nil {
		return nil, false, false
	}
	if !isFinite(v.float) {
		return nonFiniteText(v.float), true, true
	}
	return codec.format(nil, v), quoted, true
}
