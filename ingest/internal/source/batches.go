package source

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

// Batches cuts files, in order, into groups that can be open at once.
func Batches(files []*File, maxBytes int64) (batches [][]*File) {
	var size int64
	batchFiles := filesPerBatch()
	for _, f := range files {
		if last := len(batches) - 1; last < 0 || len(batches[last]) == batchFiles || size+f.Size > maxBytes {
			batches, size = append(batches, nil), 0
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], f)
		size += f.Size
	}
	return batches
}
