package runner

import (
	"context"
	"slices"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

// withCache sets aside some of a job's memory for what it fetches from an object store, unless the tables lie on a disk.
func (r *Runner) withCache(ctx context.Context, env job.Env) (context.Context, job.Env, error) {
	const least, most, toWork = 4 << 20, 256 << 20, 40 << 20
	_, local := pathname.Local(r.config.Warehouse)
	size := min(max(env.Memory, env.Most)/8, (env.Memory-toWork)/2, most)
	// Any other catalog may put its tables anywhere.
	if size < least || local && slices.Contains([]string{"", "sqlite", "postgres"}, r.config.Catalog.Type) {
		return ctx, env, nil
	}
	ctx, _ = storage.Caching(ctx, size)
	env, err := env.Holding(size, "the bytes fetched ahead")
	return ctx, env, err
}
