package scratch

import (
	"context"

	"golang.org/x/sync/semaphore"
)

// Allowance shares out memory among goroutines.
type Allowance struct {
	size int64
	free *semaphore.Weighted
}

// NewAllowance returns an allowance of some bytes.
func NewAllowance(size int64) *Allowance { return &Allowance{size, semaphore.NewWeighted(size)} }

// Claim waits until the bytes are free. A claim for more than there is gets all of it.
func (a *Allowance) Claim(ctx context.Context, bytes int64) (release func(), err error) {
	bytes = min(bytes, a.size)
	return func() { a.free.Release(bytes) }, a.free.Acquire(ctx, bytes)
}
