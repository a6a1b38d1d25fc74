package datafile

import "golang.org/x/sys/unix"

// adviseHugePages saves most page faults. It is advice, so a refusal is no error.
func adviseHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) }
