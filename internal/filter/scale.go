package filter

import (
	"fmt"
	"math/big"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"
	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/filter/syntax"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// scale puts a term's values and some constants in one order.
type scale struct {
	*term
	as syntax.Form
	// read takes what term.stored gives, and parse a constant's text.
	read, parse func([]byte) (value, bool)
	// indexed is set where the order is the column's own, so that its statistics apply.
	indexed bool
}

// scaleFor returns the scale on which a term meets constants of some form. Text takes the form of the other side.
func (t *term) scaleFor(constants syntax.Form) (*scale, error) {
	if t.divided != nil && t.holds() != syntax.Text {
		if constants != syntax.Text && constants != t.holds() {
			return nil, t.mismatch(constants)
		}
		constants = t.holds()
	}
	if t.isText() {
		read := func(text []byte) (value, bool) { return readText(constants, text) }
		return &scale{t, constants, read, read, t.leaf != nil && constants == syntax.Text}, nil
	}
	s := &scale{term: t, as: t.holds(), read: readInteger, indexed: true}
	if s.as == syntax.Null || constants != syntax.Text && constants != s.as {
		return nil, t.mismatch(constants)
	}
	switch typ := t.leaf.Type.(type) {
	case iceberg.Int32Type, iceberg.Int64Type:
		s.parse = func(text []byte) (value, bool) { return parseCount(text, big.NewInt(1), false) }
	case iceberg.Float32Type, iceberg.Float64Type:
		s.read, s.parse = readFloat, func(text []byte) (value, bool) { return parseFloat(text, 8*t.leaf.Width()) }
	case iceberg.DecimalType:
		s.parse = func(text []byte) (value, bool) {
			return parseCount(text, decimal128.GetScaleMultiplier(typ.Scale()).BigInt(), true)
		}
		if s.read = readDecimal; typ.Precision() <= 18 {
			s.read = readNarrowDecimal
		}
	case iceberg.UUIDType:
		s.read, s.parse = func(stored []byte) (value, bool) { return value{text: stored}, true }, parseUUID
	case iceberg.BooleanType, iceberg.TimeType:
		s.parse = func(text []byte) (value, bool) { return readText(s.as, text) }
	default:
		s.parse = func(text []byte) (value, bool) { return parseInstant(text, nanosPerTick(typ)) }
	}
	return s, nil
}

func (s *scale) valueIn(row parquetrow.Row) (value, bool) {
	stored, ok := s.stored(row)
	if !ok {
		return value{}, false
	}
	return s.read(stored)
}

func (s *scale) constantOf(o syntax.Operand) (value, error) {
	v, ok := s.parse([]byte(o.Text))
	if ok {
		return v, nil
	}
	wanted := map[syntax.Form]string{
		syntax.Number: "a number, like 12.5", syntax.Boolean: "true or false", syntax.Text: "a UUID",
		syntax.Instant: "a date or timestamp, like '2027-01-31' or '2027-01-31 14:30:00Z'", syntax.Clock: "a time of day, like '14:30:00'",
	}
	return v, fmt.Errorf("%q is compared with %.40q; give %s", s.Text, o.Text, wanted[s.as])
}

func parseCount(text []byte, unit *big.Int, isDecimal bool) (value, bool) {
	exact, ok := tabledef.ParseExact(text)
	if !ok {
		return value{}, false
	}
	return countValue(exact.Mul(exact, new(big.Rat).SetInt(unit)), isDecimal), true
}

// parseFloat rounds as the column did, so that 0.1 finds a float's 0.1.
func parseFloat(text []byte, bits int) (value, bool) {
	f, ok := tabledef.ParseFloat(text, bits)
	if !ok {
		f, ok = tabledef.ParseFloat(text, 64)
	}
	return value{real: f}, ok
}

func parseUUID(text []byte) (value, bool) {
	id, err := uuid.ParseBytes(text)
	return value{text: id[:]}, err == nil
}

// parseInstant counts the column's ticks exactly, so that noon lies between two dates.
func parseInstant(text []byte, tick int64) (value, bool) {
	unit := int64(1)
	count, ok := tabledef.ParseInteger(iceberg.TimestampTzNsType{}, text)
	if !ok { // Nanoseconds reach only from 1677 to 2262.
		count, ok = tabledef.ParseInteger(iceberg.TimestampTzType{}, text)
		unit = 1000
	}
	return countValue(new(big.Rat).Mul(big.NewRat(count, tick), big.NewRat(unit, 1)), false), ok
}

// nanosPerTick is for a date or timestamp.
func nanosPerTick(t iceberg.Type) int64 {
	switch t.(type) {
	case iceberg.DateType:
		return 86_400e9
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return 1
	}
	return 1000
}
