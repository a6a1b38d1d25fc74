package manifest_test

import (
	"maps"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/manifest"
)

func TestPackedColumnsLoseNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	counts := []*int64{nil, new(int64(0)), new(int64(-1)), new(int64(300)), new(int64(math.MaxInt64))}
	bounds := [][]byte{nil, {}, {0}, []byte("a"), make([]byte, 300)}
	count := func() *int64 { return counts[random.IntN(len(counts))] }
	bound := func() []byte { return bounds[random.IntN(len(bounds))] }
	for range 500 {
		want := map[int]manifest.ColumnStats{}
		for range random.IntN(6) {
			id := []int{-1, 0, 1, 2, 200, math.MaxInt32}[random.IntN(6)]
			want[id] = manifest.ColumnStats{Size: count(), Values: count(), Nulls: count(), NaNs: count(), Lower: bound(), Upper: bound()}
		}
		packed := manifest.PackColumns(want)
		require.Equal(t, want, maps.Collect(packed.All()))
		for id, stats := range want {
			require.Equal(t, stats, packed.Of(id))
		}
		require.Zero(t, packed.Of(3))
	}
}
