package storage

import (
	"io"
	"os"

	"golang.org/x/sys/unix"
)

// eagerWriter sends a file to the disk while it is being written, so that its sync has little left to wait for.
type eagerWriter struct {
	file          *os.File
	written, sent int64
}

func writeEagerly(file *os.File) io.Writer { return &eagerWriter{file: file} }

func (w *eagerWriter) Write(data []byte) (int, error) {
	const step = 4 << 20
	n, err := w.file.Write(data)
	w.written += int64(n)
	if end := w.written / step * step; end > w.sent {
		// Only a hint: the sync reports any error.
		_ = unix.SyncFileRange(int(w.file.Fd()), w.sent, end-w.sent, unix.SYNC_FILE_RANGE_WRITE)
		w.sent = end
	}
	return n, err
}
