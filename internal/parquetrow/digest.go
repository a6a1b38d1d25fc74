package parquetrow

import (
	"math"
	"slices"

	"github.com/zeebo/xxh3"
)

// AppendToDigest appends bytes that stand for what a row holds in some leaves. They are the same for a row as built and as read back.
func AppendToDigest(dst []byte, row Row, leaves []*Leaf) []byte {
	for _, l := range leaves {
		from, to := l.slot+1, l.slot+1+l.physical.width
		if def := row[l.slot]; def != l.maxDef && !l.Repeated {
			dst = le.AppendUint32(dst, math.MaxUint32-uint32(def)) // No value is that long.
			continue
		} else if !l.isFixed() {
			from, to = l.cellSpan(row)
		}
		dst = appendToDigest(dst, row, from, to-from)
	}
	return dst
}

// appendToDigest appends a value's size, and then the value, or the hash of a long one.
func appendToDigest(dst, src []byte, from, size int) []byte {
	const longestCopied = 1 << 10
	if size > longestCopied {
		hash := xxh3.Hash128(src[from : from+size])
		return le.AppendUint64(le.AppendUint64(le.AppendUint32(dst, uint32(size)), hash.Hi), hash.Lo)
	}
	at := len(dst)
	if cap(dst)-at < 4+size+shortBytes {
		dst = slices.Grow(dst, 4+size+shortBytes)
	}
	putSize(dst, at, size)
	copyShort(dst, at+4, src, from, size)
	return dst[:at+4+size]
}
