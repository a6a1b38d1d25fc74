package parquetrow

import (
	"encoding/hex"
	"fmt"
	"math"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
)

// physicalType is how the Iceberg spec stores a primitive type in Parquet.
type physicalType struct {
	kind    parquet.Type
	logical schema.LogicalType
	// width is a value's size in a row, or 0 for byte arrays. Booleans take a byte.
	width int
}

func physicalTypeOf(t iceberg.Type) (physicalType, bool) {
	types := parquet.Types
	timestamp := func(utc bool, unit schema.TimeUnitType) (physicalType, bool) {
		return physicalType{types.Int64, schema.NewTimestampLogicalType(utc, unit), 8}, true
	}
	switch t := t.(type) {
	case iceberg.BooleanType:
		return physicalType{types.Boolean, nil, 1}, true
	case iceberg.Int32Type:
		return physicalType{types.Int32, nil, 4}, true
	case iceberg.Int64Type:
		return physicalType{types.Int64, nil, 8}, true
	case iceberg.Float32Type:
		return physicalType{types.Float, nil, 4}, true
	case iceberg.Float64Type:
		return physicalType{types.Double, nil, 8}, true
	case iceberg.DateType:
		return physicalType{types.Int32, schema.DateLogicalType{}, 4}, true
	case iceberg.TimeType:
		return physicalType{types.Int64, schema.NewTimeLogicalType(false, schema.TimeUnitMicros), 8}, true
	case iceberg.TimestampType:
		return timestamp(false, schema.TimeUnitMicros)
	case iceberg.TimestampTzType:
		return timestamp(true, schema.TimeUnitMicros)
	case iceberg.TimestampNsType:
		return timestamp(false, schema.TimeUnitNanos)
	case iceberg.TimestampTzNsType:
		return timestamp(true, schema.TimeUnitNanos)
	case iceberg.StringType:
		return physicalType{types.ByteArray, schema.StringLogicalType{}, 0}, true
	case iceberg.BinaryType:
		return physicalType{types.ByteArray, nil, 0}, true
	case iceberg.GeometryType:
		return physicalType{types.ByteArray, schema.GeometryLogicalType{Crs: t.CRS()}, 0}, true
	case iceberg.GeographyType:
		algorithm := schema.GeographyEdgeInterpolationAlgorithm(t.Algorithm())
		return physicalType{types.ByteArray, schema.GeographyLogicalType{Crs: t.CRS(), Algorithm: algorithm}, 0}, true
	case iceberg.UUIDType:
		return physicalType{types.FixedLenByteArray, schema.UUIDLogicalType{}, 16}, true
	case iceberg.FixedType:
		return physicalType{types.FixedLenByteArray, nil, t.Len()}, t.Len() > 0
	case iceberg.DecimalType:
		logical := schema.NewDecimalLogicalType(int32(t.Precision()), int32(t.Scale()))
		switch {
		case t.Precision() <= 9:
			return physicalType{types.Int32, logical, 4}, true
		case t.Precision() <= 18:
			return physicalType{types.Int64, logical, 8}, true
		}
		signedBits := float64(t.Precision())*math.Log2(10) + 1
		return physicalType{types.FixedLenByteArray, logical, int(math.Ceil(signedBits / 8))}, true
	}
	return physicalType{}, false
}

func (l *Leaf) isDecimal() bool {
	_, ok := l.Type.(iceberg.DecimalType)
	return ok
}

// singleValue turns a stored value into Iceberg's single-value binary form,
// which differs from Parquet's for decimals only.
func (l *Leaf) singleValue(stored []byte) []byte {
	if !l.isDecimal() {
		return stored
	}
	return shortest(bigEndian(stored, l.physical.kind))
}

// shortest drops the bytes that only extend the sign of a big-endian number.
func shortest(big []byte) []byte {
	for len(big) > 1 && (big[0] == 0 && big[1] < 0x80 || big[0] == 0xff && big[1] >= 0x80) {
		big = big[1:]
	}
	return big
}

// appendStored is the inverse of singleValue.
func (l *Leaf) appendStored(dst, single []byte) []byte {
	if !l.isDecimal() {
		return append(dst, single...)
	}
	var sign byte
	if len(single) > 0 && single[0] >= 0x80 {
		sign = 0xff
	}
	start := len(dst)
	for range l.physical.width - len(single) {
		dst = append(dst, sign)
	}
	dst = append(dst, single[max(0, len(single)-l.physical.width):]...)
	return append(dst[:start], bigEndian(dst[start:], l.physical.kind)...)
}

// bigEndian reverses the little-endian integer types, and so is its own inverse.
func bigEndian(value []byte, kind parquet.Type) []byte {
	if kind != parquet.Types.Int32 && kind != parquet.Types.Int64 {
		return value
	}
	reversed := make([]byte, len(value))
	for i, b := range value {
		reversed[len(value)-1-i] = b
	}
	return reversed
}

func (l *Leaf) appendLiteral(dst []byte, literal iceberg.Literal) ([]byte, error) {
	if !literal.Type().Equals(l.Type) {
		converted, err := literal.To(l.Type)
		if err != nil {
			return nil, fmt.Errorf("column %s cannot hold %s: %w", l.Name, literal, err)
		}
		literal = converted
	}
	single, err := literal.MarshalBinary()
	if err != nil {
		return nil, fmt.Errorf("column %s cannot hold %s: %w", l.Name, literal, err)
	}
	stored := l.appendStored(dst, single)
	if width := l.physical.width; width > 0 && len(stored)-len(dst) != width {
		return nil, fmt.Errorf("column %s of type %s cannot hold %s", l.Name, l.Type, literal)
	}
	return stored, nil
}

// defaultValue turns a default, as the table metadata's JSON gives it, into a stored value.
func (l *Leaf) defaultValue(value any) ([]byte, error) {
	text := fmt.Sprint(value)
	var literal iceberg.Literal = iceberg.StringLiteral(text)
	switch l.Type.(type) {
	case iceberg.BinaryType, iceberg.FixedType:
		decoded, err := hex.DecodeString(strings.ToLower(text))
		if err != nil {
			return nil, fmt.Errorf("the default of column %s is not hexadecimal: %w", l.Name, err)
		}
		literal = iceberg.BinaryLiteral(decoded)
	}
	return l.appendLiteral([]byte{}, literal)
}

// IsNative reports whether the leaf has Iceberg's geometry or geography type.
func (l *Leaf) IsNative() bool {
	switch l.Type.(type) {
	case iceberg.GeometryType, iceberg.GeographyType:
		return true
	}
	return false
}

// Width is the size of a stored value, or 0 where that varies.
func (l *Leaf) Width() int { return l.physical.width }
