package parquetrow

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMapsHaveOneDigestJustWhenTheyHaveOneContent(t *testing.T) {
	shape, random := builderShape(t), rand.New(rand.NewPCG(7, 8))
	b, tags := shape.NewBuilder(), shape.StringMap("tags")
	// Brackets in any place and as a length take the longer path, and only a value that starts with one is respelled.
	values := []string{"", "1", "a", "A", "a[", "[a]", "[A]", "{a}", strings.Repeat("x", '['), strings.Repeat("y", 2000)}
	for _, keysBefore := range []int{0, maxOrderedKeys - 100} {
		orders := &KeyOrders{keys: keysBefore}
		lower := func(_, value []byte) []byte { return bytes.ToLower(value) }
		digesters := []*MapDigester{{Map: tags, Orders: orders, Respell: lower}, {Map: tags, Orders: orders, Respell: lower}}
		byContent, byDigest := map[string]string{}, map[string]string{}
		for range 20_000 {
			var entries []Entry
			var parts []string
			for _, key := range random.Perm(4)[:random.IntN(4)] {
				value := values[random.IntN(len(values))]
				entry := Entry{Key: fmt.Append(nil, "key", key), Value: []byte(value), Null: random.IntN(8) == 0}
				if value = strings.Replace(value, "[A]", "[a]", 1); entry.Null {
					value = "null"
				}
				entries, parts = append(entries, entry), append(parts, fmt.Sprint(key, "=", value))
			}
			slices.Sort(parts)
			b.SetMap(tags, entries)
			content, digest := strings.Join(parts, ","), string(digesters[random.IntN(2)].Append(nil, b.Draft()))
			if _, known := byContent[content]; !known {
				require.NotContains(t, byDigest[digest], "=", "%s has the digest of another", content)
				byContent[content], byDigest[digest] = digest, content+"="
			}
			require.Equal(t, byContent[content], digest, content)
		}
	}
}
