package parquetrow

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/stretchr/testify/require"
)

func TestRunsMatchTheParquetSpecsExample(t *testing.T) {
	values := []byte{0, 1, 2, 3, 4, 5, 6, 7}
	require.Equal(t, []byte{1<<1 | 1, 0b10001000, 0b11000110, 0b11111010}, appendRun(nil, values, 3))

	// Three times 0x10001, then two 17-bit values of a group whose padding is left out.
	wide := runReader{width: 17, rest: []byte{3 << 1, 1, 0, 1, 1<<1 | 1, 0xff, 0xff, 0b101, 0, 0}}
	got := make([]uint32, 5)
	require.NoError(t, readRuns(&wide, got, 1<<17))
	require.Equal(t, []uint32{0x10001, 0x10001, 0x10001, 0x1ffff, 2}, got)
	require.ErrorIs(t, readRuns(&wide, got, 1<<17), errShortRuns)
}

func TestRunsReadBackInAnySteps(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		width := 1 + random.IntN(8)
		var want, encoded []byte
		for range 1 + random.IntN(4) {
			run, spread := make([]byte, 8*(1+random.IntN(20))), 1<<random.IntN(width+1)
			for i := range run {
				run[i] = byte(1<<width - 1 - random.IntN(spread))
			}
			want, encoded = append(want, run...), appendRun(encoded, run, width)
		}
		reader, got := runReader{width: width, rest: encoded}, make([]byte, len(want))
		for rest := got; len(rest) > 0; {
			n := 1 + random.IntN(len(rest))
			require.NoError(t, readRuns(&reader, rest[:n], 1<<width))
			rest = rest[n:]
		}
		require.Equal(t, want, got)
		if highest := byte(1<<width - 1); bytes.IndexByte(want, highest) >= 0 {
			require.ErrorContains(t, readRuns(&runReader{width: width, rest: encoded}, got, int(highest)), "out of range")
		}
	}
}

func TestADictionaryIndexesCyclesAsItDoesSingleValues(t *testing.T) {
	random, leaf := rand.New(rand.NewPCG(7, 8)), &Leaf{physical: physicalType{kind: parquet.Types.ByteArray}}
	words := []string{"", "a", "a\x00\x00\x00\x00", "height", "name"}
	for range 2000 {
		var plain []byte
		for range 1 + random.IntN(5) {
			var cycle []byte
			for range 1 + random.IntN(4) {
				cycle = AppendByteArray(cycle, []byte(words[random.IntN(len(words))]))
			}
			plain = append(plain, bytes.Repeat(cycle, 20+random.IntN(40))...)
		}
		var d dictionary
		indexes, ok := d.encode(nil, leaf, plain)
		require.True(t, ok)
		var decoded []byte
		for _, i := range indexes {
			decoded = append(decoded, d.values[i]...)
		}
		require.Equal(t, plain, decoded)
	}
}
