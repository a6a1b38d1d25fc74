package sortkeys

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/sample"
)

var defaultLimits = Limits{GroupRows: MaxGroupRows, GroupBytes: 8 << 20, Files: 1}

func sampleBoxes(t *testing.T, kind sample.Kind, n int) ([]geometry.Box, []uint32) {
	t.Helper()
	g, err := sample.NewGenerator(kind, 7)
	require.NoError(t, err)
	boxes := make([]geometry.Box, n)
	for i := range boxes {
		boxes[i] = g.Next().Box()
	}
	return boxes, slices.Repeat([]uint32{300}, n)
}

func boundsOf(g Group, boxes []geometry.Box) geometry.Box {
	bounds := geometry.EmptyBox()
	for _, row := range g.Rows {
		bounds = bounds.Union(boxes[row])
	}
	return bounds
}

// shareRead is the share of rows in the groups that a 0.1° window on a random feature meets.
func shareRead(groups []Group, boxes []geometry.Box) float64 {
	const windows = 2000
	read := 0
	for _, g := range groups {
		bounds := boundsOf(g, boxes)
		for _, b := range boxes[:windows] {
			x, y := b.Centre()
			if bounds.Meets(geometry.Box{MinX: x - 0.05, MinY: y - 0.05, MaxX: x + 0.05, MaxY: y + 0.05}) {
				read += len(g.Rows)
			}
		}
	}
	return float64(read) / windows / float64(len(boxes))
}

func withGroupCount(groups, rows int) Limits {
	limits := defaultLimits
	limits.GroupRows = (rows + groups - 1) / groups
	return limits
}

func TestPackedPrunesMixedSizes(t *testing.T) {
	boxes, sizes := sampleBoxes(t, sample.Mixed, 1_000_000)
	groups := Packed.Arrange(boxes, sizes, defaultLimits)
	packed := shareRead(groups, boxes)
	hilbert := shareRead(Hilbert.Arrange(boxes, sizes, withGroupCount(len(groups), len(boxes))), boxes)
	bucket := boxes[:len(boxes)/16]
	inBucket := shareRead(Packed.Arrange(bucket, sizes, defaultLimits), bucket)
	t.Logf("%d groups: packed %.4f, hilbert %.4f, packed in one of 16 buckets %.4f", len(groups), packed, hilbert, inBucket)
	assert.LessOrEqual(t, packed, 0.02)
	assert.LessOrEqual(t, packed, hilbert/2)
	assert.LessOrEqual(t, inBucket, 0.10)
}

func TestPackedIsNearTheBestOnUniformSizes(t *testing.T) {
	for _, kind := range []sample.Kind{sample.Points, sample.Lines, sample.City} {
		boxes, sizes := sampleBoxes(t, kind, 300_000)
		packed := shareRead(Packed.Arrange(boxes, sizes, defaultLimits), boxes)
		for _, other := range []Order{Hilbert, H3, BBox} {
			share := shareRead(other.Arrange(boxes, sizes, defaultLimits), boxes)
			t.Logf("%s: packed %.4f, %s %.4f", kind, packed, other, share)
			assert.LessOrEqual(t, packed, 1.1*share, "%s against %s", kind, other)
		}
	}
}

func TestArrangeKeepsEveryRowWithinLimits(t *testing.T) {
	odd := []float64{0, 1, 1, 1, -1e300, 1e300, math.Inf(1), math.Inf(-1), math.NaN()}
	for seed := range uint64(200) {
		random := rand.New(rand.NewPCG(seed, 0))
		coordinate := func() float64 {
			if seed%3 == 0 {
				return odd[random.IntN(len(odd))]
			}
			return random.NormFloat64() * 30
		}
		boxes, sizes := make([]geometry.Box, random.IntN(1500)), []uint32{}
		for i := range boxes {
			x, y, side := coordinate(), coordinate(), math.Pow(random.Float64(), 50)*100
			boxes[i] = geometry.Box{MinX: x, MinY: y, MaxX: x + side, MaxY: y + side}
			sizes = append(sizes, uint32(1+math.Pow(random.Float64(), 30)*20_000))
		}
		limits := Limits{GroupRows: 1 + random.IntN(300), GroupBytes: 15_000, Files: 1 + random.IntN(7)}
		for _, order := range []Order{Packed, Hilbert, H3, BBox} {
			var rows []int32
			file := 0
			for _, g := range order.Arrange(boxes, sizes, limits) {
				var bytes int64
				for _, row := range g.Rows {
					bytes += int64(sizes[row])
					require.Equal(t, isPlaced(boxes[g.Rows[0]]), isPlaced(boxes[row]), "empty boxes stay apart")
				}
				require.NotEmpty(t, g.Rows)
				require.LessOrEqual(t, len(g.Rows), limits.GroupRows, "seed %d, %s", seed, order)
				require.True(t, bytes <= limits.GroupBytes || len(g.Rows) == 1)
				require.True(t, file <= g.File && g.File < limits.Files)
				rows, file = append(rows, g.Rows...), g.File
			}
			if order != Packed {
				require.True(t, slices.IsSortedFunc(rows, func(a, b int32) int { return order.Key(boxes[a]).Compare(order.Key(boxes[b])) }))
			}
			slices.Sort(rows)
			require.Len(t, slices.Compact(rows), len(boxes), "seed %d, %s", seed, order)
		}
	}
}

