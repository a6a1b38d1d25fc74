package parquetrow

import "github.com/zeebo/xxh3"

// AppendToDigest appends bytes that stand for what a row holds in some leaves. They are the same for a row as built and as read back.
func AppendToDigest(dst []byte, row Row, leaves []*Leaf) []byte {
	for _, l := range leaves {
		var value []byte
		if l.Repeated {
			value = l.cell(row)
		} else {
			value, _ = l.Bytes(row)
			dst = append(dst, row[l.slot])
		}
		dst = AppendValueToDigest(dst, value)
	}
	return dst
}

// AppendValueToDigest appends a value's length, and then the value, or the hash of a long one.
func AppendValueToDigest(dst, value []byte) []byte {
	const longestCopied = 1 << 10
	if dst = le.AppendUint32(dst, uint32(len(value))); len(value) <= longestCopied {
		return appendShort(dst, value)
	}
	hash := xxh3.Hash128(value)
	return le.AppendUint64(le.AppendUint64(dst, hash.Hi), hash.Lo)
}
