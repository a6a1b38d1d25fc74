package scratch

import (
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAReloadDuringAJobKeepsTheLimit(t *testing.T) {
	const rows = 140 << 20
	limit := func() int64 { return debug.SetMemoryLimit(-1) }
	jobs := SetLimit(1 << 30)
	CountMapped(rows)
	require.Equal(t, jobs-rows, limit())
	require.Equal(t, jobs, SetLimit(1<<30))
	require.Equal(t, jobs-rows, limit())

	jobs = SetLimit(256 << 20)
	require.Equal(t, jobs/4, limit(), "the heap keeps a quarter")
	CountMapped(-rows)
	require.Equal(t, jobs, limit())
}
