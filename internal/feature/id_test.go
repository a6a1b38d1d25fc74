package feature

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestEverySpellingOfAWholeNumberIsOneID(t *testing.T) {
	for want, spellings := range map[string]string{
		"17":                   "17 17.0 17.000000000000000 1.7e1 1.7E+01 170e-1 0.017e3 +17 17.",
		"0":                    "0 -0 0.0 -0.0 0e9",
		"-15":                  "-15 -15.0 -150e-1",
		"1200":                 "1200 1200.0 1.2e3",
		"9007199254740993":     "9007199254740993 9007199254740993.0 9.007199254740993e15",
		"12000000000000000000": "1.2e+19",
		"15e999":               "1.5e1000 150e998",
		"1e50":                 "1e50 1" + strings.Repeat("0", 50),
	} {
		for spelling := range strings.FieldsSeq(spellings) {
			got, ok := AppendNumberID(nil, []byte(spelling))
			require.True(t, ok, spelling)
			require.Equal(t, want, string(got), spelling)
		}
	}
	for _, text := range []string{"", "007", "1.10", "5e-2", "-", ".", "e5", "1e", "1.2.3", "17a", "NaN", "1e99999999999"} {
		_, ok := AppendNumberID(nil, []byte(text))
		require.False(t, ok, text)
	}
}

func TestWholeNumberIDsAreEqualExactlyWhenTheirValuesAre(t *testing.T) {
	random, spellings := rand.New(rand.NewPCG(1, 2)), map[string]string{}
	for range 20_000 {
		text := fmt.Sprintf("%d.%0*de%d", random.IntN(25)*10-120, 1+random.IntN(3), random.IntN(11), random.IntN(100)-50)
		id, respelled := AppendNumberID(nil, []byte(text))
		value, _ := new(big.Rat).SetString(text)
		if require.Equal(t, value.IsInt(), respelled, text); !respelled {
			continue
		}
		stored, _ := new(big.Rat).SetString(string(id))
		require.Zero(t, value.Cmp(stored), text)
		if first, seen := spellings[value.String()]; seen {
			require.Equal(t, first, string(id), text)
		}
		spellings[value.String()] = string(id)
	}
}
