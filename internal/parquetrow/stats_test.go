package parquetrow

import (
	"math"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTextBoundsAreCutAndStillHold(t *testing.T) {
	for _, c := range []struct{ value, lower, upper string }{
		{"abc", "abc", "abc"},
		{"abcd", "abc", "abd"},
		{"水道管です", "水道管", "水道箢"},
		{"ab\U0010FFFFz", "ab\U0010FFFF", "ac"},
		{"ab\uD7FFz", "ab\uD7FF", "ac"},
		{strings.Repeat("\U0010FFFF", 4), strings.Repeat("\U0010FFFF", 3), ""},
	} {
		lower, upper := textBounds([]byte(c.value), []byte(c.value), 3)
		assert.Equal(t, c.lower, string(lower))
		assert.Equal(t, c.upper, string(upper))
	}
	_, upper := byteBounds(nil, []byte{1, 0xff, 0xff}, 2)
	assert.Equal(t, []byte{2}, upper)
}

func TestFloatBoundsLeaveOutNaNAndCoverBothZeros(t *testing.T) {
	shape, err := NewShape(iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "v", Type: iceberg.Float64Type{}}), false)
	require.NoError(t, err)
	leaf := shape.Leaves[0]
	var stats columnStats
	var page []byte
	for _, v := range []float64{math.NaN(), 0, math.NaN()} {
		page = le.AppendUint64(page, math.Float64bits(v))
	}
	stats.addValues(leaf, page, true)
	manifest := stats.forManifest(leaf, MetricsMode{Counts: true, Bounds: true}, 0, 3)
	assert.EqualValues(t, 2, *manifest.NaNs)
	assert.Equal(t, uint64(1<<63), le.Uint64(manifest.Lower))
	assert.Equal(t, uint64(0), le.Uint64(manifest.Upper))
	assert.False(t, stats.forFooter(leaf).HasMax)
}
