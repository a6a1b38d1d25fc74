package jobspec

import (
	"context"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// TableJob is a job on one table that exists.
type TableJob[Options, Result any] func(context.Context, job.Env, *lake.Table, Options) (*Result, error)

// OnTable runs a job on its freshly loaded table, with memory to suit its size.
func OnTable[Options, Result any](run TableJob[Options, Result]) Run[Options, Result] {
	return func(ctx context.Context, env job.Env, site Site, call Call[Options]) (*Result, error) {
		table, err := site.Catalog.Load(ctx, call.Table)
		if err != nil {
			return nil, err
		}
		return run(ctx, env.Sized(table.StatedBytes()), table, call.Options)
	}
}

// The bytes that a job keeps for each file of its table, besides the list's own. `make bench BENCH_ARGS=growth` checks them.
const (
	StatusBytes = 1500
	PlanBytes   = 1200
	AuditBytes  = 800
	ScanBytes   = 300
)

// Listing runs a job that lists its table's files, in the memory that the list leaves.
func Listing[Options, Result any](besidesEachFile int64, run TableJob[Options, Result]) TableJob[Options, Result] {
	return func(ctx context.Context, env job.Env, table *lake.Table, options Options) (*Result, error) {
		env, err := env.Holding(table.ListMemory(ctx, besidesEachFile))
		if err != nil {
			return nil, err
		}
		return run(ctx, env, table, options)
	}
}
