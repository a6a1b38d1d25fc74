package parquetrow

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/scratch"
)

// pageMemory gives out page buffers. A page is decompressed whole, and
// other writers put a thousand geometries in one whatever their size, or give each of
// hundreds of columns megabytes. A buffer beyond the limit is therefore a mapped
// temporary file, of which only the part in use stays resident.
type pageMemory struct {
	pagePool
	// limit bounds held, which is the buffers on the heap. It is 0 for none.
	limit, held int
	spillDir    string
	// failed hears why a buffer could not be made, as arrow-go's interface leaves only a panic to say so.
	failed func(error)

	// inUse are the mapped buffers that were read last.
	inUse [][]byte

	// mu guards against the timer, which only reads mapped. Its keys are the buffers' first bytes.
	mu     sync.Mutex
	mapped map[*byte][]byte
	trim   *time.Timer
}

// trimInterval is short enough that decompression touches only some megabytes in it. It takes a timer, as
// a codec fills a page in one call, and Snappy and LZ4 cannot stream. In BenchmarkLargePage under 10 MiB
// of a 256 MiB page are resident, against all of it without the timer, and at the same speed.
const trimInterval = 2 * time.Millisecond

// residentPages is what stays in memory when a busy machine delays a trim. The heap leaves room for it.
const residentPages = 32 << 20

func (m *pageMemory) isMapped(buf []byte) bool { return m.mapped[firstByte(buf)] != nil }

func firstByte(buf []byte) *byte {
	if cap(buf) == 0 {
		return nil
	}
	return &buf[:1][0]
}

// minMapped is the least buffer that is worth a file.
const minMapped = 64 << 10

func (m *pageMemory) Allocate(size int) []byte {
	buf, err := m.allocate(size)
	if err != nil {
		panic(err)
	}
	return buf
}

func (m *pageMemory) allocate(size int) ([]byte, error) {
	if m.limit == 0 || size < minMapped || m.held+size <= m.limit {
		buf := m.pagePool.Allocate(size)
		m.held += cap(buf)
		return buf, nil
	}
	buf, err := mapTemporaryFile(m.spillDir, size)
	if err != nil {
		// The cause is not wrapped: a missing folder here must not pass for a missing data file.
		err = fmt.Errorf("spill a page of %d bytes to %s: %s; free space there, choose another --spill-dir or raise --memory",
			size, cmp.Or(m.spillDir, os.TempDir()), err.Error())
		m.failed(fault.Errorf(fault.Transient, "%w", err))
		return nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.mapped == nil {
		m.mapped = map[*byte][]byte{}
		m.trim = time.AfterFunc(trimInterval, m.evict)
		scratch.CountMapped(residentPages)
	}
	m.mapped[firstByte(buf)] = buf
	return buf, nil
}

func (m *pageMemory) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		return old[:size]
	}
	buf := m.Allocate(size)
	copy(buf, old)
	m.Free(old)
	return buf
}

// Free leaves mapped buffers to release, as decoded values may still point into them.
func (m *pageMemory) Free(buf []byte) {
	if !m.isMapped(buf) {
		m.held -= cap(buf)
		m.pagePool.Free(buf)
	}
}

// evict hands the mapped pages back to the file's cache. Their content stays.
func (m *pageMemory) evict() {
	m.mu.Lock()
	defer m.mu.Unlock()
	handBack(maps.Values(m.mapped))
	if len(m.mapped) > 0 {
		m.trim.Reset(trimInterval)
	}
}

func handBack(buffers iter.Seq[[]byte]) {
	for buf := range buffers {
		_ = unix.Madvise(buf, unix.MADV_DONTNEED) // Only advice.
	}
}

// use says that a buffer is about to be read. One touch can make megabytes resident, so the columns
// of a wide file outrun the timer, and only the last few stay.
func (m *pageMemory) use(buf []byte) {
	if !m.isMapped(buf) {
		return
	}
	if len(m.inUse) == 4 {
		handBack(slices.Values(m.inUse))
		m.inUse = m.inUse[:0]
	}
	m.inUse = append(m.inUse, buf)
}

func (m *pageMemory) hasMapped() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return len(m.mapped) > 0
}

// release ends the mapped buffers, once no reader uses them.
func (m *pageMemory) release() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, buf := range m.mapped {
		_ = unix.Munmap(buf) // It fails only for memory that is not mapped.
	}
	if len(m.mapped) > 0 {
		scratch.CountMapped(-residentPages)
	}
	m.mapped, m.inUse, m.held = nil, nil, 0
}

func mapTemporaryFile(dir string, size int) ([]byte, error) {
	file, err := scratch.TempFile(dir, "page")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// A full disk must show here. Later it would be a signal.
	if err := scratch.ReserveSpace(file, int64(size)); err != nil {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}
