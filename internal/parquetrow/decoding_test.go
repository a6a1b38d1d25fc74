package parquetrow

import (
	"encoding/binary"
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/stretchr/testify/require"
)

func TestTimesAreConvertedExactlyOrNotAtAll(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for _, tick := range []int64{1, 1e3} {
		edge := math.MaxInt64 / (nanosPerDay / tick)
		for range 20_000 {
			days := []int64{edge, -edge - 1, 0, 3 * edge}[random.IntN(4)] + random.Int64N(3) - 1
			nanos := random.Int64N(2*nanosPerDay) - nanosPerDay
			if random.IntN(4) > 0 {
				nanos -= nanos % tick
			}
			if days >= 0 && nanos < 0 || days < 0 && nanos < 0 && random.IntN(2) == 0 {
				nanos = -nanos
			}
			total := new(big.Int).Mul(big.NewInt(days), big.NewInt(nanosPerDay))
			want, rest := new(big.Int).QuoRem(total.Add(total, big.NewInt(nanos)), big.NewInt(tick), new(big.Int))
			got, fits := ticksSinceEpoch(days, nanos, tick)
			if fits != (want.IsInt64() && rest.Sign() == 0) || fits && got != want.Int64() {
				require.Fail(t, "wrong conversion", "%d days and %d ns in ticks of %d gave %d, %v", days, nanos, tick, got, fits)
			}
		}
	}
}

func TestLZ4IsReadInHadoopsFramesAndBare(t *testing.T) {
	raw, err := compress.GetCodec(compress.Codecs.Lz4Raw)
	require.NoError(t, err)
	plain := assetIDs(300, 7)
	size := func(dst []byte, n int) []byte { return binary.BigEndian.AppendUint32(dst, uint32(n)) }
	block := func(dst, part []byte) []byte {
		stored := raw.Encode(nil, part)
		return append(size(dst, len(stored)), stored...)
	}
	twoFrames := block(size(block(block(size(nil, 2000), plain[:900]), plain[900:2000]), len(plain)-2000), plain[2000:])
	for _, stored := range [][]byte{twoFrames, raw.Encode(nil, plain)} {
		got, err := hadoopLZ4{raw}.decompress(make([]byte, len(plain)), stored)
		require.NoError(t, err)
		require.Equal(t, plain, got)
	}
}

func TestUUIDBoundsHoldAsBytesAndAsSignedLongs(t *testing.T) {
	id := func(high, low uint64) []byte {
		return binary.BigEndian.AppendUint64(binary.BigEndian.AppendUint64(nil, high), low)
	}
	lower, upper := uuidBounds(id(5, 1), id(5, 1<<63))
	require.Equal(t, [][]byte{id(4, 1), id(6, 1<<63)}, [][]byte{lower, upper})
	for _, highs := range [][2]uint64{{5, 1 << 63}, {0, 5}, {0, math.MaxUint64}, {5, 1<<63 - 1}, {1 << 63, 1<<63 + 5}, {1<<63 + 5, math.MaxUint64}} {
		lower, upper = uuidBounds(id(highs[0], 0), id(highs[1], 1))
		require.Empty(t, append(lower, upper...), "%x", highs)
	}
}
