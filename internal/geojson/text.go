package geojson

import (
	"bytes"
	"encoding/binary"
	"unicode/utf8"
)

var needsCare = func() (table [256]bool) {
	for c := range table {
		table[c] = c < ' ' || c == '"' || c == '\\' || c >= utf8.RuneSelf
	}
	return table
}()

var shortEscapes = [128]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendString appends text as a JSON string. Bytes that are not UTF-8 become U+FFFD.
func AppendString(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	dst = append(dst, '"')
	start, checked := 0, false
	for i := 0; i < len(text); i++ {
		for i+8 < len(text) {
			if w := binary.LittleEndian.Uint64(text[i:]); special(w)|w&highBits != 0 {
				break
			}
			i += 8
		}
		switch c := text[i]; {
		case !needsCare[c]:
		case c >= utf8.RuneSelf:
			if !checked && !utf8.Valid(text[i:]) {
				text = bytes.ToValidUTF8(text, []byte(string(utf8.RuneError)))
			}
			checked = true
		case shortEscapes[c] != 0:
			dst, start = append(append(dst, text[start:i]...), '\\', shortEscapes[c]), i+1
		default:
			dst, start = append(append(dst, text[start:i]...), '\\', 'u', '0', '0', hex[c>>4], hex[c&15]), i+1
		}
	}
	return append(append(dst, text[start:]...), '"')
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
	c.hold(text)
	if c.numberEnd(0) == len(text) && len(text) > 0 {
		return append(dst, text...)
	}
	if out, end, syntax := c.tryCompact(dst); syntax.expected == "" && c.problem == "" && end == len(text) {
		return out
	}
	return AppendString(dst, text)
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
