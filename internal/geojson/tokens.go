package geojson

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	// MaxDepth limits the nesting of arrays and objects within one member of a feature.
	MaxDepth = 200
	// padding is the count of zero bytes after a lexer's text. They end every token,
	// so the loops read whole words and need no test for the end.
	padding = 32

	eachByte = 0x0101010101010101
	highBits = 0x80 * eachByte
)

// lexer reads JSON tokens. Its methods take the index of a token and return the index after it.
//
// A fault that leaves the structure readable is noted with reject. Any other
// unwinds with a syntaxError, which catch recovers.
type lexer struct {
	b       []byte // the text, then padding
	scratch []byte // unescaped strings of the current record
	problem string
	// multiline lets a string hold a raw line break. In a sequence, that ends a broken record instead.
	multiline bool
}

type syntaxError struct {
	at       int
	expected string
}

// The values of syntaxError.expected that callers tell apart.
const (
	validUTF8 = "valid UTF-8"
	shallower = "at most 200 levels of nesting"
)

func fail(at int, expected string) { panic(syntaxError{at, expected}) }

// catch is deferred by whatever calls into a lexer.
func catch(into *syntaxError) {
	switch thrown := recover().(type) {
	case nil:
	case syntaxError:
		*into = thrown
	default:
		panic(thrown)
	}
}

func (l *lexer) reject(problem string) {
	if l.problem == "" {
		l.problem = problem
	}
}

// ahead returns the bytes from i on as an array, in which no index needs a check.
func (l *lexer) ahead(i int) *[padding]byte { return (*[padding]byte)(l.b[i : i+padding : i+padding]) }

func (l *lexer) word64(i int) uint64 { return binary.LittleEndian.Uint64(l.b[i : i+8 : i+8]) }

func (l *lexer) space(i int) int {
	if l.b[i] > ' ' {
		return i
	}
	return l.longSpace(i)
}

func (l *lexer) longSpace(i int) int {
	for {
		if c := l.b[i]; c != ' ' && c != '\n' && c != '\t' && c != '\r' {
			return i
		}
		i++
		i += bits.TrailingZeros64(l.word64(i)^' '*eachByte) / 8
	}
}

// next moves from the end of an element to the next one, or to closer. A trailing comma is harmless.
func (l *lexer) next(i int, closer byte) int {
	if l.b[i] != ',' {
		if i = l.space(i); l.b[i] == closer {
			return i
		}
		if l.b[i] != ',' {
			fail(i, "a comma or "+string(closer))
		}
	}
	return l.space(i + 1)
}

// name reads a member's name and colon, and returns the index of its value.
func (l *lexer) name(i int) (name []byte, value int) {
	if l.b[i] != '"' {
		fail(i, "a member name in double quotes")
	}
	name, i = l.text(i)
	return name, l.colon(i)
}

func (l *lexer) colon(i int) int {
	if i = l.space(i); l.b[i] != ':' {
		fail(i, "a colon")
	}
	return l.space(i + 1)
}

// special marks the first byte of w that is a quote, a backslash or a control character.
func special(w uint64) uint64 {
	quote, backslash := w^'"'*eachByte, w^'\\'*eachByte
	return ((quote - eachByte) | (backslash - eachByte) | (w - ' '*eachByte)) &^ w & highBits
}

// stringEnd finds the end of the string that opens at i, and checks its encoding.
func (l *lexer) stringEnd(i int) (end int, escaped bool) {
	start := i + 1
	var seen uint64
	for i = start; ; {
		w := l.word64(i)
		seen |= w
		found := special(w)
		if found == 0 {
			i += 8
			continue
		}
		i += bits.TrailingZeros64(found) / 8
		switch c := l.b[i]; {
		case c == '"':
			if seen&highBits != 0 && !utf8.Valid(l.b[start:i]) {
				fail(start+validPrefix(l.b[start:i]), validUTF8)
			}
			return i + 1, escaped
		case c == '\\' && l.b[i+1] >= ' ':
			i, escaped = i+2, true
		case c == '\t' || c == '\\' || l.multiline && (c == '\n' || c == '\r'):
			i, escaped = i+1, true
		default:
			fail(i, "the closing quote of a string")
		}
	}
}

