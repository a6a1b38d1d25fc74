//go:build !amd64

package spillsort

import "runtime"

// prefetch reads the first bytes of each record. The reads do not depend on
// each other, so their cache misses overlap, which those of the real work would not.
func prefetch(records []record, bytes int) {
	var sum byte
	for _, r := range records {
		data := r.bytes()
		for at := 0; at < min(len(data), bytes); at += 64 {
			sum += data[at]
		}
	}
	runtime.KeepAlive(sum)
}
