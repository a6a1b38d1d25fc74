package notation

import (
	"bytes"
	"errors"
)

// Number is a decimal number of any size.
type Number struct {
	// Plain has no spaces or separators, a point for its mark, and no sign but a leading minus.
	Plain []byte
	// Digits and Places count the digits before and after the point.
	Digits, Places int
	Exponent       bool
	// MayBeCode says that the spelling is more usual for a code than for a quantity, as 007, +4930123456 and 12E3 are.
	MayBeCode bool
}

var (
	doubtfulComma = &Doubt{"its comma may set off decimals or thousands", "pass --decimal-mark comma or --decimal-mark point"}
	decimalComma  = &Doubt{"it has a decimal comma, or points between thousands", "pass --decimal-mark comma"}
)

// Number reads a number with any spaces and sign around it, and with or without groups of thousands.
// Plain is a part of the text, or else is appended to the buffer.
func (o Options) Number(buffer, text []byte) (Number, error) {
	text = Trim(text)
	if n, ok := simpleNumber(text); ok && (o.DecimalMark != Comma || n.Places == 0) {
		return n, nil
	}
	n, err := o.styledNumber(buffer, text)
	if o.DecimalMark == "" && errors.Is(err, ErrUnreadable) && bytes.ContainsAny(text, ",.") {
		if _, asComma := (Options{DecimalMark: Comma}).styledNumber(buffer, text); asComma == nil {
			err = decimalComma
		}
	}
	return n, err
}

// simpleNumber takes nearly all numbers: digits, perhaps with a minus and a point.
func simpleNumber(text []byte) (n Number, ok bool) {
	first := 0
	if len(text) > 0 && text[0] == '-' {
		first++
	}
	end := first
	for end < len(text) && isDigit(text[end]) {
		end++
	}
	if n.Digits = end - first; end+1 < len(text) && text[end] == '.' {
		for end++; end < len(text) && isDigit(text[end]); end++ {
			n.Places++
		}
	}
	n.Plain, n.MayBeCode = text, n.Digits > 1 && text[first] == '0'
	return n, n.Digits > 0 && end == len(text)
}

func (o Options) styledNumber(buffer, text []byte) (n Number, err error) {
	mark, separator := ".", ","
	if o.DecimalMark == Comma {
		mark, separator = ",", "."
	}
	c := cursor{text}
	sign := c.sign()
	c.spaces()
	// The minus is cut off again if there is none.
	plain, groups, spacer := c.groups(append(buffer[:0], '-'), separator)
	n.Digits = len(plain) - 1
	hasMark := c.skip(mark)
	if fraction := c.digits(); hasMark && len(fraction) > 0 {
		plain, n.Places = append(append(plain, '.'), fraction...), len(fraction)
	}
	plain, n.Exponent = c.exponent(plain)
	signedAfter := false
	if c.spaces(); sign == 0 {
		sign = c.sign()
		signedAfter = sign != 0
	}
	if !c.done() || n.Digits+n.Places == 0 {
		return Number{}, ErrUnreadable
	}
	bare := !hasMark && o.DecimalMark == ""
	if bare && groups == 2 && spacer == ',' {
		return Number{}, doubtfulComma
	}
	const shortestPhoneNumber = 7
	n.MayBeCode = n.Digits > 1 && plain[1] == '0' || bare && (spacer == ' ' || spacer == ',') ||
		n.Places == 0 && (hasMark || signedAfter || sign > 0 && n.Digits >= shortestPhoneNumber || n.Exponent && !bytes.ContainsAny(text[1:], "+-"))
	if n.Plain = plain; sign >= 0 {
		n.Plain = plain[1:]
	}
	return n, nil
}

// groups appends the digits of a whole number, which may stand in groups of three, or of two before the last as in India.
// It returns their count, and the first byte of what parts them. It stops before a group that breaks the rule.
func (c *cursor) groups(dst []byte, separator string) (_ []byte, count int, spacer byte) {
	first := c.digits()
	if dst, count = append(dst, first...), 1; len(first) == 0 || len(first) > 3 || first[0] == '0' {
		return dst, count, 0
	}
	ahead, grown, wanted := *c, dst, c.peek(0)
	for seen := 2; ahead.peek(0) == wanted && ahead.skip(separator, " ", "'", "’", "\u00a0", "\u202f"); seen++ {
		group := ahead.digits()
		if grown = append(grown, group...); len(group) == 3 {
			*c, dst, count, spacer = ahead, grown, seen, wanted
		} else if len(group) != 2 || count > 1 || wanted != ',' {
			break
		}
	}
	return dst, count, spacer
}

func (c *cursor) exponent(dst []byte) (_ []byte, found bool) {
	ahead := *c
	if !ahead.skip("e", "E") {
		return dst, false
	}
	sign, digits := ahead.sign(), ahead.digits()
	if len(digits) == 0 {
		return dst, false
	}
	if *c, dst = ahead, append(dst, 'e'); sign < 0 {
		dst = append(dst, '-')
	}
	return append(dst, digits...), true
}

// Whole returns Plain without the zeros after its point. It is false if there are other digits there, or an exponent.
func (n Number) Whole() ([]byte, bool) {
	if n.Places == 0 || n.Exponent {
		return n.Plain, !n.Exponent
	}
	point := len(n.Plain) - n.Places - 1
	return n.Plain[:point], n.Digits > 0 && len(bytes.TrimRight(n.Plain[point+1:], "0")) == 0
}
