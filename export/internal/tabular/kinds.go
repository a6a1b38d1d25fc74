package tabular

import (
	"bytes"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// kinds is a set of the sorts of value that a property has had.
type kinds uint8

const (
	textKind kinds = 1 << iota
	booleanKind
	// A wholeKind fits a double too. A longKind does not.
	wholeKind
	longKind
	fractionKind
	// nonFiniteKind is NaN or an infinity, which JSON must keep as text.
	nonFiniteKind
)

func kindOf(text []byte, unquoted bool) kinds {
	switch word := string(text); {
	case word == "NaN" || word == "Infinity" || word == "-Infinity":
		return nonFiniteKind
	case !unquoted:
		return textKind
	case word == "true" || word == "false":
		return booleanKind
	}
	if isShortFraction(text) {
		return fractionKind
	}
	if bytes.ContainsAny(text, ".eE") {
		if _, ok := tabledef.ParseFloat(text, 64); ok {
			return fractionKind
		}
		return textKind
	}
	switch n, err := strconv.ParseInt(string(text), 10, 64); {
	case err != nil:
		return textKind
	case n > 1<<53 || n < -1<<53:
		return longKind
	}
	return wholeKind
}

// isShortFraction spares most numbers a parse: digits around one point, too few to overflow a double.
func isShortFraction(text []byte) bool {
	digits, points := bytes.TrimPrefix(text, []byte("-")), 0
	for _, c := range digits {
		if c == '.' {
			points++
		} else if c-'0' > 9 {
			return false
		}
	}
	return points == 1 && len(digits) > 1 && len(digits) < 100
}

// narrowest returns the type that holds all these values, and rounds no whole number.
func (k kinds) narrowest() iceberg.Type {
	switch {
	case k == 0 || k == nonFiniteKind:
	case k == booleanKind:
		return iceberg.BooleanType{}
	case k&^(wholeKind|longKind) == 0:
		return iceberg.Int64Type{}
	case k&^(wholeKind|fractionKind|nonFiniteKind) == 0:
		return iceberg.Float64Type{}
	}
	return textType
}

// usage is what one worker has seen of a property in the map.
type usage struct {
	*slot
	kinds kinds
	// place is its earliest among the keys of a row.
	place int
}

func (u *usage) note(text []byte, unquoted bool) {
	switch {
	case u.kinds&textKind != 0:
	case u.declared == nil:
		u.kinds |= kindOf(text, unquoted)
	case !tabledef.Fits(u.declared, text):
		u.kinds |= textKind
	}
}

// integerOf reads a value of a column whose type is stored as an integer.
func integerOf(t iceberg.Type, text []byte) int64 {
	n, _ := tabledef.ParseInteger(t, text) // The type was chosen to fit.
	return n
}

// floatOf reads a number, NaN or an infinity.
func floatOf(text []byte, bits int) float64 {
	if f, size := feature.CutFloat(text); size == len(text) && bits == 64 {
		return f
	}
	f, ok := tabledef.ParseFloat(text, bits)
	if !ok {
		f, _ = strconv.ParseFloat(string(text), bits)
	}
	return f
}
