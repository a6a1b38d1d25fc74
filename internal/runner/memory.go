package runner

import (
	"context"

	"github.com/geoberg/geoberg/audit"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// The bytes that a job keeps for each file of its table, besides the list's own. `make bench BENCH_ARGS=growth` checks them.
const (
	planBytes  = 1200
	auditBytes = 800
	scanBytes  = 300
)

// withList runs a job in the memory that the list of its table's files leaves.
func withList[Options, Result any](
	besides int64, run func(context.Context, job.Env, *lake.Table, Options) (*Result, error),
) func(context.Context, job.Env, *lake.Table, Options) (*Result, error) {
	return func(ctx context.Context, env job.Env, table *lake.Table, options Options) (*Result, error) {
		env, err := env.Holding(table.ListMemory(ctx, besides))
		if err != nil {
			return nil, err
		}
		return run(ctx, env, table, options)
	}
}

func verifyWithList(ctx context.Context, env job.Env, table *lake.Table, paths map[string]bool) error {
	env, err := env.Holding(table.ListMemory(ctx, auditBytes))
	if err != nil {
		return err
	}
	return audit.Verify(ctx, env, table, paths)
}
