package parquetrow

import (
	"math"
	"strconv"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"
	"github.com/cespare/xxhash/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func textLeaf(t testing.TB) *Leaf {
	t.Helper()
	shape, err := NewShape(iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.StringType{}}), false)
	require.NoError(t, err)
	return shape.Leaves[0]
}

func assetID(i int) []byte { return strconv.AppendInt([]byte("asset-"), int64(i), 10) }

func assetIDs(values, distinct int) (plain []byte) {
	for i := range values {
		plain = AppendByteArray(plain, assetID(i%distinct))
	}
	return plain
}

func TestABloomFilterIsAsSmallAsItsSettingsAllow(t *testing.T) {
	usual := BloomSettings{FPP: 0.01, NDV: math.MaxInt64, MaxBytes: 1 << 20}
	for _, c := range []struct {
		values, distinct, bytes int
		settings                BloomSettings
		overfull                bool
	}{
		{values: 0, bytes: 32, settings: usual},
		{values: 5000, distinct: 5000, bytes: 8 << 10, settings: usual},
		{values: 6700, distinct: 6700, bytes: 16 << 10, settings: usual},
		{values: 5000, distinct: 50, bytes: 128, settings: usual},
		{values: 5000, distinct: 5000, bytes: 16 << 10, settings: BloomSettings{FPP: 0.001, NDV: 1e9, MaxBytes: 1 << 20}},
		{values: 5000, distinct: 5000, bytes: 2 << 10, settings: BloomSettings{FPP: 0.01, NDV: 1e9, MaxBytes: 3000}, overfull: true},
		{values: 5000, distinct: 5000, bytes: 256, settings: BloomSettings{FPP: 0.01, NDV: 100, MaxBytes: 1 << 20}, overfull: true},
	} {
		var b bloomBuilder
		b.add(textLeaf(t), assetIDs(c.values, c.distinct))
		b.finish(c.settings)
		require.Equal(t, c.bytes, len(b.blocks)*bloomBlockBytes, "%+v", c)

		// arrow-go's filter of that size is the judge.
		judge := metadata.NewBloomFilter(uint32(c.bytes), uint32(c.bytes), memory.DefaultAllocator)
		checker := judge.(metadata.BloomFilter)
		for i := range c.distinct {
			judge.InsertHash(xxhash.Sum64(assetID(i)))
		}
		const probes = 50_000
		passed := 0
		for i := range probes {
			hash := xxhash.Sum64(assetID(i))
			block, passes := b.blocks[hash>>32*uint64(len(b.blocks))>>32], true
			for w, salt := range bloomSalts {
				passes = passes && block[w]>>(uint32(hash)*salt>>27)&1 == 1
			}
			if passes != checker.CheckHash(hash) {
				require.Fail(t, "the filters differ", "value %d of %+v", i, c)
			}
			if passes && i >= c.distinct {
				passed++
			}
		}
		assert.Equal(t, c.overfull, float64(passed)/probes > c.settings.FPP, "%d passed %+v", passed, c)
	}
}

func BenchmarkBloomFilter(b *testing.B) {
	leaf, page := textLeaf(b), assetIDs(5000, 5000)
	var builder bloomBuilder
	for b.Loop() {
		builder.reset()
		builder.add(leaf, page)
		builder.finish(BloomSettings{FPP: 0.01, NDV: math.MaxInt64, MaxBytes: 1 << 20})
	}
}
