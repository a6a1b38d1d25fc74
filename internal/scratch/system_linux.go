package scratch

import (
	"os"

	"golang.org/x/sys/unix"
)

// adviseHugePages saves most page faults. It is advice, so a refusal is no error.
func adviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }

// PunchHole frees part of a file. A file system that cannot do so frees it on close.
func PunchHole(file *os.File, offset, size int64) {
	_ = unix.Fallocate(int(file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, offset, size)
}

// ReserveSpace gives a file its blocks now, so that a full disk is an error and not a fault in mapped memory.
func ReserveSpace(file *os.File, size int64) error {
	return unix.Fallocate(int(file.Fd()), 0, 0, size)
}
