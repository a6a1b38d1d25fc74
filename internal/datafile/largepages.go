package datafile

import (
	"cmp"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"github.com/geoberg/geoberg/internal/job"
)

// pageMemory gives arrow-go its page buffers. A page is decompressed whole, and
// other writers put a thousand geometries in one whatever their size. A buffer
// beyond the limit is therefore a mapped temporary file, of which only the part
// in use stays resident.
type pageMemory struct {
	pagePool
	// limit is 0 for none.
	limit    int
	spillDir string
	// failed hears why a buffer could not be made, before the panic that arrow-go's interface leaves as the only way out.
	failed func(error)

	mu     sync.Mutex
	mapped [][]byte
	trim   *time.Timer
}

// trimInterval is short enough that decompression touches only some megabytes in it.
const trimInterval = 2 * time.Millisecond

// residentPages is what stays in memory when a busy machine delays a trim. The heap leaves room for it.
const residentPages = 32 << 20

func countResident(bytes int) {
	arena.Lock()
	defer arena.Unlock()
	countMapped(bytes)
}

func (m *pageMemory) isLarge(size int) bool { return m.limit > 0 && size > m.limit }

func (m *pageMemory) Allocate(size int) []byte {
	if !m.isLarge(size) {
		return m.pagePool.Allocate(size)
	}
	buf, err := mapTemporaryFile(m.spillDir, size)
	if err != nil {
		// The cause is not wrapped: a missing folder here must not pass for a missing data file.
		err = fmt.Errorf("spill a page of %d bytes to %s: %s; free space there, choose another --spill-dir or raise --memory",
			size, cmp.Or(m.spillDir, os.TempDir()), err.Error())
		m.failed(job.Errorf(job.Transient, "%w", err))
		panic(err)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.mapped = append(m.mapped, buf); len(m.mapped) == 1 {
		m.trim = time.AfterFunc(trimInterval, m.evict)
		countResident(residentPages)
	}
	return buf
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
	if !m.isLarge(cap(buf)) {
		m.pagePool.Free(buf)
	}
}

// evict hands the mapped pages back to the file's cache. Their content stays.
func (m *pageMemory) evict() {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, buf := range m.mapped {
		_ = unix.Madvise(buf, unix.MADV_DONTNEED) // Only advice.
	}
	if len(m.mapped) > 0 {
		m.trim.Reset(trimInterval)
	}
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
		countResident(-residentPages)
	}
	m.mapped = nil
}

func mapTemporaryFile(dir string, size int) ([]byte, error) {
	file, err := job.TempFile(dir, "page")
	if err != nil {
		return nil, err
	}
	defer file.Close()
	// A full disk must show here. Later it would be a signal.
	if err := reserveSpace(file, int64(size)); err != nil {
		return nil, err
	}
	return unix.Mmap(int(file.Fd()), 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
}
