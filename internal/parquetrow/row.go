package parquetrow

import (
	"encoding/binary"
	"math"

	"github.com/apache/iceberg-go"
)

// Row holds every leaf of one row of a Shape.
//
// Its head has a slot for each leaf: the definition level, then either the
// fixed-width value or the 4-byte offset at which the leaf's cell ends. The
// cells follow in leaf order. A byte array's cell is its bytes. A repeated leaf's
// cell is a 4-byte count, that many repetition levels, as many definition levels,
// and the values in Parquet's PLAIN encoding.
type Row []byte

var le = binary.LittleEndian

// sizeAt reads four bytes. A slice of fixed capacity spares Go four steps, which a walk from value to value would wait for.
func sizeAt(data []byte, at int) int { return int(le.Uint32(data[at : at+4 : at+4])) }

func putSize(data []byte, at, size int) { le.PutUint32(data[at:at+4:at+4], uint32(size)) }

func (l *Leaf) cell(row Row) []byte {
	start, end := l.cellSpan(row)
	return row[start:end]
}

func (l *Leaf) cellSpan(row Row) (start, end int) {
	start = l.headSize
	if l.previous >= 0 {
		start = sizeAt(row, l.previous+1)
	}
	return start, sizeAt(row, l.slot+1)
}

func splitRepeated(cell []byte) (reps, defs, values []byte) {
	n := int(le.Uint32(cell))
	return cell[4 : 4+n], cell[4+n : 4+2*n], cell[4+2*n:]
}

// nextValue takes one of the leaf's values off the front of values.
func (l *Leaf) nextValue(values []byte) (value, rest []byte) {
	return cutPlain(values, l.physical.width)
}

// cutPlain takes one PLAIN value off the front of values. A width of 0 is a byte array's.
func cutPlain(values []byte, width int) (value, rest []byte) {
	if width > 0 {
		return values[:width], values[width:]
	}
	end := 4 + int(le.Uint32(values))
	return values[4:end], values[end:]
}

// Bytes returns the stored value of a leaf that is not repeated, or false for null.
func (l *Leaf) Bytes(row Row) ([]byte, bool) {
	if row[l.slot] != l.maxDef {
		return nil, false
	}
	if width := l.physical.width; width > 0 {
		return row[l.slot+1 : l.slot+1+width], true
	}
	return l.cell(row), true
}

// Float reads a float or double leaf.
func (l *Leaf) Float(row Row) (float64, bool) {
	if row[l.slot] != l.maxDef {
		return 0, false
	}
	return floatAt(row, l.slot+1, l.physical.width), true
}

// Int reads a leaf that is stored as a 32- or 64-bit integer.
func (l *Leaf) Int(row Row) (int64, bool) {
	if row[l.slot] != l.maxDef {
		return 0, false
	}
	return intAt(row, l.slot+1, l.physical.width), true
}

func floatAt(data []byte, at, width int) float64 {
	if width == 4 {
		return float64(math.Float32frombits(le.Uint32(data[at : at+4 : at+4])))
	}
	return math.Float64frombits(le.Uint64(data[at : at+8 : at+8]))
}

func intAt(data []byte, at, width int) int64 {
	if width == 4 {
		return int64(int32(le.Uint32(data[at : at+4 : at+4])))
	}
	return int64(le.Uint64(data[at : at+8 : at+8]))
}

// Literal returns a leaf's value, or nil for null. Text and bytes point into the row.
func (l *Leaf) Literal(row Row) iceberg.Literal {
	stored, ok := l.Bytes(row)
	if !ok {
		return nil
	}
	return l.literal(stored)
}

func (l *Leaf) literal(stored []byte) iceberg.Literal {
	switch l.Type.(type) {
	case iceberg.GeometryType, iceberg.GeographyType, iceberg.BinaryType:
		return iceberg.BinaryLiteral(stored)
	}
	// A stored value has its type's width, so this cannot fail.
	literal, _ := iceberg.LiteralFromBytes(l.Type, l.singleValue(stored))
	return literal
}

// HeadBytes is how much of a row must be at hand to read some leaves of fixed width.
func HeadBytes(leaves []*Leaf) (bytes int) {
	for _, l := range leaves {
		bytes = max(bytes, l.slot+1+l.physical.width)
	}
	return bytes
}
