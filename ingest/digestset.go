package ingest

import (
	"math/bits"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/scratch"
)

// digestSet holds the digests of a table's rows, so that a feature that is already there need not go to the writer.
// It is only a shortcut: one that is full forgets rows, which are then told apart later, at more cost.
type digestSet struct {
	// slots lie in memory, whose huge pages make a random access cheaper.
	memory []byte
	slots  []atomic.Uint64
	// room is how many more it takes, and forgot says that it has left one out.
	room   atomic.Int64
	forgot atomic.Bool
}

const (
	emptySlot, takenSlot = 0, 1
	// longestProbe also keeps thousands of equal rows from costing their square.
	longestProbe = 128
)

// newDigestSet returns a set that must be closed.
func newDigestSet(rows, most int64) (*digestSet, error) {
	memory, err := scratch.Map(8 * int(max(min(2*rows, most/8), 1)))
	clear(memory)
	s := &digestSet{memory: memory, slots: scratch.As[atomic.Uint64](memory)}
	s.room.Store(int64(len(s.slots)) * 7 / 8)
	return s, err
}

// close does nothing the second time.
func (s *digestSet) close() {
	if s != nil && s.memory != nil {
		scratch.Unmap(s.memory)
		s.memory, s.slots = nil, nil
	}
}

func (s *digestSet) home(digest xxh3.Uint128) int {
	slot, _ := bits.Mul64(digest.Hi, uint64(len(s.slots)))
	return int(slot)
}

// warm loads the digests' slots. In a loop this short the processor waits for many at once.
func (s *digestSet) warm(digests []xxh3.Uint128) {
	for _, digest := range digests {
		s.slots[s.home(digest)].Load()
	}
}

// swap finds a digest's first slot that holds old, and puts another value there. It stops at an empty one.
func (s *digestSet) swap(digest xxh3.Uint128, old, next uint64) bool {
	i := s.home(digest)
	for range longestProbe {
		held := s.slots[i].Load()
		if held == old && s.slots[i].CompareAndSwap(old, next) {
			return true
		} else if held == emptySlot && old != emptySlot {
			break
		}
		if i++; i == len(s.slots) {
			i = 0
		}
	}
	return false
}

func (s *digestSet) add(digests []xxh3.Uint128) {
	if n := int64(len(digests)); s.room.Add(-n) < 0 {
		s.forgot.Store(true)
		return
	}
	s.warm(digests)
	for _, digest := range digests {
		if !s.swap(digest, emptySlot, digest.Lo|2) {
			s.forgot.Store(true)
		}
	}
}

// take reports whether the set has a digest, and removes it, so that of equal features only as many count as there are rows.
func (s *digestSet) take(digest xxh3.Uint128) bool {
	return s.swap(digest, digest.Lo|2, takenSlot)
}
