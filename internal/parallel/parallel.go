// Package parallel spreads work over the cores. A panic in a worker is raised
// again in the caller, where the job's own recovery can turn it into a failure.
package parallel

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// Workers is the number of cores that this process may use.
func Workers() int { return runtime.GOMAXPROCS(0) }

// Each calls do for items 0 to n-1, starting them in order on at most the given
// number of workers. The first error cancels the rest and is returned.
func Each(ctx context.Context, n, workers int, do func(ctx context.Context, worker, item int) error) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var (
		next     atomic.Int64
		panicked atomic.Pointer[error]
		running  sync.WaitGroup
	)
	work := func(worker int) {
		defer func() {
			if cause := recover(); cause != nil {
				err := fmt.Errorf("%v\n%s", cause, debug.Stack())
				panicked.CompareAndSwap(nil, &err)
				stop(err)
			}
		}()
		for ctx.Err() == nil {
			item := int(next.Add(1)) - 1
			if item >= n {
				return
			}
			if err := do(ctx, worker, item); err != nil {
				stop(err)
			}
		}
	}
	for worker := 1; worker < min(n, workers); worker++ {
		running.Go(func() { work(worker) })
	}
	work(0)
	running.Wait()
	if err := panicked.Load(); err != nil {
		panic(*err)
	}
	return context.Cause(ctx)
}

// For calls do for items 0 to n-1 on all cores.
func For(n int, do func(item int)) {
	_ = Each(context.Background(), n, Workers(), func(_ context.Context, _, item int) error {
		do(item)
		return nil
	})
}

// Ranges calls do on all cores, for ranges that together cover 0 to n.
func Ranges(n int, do func(from, to int)) {
	const step = 16 << 10
	For((n+step-1)/step, func(item int) { do(item*step, min(n, (item+1)*step)) })
}

// IO visits every item, on more workers than cores because the visits
// wait for storage. It stops at the first error.
func IO[T any](ctx context.Context, items []T, visit func(ctx context.Context, i int, item T) error) error {
	return Each(ctx, len(items), max(8, 2*Workers()), func(ctx context.Context, _, i int) error {
		return visit(ctx, i, items[i])
	})
}
