package pairing

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/scratch"
)

func TestEachIDComesOnceWithAllItsRecords(t *testing.T) {
	const records = 100_000
	for _, memory := range []int64{0, 3 << 20, 1 << 30} {
		t.Run(fmt.Sprint(memory), func(t *testing.T) {
			p := New(scratch.Budget{Bytes: memory, Dir: t.TempDir()})
			defer p.Close()
			chance, inputs := rand.New(rand.NewPCG(1, 2)), []*Input{p.NewInput(), p.NewInput()}
			want, got := map[uint64]uint64{}, map[uint64]uint64{}
			for place := range uint64(records) {
				n := chance.Uint64N(records / 2)
				want[n] += place
				require.NoError(t, inputs[place%2].Add(NewRecord(xxh3.HashString128(fmt.Sprint(n)), n, place, uint8(place))))
			}
			var mu sync.Mutex
			require.NoError(t, p.Visit(t.Context(), func(_ int, group []Record) error {
				mu.Lock()
				defer mu.Unlock()
				n := group[0].Digest
				if _, again := got[n]; again {
					return fmt.Errorf("id %d came twice", n)
				}
				for _, r := range group {
					if got[n] += r.Place; r.Digest != n || r.Mark() != uint8(r.Place) {
						return fmt.Errorf("%v is in the group of %d", r, n)
					}
				}
				return nil
			}))
			require.Equal(t, want, got)
			require.Equal(t, memory < 1<<30, p.file != nil)
		})
	}
}
