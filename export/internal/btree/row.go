package btree

import (
	"math"
	"math/bits"
)

// Row makes records from one value for each column. Values are stored as they are given, whatever
// the column's affinity. A column that is the table's key takes a null.
type Row struct {
	types, values []byte
}

// The serial types. Those from 1 to 4 are integers of so many bytes.
const nullType, longType, floatType, zeroType, blobType, textType = 0, 6, 7, 8, 12, 13

// Null adds a null.
func (r *Row) Null() { r.types = append(r.types, nullType) }

// Int adds an integer.
func (r *Row) Int(n int64) {
	switch size := bits.Len64(uint64(n^n>>63))/8 + 1; {
	case n>>1 == 0:
		r.types = append(r.types, zeroType+byte(n))
	case size <= 4:
		r.types, r.values = append(r.types, byte(size)), be.AppendUint32(r.values, uint32(n)<<(32-8*size))[:len(r.values)+size]
	default:
		r.types, r.values = append(r.types, longType), be.AppendUint64(r.values, uint64(n))
	}
}

// Float adds a float. SQLite has no NaN, and makes a null of it.
func (r *Row) Float(f float64) {
	if math.IsNaN(f) {
		r.Null()
		return
	}
	r.types, r.values = append(r.types, floatType), be.AppendUint64(r.values, math.Float64bits(f))
}

// Text adds UTF-8.
func (r *Row) Text(text []byte) {
	r.types, r.values = appendVarint(r.types, uint64(textType+2*len(text))), append(r.values, text...)
}

// Blob adds one that has two parts.
func (r *Row) Blob(head, rest []byte) {
	r.types, r.values = appendVarint(r.types, uint64(blobType+2*(len(head)+len(rest)))), append(append(r.values, head...), rest...)
}

// AppendTo appends the record, and empties the row.
func (r *Row) AppendTo(dst []byte) []byte {
	own := 1 // The header's size counts its own bytes.
	for (len(r.types)+own)>>(7*own) > 0 {
		own++
	}
	dst = append(append(appendVarint(dst, uint64(len(r.types)+own)), r.types...), r.values...)
	r.types, r.values = r.types[:0], r.values[:0]
	return dst
}

// appendVarint takes a number below 2^56, and puts its highest seven bits first.
func appendVarint(dst []byte, n uint64) []byte {
	for shift := (bits.Len64(n|1) - 1) / 7 * 7; shift > 0; shift -= 7 {
		dst = append(dst, byte(n>>shift)|0x80)
	}
	return append(dst, byte(n)&0x7f)
}
