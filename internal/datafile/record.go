package datafile

import (
	"runtime"
	"unsafe"
)

// record is the address of a 4-byte size, an 8-byte tag and a row, in mapped
// memory. It is not a pointer, so that the collector need not visit millions of them.
type record uintptr

const recordHeader = 12

func recordAt(mapped []byte) record { return record(unsafe.Pointer(&mapped[0])) }

func (r record) header() *[recordHeader]byte { return (*[recordHeader]byte)(unsafe.Add(nil, r)) }

func (r record) size() uint32 { return le.Uint32(r.header()[:]) }

func (r record) tag() uint64 { return le.Uint64(r.header()[4:]) }

// bytes returns the header and the row.
func (r record) bytes() []byte { return unsafe.Slice(&r.header()[0], recordHeader+int(r.size())) }

func (r record) row() Row { return r.bytes()[recordHeader:] }

func appendRecord(memory []byte, row Row, tag uint64) []byte {
	return append(le.AppendUint64(le.AppendUint32(memory, uint32(len(row))), tag), row...)
}

// warmRows is how many scattered rows are fetched into the cache at a time.
const warmRows = 64

// warm reads the first few hundred bytes of each row. The reads do not depend on
// each other, so their cache misses overlap, which those of the real work would not.
func warm(rows []Row) {
	var sum byte
	for _, row := range rows {
		for at := 0; at < min(len(row), 640); at += 64 {
			sum += row[at]
		}
	}
	runtime.KeepAlive(sum)
}

// warmHeads is warm for the start of each record, where the box is.
func warmHeads(records []record) {
	var sum uint32
	for _, r := range records {
		sum += r.size()
	}
	for _, r := range records {
		data := r.bytes()
		sum += uint32(data[min(64, len(data)-1)])
	}
	runtime.KeepAlive(sum)
}
