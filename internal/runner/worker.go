package runner

import (
	"context"

	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/scratch"
)

// Work runs one task of another geoberg's job, on a Spark executor.
func Work(ctx context.Context, env job.Env) error {
	var tasks []cluster.Handler
	for _, each := range jobs.All {
		tasks = append(tasks, each.Describe().Tasks...)
	}
	return cluster.Serve(ctx, env, scratch.SetLimit, tasks)
}
