package feature

import (
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"strconv"
)

// FloatRoom is the space that PutFloat needs.
const FloatRoom = 32

// AppendFloat appends the shortest text that reads back as the finite value.
func AppendFloat(dst []byte, value float64) []byte {
	dst = slices.Grow(dst, FloatRoom)
	return dst[:len(dst)+PutFloat((*[FloatRoom]byte)(dst[len(dst):cap(dst)]), value)]
}

// PutFloat is AppendFloat in place. It returns the text's length.
func PutFloat(text *[FloatRoom]byte, value float64) int {
	// Most coordinates have at most eight places. With up to 15 digits in all, no other such text reads back the same.
	const scale = 1e8
	size := math.Abs(value)
	scaled := int64(size*scale + 0.5)
	if size >= 1e7 || float64(scaled)/scale != size {
		if size < 1e-6 || size >= 1e21 {
			return len(strconv.AppendFloat(text[:0], value, 'e', -1, 64))
		}
		return len(strconv.AppendFloat(text[:0], value, 'f', -1, 64))
	}
	units := uint64(scaled) / scale
	fraction := eightDigits(uint64(scaled) - units*scale)
	var whole uint64
	if units < 1e4 {
		whole = uint64(fourDigits[units]) << 32
	} else {
		whole = eightDigits(units)
	}
	zeros := bits.TrailingZeros64(whole|1<<56) / 8
	n := int(math.Float64bits(value) >> 63)
	text[0] = '-'
	binary.LittleEndian.PutUint64(text[n:], (whole|asciiZeros)>>(8*zeros&63))
	if n += 8 - zeros; fraction != 0 {
		text[n&15] = '.'
		binary.LittleEndian.PutUint64(text[n&15+1:], fraction|asciiZeros)
		n += 9 - bits.LeadingZeros64(fraction)/8
	}
	return n
}

const asciiZeros = 0x3030303030303030

// eightDigits spreads n, which is below 1e8, into one digit a byte, the first in the lowest.
func eightDigits(n uint64) uint64 {
	return uint64(fourDigits[uint32(n)/1e4]) | uint64(fourDigits[uint32(n)%1e4])<<32
}

var fourDigits = func() (table [1e4]uint32) {
	for n := range uint32(len(table)) {
		table[n] = n/1000 | n/100%10<<8 | n/10%10<<16 | n%10<<24
	}
	return table
}()
