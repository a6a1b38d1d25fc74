package spillsort

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
)

// Input adds rows for one goroutine.
type Input struct {
	sorter *Sorter
	newBin func(name string) (KeyFunc, error)
	sharer *parquetrow.Sharer
	spill  spillFile

	// mu lets another input spill this one's rows when memory runs short.
	mu     sync.Mutex
	buffer *rowBuffer
	held   atomic.Int64
}

// rowBuffer is the rows that one input holds in memory.
type rowBuffer struct {
	slabs [][]byte
	// reserved is the buffer's part of the sorter's memory. Of that, room is yet to be used for overheads.
	reserved int64
	room     int
	bins     map[string]*bufferedBin
	// recent spares most rows the map. It is indexed by the end of the name, where a bucket's number is.
	recent [64]*bufferedBin
}

type bufferedBin struct {
	bin     *Bin
	name    string
	records []record
	bytes   int64
}

// NewInput returns an input for one goroutine. Add calls newBin for a name that no input has had.
func (s *Sorter) NewInput(newBin func(name string) (KeyFunc, error)) *Input {
	in := &Input{sorter: s, newBin: newBin, sharer: s.shared.NewSharer(), buffer: &rowBuffer{}}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.inputs = append(s.inputs, in)
	return in
}

// Lock starts a series of calls of Add. Keep it short: other inputs cannot spill these rows meanwhile.
func (in *Input) Lock() { in.mu.Lock() }

// Unlock ends the series.
func (in *Input) Unlock() { in.mu.Unlock() }

// Add copies a row into the bin of a name, which has at least 4 bytes. The tag comes back with the row.
func (in *Input) Add(name []byte, row parquetrow.Row, tag uint64) error {
	if len(row) > MaxRowSize {
		return fmt.Errorf("a row of %d bytes is over the limit of %d", len(row), MaxRowSize)
	}
	if need := recordHeader + len(row); !in.buffer.fits(need) {
		if err := in.grow(need); err != nil {
			return err
		}
	}
	buffer := in.buffer
	recent := &buffer.recent[le.Uint32(name[len(name)-4:])%uint32(len(buffer.recent))]
	buffered := *recent
	if buffered == nil || buffered.name != string(name) {
		buffered = buffer.bins[string(name)]
	}
	if buffered == nil {
		shared, err := in.sorter.bin(string(name), in.newBin)
		if err != nil {
			return err
		}
		buffered = &bufferedBin{bin: shared, name: shared.Name}
		buffer.bins[shared.Name] = buffered
		buffer.room -= binOverhead
	}
	slab := &buffer.slabs[len(buffer.slabs)-1]
	start := len(*slab)
	*slab = appendRecord(*slab, row, tag, in.sharer)
	size := len(*slab) - start
	*recent, buffer.room = buffered, buffer.room-rowOverhead
	if n := len(buffered.records); n == cap(buffered.records) {
		buffered.records = slices.Grow(buffered.records, n) // append's smaller steps make far more garbage.
	}
	buffered.records = append(buffered.records, recordAt((*slab)[start:]))
	buffered.bytes += int64(size - recordHeader)
	return nil
}

func (b *rowBuffer) fits(size int) bool {
	return b.room >= rowOverhead && b.slabFits(size)
}

func (b *rowBuffer) slabFits(size int) bool {
	last := len(b.slabs) - 1
	return last >= 0 && cap(b.slabs[last])-len(b.slabs[last]) >= size
}

// grow makes a record of this size fit. It is called with in.mu held, and lets go of it while it waits for memory.
func (in *Input) grow(need int) error {
	s := in.sorter
	for !in.buffer.fits(need) {
		step := min(max(in.held.Load(), firstSlab), maxSlab, s.budget.Bytes/int64(8*parallel.Workers()))
		// A slab always comes with room for a row, or an oversize one would be spilled for that room, for ever.
		size, room := 0, 2*(binOverhead+rowOverhead)
		if !in.buffer.slabFits(need) {
			size = max(int(step), need)
		}
		if in.buffer.room < rowOverhead {
			room += int(step) / 8
		}
		in.mu.Unlock()
		err := s.reserve(int64(size + room))
		in.mu.Lock()
		if err != nil {
			return err
		}
		// The buffer may be a new one, if the last was spilled meanwhile.
		buffer := in.buffer
		buffer.room, buffer.reserved = buffer.room+room, buffer.reserved+int64(size+room)
		in.held.Store(buffer.reserved)
		if size > 0 {
			slab, err := scratch.Map(size)
			if err != nil {
				return err
			}
			buffer.slabs = append(buffer.slabs, slab[:0])
		}
	}
	if in.buffer.bins == nil {
		in.buffer.bins = map[string]*bufferedBin{}
	}
	return nil
}

func (in *Input) detach() *rowBuffer {
	in.mu.Lock()
	defer in.mu.Unlock()
	buffer := in.buffer
	in.buffer = &rowBuffer{}
	in.held.Store(0)
	return buffer
}

func (b *rowBuffer) free() (reserved int64) {
	for _, slab := range b.slabs {
		scratch.Unmap(slab)
	}
	reserved, *b = b.reserved, rowBuffer{}
	return reserved
}
