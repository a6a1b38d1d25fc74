package geojson

import (
	"math"

	"golang.org/x/sys/cpu"
)

var readsPlain = cpu.X86.HasAVX && cpu.X86.HasBMI1

// readPlain fills wkb with the positions at the start of a padded text, for as long as they are plain:
// two numbers of up to 16 characters, without exponents, with at most one space between tokens.
// It returns the end of the last one. Vector instructions take a third of the steps that decimal does.
func readPlain(wkb, text []byte) (written, end int) { return readPlainWith(&plainTables, wkb, text) }

//go:noescape
func readPlainWith(tables *digitTables, wkb, text []byte) (written, end int)

// digitTables are the operands of the vector instructions.
type digitTables struct {
	// Less zeros and plus overNine, only a digit leaves its byte's high bit clear.
	zeros, overNine [2]uint64
	// These join neighbours, from two digits to sixteen.
	tens, hundreds, tenThousands, hundredMillions [2]uint64
	// With the bits of 2^52, a whole number below that is a double.
	twoTo52 [2]uint64
	// shapes are by a number's length and then by that of its whole part.
	shapes [17][16]numberShape
}

type numberShape struct {
	// order moves the digits to the end of a vector, without the point and after zeros.
	order [16]byte
	// divisors are for a positive and a negative number. Both operands are exact, so the division rounds once.
	divisors [2]float64
}

var plainTables = func() digitTables {
	both := func(word uint64) [2]uint64 { return [2]uint64{word, word} }
	t := digitTables{
		zeros: both('0' * eachByte), overNine: both(0x76 * eachByte),
		tens: both(0x010a * 0x0001000100010001), hundreds: both((1<<16 + 100) * 0x100000001),
		tenThousands: both((1<<16 + 10000) * 0x100000001), hundredMillions: both(1e8), twoTo52: both(math.Float64bits(1 << 52)),
	}
	for length := range t.shapes {
		for whole := range t.shapes[length] {
			shape, from := &t.shapes[length][whole], length
			for to := len(shape.order) - 1; to >= 0; to-- {
				if from--; from == whole {
					from--
				}
				shape.order[to] = byte(from) // A negative place gives a zero.
			}
			scale := float64(powersOfTen[max(length-whole-1, 0)])
			shape.divisors = [2]float64{scale, -scale}
		}
	}
	return t
}()
