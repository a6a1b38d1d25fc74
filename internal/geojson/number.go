package geojson

import (
	"encoding/binary"
	"errors"
	"math"
	"math/bits"
	"strconv"
	"unsafe"

	"github.com/geoberg/geoberg/internal/feature"
)

// view lends b as a string to a call that does not keep it.
func view(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) } //nolint:gosec // Saves an allocation for each number.

type wordKind uint8

const (
	invalidWord wordKind = iota
	nullWord
	boolWord
	number
	// looseNumber is what programs print and JSON forbids: NaN, Infinity, .5, 5., +5 and 007.
	looseNumber
)

var inWord = func() (table [256]bool) {
	for _, c := range "0123456789+-._abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" {
		table[c] = true
	}
	return table
}()

// word reads a value that is no string, array or object.
func (l *lexer) word(i int) (kind wordKind, end int) {
	if end = l.numberEnd(i); end > i && !inWord[l.b[end]] {
		return number, end
	}
	for end = i; inWord[l.b[end]]; {
		end++
	}
	switch text := l.b[i:end]; string(text) {
	case "":
		fail(i, "a value")
	case "null":
		return nullWord, end
	case "true", "false":
		return boolWord, end
	default:
		if _, ok := parseFloat(text); ok {
			return looseNumber, end
		}
	}
	l.reject("a value is neither a number, true, false, null nor in double quotes")
	return invalidWord, end
}

// numberEnd returns the end of the JSON number at i, or i.
func (l *lexer) numberEnd(i int) int {
	first := i
	if l.b[i] == '-' {
		first++
	}
	end := l.digitsEnd(first)
	if end == first || l.b[first] == '0' && end > first+1 {
		return i
	}
	if l.b[end] == '.' {
		if first, end = end+1, l.digitsEnd(end+1); end == first {
			return i
		}
	}
	if l.b[end]|0x20 == 'e' {
		if first = end + 1; l.b[first] == '+' || l.b[first] == '-' {
			first++
		}
		if end = l.digitsEnd(first); end == first {
			return i
		}
	}
	return end
}

// notDigits marks the first byte of w that is not an ASCII digit, and perhaps later ones.
func notDigits(w uint64) uint64 {
	w ^= '0' * eachByte
	return (w | (w + 0x76*eachByte)) & highBits
}

// leadingDigits counts the digits with which the eight bytes of w begin.
func leadingDigits(w uint64) int { return bits.TrailingZeros64(notDigits(w)) / 8 }

func (l *lexer) digitsEnd(i int) int {
	for {
		n := leadingDigits(l.word64(i))
		if i += n; n < 8 {
			return i
		}
	}
}

// digitsValue converts the first n bytes of w, which are digits.
func digitsValue(w uint64, n int) uint64 { return wordValue(w << (uint(8-n) * 8)) }

// wordValue converts bytes that are digits or zero.
func wordValue(w uint64) uint64 {
	w = (w & (0x0f * eachByte) * (10<<8 + 1)) >> 8 & 0x00ff00ff00ff00ff
	w = (w * (100<<16 + 1)) >> 16 & 0x0000ffff0000ffff
	return (w * (10000<<32 + 1)) >> 32
}

// maxDigits always fit 64 bits.
const maxDigits = 19

var powersOfTen = func() (table [maxDigits + 1]uint64) {
	table[0] = 1
	for i := 1; i < len(table); i++ {
		table[i] = table[i-1] * 10
	}
	return table
}()

// wholePart is how a number begins: its sign, its digits up to the point, and the point.
// Neighbours on an axis nearly always begin alike, so the last one is tried first.
type wholePart struct {
	// text is those bytes, where they fit a word, and mask covers them. A zero mask matches nothing.
	text, mask   uint64
	value, sign  uint64
	size, digits int
}

func (p *wholePart) read(b []byte) {
	first := 0
	if b[0] == '-' {
		first = 1
	}
	end, value := first, uint64(0)
	for n := 8; n == 8; end += n {
		w := binary.LittleEndian.Uint64(b[end:])
		n = leadingDigits(w)
		value = value*powersOfTen[n] + digitsValue(w, n)
	}
	p.mask, p.value, p.sign, p.size, p.digits = 0, value, uint64(first)<<63, end, end-first
	if b[end] == '.' {
		if p.size++; p.size <= 8 && p.digits > 0 {
			p.mask = math.MaxUint64 >> (uint(64-8*p.size) & 63)
			p.text = binary.LittleEndian.Uint64(b) & p.mask
		}
	}
}

// begins reports whether a number starts with this whole part.
func (p *wholePart) begins(text *[padding]byte) bool {
	return p.mask != 0 && binary.LittleEndian.Uint64(text[:])&p.mask == p.text
}

// places reads up to eight digits after the whole part, with zeros for those that are missing. That makes at most 15, which a double holds.
func (p *wholePart) places(text *[padding]byte) (word uint64, end int) {
	w := binary.LittleEndian.Uint64(text[p.size&15:])
	others := notDigits(w)
	return w & ((others&-others)>>7 - 1), p.size + bits.TrailingZeros64(others)/8
}

// with returns the bits of the number that has these places.
func (p *wholePart) with(places uint64) uint64 {
	return math.Float64bits(float64(int64(p.value*1e8+wordValue(places)))/1e8) | p.sign
}

// decimal reads a number of up to 19 digits that has no exponent, correctly rounded.
// For anything else it returns i as the end.
func (l *lexer) decimal(i int, whole *wholePart) (value float64, end int) {
	text := l.ahead(i)
	if !whole.begins(text) {
		if whole.read(l.b[i:]); whole.mask == 0 {
			return l.fraction(i, whole)
		}
	}
	places, size := whole.places(text)
	if inWord[text[size&31]] {
		return l.fraction(i, whole)
	}
	return math.Float64frombits(whole.with(places)), i + size
}

// fraction finishes a decimal with any number of places.
func (l *lexer) fraction(i int, whole *wholePart) (value float64, end int) {
	b := l.b
	digits, places := whole.value, 0
	for end = i + whole.size; ; {
		w := binary.LittleEndian.Uint64(b[end : end+8])
		n := leadingDigits(w)
		digits, places, end = digits*powersOfTen[n]+digitsValue(w, n), places+n, end+n
		if n < 8 {
			break
		}
	}
	if whole.digits == 0 || whole.digits+places > maxDigits || inWord[b[end]] {
		return 0, i
	}
	value = feature.Decimal(digits, whole.digits+places, places)
	return math.Float64frombits(math.Float64bits(value) | whole.sign), end
}

// parseFloat is strconv.ParseFloat without Go's hexadecimal and underscore forms.
// A number too large for a double is infinite.
func parseFloat(text []byte) (float64, bool) {
	for _, c := range text {
		if c|0x20 == 'x' || c == '_' {
			return 0, false
		}
	}
	value, err := strconv.ParseFloat(view(text), 64)
	return value, err == nil || errors.Is(err, strconv.ErrRange)
}
