package datafile

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/scratch"
)

// Input adds rows for one goroutine.
type Input struct {
	writer      *Writer
	partitioner *partitioner
	sharer      *sharer
	spill       spillFile
	origin      origin
	// key names a row's lane. It starts with the number of the origin.
	key []byte

	// mu lets another input spill this one's rows when memory runs short.
	mu     sync.Mutex
	buffer *rowBuffer
	held   atomic.Int64
}

// rowBuffer is the rows that one input holds in memory.
type rowBuffer struct {
	chunks [][]byte
	// reserved is the buffer's part of the writer's memory. Of that, room is yet to be used for overheads.
	reserved int64
	room     int
	lanes    map[string]*bufferedLane
	// recent spares most rows the map. It is indexed by the end of the key, where a bucket's number is.
	recent [64]*bufferedLane
}

type bufferedLane struct {
	*lane
	records []record
	bytes   int64
}

// NewInput returns an input for one goroutine.
func (w *Writer) NewInput() *Input {
	// NewWriter has already built a partitioner for this spec without an error.
	partitioner, _ := w.dataset.newPartitioner(w.dataset.specID())
	in := &Input{writer: w, partitioner: partitioner, sharer: w.shared.newSharer(w.dataset.Shape), buffer: &rowBuffer{}}
	in.setOrigin(origin{spatial: &w.dataset.Spatial})
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inputs = append(w.inputs, in)
	return in
}

func (in *Input) setOrigin(from origin) {
	if from != in.origin {
		in.origin, in.key = from, le.AppendUint32(in.key[:0], in.writer.numberOf(from))
	}
}

// Add copies rows. Their tags are the caller's, and come back in Finish; nil gives zeros.
func (in *Input) Add(rows []Row, tags []uint64) error {
	in.mu.Lock()
	defer in.mu.Unlock()
	for i, row := range rows {
		var tag uint64
		if tags != nil {
			tag = tags[i]
		}
		if err := in.add(row, tag); err != nil {
			return err
		}
	}
	return nil
}

func (in *Input) add(row Row, tag uint64) error {
	if len(row) > MaxRowSize {
		return fmt.Errorf("a row of %d bytes is over the limit of %d", len(row), MaxRowSize)
	}
	partition, err := in.partitioner.of(row)
	if err != nil {
		return err
	}
	srid := in.origin.spatial.SRIDOf(row)
	in.key = appendPartition(le.AppendUint32(in.key[:4], uint32(srid)), partition)
	var region int
	if s := in.writer.scattering; s != nil {
		region = s.regions.Of(in.origin.spatial.Box(row))
		in.key = le.AppendUint32(in.key, uint32(region))
	}

	if need := recordHeader + len(row); !in.buffer.fits(need) {
		if err := in.grow(need); err != nil {
			return err
		}
	}
	buffer := in.buffer
	recent := &buffer.recent[le.Uint32(in.key[len(in.key)-4:])%uint32(len(buffer.recent))]
	buffered := *recent
	if buffered == nil || buffered.key != string(in.key) {
		buffered = buffer.lanes[string(in.key)]
	}
	if buffered == nil {
		shared, err := in.writer.lane(string(in.key), in.origin, partition, srid, region)
		if err != nil {
			return err
		}
		buffered = &bufferedLane{lane: shared}
		buffer.lanes[shared.key] = buffered
		buffer.room -= laneOverhead
	}
	chunk := &buffer.chunks[len(buffer.chunks)-1]
	start := len(*chunk)
	*chunk = appendRecord(*chunk, row, tag, in.sharer)
	size := len(*chunk) - start
	*recent, buffer.room = buffered, buffer.room-rowOverhead
	if n := len(buffered.records); n == cap(buffered.records) {
		buffered.records = slices.Grow(buffered.records, n) // append's smaller steps make far more garbage.
	}
	buffered.records = append(buffered.records, recordAt((*chunk)[start:]))
	buffered.bytes += int64(size - recordHeader)
	return nil
}

func (b *rowBuffer) fits(size int) bool {
	return b.room >= rowOverhead && b.chunkFits(size)
}

func (b *rowBuffer) chunkFits(size int) bool {
	last := len(b.chunks) - 1
	return last >= 0 && cap(b.chunks[last])-len(b.chunks[last]) >= size
}

// grow makes a record of this size fit. It is called with in.mu held, and lets go of it while it waits for memory.
func (in *Input) grow(need int) error {
	w := in.writer
	for !in.buffer.fits(need) {
		step := min(max(in.held.Load(), firstChunk), maxChunk, w.limit/int64(8*parallel.Workers()))
		// A chunk always comes with room for a row, or an oversize one would be spilled for that room, for ever.
		size, room := 0, 2*(laneOverhead+rowOverhead)
		if !in.buffer.chunkFits(need) {
			size = max(int(step), need)
		}
		if in.buffer.room < rowOverhead {
			room += int(step) / 8
		}
		in.mu.Unlock()
		err := w.reserve(int64(size + room))
		in.mu.Lock()
		if err != nil {
			return err
		}
		// The buffer may be a new one, if the last was spilled meanwhile.
		buffer := in.buffer
		buffer.room, buffer.reserved = buffer.room+room, buffer.reserved+int64(size+room)
		in.held.Store(buffer.reserved)
		if size > 0 {
			chunk, err := scratch.Map(size)
			if err != nil {
				return err
			}
			buffer.chunks = append(buffer.chunks, chunk[:0])
		}
	}
	if in.buffer.lanes == nil {
		in.buffer.lanes = map[string]*bufferedLane{}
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
	for _, chunk := range b.chunks {
		scratch.Unmap(chunk)
	}
	reserved, *b = b.reserved, rowBuffer{}
	return reserved
}
