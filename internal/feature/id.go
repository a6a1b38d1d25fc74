package feature

import (
	"bytes"
	"strconv"
)

// maxPadding is the most zeros that a number is written out with. Beyond it, it has an exponent.
const maxPadding = 40

// AppendNumberID appends the one spelling that a whole number has as an id: its exact value,
// with no plus sign, exponent or needless zero. So 17.0 and 1.7e1 are 17. It returns false for what is no number,
// and for the codes that keep their digits: one with leading zeros, such as 007, or with a fraction, such as 1.10.
func AppendNumberID(dst, text []byte) (_ []byte, ok bool) {
	if n := countDigits(text); n == len(text) && n > 0 && n <= maxPadding && text[0] != '0' {
		return append(dst, text...), true
	}
	negative, significant, point, ok := splitNumber(text)
	if ok && len(significant) == 0 {
		return append(dst, '0'), true
	}
	if !ok || point < len(significant) {
		return dst, false
	}
	if negative {
		dst = append(dst, '-')
	}
	const zeros = "0000000000000000000000000000000000000000"
	if point > len(significant)+maxPadding {
		return strconv.AppendInt(append(append(dst, significant...), 'e'), int64(point-len(significant)), 10), true
	}
	return append(append(dst, significant...), zeros[:point-len(significant)]...), true
}

// splitNumber returns a number's digits without the zeros around them, and how many of them precede the point.
func splitNumber(text []byte) (negative bool, significant []byte, point int, ok bool) {
	if negative = bytes.HasPrefix(text, []byte("-")); negative || bytes.HasPrefix(text, []byte("+")) {
		text = text[1:]
	}
	whole := text[:countDigits(text)]
	rest, _ := bytes.CutPrefix(text[len(whole):], []byte("."))
	fraction := rest[:countDigits(rest)]
	if len(whole)+len(fraction) == 0 || len(whole) > 1 && whole[0] == '0' {
		return false, nil, 0, false
	}
	if rest = rest[len(fraction):]; len(rest) > 0 {
		exponent, err := strconv.ParseInt(string(rest[1:]), 10, 32)
		if point = int(exponent); err != nil || rest[0]|0x20 != 'e' {
			return false, nil, 0, false
		}
	}
	if fraction = bytes.TrimRight(fraction, "0"); len(fraction) > 0 {
		significant = append(bytes.Clone(whole), fraction...)
	} else {
		significant = whole
	}
	significant = bytes.TrimLeft(significant, "0")
	return negative, bytes.TrimRight(significant, "0"), point + len(significant) - len(fraction), true
}

func countDigits(text []byte) (n int) {
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return n
}
