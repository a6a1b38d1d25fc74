package feature

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

var exactPowers = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15}

// CutFloat reads the decimal number with which text begins, correctly rounded, and returns its length, or 0 if there is none.
func CutFloat(text []byte) (value float64, size int) {
	sign := 1.0
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		if size++; text[0] == '-' {
			sign = -1
		}
	}
	var whole int64
	first, places := size, 0
	whole, size = appendDigits(whole, text, size)
	digits := size - first
	if size < len(text) && text[size] == '.' {
		point := size + 1
		whole, size = appendPlaces(whole, text, point)
		places = size - point
	}
	if digits+places == 0 {
		return 0, 0
	}
	if size < len(text) && text[size]|0x20 == 'e' {
		if size++; size < len(text) && (text[size] == '-' || text[size] == '+') {
			size++
		}
		size += countDigits(text[size:])
	} else if digits+places < len(exactPowers) {
		// Both operands are exact, so the division rounds once.
		return sign * (float64(whole) / exactPowers[places]), size
	}
	value, err := strconv.ParseFloat(string(text[:size]), 64)
	if err != nil {
		return 0, 0
	}
	return value, size
}

var powersOfTen = [...]int64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8}

// appendPlaces is appendDigits for long runs, of which it takes up to eight at once.
func appendPlaces(number int64, text []byte, i int) (_ int64, end int) {
	for ; len(text)-i >= 8; i += 8 {
		digits := binary.LittleEndian.Uint64(text[i:]) ^ asciiZeros
		count := bits.TrailingZeros64((digits+0x7676767676767676|digits)&0x8080808080808080) / 8
		digits <<= 64 - 8*count
		digits = digits * (10<<8 + 1) >> 8 & 0x00ff00ff00ff00ff
		digits = digits * (100<<16 + 1) >> 16 & 0x0000ffff0000ffff
		if number = number*powersOfTen[count] + int64(digits*(10000<<32+1)>>32); count < 8 {
			return number, i + count
		}
	}
	return appendDigits(number, text, i)
}

func appendDigits(number int64, text []byte, i int) (_ int64, end int) {
	for ; i < len(text) && text[i]-'0' <= 9; i++ {
		number = number*10 + int64(text[i]-'0')
	}
	return number, i
}
