package scratch

// MaxKept stops one huge row from staying in memory as scratch space.
const MaxKept = 32 << 20

// Resize returns a slice of n elements with any content, reusing buf where it can.
func Resize[T any](buf []T, n int) []T {
	if cap(buf) < n {
		return make([]T, n, n+min(n/4, 1<<20))
	}
	return buf[:n]
}

// Recycle empties a scratch buffer for its next use.
func Recycle(buf []byte) []byte {
	if cap(buf) > MaxKept {
		return nil
	}
	return buf[:0]
}
