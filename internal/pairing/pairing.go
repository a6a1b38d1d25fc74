// Package pairing brings together the records of each id, such as a row and its successor, in bounded memory.
//
// Records are dealt into parts by their ids, a run at a time. Runs that do not fit in memory go to
// a temporary file. Each part is then small enough to be grouped within the processor's cache.
package pairing

import (
	"fmt"
	"os"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/scratch"
)

// Record stands for one row. Only its id means anything to this package. It has four words, which Go keeps in registers.
type Record struct {
	// These hold 120 bits of the id, and the mark.
	high, low     uint64
	Digest, Place uint64
}

// NewRecord takes the hash of an id.
func NewRecord(id xxh3.Uint128, digest, place uint64, mark uint8) Record {
	return Record{id.Hi, id.Lo<<8 | uint64(mark), digest, place}
}

// Mark is the caller's.
func (r Record) Mark() uint8 { return uint8(r.low) }

func (r Record) hasIDOf(other Record) bool { return r.high == other.high && r.low>>8 == other.low>>8 }

func (r Record) part() uint8 { return uint8(r.high) }

const (
	recordSize = 4 * 8
	parts      = 256
	// A run fills one huge page.
	runSize    = 2 << 20
	runRecords = runSize / recordSize
)

// run is some records in the order of their parts: in memory, or else at an offset in the file.
type run struct {
	memory []byte
	offset int64
	// starts count records.
	starts [parts + 1]int32
}

// Pairer collects records. It must be closed.
type Pairer struct {
	budget scratch.Budget

	mu     sync.Mutex
	inputs []*Input
	runs   []*run
	held   int64
	file   *os.File
	size   int64
}

// New returns a pairer that keeps half of its budget for grouping.
func New(budget scratch.Budget) *Pairer { return &Pairer{budget: budget} }

// Input takes the records of one goroutine.
type Input struct {
	pairer  *Pairer
	pending []Record
	spare   []byte
}

// NewInput may be called on any goroutine.
func (p *Pairer) NewInput() *Input {
	in := &Input{pairer: p}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inputs = append(p.inputs, in)
	return in
}

// Add fails only for want of memory or disk.
func (in *Input) Add(r Record) error {
	if in.pending = append(in.pending, r); len(in.pending) < runRecords {
		return nil
	}
	return in.flush()
}

func (in *Input) flush() (err error) {
	if in.spare == nil {
		if in.spare, err = scratch.Map(runSize); err != nil {
			return err
		}
	}
	r := &run{}
	for _, record := range in.pending {
		r.starts[int(record.part())+1]++
	}
	for part := range parts {
		r.starts[part+1] += r.starts[part]
	}
	next, dealt := r.starts, scratch.As[Record](in.spare)
	for _, record := range in.pending {
		dealt[next[record.part()]] = record
		next[record.part()]++
	}
	err, in.pending = in.pairer.keep(r, in.spare[:len(in.pending)*recordSize]), in.pending[:0]
	if r.memory != nil {
		in.spare = nil
	}
	return err
}

func (p *Pairer) keep(r *run, records []byte) (err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.runs = append(p.runs, r)
	if p.held+int64(len(records)) <= p.budget.Bytes/2 {
		r.memory, p.held = records, p.held+int64(len(records))
		return nil
	}
	if p.file == nil {
		p.file, err = scratch.TempFile(p.budget.Dir, "pairs")
	}
	if err == nil {
		r.offset, p.size = p.size, p.size+int64(len(records))
		_, err = p.file.Write(records)
	}
	if err != nil {
		return fmt.Errorf("set ids aside: %w; make room, or choose another --spill-dir", err)
	}
	return nil
}

// Close frees the records. It does nothing the second time.
func (p *Pairer) Close() {
	for _, in := range p.inputs {
		if in.spare != nil {
			scratch.Unmap(in.spare)
		}
	}
	for _, r := range p.runs {
		if r.memory != nil {
			scratch.Unmap(r.memory)
		}
	}
	if p.file != nil {
		_ = p.file.Close() // It has no name, and nothing reads it again.
	}
	p.inputs, p.runs, p.file = nil, nil, nil
}
