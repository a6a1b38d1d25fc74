package lake

import (
	"context"

	"github.com/geoberg/geoberg/internal/parallel"
)

// InParallel visits every item, on more workers than cores because the visits
// wait for storage. It stops at the first error.
func InParallel[T any](ctx context.Context, items []T, visit func(ctx context.Context, i int, item T) error) error {
	return parallel.Each(ctx, len(items), max(8, 2*parallel.Workers()), func(ctx context.Context, _, i int) error {
		return visit(ctx, i, items[i])
	})
}
