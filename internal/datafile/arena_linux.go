package datafile

import (
	"os"

	"golang.org/x/sys/unix"
)

// adviseHugePages saves most page faults. It is advice, so a refusal is no error.
func adviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }

func reserveSpace(file *os.File, size int64) error {
	return unix.Fallocate(int(file.Fd()), 0, 0, size)
}
