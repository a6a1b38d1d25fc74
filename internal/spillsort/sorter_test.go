package spillsort

import (
	"cmp"
	"context"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/sortkeys"
)

// fixture has rows of a key and a note. The notes are alike, and so are shared.
type fixture struct {
	*Sorter
	shape *parquetrow.Shape
}

func newFixture(t testing.TB, budget scratch.Budget) fixture {
	t.Helper()
	shape, err := parquetrow.NewShape(iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "key", Type: iceberg.Int64Type{}},
		iceberg.NestedField{ID: 2, Name: "note", Type: iceberg.StringType{}}), false)
	require.NoError(t, err)
	shared := parquetrow.NewSharedCells(shape, func(*parquetrow.Leaf) bool { return false })
	f := fixture{New(budget, shared, 0), shape}
	t.Cleanup(f.Close)
	return f
}

func (f fixture) keyOf(_ uint64, row parquetrow.Row) sortkeys.Key {
	key, _ := f.shape.Leaves[0].Int(row)
	return sortkeys.Key{Hi: uint64(key)}
}

// add deals rows out to two bins. Each is tagged with its number, and has a key below keys.
func (f fixture) add(first, n, keys int) error {
	in, b := f.NewInput(func(string) (KeyFunc, error) { return f.keyOf, nil }), f.shape.NewBuilder()
	b.SetBytes(f.shape.Leaves[1], []byte("the same in every row"))
	in.Lock()
	defer in.Unlock()
	for i := first; i < first+n; i++ {
		b.SetInt(f.shape.Leaves[0], int64(i*7919%keys))
		row, err := b.AppendTo(nil)
		if err = cmp.Or(err, in.Add([]byte{0, 0, 0, byte(i % 2)}, row, uint64(i))); err != nil {
			return err
		}
	}
	return nil
}

func TestEachRowComesBackOnceInRangesOfRisingKeys(t *testing.T) {
	const inputs, each = 4, 20_000
	for _, c := range []struct {
		memory int64
		keys   int
		spills bool
	}{{1 << 30, 1001, false}, {1 << 20, 1_000_003, true}, {1 << 20, 1, true}} {
		dir := t.TempDir()
		f := newFixture(t, scratch.Budget{Bytes: c.memory, Dir: dir})
		require.NoError(t, parallel.Each(t.Context(), inputs, inputs, func(_ context.Context, _, i int) error { return f.add(i*each, each, c.keys) }))
		bins, err := f.Bins(t.Context())
		require.NoError(t, err)
		require.Len(t, bins, 2)
		seen := make([]int, inputs*each)
		for _, bin := range bins {
			require.EqualValues(t, len(seen)/2, bin.Rows)
			var ranges int
			var highest uint64
			require.NoError(t, bin.Ranges(t.Context(), func(r *Range) error {
				keys := make([]uint64, r.Len())
				r.Each(func(i int, tag uint64, row parquetrow.Row) {
					keys[i] = f.keyOf(tag, row).Hi
					if seen[tag]++; keys[i] != tag*7919%uint64(c.keys) || byte(tag%2) != bin.Name[3] {
						t.Errorf("row %d has key %d in bin %q", tag, keys[i], bin.Name)
					}
				})
				require.GreaterOrEqual(t, slices.Min(keys), highest)
				ranges, highest = ranges+1, slices.Max(keys)
				return nil
			}))
			assert.Equal(t, c.spills, ranges > 1, "%+v", c)
		}
		assert.Equal(t, []int{1}, slices.Compact(seen))
		left, err := os.ReadDir(dir)
		require.NoError(t, err)
		assert.Empty(t, left)
	}
}

func TestARangeGivesTheRowsThatItRetainsInAnyOrder(t *testing.T) {
	f := newFixture(t, scratch.Budget{Bytes: 1 << 30})
	require.NoError(t, f.add(0, 400, math.MaxInt32))
	bins, err := f.Bins(t.Context())
	require.NoError(t, err)
	require.NoError(t, bins[0].Ranges(t.Context(), func(r *Range) error {
		r.Retain(func(i int) bool { return r.Tag(int32(i)) >= 200 })
		require.Equal(t, 100, r.Len())
		var numbers []int32
		var want, got []uint64
		for i := int32(99); i >= 0; i-- {
			numbers, want = append(numbers, i), append(want, (200+2*uint64(i))*7919)
		}
		err := r.Read(numbers, func(rows []parquetrow.Row) error {
			for _, row := range rows {
				got = append(got, f.keyOf(0, row).Hi)
			}
			return nil
		})
		assert.Equal(t, want, got)
		return err
	}))
}

func TestAFailedSpillAlsoFailsTheSort(t *testing.T) {
	f := newFixture(t, scratch.Budget{Bytes: 1 << 20, Dir: t.TempDir() + "/gone"})
	require.ErrorContains(t, f.add(0, 50_000, 10), "spill rows to")
	_, err := f.Bins(t.Context())
	require.ErrorContains(t, err, "spill rows to")
}
