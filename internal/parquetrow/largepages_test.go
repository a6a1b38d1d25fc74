package parquetrow

import (
	"bytes"
	"testing"

	"github.com/stretchr/testify/require"
)

// Handing back a buffer of the heap would zero it.
func TestPagesKeepTheirContentWhereverTheyLie(t *testing.T) {
	pages := pageMemory{limit: 3 * maxPooled, spillDir: t.TempDir()}
	defer pages.release()
	var buffers [][]byte
	for i := range 8 {
		buf := pages.Allocate(maxPooled + 1 + i)
		repeat(buf, []byte{7})
		pages.use(buf)
		buffers = append(buffers, buf)
	}
	require.Len(t, pages.mapped, 6)
	for _, buf := range buffers {
		require.Equal(t, len(buf), bytes.Count(buf, []byte{7}))
		pages.Free(buf)
	}
	require.Zero(t, pages.held)
}
