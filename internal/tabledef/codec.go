package tabledef

import (
	"math"
	"math/big"
	"strconv"
	"time"

	"github.com/apache/arrow-go/v18/arrow/decimal128"
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/lazy"
	"github.com/geoberg/geoberg/internal/notation"
)

// value is a typed value, in the one field that its type uses.
type value struct {
	integer int64
	float   float64
	text    []byte
	literal iceberg.Literal
}

// A codec converts between the text and the values of one type. It rounds only
// where the type is itself approximate: floats, and fractions of a microsecond.
type codec interface {
	parse(text []byte, how notation.Options) (value, error)
	format(dst []byte, v value) []byte
}

// unless turns a failed test into the error of a text that does not fit.
func unless(fits bool) error {
	if fits {
		return nil
	}
	return notation.ErrUnreadable
}

func codecOf(t iceberg.Type) (_ codec, quoted bool) {
	switch t := t.(type) {
	case iceberg.BooleanType:
		return booleanCodec{}, false
	case iceberg.Int32Type:
		return integerCodec(32), false
	case iceberg.Int64Type:
		return integerCodec(64), false
	case iceberg.Float32Type:
		return floatCodec(32), false
	case iceberg.Float64Type:
		return floatCodec(64), false
	case iceberg.DecimalType:
		return decimalCodec{t}, false
	case iceberg.StringType:
		return stringCodec{}, true
	case iceberg.UUIDType:
		return uuidCodec{}, true
	case iceberg.DateType:
		return dateCodec{}, true
	case iceberg.TimeType:
		return timeCodec{}, true
	case iceberg.TimestampType:
		return timestampCodec{}, true
	case iceberg.TimestampTzType:
		return timestampCodec{zone: "Z"}, true
	case iceberg.TimestampNsType:
		return timestampCodec{nanos: true}, true
	case iceberg.TimestampTzNsType:
		return timestampCodec{nanos: true, zone: "Z"}, true
	}
	return nil, false
}

type stringCodec struct{}

func (stringCodec) parse(text []byte, _ notation.Options) (value, error) {
	return value{text: text}, nil
}

func (stringCodec) format(dst []byte, v value) []byte { return append(dst, v.text...) }

type booleanCodec struct{}

func (booleanCodec) parse(text []byte, _ notation.Options) (v value, _ error) {
	truth, ok := notation.Bool(text)
	if truth {
		v.integer = 1
	}
	return v, unless(ok)
}

func (booleanCodec) format(dst []byte, v value) []byte {
	return strconv.AppendBool(dst, v.integer != 0)
}

type integerCodec int // bits

func (bits integerCodec) parse(text []byte, how notation.Options) (value, error) {
	var buffer [32]byte
	number, err := how.Number(buffer[:0], text)
	if err != nil {
		return value{}, err
	}
	// Many writers put 12.0 or 1e3 for a whole number.
	digits, ok := number.Whole()
	if !ok {
		whole, ok := scaled(string(number.Plain), 0)
		if !ok {
			return value{}, notation.ErrUnreadable
		}
		digits = whole.Append(nil, 10)
	}
	n, err := strconv.ParseInt(string(digits), 10, int(bits))
	return value{integer: n}, unless(err == nil)
}

func (integerCodec) format(dst []byte, v value) []byte { return strconv.AppendInt(dst, v.integer, 10) }

// plainNumber bounds the digits and the exponent, which big.Rat would expand at any cost.
var plainNumber = lazy.Regexp(`^[+-]?(\d{1,100}\.?\d{0,100}|\.\d{1,100})([eE][+-]?\d{1,3})?$`)

func exactOf(plain string) (*big.Rat, bool) {
	if !plainNumber().MatchString(plain) {
		return nil, false
	}
	return new(big.Rat).SetString(plain)
}

// scaled returns a number times 10^scale, or false if that is not whole.
func scaled(plain string, scale int) (*big.Int, bool) {
	number, ok := exactOf(plain)
	if !ok {
		return nil, false
	}
	number.Mul(number, new(big.Rat).SetInt(powerOfTen(scale)))
	return number.Num(), number.IsInt()
}

