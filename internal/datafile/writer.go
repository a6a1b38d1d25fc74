package datafile

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/sortkeys"
)

const (
	// MaxRowSize keeps a row within one Parquet page.
	MaxRowSize = 1 << 30
	// bufferShare of a job's memory holds rows. The rest is for reading and encoding.
	bufferShare = 0.65
	// codingMemory is what reading and encoding can take however small the budget.
	codingMemory = 48 << 20
	// rowOverhead and laneOverhead are the heap that sorting needs beside the rows.
	rowOverhead  = 96
	laneOverhead = 256

	firstChunk = 64 << 10
	maxChunk   = 4 << 20
)

// MemoryToSort is the memory with which a Writer takes these rows without spilling.
func MemoryToSort(rows, bytes int64) int64 {
	buffered := bytes + rows*(recordHeader+rowOverhead) + int64(parallel.Workers())*maxChunk
	return max(int64(float64(buffered)/bufferShare), buffered+codingMemory)
}

// bufferLimit is the part of a job's memory that holds rows.
func bufferLimit(memory int64) int64 {
	return max(min(int64(float64(memory)*bufferShare), memory-codingMemory), memory/4)
}

// Writer takes rows in any order and writes them as spatially ordered files of
// the table's current partitioning. Rows beyond its memory go to disk in sorted runs.
type Writer struct {
	format   *Format
	env      job.Env
	order    sortkeys.Order
	settings Settings
	run      string
	limit    int64
	shared   *sharedCells
	// scattering is nil unless the files are temporary ones of Scatter.
	scattering *scattering

	mu       sync.Mutex
	released *sync.Cond
	held     int64
	spilling int
	inputs   []*Input
	lanes    map[string]*lane
	written  []*lake.File
	// lost is why a spill failed. Its rows are gone, so Finish must fail too.
	lost error
}

// lane is the rows that may share a file: those of one partition and SRID.
type lane struct {
	key       string
	partition [][]byte
	region    int
	// blocks index the spilled rows, and records the others once Finish has begun.
	blocks      []block
	records     []record
	rows, bytes int64
}

// NewWriter returns a writer that must be closed.
func (f *Format) NewWriter(env job.Env, order sortkeys.Order) (*Writer, error) {
	settings, err := f.Settings()
	if err != nil {
		return nil, err
	}
	if _, err := f.newPartitioner(f.specID()); err != nil {
		return nil, err
	}
	w := &Writer{
		format: f, env: env, order: cmp.Or(order, sortkeys.Packed), settings: settings, run: uuid.NewString(),
		limit: bufferLimit(cmp.Or(env.Memory, 1<<30)), shared: newSharedCells(f), lanes: map[string]*lane{},
	}
	w.released = sync.NewCond(&w.mu)
	return w, nil
}

func (f *Format) specID() int { return f.Table.Metadata().DefaultPartitionSpec() }

// Close frees the memory and the spill files. No call may be in progress.
func (w *Writer) Close() {
	for _, in := range w.inputs {
		in.detach().free()
		in.spill.close()
	}
	w.inputs, w.lanes = nil, nil
}

// Input adds rows for one goroutine.
type Input struct {
	writer      *Writer
	partitioner *partitioner
	sharer      *sharer
	key         []byte
	spill       spillFile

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
	room  int
	lanes map[string]*bufferedLane
	// last is the lane of the last row, which is tried first.
	last *bufferedLane
}

type bufferedLane struct {
	*lane
	records []record
	bytes   int64
}

// NewInput returns an input for one goroutine.
func (w *Writer) NewInput() *Input {
	// NewWriter has already built a partitioner for this spec without an error.
	partitioner, _ := w.format.newPartitioner(w.format.specID())
	in := &Input{writer: w, partitioner: partitioner, sharer: w.shared.newSharer(w.format.Shape), buffer: &rowBuffer{}}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.inputs = append(w.inputs, in)
	return in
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
	srid := in.writer.format.SRIDOf(row)
	in.key = le.AppendUint32(in.key[:0], uint32(srid))
	for _, value := range partition {
		if value == nil {
			in.key = append(in.key, 0)
		} else {
			in.key = appendByteArray(append(in.key, 1), value)
		}
	}
	var region int
	if s := in.writer.scattering; s != nil {
		region = s.regions.Of(in.writer.format.Box(row))
		in.key = le.AppendUint32(in.key, uint32(region))
	}

	if need := recordHeader + len(row); !in.buffer.fits(need) {
		if err := in.grow(need); err != nil {
			return err
		}
	}
	buffer := in.buffer
	buffered := buffer.last
	if buffered == nil || buffered.key != string(in.key) {
		buffered = buffer.lanes[string(in.key)]
	}
	if buffered == nil {
		shared, err := in.writer.lane(string(in.key), partition, srid, region)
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
	buffer.last, buffer.room = buffered, buffer.room-rowOverhead
	if n := len(buffered.records); n == cap(buffered.records) {
		buffered.records = slices.Grow(buffered.records, n) // append's smaller steps make far more garbage.
	}
	buffered.records = append(buffered.records, recordAt((*chunk)[start:]))
	buffered.bytes += int64(size - recordHeader)
	return nil
}

func (w *Writer) lane(key string, partition [][]byte, srid, region int) (*lane, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lanes[key] == nil {
		if err := w.order.Accepts(srid); err != nil {
			return nil, err
		}
		l := &lane{key: key, region: region, partition: make([][]byte, len(partition))}
		for i, value := range partition {
			l.partition[i] = bytes.Clone(value)
		}
		w.lanes[key] = l
	}
	return w.lanes[key], nil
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
			chunk, err := mapMemory(size)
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

// reserve makes room by spilling the fullest input. A row larger than the limit is let in alone.
func (w *Writer) reserve(size int64) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.held+size > w.limit {
		fullest := slices.MaxFunc(w.inputs, func(a, b *Input) int { return cmp.Compare(a.held.Load(), b.held.Load()) })
		held := fullest.held.Load()
		if w.spilling > 0 && held < w.limit/int64(4*parallel.Workers()) {
			w.released.Wait()
			continue
		}
		if held == 0 {
			break
		}
		if err := w.spillUnlocked(fullest); err != nil {
			return err
		}
	}
	w.held += size
	return nil
}

// spillUnlocked is called with w.mu held, and lets go of it while it writes.
func (w *Writer) spillUnlocked(in *Input) (err error) {
	w.spilling++
	w.mu.Unlock()
	buffer := in.detach()
	defer func() {
		freed := buffer.free()
		w.mu.Lock()
		w.spilling--
		w.held -= freed
		w.lost = cmp.Or(w.lost, err)
		w.released.Broadcast()
	}()
	return w.spill(buffer, &in.spill)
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
		freeMemory(chunk)
	}
	reserved, *b = b.reserved, rowBuffer{}
	return reserved
}
