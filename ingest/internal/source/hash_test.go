package source

import (
	"bytes"
	"io"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAHashIsTheSameWhateverWasReadBefore(t *testing.T) {
	chance := rand.New(rand.NewPCG(1, 1))
	for _, size := range []int64{1, hashBlock - 1, hashBlock, 3*hashBlock + 17} {
		text := make([]byte, size)
		_, _ = rand.NewChaCha8([32]byte{}).Read(text)
		section := io.NewSectionReader(bytes.NewReader(text), 0, size)
		want, err := HashOf(t.Context(), section)
		require.NoError(t, err)
		for range 20 {
			h := newHasher(section)
			for range chance.IntN(4) {
				_, _ = h.ReadAt(make([]byte, chance.Int64N(3*hashBlock)), chance.Int64N(size)/1024*1024) // It may run past the end.
			}
			got, err := h.sum(t.Context())
			require.NoError(t, err)
			require.Equal(t, want, got, "size %d", size)
		}
	}
}
