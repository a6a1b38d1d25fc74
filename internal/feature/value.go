package feature

import "bytes"

// Kind is the type of a value, which an export gives back.
type Kind uint8

// The kinds of value.
const (
	Absent Kind = iota
	Null
	// String also serves dates, times and UUIDs, in their ISO spelling.
	String
	// LooseNumber is a number that JSON cannot spell, such as NaN or .5. It is kept as text.
	LooseNumber
	// Number is an integer, a decimal or a float, with every digit.
	Number
	// Other is a boolean, an array or an object.
	Other
)

// Value is a string's characters, or the compact JSON of anything else. That loses nothing, and
// is what a table's properties map holds.
type Value struct {
	Text []byte
	Kind Kind
}

// IsText reports whether the value needs quotes in JSON.
func (v Value) IsText() bool { return v.Kind == String || v.Kind == LooseNumber }

// CanIdentify reports whether the value can be a row's id. NaN and Infinity
// without quotes cannot: they are how programs write that a number is missing.
func (v Value) CanIdentify() bool {
	if v.Kind == LooseNumber {
		return bytes.ContainsAny(v.Text, "0123456789")
	}
	return v.Kind == Number || v.Kind == String && len(v.Text) > 0
}
