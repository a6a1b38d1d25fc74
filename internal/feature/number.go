package feature

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// The most digits that always fit 64 bits, and a double.
const (
	maxDigits   = 19
	exactDigits = 15
)

// CutFloat reads the decimal number with which text begins, correctly rounded, and returns its length, or 0 if there is none.
func CutFloat(text []byte) (value float64, size int) {
	sign := 1.0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		if size++; text[0] == '-' {
			sign = -1
		}
	}
	var whole uint64
	first, places := size, 0
	whole, size = appendDigits(whole, text, size)
	digits := size - first
	if size < len(text) && text[size] == '.' {
		point := size + 1
		whole, size = appendPlaces(whole, text, point)
		places = size - point
	}
	switch digits += places; {
	case digits == 0:
		return 0, 0
	case size < len(text) && text[size]|0x20 == 'e':
		if size++; size < len(text) && (text[size] == '-' || text[size] == '+') {
			size++
		}
		size += countDigits(text[size:])
	case digits <= maxDigits:
		return sign * Decimal(whole, digits, places), size
	}
	value, err := strconv.ParseFloat(string(text[:size]), 64)
	if err != nil {
		return 0, 0
	}
	return value, size
}

// Decimal rounds correctly a number of up to 19 digits, of which so many places follow the point.
func Decimal(number uint64, digits, places int) float64 {
	divisor := powersOfTen[places]
	if digits <= exactDigits {
		// Both operands are exact, so the division rounds once.
		return float64(int64(number)) / float64(int64(divisor))
	}
	// It divides to at least 62 bits and folds the remainder into the last, so that the conversion to 53 rounds as the exact quotient would.
	shift, divisorShift := bits.LeadingZeros64(number), bits.LeadingZeros64(divisor)
	number <<= shift
	// Multiplying is quicker and falls short by less than 2, which matters only next to a multiple of 256.
	quotient, _ := bits.Mul64(number, reciprocals[places])
	if uint8(quotient+2) <= 2 {
		var remainder uint64
		if quotient, remainder = bits.Div64(number>>2, number<<62, divisor<<divisorShift); remainder != 0 {
			quotient |= 1
		}
	}
	return float64(int64(quotient)) * math.Float64frombits(uint64(1023+divisorShift-shift-62)<<52)
}

var powersOfTen = [maxDigits + 1]uint64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19}

// reciprocals divide 2^126 by each power of ten, once that is shifted to fill 64 bits.
var reciprocals = func() (table [len(powersOfTen)]uint64) {
	for i, power := range powersOfTen {
		table[i], _ = bits.Div64(1<<62, 0, power<<bits.LeadingZeros64(power))
	}
	return table
}()

// appendPlaces is appendDigits for long runs, of which it takes up to eight at once.
func appendPlaces(number uint64, text []byte, i int) (_ uint64, end int) {
	for ; len(text)-i >= 8; i += 8 {
		digits := binary.LittleEndian.Uint64(text[i:]) ^ asciiZeros
		count := bits.TrailingZeros64((digits+0x7676767676767676|digits)&0x8080808080808080) / 8
		digits <<= 64 - 8*count
		digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
		digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
		if number = number*powersOfTen[count] + digits*(10000<<32+1)>>32; count < 8 {
			return number, i + count
		}
	}
	return appendDigits(number, text, i)
}

func appendDigits(number uint64, text []byte, i int) (_ uint64, end int) {
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		number = number*10 + uint64(text[i]-'0')
	}
	return number, i
}
