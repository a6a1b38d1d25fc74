package spillsort

import (
	"encoding/binary"
	"unsafe"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// record is the address of a 4-byte size, an 8-byte tag and a row less its shared
// cells, in mapped memory. It is not a pointer, so that the collector need not visit millions of them.
type record uintptr

const recordHeader = 12

var le = binary.LittleEndian

func recordAt(mapped []byte) record { return record(unsafe.Pointer(&mapped[0])) }

func (r record) header() *[recordHeader]byte { return (*[recordHeader]byte)(unsafe.Add(nil, r)) }

func (r record) size() uint32 { return le.Uint32(r.header()[:]) }

func (r record) tag() uint64 { return le.Uint64(r.header()[4:]) }

// bytes returns the header and the row.
func (r record) bytes() []byte { return unsafe.Slice(&r.header()[0], recordHeader+int(r.size())) }

func (r record) row() parquetrow.Row { return r.bytes()[recordHeader:] }

// appendRecord needs memory with room for the whole row.
func appendRecord(memory []byte, row parquetrow.Row, tag uint64, s *parquetrow.Sharer) []byte {
	start := len(memory)
	memory = s.AppendRow(memory[:start+recordHeader], row)
	le.PutUint32(memory[start:], uint32(len(memory)-start-recordHeader))
	le.PutUint64(memory[start+4:], tag)
	return memory
}

// batchRows is how many scattered records are located before any is used, so that their cache misses overlap.
const batchRows = 32

// eachRecord visits records on all cores.
func eachRecord(records []record, visit func(i int, tag uint64, row parquetrow.Row)) {
	parallel.Ranges(len(records), func(from, to int) {
		for i, r := range records[from:to] {
			visit(from+i, r.tag(), r.row())
		}
	})
}
