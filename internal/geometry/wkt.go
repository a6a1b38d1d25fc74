package geometry

import (
	"math"
	"strings"
)

var wktNames = func() (names [len(kindNames)]string) {
	for kind, name := range kindNames {
		names[kind] = strings.ToUpper(name)
	}
	return names
}()

// AppendWKT appends any WKB as ISO WKT, with numbers as appendNumber spells them.
func AppendWKT(dst, wkb []byte, appendNumber func([]byte, float64) []byte) ([]byte, error) {
	type list struct {
		left  uint32
		named bool
	}
	open, w := append(make([]list, 0, 8), list{1, true}), walker{rest: wkb}
	err := w.walk(func(p part) {
		kind := p.typ.Kind()
		isEmpty := p.count == 0 || kind == Point && math.IsNaN(p.ordinate(0)) && math.IsNaN(p.ordinate(8))
		if open[len(open)-1].named {
			dst = append(append(dst, wktNames[kind]...), [...]string{"", " Z ", " M ", " ZM "}[p.typ/1000]...)
			if isEmpty && p.typ == kind {
				dst = append(dst, ' ')
			}
		}
		switch {
		case isEmpty:
			dst = append(dst, "EMPTY"...)
		case kind <= LineString || p.ring > 0:
			dst = p.appendText(dst, appendNumber)
		default:
			dst, open = append(dst, '('), append(open, list{p.count, kind == GeometryCollection})
			return
		}
		for ; len(open) > 1; open = open[:len(open)-1] {
			if open[len(open)-1].left--; open[len(open)-1].left > 0 {
				dst = append(dst, ',')
				return
			}
			dst = append(dst, ')')
		}
	})
	return dst, err
}

func (p part) appendText(dst []byte, appendNumber func([]byte, float64) []byte) []byte {
	dst = append(dst, '(')
	for at, stride := 0, p.typ.stride(); at < len(p.coords); {
		for end := at + stride; at < end; at += 8 {
			dst = append(appendNumber(dst, p.ordinate(at)), ' ')
		}
		dst[len(dst)-1] = ','
	}
	dst[len(dst)-1] = ')'
	return dst
}
