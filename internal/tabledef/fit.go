package tabledef

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/notation"
)

// types is a set of the types of column other than string, which takes any value.
type types uint8

const (
	booleanType types = 1 << iota
	intType
	longType
	doubleType
	decimalType
	dateType
	timestampType

	numberTypes = intType | longType | doubleType | decimalType
	allTypes    = booleanType | numberTypes | dateType | timestampType
)

// signs is a set of things seen that choose among the types that fit.
type signs uint16

const (
	// booleanWord can mean nothing else. The next five may be codes too, such as N for north, NO for Norway or ON for Ontario.
	booleanWord signs = 1 << iota
	letterY
	letterNOrNo
	letterT
	letterF
	wordOn
	zone
	nested
	fraction
	// recentMillis is a number that as milliseconds since 1970 lies from 2001 to 2033, and notMillis one that is unlike such counts.
	recentMillis
	notMillis
)

// Fit finds the narrowest type of column that holds some values. The zero value has seen none. Their order does not matter.
type Fit struct {
	// given counts the values that are neither null nor blank, and words those of them such as NA, which only a string keeps.
	given, words   int64
	ruledOut       types
	seen           signs
	digits, places int
	// Of the fractions that are text, shortest has the fewest places, and padded the most with a 0 at the end.
	shortest, padded int
	// doubt is set if the types that are left fit only with another option.
	doubt *notation.Doubt
}

// Add takes one value into account.
func (f *Fit) Add(v *feature.Value, how *notation.Options) {
	if v.Kind <= feature.Null {
		return
	}
	text := notation.Trim(v.Text)
	if len(text) == 0 {
		return
	}
	f.given++
	switch {
	case v.Kind == feature.Other && (text[0] == '{' || text[0] == '['):
		f.ruledOut, f.seen = allTypes, f.seen|nested
	case f.ruledOut != allTypes:
		f.ruledOut |= allTypes &^ f.typesOf(text, v.Kind, notationOf(*v, *how))
	}
}

func (f *Fit) typesOf(text []byte, kind feature.Kind, how notation.Options) types {
	var buffer [32]byte
	number, err := how.Number(buffer[:0], text)
	switch {
	case err == nil && number.MayBeCode && kind != feature.Number:
		return 0
	case err == nil:
		if kind == feature.String && number.Places > 0 && !number.Exponent {
			f.noteText(&number)
		}
		return f.typesOfNumber(&number, text)
	case f.noteDoubt(err):
		return doubleType
	case notation.IsMissing(text):
		f.words++
		return allTypes
	}
	if _, ok := notation.Bool(text); ok {
		f.seen |= signOfBoolean(text)
		return booleanType
	}
	m, err := how.Moment(text)
	if err != nil && !f.noteDoubt(err) {
		return 0
	}
	if m.Zoned {
		f.seen |= zone
	}
	if m.Timed {
		return timestampType
	}
	return dateType | timestampType
}

func (f *Fit) noteText(fraction *notation.Number) {
	if f.shortest = leastAboveZero(f.shortest, fraction.Places); bytes.HasSuffix(fraction.Plain, []byte("0")) {
		f.padded = max(f.padded, fraction.Places)
	}
}

func leastAboveZero(a, b int) int { return cmp.Or(min(a, b), max(a, b)) }

// mayBeVersions is true of texts such as "1.10" and "1.1". No format of numbers gives both, and as numbers they would be one.
func (f *Fit) mayBeVersions() bool { return f.padded > f.shortest }

func signOfBoolean(text []byte) signs {
	if len(text) > len("no") {
		return booleanWord
	}
	switch unicode.ToLower(rune(text[0])) {
	case 'y':
		return letterY
	case 'n':
		return letterNOrNo
	case 't':
		return letterT
	case 'f':
		return letterF
	}
	return wordOn
}

// meanBooleans needs a word that is no code, or else just one pair of opposites.
func (s signs) meanBooleans() bool {
	short := s & (letterY | letterNOrNo | letterT | letterF | wordOn)
	return s&booleanWord != 0 || short == letterY|letterNOrNo || short == letterT|letterF
}

func (f *Fit) noteDoubt(err error) bool {
	doubt, ok := errors.AsType[*notation.Doubt](err)
	f.doubt = surer(f.doubt, doubt)
	return ok
}

// surer prefers the doubt that leaves fewer choices.
func surer(a, b *notation.Doubt) *notation.Doubt {
	if a == nil || b != nil && cmp.Or(len(b.Remedy)-len(a.Remedy), strings.Compare(b.Remedy, a.Remedy)) < 0 {
		return b
	}
	return a
}

