package parquetrow

import (
	"math/bits"
	"slices"
	"sync"
)

// extend lengthens a buffer, and returns the new part, which has any content.
func extend(buf *[]byte, n int) []byte {
	start := len(*buf)
	*buf = slices.Grow(*buf, n)[:start+n]
	return (*buf)[start:]
}

// repeat fills dst with copies of a pattern.
func repeat[T any](dst, pattern []T) {
	for n := copy(dst, pattern); n < len(dst); {
		n += copy(dst[n:], dst[:n])
	}
}

func fill[T any](dst []T, value T) { repeat(dst, []T{value}) }

const (
	shortBytes = 16
	eachByte   = 0x0101010101010101
)

// copyShort copies n bytes, without the cost of a call for a few. It may overwrite up to shortBytes after them, which dst must have.
func copyShort(dst []byte, to int, src []byte, from, n int) {
	if n <= shortBytes && from+shortBytes <= cap(src) {
		*(*[shortBytes]byte)(dst[to : to+shortBytes : to+shortBytes]) = [shortBytes]byte(src[from : from+shortBytes : from+shortBytes])
	} else {
		copy(dst[to:to+n], src[from:from+n])
	}
}

// appendShort is append by copyShort.
func appendShort(dst, src []byte) []byte {
	n := len(dst)
	if cap(dst)-n < len(src)+shortBytes {
		return append(dst, src...)
	}
	copyShort(dst, n, src, 0, len(src))
	return dst[:n+len(src)]
}

// copyFixed copies one value, without the cost of a call for the usual widths.
func copyFixed(dst, src []byte, width int) {
	switch width {
	case 8:
		*(*[8]byte)(dst) = [8]byte(src)
	case 4:
		*(*[4]byte)(dst) = [4]byte(src)
	default:
		copy(dst[:width], src)
	}
}

// pagePool reuses page buffers, which would otherwise make
// garbage as large as the table.
type pagePool struct{}

const maxPooled = 4 << 20

var pagePools [4 * 24]sync.Pool

// pageClass rounds a size up by a quarter at most, as a wide file has hundreds of pages in hand.
func pageClass(size int) (class, rounded int) {
	shift := bits.Len(uint(max(size, 64)-1)) - 3
	steps := (max(size, 64)-1)>>shift + 1
	return 4*shift + steps - 5, steps << shift
}

func (pagePool) Allocate(size int) []byte {
	if size > maxPooled {
		return make([]byte, size)
	}
	class, rounded := pageClass(size)
	if buf, ok := pagePools[class].Get().(*[]byte); ok {
		return (*buf)[:size]
	}
	return make([]byte, size, rounded)
}

func (pagePool) Free(buf []byte) {
	if class, rounded := pageClass(cap(buf)); rounded == cap(buf) && rounded <= maxPooled {
		pagePools[class].Put(&buf)
	}
}
