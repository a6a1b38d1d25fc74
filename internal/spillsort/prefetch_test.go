package spillsort

import (
	"math/rand/v2"
	"runtime"
	"testing"

	"github.com/zeebo/xxh3"
)

// BenchmarkPrefetch shows what the assembly gains on rows that lie all over memory, as a sorted bin's do.
func BenchmarkPrefetch(b *testing.B) {
	const count, size = 1 << 20, 256
	memory, records := make([]byte, count*size), make([]record, count)
	for i, at := range rand.New(rand.NewPCG(1, 1)).Perm(count) {
		le.PutUint32(memory[at*size:], size-recordHeader)
		records[i] = recordAt(memory[at*size:])
	}
	b.Run("without", func(b *testing.B) {
		for b.Loop() {
			for _, r := range records {
				xxh3.Hash(r.row())
			}
		}
	})
	b.Run("with", func(b *testing.B) {
		for b.Loop() {
			for _, run := range fetching(records, size) {
				for _, r := range run {
					xxh3.Hash(r.row())
				}
			}
		}
	})
	runtime.KeepAlive(memory)
}
