package ingest

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// isOpenForWriting asks for a read lease, which the kernel refuses while any process may write.
// It cannot tell for another user's file without CAP_LEASE, or for a writer on another machine.
func isOpenForWriting(file *os.File) bool {
	if _, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK); err != nil {
		var fs unix.Statfs_t
		// Network file systems give the same answer when they merely hold no delegation.
		return errors.Is(err, unix.EAGAIN) && unix.Fstatfs(int(file.Fd()), &fs) == nil && !isRemote[uint32(fs.Type)]
	}
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	return false
}

var isRemote = map[uint32]bool{unix.NFS_SUPER_MAGIC: true, unix.CIFS_SUPER_MAGIC: true, unix.SMB2_SUPER_MAGIC: true}
