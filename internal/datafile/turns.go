package datafile

import (
	"context"
)

// turns lets numbered goroutines through one after another.
type turns []chan struct{}

func newTurns(n int) turns {
	t := make(turns, n+1)
	for i := range t {
		t[i] = make(chan struct{})
	}
	close(t[0])
	return t
}

func (t turns) await(ctx context.Context, i int) error {
	select {
	case <-t[i]:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (t turns) pass(i int) { close(t[i+1]) }
