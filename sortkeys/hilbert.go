package sortkeys

import "math"

// hilbertSteps maps a curve orientation and four bits each of x and y to the
// eight bits of distance along the curve (low byte) and the next orientation.
var hilbertSteps = func() (steps [4 << 8]uint16) {
	for index := range steps {
		swapped, flipped := index>>8&1, index>>9
		distance := 0
		for bit := 3; bit >= 0; bit-- {
			x, y := index>>(4+bit)&1^flipped, index>>bit&1^flipped
			if swapped == 1 {
				x, y = y, x
			}
			distance = distance<<2 | (3*x ^ y)
			if y == 0 {
				swapped ^= 1
				flipped ^= x
			}
		}
		steps[index] = uint16(distance | swapped<<8 | flipped<<9)
	}
	return steps
}()

func hilbertKey(x, y float64) uint64 { return hilbertDistance(gridLine(x), gridLine(y)) }

func hilbertDistance(x, y uint32) uint64 {
	var distance uint64
	var orientation uint32
	for shift := 28; shift >= 0; shift -= 4 {
		step := hilbertSteps[orientation|x>>shift&15<<4|y>>shift&15]
		distance = distance<<8 | uint64(step&0xff)
		orientation = uint32(step & 0x300)
	}
	return distance
}

// gridLine maps a coordinate of any SRID to 32 bits without knowing the data's
// extent. Half of the lines cover degrees, 5e-7 apart. The rest cover metres or
// feet out to 2^27, an eighth of a unit apart.
func gridLine(v float64) uint32 {
	const degrees, far, quarter = 512, 1 << 27, 1 << 30
	size := math.Abs(v)
	offset := size * (quarter / degrees)
	if size > degrees {
		offset = quarter + min(size, far-1)*(quarter/far)
	}
	return uint32(2*quarter + int64(math.Floor(math.Copysign(offset, v))))
}
