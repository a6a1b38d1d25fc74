package feature

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"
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