// typesOfNumber keeps 12.0 from being an int: whoever wrote it has fractions too.
func (f *Fit) typesOfNumber(n *notation.Number, text []byte) (fit types) {
	f.digits, f.places = max(f.digits, n.Digits), max(f.places, n.Places)
	if len(text) <= len("1.0") && text[0] <= '1' {
		if _, ok := notation.Bool(text); ok {
			fit = booleanType
		}
	}
	if f.seen&fraction == 0 {
		if _, isWhole := n.Whole(); !isWhole {
			f.seen |= fraction
		}
	}
	negative := n.Plain[0] == '-'
	whole := bytes.TrimPrefix(n.Plain, []byte("-"))[:n.Digits]
	if n.Digits == 13 && !negative && whole[0] == '1' {
		f.seen |= recentMillis
	} else if n.Digits < 11 || n.Digits > 13 {
		f.seen |= notMillis
	}
	if n.Exponent {
		if _, err := strconv.ParseFloat(string(n.Plain), 64); err != nil {
			return 0
		}
		return doubleType
	}
	if fit |= decimalType; isAtMost(whole, "9007199254740992") {
		fit |= doubleType
	}
	if n.Places == 0 && (isAtMost(whole, "2147483647") || string(n.Plain) == "-2147483648") {
		return fit | intType | longType
	}
	if n.Places == 0 && (isAtMost(whole, "9223372036854775807") || string(n.Plain) == "-9223372036854775808") {
		return fit | longType
	}
	return fit
}

func isAtMost(digits []byte, limit string) bool {
	return len(digits) < len(limit) || len(digits) == len(limit) && string(digits) <= limit
}

// Merge takes the values that another has seen into account.
func (f *Fit) Merge(other *Fit) {
	f.given, f.words, f.ruledOut, f.seen = f.given+other.given, f.words+other.words, f.ruledOut|other.ruledOut, f.seen|other.seen
	f.digits, f.places, f.doubt = max(f.digits, other.digits), max(f.places, other.places), surer(f.doubt, other.doubt)
	f.shortest, f.padded = leastAboveZero(f.shortest, other.shortest), max(f.padded, other.padded)
}

// Type is as a ColumnSpec has it, or empty if every value was null or blank.
func (f *Fit) Type() string {
	switch {
	case f.given == 0:
		return ""
	case f.doubt != nil || f.mayBeVersions():
		return "string"
	}
	return f.narrowest()
}

func (f *Fit) narrowest() string {
	const mostDigits = 38
	switch fit := allTypes &^ f.ruledOut; {
	case fit == allTypes:
	case fit&intType != 0:
		return "int"
	case fit&longType != 0:
		return "long"
	case fit&doubleType != 0:
		return "double"
	case fit&decimalType != 0 && f.digits+f.places <= mostDigits:
		return fmt.Sprintf("decimal(%d,%d)", f.digits+f.places, f.places)
	case fit&booleanType != 0 && f.seen.meanBooleans():
		return "boolean"
	case fit&dateType != 0:
		return "date"
	case fit&timestampType != 0 && f.seen&zone != 0:
		return "timestamptz"
	case fit&timestampType != 0:
		return "timestamp"
	}
	return "string"
}

// Filled counts the values that a column of the Type would have, apart from blank ones.
func (f *Fit) Filled() int64 {
	if f.Type() == "string" {
		return f.given
	}
	return f.given - f.words
}

// Nested reports whether some value is an array or an object.
func (f *Fit) Nested() bool { return f.seen&nested != 0 }

// Measures reports whether the values are numbers with fractions, or times. Those are often distinct by chance.
func (f *Fit) Measures() bool {
	typ := f.Type()
	return typ != "string" && (f.seen&fraction != 0 || f.ruledOut&(dateType|timestampType) != dateType|timestampType)
}

// Hint says what other type the values may be meant to have, if any.
func (f *Fit) Hint() string {
	switch typ := f.narrowest(); {
	case f.doubt != nil && typ != "string":
		return "to make it a " + typ + ", " + f.doubt.Remedy
	case f.mayBeVersions() && typ != "string":
		return `it fits ` + typ + ` too, unless "1.10" and "1.1" mean different things`
	case typ == "long" && f.seen&(recentMillis|notMillis) == recentMillis:
		return "as milliseconds since 1970, it fits timestamptz too"
	}
	return ""
}

// Examples are the first few distinct texts that are not blank, cut short.
type Examples []string

const mostExamples, longestExample = 3, 60

// Add keeps a copy of the text if there is room for it.
func (e *Examples) Add(text []byte) {
	if len(*e) < mostExamples {
		e.add(text)
	}
}

func (e *Examples) add(text []byte) {
	var buffer [longestExample + len("…")]byte
	if len(text) > longestExample {
		end := longestExample
		for end > 0 && text[end]&0xc0 == 0x80 {
			end--
		}
		text = append(append(buffer[:0], text[:end]...), "…"...)
	}
	if !slices.ContainsFunc(*e, func(known string) bool { return known == string(text) }) && len(notation.Trim(text)) > 0 {
		*e = append(*e, string(text))
	}
}

// Merge adds those of later values.
func (e *Examples) Merge(later Examples) {
	for _, example := range later {
		if len(*e) < mostExamples && !slices.Contains(*e, example) {
			*e = append(*e, example)
		}
	}
}
