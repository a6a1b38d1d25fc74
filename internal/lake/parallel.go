package lake

import (
	"context"
	"runtime"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/errgroup"
)

// InParallel visits every item, on more goroutines than cores because the
// visits wait for storage. It stops at the first error.
func InParallel[T any](ctx context.Context, items []T, visit func(ctx context.Context, i int, item T) error) error {
	group, ctx := errgroup.WithContext(ctx)
	var taken atomic.Int64
	for range min(len(items), max(8, 2*runtime.GOMAXPROCS(0))) {
		group.Go(func() error {
			for i := int(taken.Add(1)) - 1; i < len(items); i = int(taken.Add(1)) - 1 {
				if err := ctx.Err(); err != nil {
					return err
				}
				if err := visit(ctx, i, items[i]); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return group.Wait()
}
