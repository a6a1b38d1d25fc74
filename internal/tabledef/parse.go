package tabledef

import (
	"bytes"
	"math/big"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/notation"
)

// ParseInteger reads text as a column does whose type is stored as an integer: a boolean, whole number, date, time or timestamp.
func ParseInteger(t iceberg.Type, text []byte) (int64, bool) {
	codec, _ := codecOf(t)
	v, err := codec.parse(text, notation.Options{})
	return v.integer, err == nil
}

// Fits reports whether some text is a value of a type. A date or time must be written as its column writes it.
func Fits(t iceberg.Type, text []byte) bool {
	codec, quoted := codecOf(t)
	v, err := codec.parse(text, notation.Options{})
	return err == nil && (!quoted || bytes.Equal(codec.format(nil, v), text))
}

// ParseFloat reads text as a float column of 32 or 64 bits does.
func ParseFloat(text []byte, bits int) (float64, bool) {
	// A filter asks this of every row, and nearly all numbers are plain.
	if f, size := feature.CutFloat(text); bits == 64 && size == len(text) && size > 0 {
		return f, true
	}
	v, err := floatCodec(bits).parse(text, notation.Options{})
	return v.float, err == nil
}

// ParseExact reads a number as a decimal column does, and rounds nothing.
func ParseExact(text []byte) (*big.Rat, bool) {
	number, err := notation.Options{}.Number(nil, text)
	if err != nil {
		return nil, false
	}
	return exactOf(string(number.Plain))
}
