package datafile

import (
	"bytes"
	"cmp"
	"slices"
	"sync"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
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
	dataset  *Dataset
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
	origins  map[origin]uint32
	lanes    map[string]*lane
	written  []*manifest.File
	// lost is why a spill failed. Its rows are gone, so Finish must fail too.
	lost error
}

// origin is what rows keep of the file that they were read from.
type origin struct {
	spatial *Spatial
	// sorted is nil unless the rows stay in their file's declared order.
	sorted *sortedFile
}

// lane is the rows that may share a file: those of one origin, partition and SRID.
type lane struct {
	origin
	key       string
	partition [][]byte
	region    int
	// blocks index the spilled rows, and records the others once Finish has begun.
	blocks      []block
	records     []record
	rows, bytes int64
}

// NewWriter returns a writer that must be closed.
func (f *Dataset) NewWriter(env job.Env, order sortkeys.Order) (*Writer, error) {
	settings, err := f.Settings()
	if err != nil {
		return nil, err
	}
	if _, err := f.newPartitioner(f.specID()); err != nil {
		return nil, err
	}
	w := &Writer{
		dataset: f, env: env, order: cmp.Or(order, sortkeys.Packed), settings: settings, run: uuid.NewString(),
		limit: bufferLimit(cmp.Or(env.Memory, 1<<30)), shared: newSharedCells(f), lanes: map[string]*lane{},
		origins: map[origin]uint32{},
	}
	w.released = sync.NewCond(&w.mu)
	return w, nil
}

func (f *Dataset) specID() int { return f.Table.Metadata().DefaultPartitionSpec() }

// Close frees the memory and the spill files. No call may be in progress.
func (w *Writer) Close() {
	for _, in := range w.inputs {
		in.detach().free()
		in.spill.close()
	}
	w.inputs, w.lanes = nil, nil
}

func (w *Writer) numberOf(from origin) uint32 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, known := w.origins[from]; !known {
		next := uint32(len(w.origins))
		w.origins[from] = next
	}
	return w.origins[from]
}

func (w *Writer) lane(key string, from origin, partition [][]byte, srid, region int) (*lane, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.lanes[key] == nil {
		if err := w.order.Accepts(srid); err != nil {
			return nil, err
		}
		l := &lane{origin: from, key: key, region: region, partition: make([][]byte, len(partition))}
		for i, value := range partition {
			l.partition[i] = bytes.Clone(value)
		}
		w.lanes[key] = l
	}
	return w.lanes[key], nil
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
