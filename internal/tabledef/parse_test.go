package tabledef

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/notation"
)

func TestParseFloatReadsAsADoubleColumnDoes(t *testing.T) {
	const characters = "0123456789009..-+eE ,"
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		text := make([]byte, random.IntN(8))
		for i := range text {
			text[i] = characters[random.IntN(len(characters))]
		}
		want, err := floatCodec(64).parse(text, notation.Options{})
		got, ok := ParseFloat(text, 64)
		require.Equal(t, err == nil, ok, "%q", text)
		require.True(t, !ok || math.Float64bits(got) == math.Float64bits(want.float), "%q", text)
	}
}
