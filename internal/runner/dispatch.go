package runner

import (
	"context"

	"github.com/geoberg/geoberg/alter"
	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/export"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/status"
)

func (r *Runner) dispatch(ctx context.Context, env job.Env, catalog *lake.Catalog, req job.Request) (any, error) {
	switch req.Kind {
	case job.Ingest:
		return untyped(keeper{catalog}.ingest(ctx, env, req))

	case job.ListQuarantine:
		return onTable(ctx, env, catalog, req.Table, req.Quarantine, ingest.ListQuarantine)

	case job.ExportQuarantine:
		return onTable(ctx, env, catalog, req.Table, req.Quarantine, ingest.ExportQuarantine)

	case job.ClearQuarantine:
		return onTable(ctx, env, catalog, req.Table, req.Quarantine, keeper{catalog}.clearQuarantine)

	case job.Compact:
		return onTable(ctx, env, catalog, req.Table, req.Compact, withList(planBytes, compaction.Run))

	case job.Expire:
		return onTable(ctx, env, catalog, req.Table, req.Expire, keeper{catalog}.expire)

	case job.Audit:
		return onTable(ctx, env, catalog, req.Table, req.Audit, withList(auditBytes, auditWithLedger))

	case job.Export:
		return onTable(ctx, env, catalog, req.Table, req.Export, withList(scanBytes, export.Run))

	case job.Create:
		return untyped(alter.Create(ctx, env, catalog, req.Table, req.Create))

	case job.Alter:
		if req.Alter.AddBox != "" || req.Alter.Migrate || len(req.Alter.AddColumns) > 0 {
			return onTable(ctx, env, catalog, req.Table, req.Alter, withList(auditBytes, alter.Run))
		}
		return onTable(ctx, env, catalog, req.Table, req.Alter, alter.Run)

	case job.Status:
		return untyped(r.status(ctx, env, catalog, req.Table))

	case job.Map:
		return onTable(ctx, env, catalog, req.Table, req.Map, withList(planBytes, status.Map))
	}
	return nil, fault.Errorf(fault.Usage, "%q is not a job", req.Kind)
}

// onTable runs a job on a freshly loaded table.
func onTable[Options, Result any](
	ctx context.Context, env job.Env, catalog *lake.Catalog, name string, options Options,
	run func(context.Context, job.Env, *lake.Table, Options) (*Result, error),
) (any, error) {
	table, err := catalog.Load(ctx, name)
	if err != nil {
		return nil, err
	}
	return untyped(run(ctx, env, table, options))
}

// untyped keeps a nil result nil.
func untyped[Result any](result *Result, err error) (any, error) {
	if result == nil {
		return nil, err
	}
	return result, err
}
