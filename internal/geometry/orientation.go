package geometry

import (
	"math"
	"math/big"
)

// orientation is 1 if c lies to the left of the line from a to b, -1 if to the right, and 0 if on it. It is exact.
func orientation(a, b, c xy) int {
	// The conversions keep the compiler from fusing a product and a sum, for which the bound does not hold.
	left, right := float64((b.x-a.x)*(c.y-a.y)), float64((b.y-a.y)*(c.x-a.x))
	// Shewchuk's bound on the rounding error, with room for an underflow.
	switch bound := 4e-16*(math.Abs(left)+math.Abs(right)) + 1e-300; {
	case left-right > bound:
		return 1
	case right-left > bound:
		return -1
	case b == c, (b.x == a.x || c.y == a.y) && (b.y == a.y || c.x == a.x):
		return 0
	}
	return cross(a, b, a, c).Sign()
}

// cross is the exact cross product of the vectors from a to b and from c to d.
func cross(a, b, c, d xy) *big.Rat {
	left, right := difference(b.x, a.x), difference(b.y, a.y)
	return left.Sub(left.Mul(left, difference(d.y, c.y)), right.Mul(right, difference(d.x, c.x)))
}

func difference(a, b float64) *big.Rat {
	exact := new(big.Rat).SetFloat64(a)
	return exact.Sub(exact, new(big.Rat).SetFloat64(b))
}

// crossing returns the point at which the segments from a to b and from c to d cross, if it lies inside both.
func crossing(a, b, c, d xy) (xy, bool) {
	if orientation(a, b, c)*orientation(a, b, d) >= 0 || orientation(c, d, a)*orientation(c, d, b) >= 0 {
		return xy{}, false
	}
	share, _ := new(big.Rat).Quo(cross(a, c, c, d), cross(a, b, c, d)).Float64()
	between := func(from, to float64) float64 { return 2 * (from/2 + share*(to/2-from/2)) }
	return xy{between(a.x, b.x), between(a.y, b.y)}, true
}
