package scratch

import (
	"fmt"
	"math"
	"slices"
	"sync"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Buffered rows live outside Go's heap. The collector would otherwise let the
// process grow to twice their size, and hand their pages back late.

// spareLife is how long freed memory waits to be used again. That saves the kernel clearing new pages.
const spareLife = 200 * time.Millisecond

// maxSpare is the largest piece that is kept for reuse.
const maxSpare = 32 << 20

var arena struct {
	sync.Mutex
	spare  [][]byte
	expiry *time.Timer
}

// Map returns memory with any content.
func Map(size int) ([]byte, error) {
	arena.Lock()
	defer arena.Unlock()
	if i := slices.IndexFunc(arena.spare, func(m []byte) bool { return len(m) == size }); i >= 0 {
		memory := arena.spare[i]
		arena.spare = slices.Delete(arena.spare, i, i+1)
		return memory, nil
	}
	// Spare memory is in no job's budget, so it must never raise the peak.
	dropSpare(size)
	memory, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		return nil, fmt.Errorf("allocate %d bytes: %w; lower --memory", size, err)
	}
	adviseHugePages(memory)
	CountMapped(size)
	return memory, nil
}

// As views memory as values, which must hold no pointers.
func As[T any](memory []byte) []T {
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(memory))), len(memory)/int(unsafe.Sizeof(*new(T)))) //nolint:gosec // It stays within memory.
}

// Unmap gives back what Map returned.
func Unmap(memory []byte) {
	arena.Lock()
	defer arena.Unlock()
	arena.spare = append(arena.spare, memory[:cap(memory)])
	if cap(memory) > maxSpare {
		dropSpare(cap(memory))
	}
	if arena.expiry != nil {
		arena.expiry.Stop()
	}
	arena.expiry = time.AfterFunc(spareLife, func() {
		arena.Lock()
		defer arena.Unlock()
		dropSpare(math.MaxInt)
	})
}

// dropSpare unmaps at least size bytes if there are that many, latest first.
func dropSpare(size int) {
	for size > 0 && len(arena.spare) > 0 {
		memory := arena.spare[len(arena.spare)-1]
		arena.spare, size = arena.spare[:len(arena.spare)-1], size-len(memory)
		CountMapped(-len(memory))
		if err := unix.Munmap(memory); err != nil {
			panic(err) // Only for memory that Map did not return.
		}
	}
}
