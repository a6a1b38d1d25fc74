package tabledef

import (
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
)

// ExtraLeaf returns a table's geojson_extra column, or nil.
func ExtraLeaf(format *datafile.Format) *datafile.Leaf {
	if leaf := format.LeafNamed(Extra); leaf != nil && leaf.Type.Equals(iceberg.PrimitiveTypes.String) {
		return leaf
	}
	return nil
}

// LiteralText is Column.AppendText for a value inside a list, map or struct.
func LiteralText(literal iceberg.Literal) (text []byte, quoted, ok bool) {
	codec, quoted := codecOf(literal.Type())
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
	if codec == nil || !isFinite(v.float) {
		return nil, false, false
	}
	return codec.format(nil, v), quoted, true
}