func powerOfTen(n int) *big.Int { return decimal128.GetScaleMultiplier(n).BigInt() }

type decimalCodec struct{ iceberg.DecimalType }

func (c decimalCodec) parse(text []byte, how notation.Options) (value, error) {
	number, err := how.Number(nil, text)
	if err != nil {
		return value{}, err
	}
	unscaled, ok := scaled(string(number.Plain), c.Scale())
	if !ok || unscaled.CmpAbs(powerOfTen(c.Precision())) >= 0 {
		return value{}, notation.ErrUnreadable
	}
	return value{literal: iceberg.DecimalLiteral{Val: decimal128.FromBigInt(unscaled), Scale: c.Scale()}}, nil
}

func (c decimalCodec) format(dst []byte, v value) []byte {
	decimal, _ := v.literal.(iceberg.DecimalLiteral)
	return append(dst, new(big.Rat).SetFrac(decimal.Val.BigInt(), powerOfTen(c.Scale())).FloatString(c.Scale())...)
}

type floatCodec int // bits

func isFinite(f float64) bool { return math.Abs(f) <= math.MaxFloat64 }

func (bits floatCodec) parse(text []byte, how notation.Options) (value, error) {
	var buffer [32]byte
	number, err := how.Number(buffer[:0], text)
	if err != nil {
		return value{}, err
	}
	if bits == 64 {
		f, size := feature.CutFloat(number.Plain)
		return value{float: f}, unless(size == len(number.Plain))
	}
	f, err := strconv.ParseFloat(string(number.Plain), int(bits))
	return value{float: f}, unless(err == nil)
}

func (bits floatCodec) format(dst []byte, v value) []byte {
	style := byte('f')
	if size := math.Abs(v.float); size >= 1e21 || size != 0 && size < 1e-6 {
		style = 'e'
	}
	return strconv.AppendFloat(dst, v.float, style, -1, int(bits))
}

type uuidCodec struct{}

func (uuidCodec) parse(text []byte, _ notation.Options) (value, error) {
	literal, err := iceberg.StringLiteral(notation.Trim(text)).To(iceberg.PrimitiveTypes.UUID)
	return value{literal: literal}, unless(err == nil)
}

func (uuidCodec) format(dst []byte, v value) []byte { return append(dst, v.literal.String()...) }

const secondsPerDay = 24 * 60 * 60

type dateCodec struct{}

var hasTimeOfDay = &notation.Doubt{Cause: "it has a time of day", Remedy: "make the column a timestamp"}

func (dateCodec) parse(text []byte, how notation.Options) (value, error) {
	m, err := how.Moment(text)
	if err == nil && m.Timed {
		err = hasTimeOfDay
	}
	return value{integer: m.Day}, err
}

func (dateCodec) format(dst []byte, v value) []byte {
	return time.Unix(v.integer*secondsPerDay, 0).UTC().AppendFormat(dst, time.DateOnly)
}

type timeCodec struct{}

func (timeCodec) parse(text []byte, _ notation.Options) (value, error) {
	clock, ok := notation.Clock(text)
	return value{integer: clock.Microseconds()}, unless(ok)
}

func (timeCodec) format(dst []byte, v value) []byte {
	return time.UnixMicro(v.integer).UTC().AppendFormat(dst, "15:04:05.999999")
}

// timestampCodec stores UTC, and takes a time without an offset to be in it.
type timestampCodec struct {
	nanos bool
	zone  string
}

func (c timestampCodec) parse(text []byte, how notation.Options) (value, error) {
	m, err := how.Moment(text)
	if err == nil && c.nanos {
		return value{integer: m.At.UnixNano()}, unless(time.Unix(0, m.At.UnixNano()).Equal(m.At))
	}
	return value{integer: m.At.UnixMicro()}, err
}

func (c timestampCodec) format(dst []byte, v value) []byte {
	at := time.UnixMicro(v.integer)
	if c.nanos {
		at = time.Unix(0, v.integer)
	}
	return append(at.UTC().AppendFormat(dst, "2006-01-02T15:04:05.999999999"), c.zone...)
}
