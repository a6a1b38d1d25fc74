package runner

import (
	"context"
	"slices"

	"github.com/geoberg/geoberg/audit"
	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/scratch"
)

// Work runs one task of another geoberg's job, on a Spark executor.
func Work(ctx context.Context, env job.Env) error {
	return cluster.Serve(ctx, env, scratch.SetLimit, slices.Concat(compaction.Tasks, audit.Tasks, ingest.Tasks))
}
