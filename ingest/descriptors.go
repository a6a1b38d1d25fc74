package ingest

import "golang.org/x/sys/unix"

// filesPerBatch is as many as the limit on open files allows. Each file of a batch
// takes up to three descriptors, and the writer and other jobs need some too.
func filesPerBatch() int {
	const most = 500
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return most
	}
	return int(max(min(limit.Cur/6, most), 1))
}
