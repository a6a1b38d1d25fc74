package feature

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFloatsPrintAsStrconvDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	values := []float64{0, math.Copysign(0, -1), 1e-8, 9999999.99999999, 1e7, 180, 0.1 + 0.2}
	for range 200_000 {
		values = append(values, float64(random.Int64N(2e9)-1e9)/math.Pow10(random.IntN(11)), random.Float64()*360+1)
	}
	for _, value := range values {
		got := string(AppendFloat(nil, value))
		if want := strconv.FormatFloat(value, 'f', -1, 64); got != want && got != strconv.FormatFloat(value, 'e', -1, 64) {
			t.Fatalf("%s printed as %s", want, got)
		}
	}
}

func TestCutFloatEqualsParseFloat(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50_000 {
		text := strconv.FormatFloat((random.Float64()-0.5)*math.Pow10(random.IntN(9)), 'f', random.IntN(20), 64)
		want, err := strconv.ParseFloat(text, 64)
		require.NoError(t, err)
		got, size := CutFloat([]byte(text + []string{"", " 12345678", ",", ":9999999", "/9999999", "\xff\xff999999"}[random.IntN(6)]))
		if got != want || size != len(text) {
			t.Fatalf("%s gives %v, of %d bytes", text, got, size)
		}
	}
}
