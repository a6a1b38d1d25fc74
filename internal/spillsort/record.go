package spillsort

import (
	"encoding/binary"
	"iter"
	"unsafe"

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

const (
	// fetchedRows is how many scattered records are brought into the cache at a time.
	fetchedRows = 32
	// maxFetched is where the processor starts to read ahead by itself.
	maxFetched = 512
)

// fetching yields runs of records with the index of their first. While one is in
// use, the first bytes of each record of the next are on their way from memory.
func fetching(records []record, bytes int) iter.Seq2[int, []record] {
	return func(yield func(int, []record) bool) {
		run := func(from int) []record { return records[min(from, len(records)):min(from+fetchedRows, len(records))] }
		for from := 0; from < len(records); from += fetchedRows {
			prefetch(run(from+fetchedRows), min(recordHeader+bytes, maxFetched))
			if !yield(from, run(from)) {
				return
			}
		}
	}
}
