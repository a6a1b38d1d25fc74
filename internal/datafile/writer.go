package datafile

import (
	"cmp"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/spillsort"
	"github.com/geoberg/geoberg/sortkeys"
)

const (
	// bufferShare of a job's memory holds rows. The rest is for reading and encoding.
	bufferShare = 0.65
	// codingMemory is what reading and encoding can take however small the budget.
	codingMemory = 48 << 20
)

// MemoryToSort is the memory with which a Writer takes these rows without spilling.
func MemoryToSort(rows, bytes int64) int64 {
	buffered := spillsort.MemoryFor(rows, bytes)
	return max(int64(float64(buffered)/bufferShare), buffered+codingMemory)
}

// bufferLimit is the part of a job's memory that holds rows.
func bufferLimit(memory int64) int64 {
	return max(min(int64(float64(memory)*bufferShare), memory-codingMemory), memory/4)
}

// WriteOptions say how rows are arranged, and with what.
type WriteOptions struct {
	Budget scratch.Budget
	// Progress may be nil. It hears from any goroutine how many rows the stages "read" and "write" have done.
	Progress func(stage string, done, total int64)
	// Order is packed if empty.
	Order sortkeys.Order
	// Within sizes the row groups to suit the rest of one partition.
	Within sortkeys.Surroundings
	// Run, if set, makes the files of several writers count as arranged together.
	Run string

	// scattering is nil unless the files are temporary ones of Scatter.
	scattering *scattering
}

func (o *WriteOptions) report(stage string, done, total int64) {
	if o.Progress != nil {
		o.Progress(stage, done, total)
	}
}

// Writer takes rows in any order and writes them as spatially ordered files of
// the table's current partitioning. Rows beyond its memory go to disk in sorted runs.
type Writer struct {
	dataset  *Dataset
	opts     WriteOptions
	settings Settings
	// limit is the sorter's memory.
	limit  int64
	shared *parquetrow.SharedCells
	sorter *spillsort.Sorter

	mu      sync.Mutex
	origins map[origin]uint32
	// destinations are by the name of the sorter's bin.
	destinations map[string]*destination
}

// origin is what rows keep of the file that they were read from.
type origin struct {
	profile *spatial.Profile
	// sorted is nil unless the rows stay in their file's declared order.
	sorted *sortedFile
}

// destination is what the rows of one bin have in common. With their SRID, it decides which may share a file.
type destination struct {
	origin
	partition [][]byte
	region    int
}

// NewWriter returns a writer that must be closed.
func (d *Dataset) NewWriter(opts WriteOptions) (*Writer, error) {
	settings, err := d.Settings()
	if err != nil {
		return nil, err
	}
	if _, err := d.newPartitioner(d.specID()); err != nil {
		return nil, err
	}
	settings.Limits.Surroundings = opts.Within
	if opts.scattering != nil {
		// These files are read once, so the table's codec would be time lost.
		settings.parquet.Codec = compress.Codecs.Snappy
	}
	opts.Order, opts.Run = cmp.Or(opts.Order, sortkeys.Packed), cmp.Or(opts.Run, uuid.NewString())
	w := &Writer{
		dataset: d.At(d.Table), opts: opts, settings: settings, limit: bufferLimit(cmp.Or(opts.Budget.Bytes, 1<<30)),
		origins: map[origin]uint32{}, destinations: map[string]*destination{},
	}
	// A buffered row must still answer for its id and for all that may be a geometry.
	w.shared = parquetrow.NewSharedCells(d.Shape, func(l *parquetrow.Leaf) bool { return l == d.ID || !l.Repeated && spatial.MayBeGeometry(l) })
	keyBytes := 0
	if d.MinX != nil {
		keyBytes = parquetrow.HeadBytes(d.PlaceLeaves())
	}
	w.sorter = spillsort.New(scratch.Budget{Bytes: w.limit, Dir: opts.Budget.Dir}, w.shared, keyBytes)
	return w, nil
}

// Close frees the memory and the spill files. No call may be in progress.
func (w *Writer) Close() { w.sorter.Close() }

func (w *Writer) numberOf(from origin) uint32 {
	w.mu.Lock()
	defer w.mu.Unlock()
	if _, known := w.origins[from]; !known {
		next := uint32(len(w.origins))
		w.origins[from] = next
	}
	return w.origins[from]
}
