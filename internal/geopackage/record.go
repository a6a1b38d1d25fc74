package geopackage

import (
	"math"

	"golang.org/x/text/transform"
	sqlite "modernc.org/sqlite/lib"
)

// cell is one value of a row. Its class is one of SQLite's, and says which field holds it.
type cell struct {
	class   int32
	integer int64
	float   float64
	bytes   []byte
}

// A record's header has a serial type for each value. Those from firstBlob on are blobs and texts in turn, ever longer.
const (
	serialNull  = 0
	serialFloat = 7
	serialZero  = 8
	serialOne   = 9
	firstBlob   = 12
)

var serialSizes = [firstBlob]uint64{0, 1, 2, 3, 4, 6, 8, 8, 0, 0, math.MaxUint64, math.MaxUint64}

// split sets the reader's first cells from a record, and returns how many. It is not ok if the record is malformed.
func (r *rowReader) split(record []byte) (count int, ok bool) {
	headerSize, header := cutVarint(record)
	sizeSize := len(record) - len(header)
	if header == nil || headerSize > uint64(len(record)) || int(headerSize) < sizeSize {
		return 0, false
	}
	header, body := record[sizeSize:headerSize], record[headerSize:]
	for r.recoded = r.recoded[:0]; len(header) > 0; count++ {
		var serial uint64
		serial, header = cutVarint(header)
		size := (serial - firstBlob) / 2
		if serial < firstBlob {
			size = serialSizes[serial]
		}
		if header == nil || size > uint64(len(body)) {
			return 0, false
		}
		if count < len(r.cells) {
			r.decode(&r.cells[count], serial, body[:size])
		}
		body = body[size:]
	}
	return count, len(body) == 0
}

func (r *rowReader) decode(c *cell, serial uint64, stored []byte) {
	switch {
	case serial >= firstBlob && serial%2 == 0:
		c.class, c.bytes = sqlite.SQLITE_BLOB, stored
	case serial >= firstBlob:
		if c.class, c.bytes = sqlite.SQLITE_TEXT, stored; r.decoder != nil {
			start := len(r.recoded)
			r.recoded, _, _ = transform.Append(r.decoder, r.recoded, stored) // UTF-16 decoders do not fail.
			c.bytes = r.recoded[start:]
		}
	case serial == serialNull:
		c.class = sqlite.SQLITE_NULL
	case serial == serialFloat:
		if c.class, c.float = sqlite.SQLITE_FLOAT, math.Float64frombits(be.Uint64(stored)); math.IsNaN(c.float) {
			c.class = sqlite.SQLITE_NULL
		}
	case serial == serialZero || serial == serialOne:
		c.class, c.integer = sqlite.SQLITE_INTEGER, int64(serial-serialZero)
	default:
		c.class, c.integer = sqlite.SQLITE_INTEGER, int64(int8(stored[0]))
		for _, b := range stored[1:] {
			c.integer = c.integer<<8 | int64(b)
		}
	}
}
