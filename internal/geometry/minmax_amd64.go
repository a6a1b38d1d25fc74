package geometry

// widenBox makes a box hold some little-endian pairs of x and y. If one is NaN it changes nothing, and returns false.
// One instruction here takes two minima, where Go needs five for each.
//
//go:noescape
func widenBox(box *Box, coords []byte) (ok bool)
