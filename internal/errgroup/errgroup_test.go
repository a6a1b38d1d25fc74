package errgroup

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAPanicBecomesTheErrorAndStopsTheOthers(t *testing.T) {
	group, ctx := WithContext(t.Context())
	group.Go(func() error { <-ctx.Done(); return ctx.Err() })
	group.Go(func() error { panic("out of range") })
	var caught *Panic
	require.ErrorAs(t, group.Wait(), &caught)
	require.EqualError(t, caught, "internal error: out of range")
	require.Contains(t, caught.Stack, "errgroup_test.go")
}

func TestTheZeroGroupWorks(t *testing.T) {
	var group Group
	group.SetLimit(1)
	group.Go(func() error { return io.EOF })
	require.ErrorIs(t, group.Wait(), io.EOF)
}