func TestPackedFilesDoNotOverlap(t *testing.T) {
	boxes, sizes := sampleBoxes(t, sample.Points, 100_000)
	limits := defaultLimits
	limits.Files = 5
	files := slices.Repeat([]geometry.Box{geometry.EmptyBox()}, limits.Files)
	for _, g := range Packed.Arrange(boxes, sizes, limits) {
		files[g.File] = files[g.File].Union(boundsOf(g, boxes))
	}
	for i, a := range files {
		require.False(t, a.IsEmpty())
		// Cuts are made on single-precision centres.
		a = geometry.Box{MinX: a.MinX + 1e-4, MinY: a.MinY + 1e-4, MaxX: a.MaxX - 1e-4, MaxY: a.MaxY - 1e-4}
		assert.False(t, slices.ContainsFunc(files[:i], a.Meets))
	}
}

func TestBBoxOrdersByMinXThenMinY(t *testing.T) {
	corners := [][2]float64{{-7, 5}, {math.Copysign(0, -1), 3}, {0, -1}, {0, 2}, {1e-9, -4}, {530120.4, 0}}
	keys := make([]Key, len(corners))
	for i, c := range corners {
		keys[i] = BBox.Key(geometry.Box{MinX: c[0], MinY: c[1], MaxX: 1e6, MaxY: 1e6})
	}
	assert.True(t, slices.IsSortedFunc(keys, Key.Compare))
}

func TestHilbertStepsToANeighbour(t *testing.T) {
	const side = 64
	for _, shift := range []int{0, 13, 26} {
		cells := make([][2]int, side*side)
		for x := range side {
			for y := range side {
				cells[hilbertDistance(uint32(x)<<shift, uint32(y)<<shift)>>(2*shift)] = [2]int{x, y}
			}
		}
		for i := 1; i < len(cells); i++ {
			dx, dy := cells[i][0]-cells[i-1][0], cells[i][1]-cells[i-1][1]
			require.Equal(t, 1, dx*dx+dy*dy, "step %d at scale %d", i, shift)
		}
	}
}

func TestGridLinesTellApartDegreesAndMetres(t *testing.T) {
	rising := []float64{-1e9, -2e7, -600, -180, -1e-6, 0, 8.5, 8.500001, 360, 513, 6003812, 6003812.2, 1e9}
	for i := 1; i < len(rising); i++ {
		assert.Less(t, gridLine(rising[i-1]), gridLine(rising[i]), "%g", rising[i])
	}
}

func TestH3RefusesProjectedCoordinates(t *testing.T) {
	require.NoError(t, H3.Accepts(4326))
	require.NoError(t, Hilbert.Accepts(3857))
	require.ErrorContains(t, H3.Accepts(3857), "SRID 3857 is projected")
}

func TestARowGroupIsTiledToo(t *testing.T) {
	const duckDBRows = 2048
	for _, rows := range []int{blockRows, duckDBRows} {
		boxes, sizes := sampleBoxes(t, sample.Points, 4*rows)
		groups := Packed.Arrange(boxes, sizes, defaultLimits.exactly(int64(4*rows)))
		require.Len(t, groups, 1)
		blocks := slices.Collect(slices.Chunk(groups[0].Rows, rows))
		for i, block := range blocks {
			inside := boundsOf(Group{Rows: block}, boxes).Grown(-1e-4)
			for _, other := range blocks[:i] {
				assert.False(t, inside.Meets(boundsOf(Group{Rows: other}, boxes)))
			}
		}
	}
}
