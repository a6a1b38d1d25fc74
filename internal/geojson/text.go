package geojson

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

var shortEscapes = [128]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendString appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendString(dst, text []byte) []byte {
	var seen, found uint64
	for rest := text; len(rest) > 0; rest = rest[min(len(rest), 8):] {
		w := paddedWord(rest)
		seen, found = seen|w, found|special(w)
	}
	if seen&highBits != 0 && !utf8.Valid(text) {
		text = bytes.ToValidUTF8(text, []byte(string(utf8.RuneError)))
	}
	if dst = append(dst, '"'); found != 0 {
		return append(appendEscaped(dst, text), '"')
	}
	return append(append(dst, text...), '"')
}

// paddedWord reads up to eight bytes, and fills the word with spaces. It looks into spare capacity, to save a loop.
func paddedWord(text []byte) uint64 {
	var w uint64
	if cap(text) >= 8 {
		w = binary.LittleEndian.Uint64(text[:8])
	} else {
		for i, c := range text {
			w |= uint64(c) << (8 * i & 63)
		}
	}
	beyond := ^uint64(0) << (8 * uint(len(text)))
	return w&^beyond | ' '*eachByte&beyond
}

func appendEscaped(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	start := 0
	for i, c := range text {
		switch {
		case c >= ' ' && c != '"' && c != '\\':
		case shortEscapes[c] != 0:
			dst, start = append(append(dst, text[start:i]...), '\\', shortEscapes[c]), i+1
		default:
			dst, start = append(append(dst, text[start:i]...), '\\', 'u', '0', '0', hex[c>>4], hex[c&15]), i+1
		}
	}
	return append(dst, text[start:]...)
}

// CloseList ends a list whose every element is followed by a comma.
func CloseList(dst []byte, closer byte) []byte {
	if last := len(dst) - 1; dst[last] == ',' {
		dst = dst[:last]
	}
	return append(dst, closer)
}

// Checker reads small pieces of stored JSON. It serves one goroutine.
type Checker struct{ lexer }

func (c *Checker) hold(text []byte) {
	c.b = append(append(c.b[:0], text...), make([]byte, padding)...)
	c.scratch, c.problem = c.scratch[:0], ""
}

// AppendUnquoted appends the text of a value that came without quotes. If it is
// not JSON, because another engine has changed it, it is appended as a string.
func (c *Checker) AppendUnquoted(dst, text []byte) []byte {
	if isPlainNumber(text) {
		return append(dst, text...)
	}
	c.hold(text)
	if out, end, syntax := c.tryCompact(dst); syntax.expected == "" && c.problem == "" && end == len(text) {
		return out
	}
	return AppendString(dst, text)
}

// isPlainNumber spares most numbers the lexer: those of JSON that have no exponent.
func isPlainNumber(text []byte) bool {
	if len(text) > 0 && text[0] == '-' {
		text = text[1:]
	}
	point := len(text)
	for i, c := range text {
		if c == '.' && point == len(text) {
			point = i
		} else if c-'0' > 9 {
			return false
		}
	}
	return point > 0 && point != len(text)-1 && (text[0] != '0' || point == 1)
}

func (c *Checker) tryCompact(dst []byte) (out []byte, end int, syntax syntaxError) {
	defer catch(&syntax)
	out, end = c.compact(dst, 0, true)
	return out, end, syntax
}

// OnOneLine returns JSON without line breaks, and may overwrite it. Those that lie raw in a string become escapes.
func OnOneLine(text []byte) []byte {
	var grown []byte
	start, inString, escaped := 0, false, false
	for i, c := range text {
		switch {
		case (c == '\n' || c == '\r') && inString && !escaped:
			grown, start = append(append(grown, text[start:i]...), '\\', shortEscapes[c]), i+1
		case c == '\n' || c == '\r':
			text[i] = ' '
		case c == '"' && !escaped:
			inString = !inString
		}
		escaped = c == '\\' && !escaped
	}
	if grown == nil {
		return text
	}
	return append(grown, text[start:]...)
}
