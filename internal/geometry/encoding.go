package geometry

import (
	"encoding/binary"
	"fmt"
	"slices"
)

// Encoding says how a binary column stores geometries.
type Encoding string

// The encodings. WKB and EWKB read alike, and differ in what is written.
const (
	WKB             Encoding = "wkb"
	EWKB            Encoding = "ewkb"
	Sedona          Encoding = "sedona"
	SedonaGeography Encoding = "sedona-geography"
)

var encodings = []Encoding{WKB, EWKB, Sedona, SedonaGeography}

// ParseEncoding checks an encoding's name.
func ParseEncoding(name string) (Encoding, error) {
	if !slices.Contains(encodings, Encoding(name)) {
		return "", fmt.Errorf("%q is not a geometry encoding; use one of %v", name, encodings)
	}
	return Encoding(name), nil
}

// EncodingOf returns the encoding that reads all of the value, or "" if none does.
// No value is valid in two of them, apart from plain WKB in EWKB.
func EncodingOf(value []byte) Encoding {
	for _, encoding := range []Encoding{WKB, Sedona, SedonaGeography} {
		wkb, _, err := encoding.Decode(value)
		if err != nil {
			continue
		}
		if extent, err := Bounds(wkb); err == nil {
			if encoding == WKB && extent.SRID != 0 {
				return EWKB
			}
			return encoding
		}
	}
	return ""
}

// Decode returns a stored value as WKB that Bounds and ISO read, with the SRID
// that is stored outside that WKB, or 0. It does not check the WKB.
func (e Encoding) Decode(value []byte) (wkb []byte, srid int, err error) {
	switch e {
	case Sedona:
		return FromSedona(value)
	case SedonaGeography:
		if len(value) < 4 {
			return nil, 0, errSedonaTruncated
		}
		return value[4:], int(int32(binary.BigEndian.Uint32(value))), nil
	default:
		return value, 0, nil
	}
}

// Encode returns the value to store for ISO WKB.
func (e Encoding) Encode(wkb []byte, srid int) ([]byte, error) {
	switch e {
	case EWKB:
		return AppendEWKB(make([]byte, 0, len(wkb)+4), wkb, srid)
	case Sedona:
		return AppendSedona(make([]byte, 0, len(wkb)+sedonaAlign), wkb, srid)
	case SedonaGeography:
		return append(binary.BigEndian.AppendUint32(make([]byte, 0, len(wkb)+4), uint32(srid)), wkb...), nil
	default:
		return wkb, nil
	}
}
