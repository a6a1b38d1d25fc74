// Package errgroup is golang.org/x/sync/errgroup, except that a panic in a
// goroutine becomes the group's error. A job's bug then fails that job, not the daemon.
package errgroup

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Panic is the error of a function that panicked.
type Panic struct {
	Cause any
	Stack string
}

func (p *Panic) Error() string { return fmt.Sprintf("internal error: %v", p.Cause) }

// Catch calls f, and returns a *Panic if it panics.
func Catch(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = &Panic{cause, string(debug.Stack())}
		}
	}()
	return f()
}

// Group runs goroutines and keeps their first error. The zero value is ready to use.
type Group struct {
	once  sync.Once
	inner *errgroup.Group
}

// WithContext returns a group, and a context that ends with its first error or its Wait.
func WithContext(ctx context.Context) (*Group, context.Context) {
	inner, ctx := errgroup.WithContext(ctx)
	return &Group{inner: inner}, ctx
}

func (g *Group) group() *errgroup.Group {
	g.once.Do(func() {
		if g.inner == nil {
			g.inner = new(errgroup.Group)
		}
	})
	return g.inner
}

// Go runs f in a new goroutine, once the limit allows one.
func (g *Group) Go(f func() error) { g.group().Go(func() error { return Catch(f) }) }

// SetLimit bounds how many goroutines run at once.
func (g *Group) SetLimit(n int) { g.group().SetLimit(n) }

// Wait waits for all goroutines and returns the first error.
func (g *Group) Wait() error { return g.group().Wait() }
