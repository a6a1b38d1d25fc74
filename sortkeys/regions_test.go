package sortkeys_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/sortkeys"
)

func TestRegionsAreEqualAndApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	points := make([]geometry.Box, 7000)
	for i := range points {
		x, y := random.NormFloat64()*20, random.NormFloat64()*10
		points[i] = geometry.Box{MinX: x, MinY: y, MaxX: x, MaxY: y}
	}
	for _, order := range []sortkeys.Order{sortkeys.Packed, sortkeys.Hilbert, sortkeys.H3, sortkeys.BBox} {
		regions := order.Divide(slices.Clone(points), 7)
		counts, bounds := make([]int, 7), slices.Repeat([]geometry.Box{geometry.EmptyBox()}, 7)
		for _, p := range points {
			counts[regions.Of(p)]++
			bounds[regions.Of(p)] = bounds[regions.Of(p)].Union(p)
		}
		assert.Equal(t, slices.Repeat([]int{1000}, 7), counts, order)
		assert.Equal(t, 6, regions.Of(geometry.EmptyBox()), order)
		if order == sortkeys.Packed {
			for i, b := range bounds {
				assert.False(t, slices.ContainsFunc(bounds[:i], b.Meets), "region %d overlaps another", i)
			}
			continue
		}
		slices.SortFunc(points, func(a, b geometry.Box) int { return order.Key(a).Compare(order.Key(b)) })
		assert.True(t, slices.IsSortedFunc(points, func(a, b geometry.Box) int { return regions.Of(a) - regions.Of(b) }), order)
	}
}

func TestEveryBoxHasARegionWithoutASample(t *testing.T) {
	assert.Equal(t, 3, sortkeys.Packed.Divide(nil, 4).Of(geometry.Box{}))
}
