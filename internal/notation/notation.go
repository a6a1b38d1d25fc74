// Package notation reads values as people write them: booleans, numbers, dates and times, and the names of encodings.
// It guesses nothing. A text with two meanings gives a *Doubt, which names the option that settles it.
package notation

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// Options settle what a text alone does not. The zero value settles nothing.
type Options struct {
	// DateOrder is that of dates whose numbers could stand in another.
	DateOrder string `json:"date_order,omitempty"`
	// DecimalMark is that of numbers in text. The other mark then sets off thousands.
	DecimalMark string `json:"decimal_mark,omitempty"`
	// EpochUnit is that of times which are a count since 1970.
	EpochUnit string `json:"epoch_unit,omitempty"`
}

// The values of the options.
const (
	DayFirst   = "dmy"
	MonthFirst = "mdy"
	YearFirst  = "ymd"

	Point = "point"
	Comma = "comma"

	Seconds      = "seconds"
	Milliseconds = "milliseconds"
	Microseconds = "microseconds"
)

// Validate refuses a value that no option has.
func (o Options) Validate() error {
	check := func(option, value string, choices ...string) error {
		if value == "" || slices.Contains(choices, value) {
			return nil
		}
		return fmt.Errorf("%s is %q; use one of %s", option, value, strings.Join(choices, ", "))
	}
	return cmp.Or(
		check("date order", o.DateOrder, DayFirst, MonthFirst, YearFirst),
		check("decimal mark", o.DecimalMark, Point, Comma),
		check("epoch unit", o.EpochUnit, Seconds, Milliseconds, Microseconds),
	)
}

// ErrUnreadable is for a text that is no value of the kind asked for.
var ErrUnreadable = errors.New("it is not a value of that type")

// Doubt is the error for a text that would be a value if more were known.
type Doubt struct{ Cause, Remedy string }

func (d *Doubt) Error() string { return d.Cause + "; " + d.Remedy }

// Trim cuts the spaces around a value, those that do not break among them.
func Trim(text []byte) []byte {
	if n := len(text); n > 0 && text[0]-'!' < utf8.RuneSelf-'!' && text[n-1]-'!' < utf8.RuneSelf-'!' {
		return text
	}
	return bytes.TrimSpace(text)
}

// IsMissing reports whether a text is blank, or a word that programs write where they have no number, date or boolean.
// Among other texts such a word is itself: NA may well be Namibia.
func IsMissing(text []byte) bool {
	switch string(Trim(text)) {
	case "", "NaN", "nan", "NAN", "-nan", "NaT", "NA", "<NA>", "N/A", "n/a", "#N/A", "NULL", "null", "Null", "<Null>", "None", `\N`,
		"0000-00-00", "0000-00-00 00:00:00":
		return true
	}
	return false
}

// Bool reads true, yes, on, t, y or 1 and their opposites, in any case.
func Bool(text []byte) (value, ok bool) {
	var buffer [len("false")]byte
	switch string(lower(buffer[:0], Trim(text))) {
	case "true", "yes", "on", "t", "y", "1", "1.0":
		return true, true
	case "false", "no", "off", "f", "n", "0", "0.0":
		return false, true
	}
	return false, false
}

// lower appends a word in lower case, or nothing if it is longer than there is room for.
func lower(dst, word []byte) []byte {
	if len(word) > cap(dst) {
		return dst
	}
	for _, c := range word {
		if isLetter(c) {
			c |= 0x20
		}
		dst = append(dst, c)
	}
	return dst
}

func isLetter(c byte) bool { return c|0x20-'a' <= 'z'-'a' }

func isDigit(c byte) bool { return c-'0' <= 9 }