func validPrefix(text []byte) int {
	for i := 0; ; {
		r, size := utf8.DecodeRune(text[i:])
		if r == utf8.RuneError && size <= 1 {
			return i
		}
		i += size
	}
}

// text reads a string's value.
func (l *lexer) text(i int) (value []byte, end int) {
	end, escaped := l.stringEnd(i)
	if escaped {
		return l.unescape(l.b[i+1 : end-1]), end
	}
	return l.b[i+1 : end-1], end
}

var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func (l *lexer) unescape(s []byte) []byte {
	start := len(l.scratch)
	for {
		plain, rest, found := bytes.Cut(s, []byte{'\\'})
		l.scratch = append(l.scratch, plain...)
		if !found {
			return l.scratch[start:]
		}
		if c := unescaped[rest[0]]; c != 0 {
			l.scratch, s = append(l.scratch, c), rest[1:]
			continue
		}
		r, ok := codeUnit(rest)
		if !ok {
			l.reject(`a string has an invalid escape; write a backslash as \\`)
			return l.scratch[start:]
		}
		if s = rest[5:]; utf16.IsSurrogate(r) {
			low, _ := codeUnit(bytes.TrimPrefix(s, []byte{'\\'}))
			if r = utf16.DecodeRune(r, low); r == utf8.RuneError || s[0] != '\\' {
				l.reject(`a string has half of a \u surrogate pair, which is no character`)
				return l.scratch[start:]
			}
			s = s[6:]
		}
		l.scratch = utf8.AppendRune(l.scratch, r)
	}
}

// codeUnit reads the uXXXX that follows a backslash.
func codeUnit(s []byte) (rune, bool) {
	if len(s) < 5 || s[0] != 'u' {
		return 0, false
	}
	n, err := strconv.ParseUint(view(s[1:5]), 16, 16)
	return rune(n), err == nil
}

// skip checks a value and returns its end.
func (l *lexer) skip(i int) int { return l.walk(i, 0, nil) }

// compact appends a value's text, without white space, to dst.
func (l *lexer) compact(dst []byte, i int, strict bool) (_ []byte, end int) {
	out := output{dst, strict}
	end = l.walk(i, 0, &out)
	return out.text, end
}

// output collects what walk passes over. A nil output collects nothing.
type output struct {
	text []byte
	// strict quotes the numbers that JSON forbids, such as NaN.
	strict bool
}

func (o *output) put(text []byte) {
	if o != nil {
		o.text = append(o.text, text...)
	}
}

func (l *lexer) walk(i, depth int, out *output) int {
	opener := l.b[i]
	if opener != '{' && opener != '[' {
		return l.walkScalar(i, out)
	}
	if depth >= MaxDepth {
		fail(i, shallower)
	}
	closer := opener + 2
	out.put(l.b[i : i+1])
	for i = l.space(i + 1); l.b[i] != closer; {
		if opener == '{' {
			if l.b[i] != '"' {
				fail(i, "a member name in double quotes")
			}
			i = l.colon(l.walkScalar(i, out))
			out.put([]byte{':'})
		}
		if i = l.next(l.walk(i, depth+1, out), closer); l.b[i] != closer {
			out.put([]byte{','})
		}
	}
	out.put(l.b[i : i+1])
	return i + 1
}

var rawSpaces = strings.NewReplacer("\t", `\t`, "\n", `\n`, "\r", `\r`)

func (l *lexer) walkScalar(i int, out *output) int {
	if l.b[i] != '"' {
		kind, end := l.word(i)
		if kind == looseNumber && out != nil && out.strict {
			out.text = AppendString(out.text, l.b[i:end])
		} else {
			out.put(l.b[i:end])
		}
		return end
	}
	end, escaped := l.stringEnd(i)
	token := l.b[i:end]
	if escaped {
		l.unescape(token[1 : len(token)-1])
		if bytes.ContainsAny(token, "\t\n\r") {
			token = []byte(rawSpaces.Replace(string(token)))
		}
	}
	out.put(token)
	return end
}
