package manifest

import (
	"bytes"
	"cmp"
	"math"

	"github.com/apache/iceberg-go"
)

// fieldSummary bounds one partition field over a manifest.
type fieldSummary struct {
	ContainsNull bool    `avro:"contains_null"`
	ContainsNaN  *bool   `avro:"contains_nan"`
	Lower        *[]byte `avro:"lower_bound"`
	Upper        *[]byte `avro:"upper_bound"`

	least, most iceberg.Literal
	// orderDisputed is set for UUIDs that no bounds fit: the specification orders them as bytes, and Java as two signed longs.
	orderDisputed bool
}

func (s *fieldSummary) add(value []byte, literal iceberg.Literal) {
	if literal == nil {
		s.ContainsNull = true
		return
	}
	if isNaN(literal) {
		s.ContainsNaN = new(true)
		return
	}
	if id, isUUID := literal.(iceberg.UUIDLiteral); isUUID && s.least != nil {
		other := s.least.(iceberg.UUIDLiteral)
		s.orderDisputed = s.orderDisputed || ((id[0]^other[0])|(id[8]^other[8]))&0x80 != 0
	}
	if s.least == nil || compareLiterals(literal, s.least) < 0 {
		s.least, s.Lower = literal, &value
	}
	if s.most == nil || compareLiterals(literal, s.most) > 0 {
		s.most, s.Upper = literal, &value
	}
}

func isNaN(literal iceberg.Literal) bool {
	number, ok := asFloat(literal)
	return ok && math.IsNaN(number)
}

func asFloat(literal iceberg.Literal) (float64, bool) {
	switch literal := literal.(type) {
	case iceberg.Float32Literal:
		return float64(literal), true
	case iceberg.Float64Literal:
		return float64(literal), true
	}
	return 0, false
}

// compareLiterals orders two values of one type as the Iceberg spec does.
func compareLiterals(a, b iceberg.Literal) int {
	if x, ok := asFloat(a); ok {
		y, _ := asFloat(b)
		// Negative zero comes before zero.
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(math.Copysign(1, x), math.Copysign(1, y)))
	}
	switch a := a.(type) {
	case iceberg.Int32Literal:
		return compareAs(a, b)
	case iceberg.Int64Literal:
		return compareAs(a, b)
	case iceberg.DateLiteral:
		return compareAs(a, b)
	case iceberg.TimeLiteral:
		return compareAs(a, b)
	case iceberg.TimestampLiteral:
		return compareAs(a, b)
	case iceberg.TimestampNsLiteral:
		return compareAs(a, b)
	case iceberg.DecimalLiteral:
		return a.Val.Cmp(b.(iceberg.DecimalLiteral).Val)
	}
	x, _ := a.MarshalBinary()
	y, _ := b.MarshalBinary()
	return bytes.Compare(x, y)
}

func compareAs[T cmp.Ordered](a T, b any) int { return cmp.Compare(a, b.(T)) }
