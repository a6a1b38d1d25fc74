package parquetrow

import "github.com/zeebo/xxh3"

// Digest hashes what a row holds in some leaves. It is the same for a row as built and as read back.
func Digest(row Row, leaves []*Leaf) (digest uint64) {
	for _, l := range leaves {
		var value []byte
		if l.Repeated {
			value = l.cell(row)
		} else {
			value, _ = l.Bytes(row)
			digest += uint64(row[l.slot])
		}
		digest = xxh3.HashSeed(value, digest)
	}
	return digest
}
