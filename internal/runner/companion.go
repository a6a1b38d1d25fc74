package runner

import (
	"context"

	"github.com/geoberg/geoberg/audit"
	"github.com/geoberg/geoberg/expiry"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// keeper runs the jobs after which the companion table of a ledger is expired. Nobody schedules jobs for that table.
type keeper struct{ catalog *lake.Catalog }

func (k keeper) ingest(ctx context.Context, env job.Env, req job.Request) (*job.IngestResult, error) {
	result, err := ingest.Run(ctx, env, k.catalog, req.Table, req.Ingest, req.Create)
	if result != nil {
		k.tidy(ctx, env, result.Companion, false)
	}
	return result, err
}

func (k keeper) clearQuarantine(ctx context.Context, env job.Env, t *lake.Table, opts job.QuarantineOptions) (*job.QuarantineResult, error) {
	result, err := ingest.ClearQuarantine(ctx, env, t, opts)
	if err == nil {
		k.tidy(ctx, env, result.Companion, false)
	}
	return result, err
}

// expire goes on although the ledger cannot be read or written, as on a full disk: the rows still show what was rolled back.
func (k keeper) expire(ctx context.Context, env job.Env, t *lake.Table, opts job.ExpireOptions) (*job.ExpireResult, error) {
	var companion string
	if !env.DryRun {
		if noted, name, err := ingest.BeforeExpiry(ctx, env, t); err != nil {
			env.Log.Warn("cannot bring the ledger up to date", "error", err)
		} else {
			t, companion = noted, name
		}
	}
	result, err := expiry.Run(ctx, env, t, opts, verifyWithList)
	if err == nil {
		k.tidy(ctx, env, companion, opts.Orphans)
	}
	return result, err
}

// tidy keeps only a companion's current snapshot. A job that was reading another starts again.
func (k keeper) tidy(ctx context.Context, env job.Env, name string, orphans bool) {
	if name == "" {
		return
	}
	env.Progress = nil
	opts := job.ExpireOptions{OlderThan: new(job.Duration(0)), RetainLast: new(1), Orphans: orphans}
	if !orphans {
		// No table uses a companion's files, and a drop should not wait for the whole catalog to be read.
		opts.IgnoreTables = []string{"*"}
	}
	companion, err := k.catalog.Load(ctx, name)
	if err == nil {
		_, err = expiry.Run(ctx, env, companion, opts, nil)
	}
	if err != nil && ctx.Err() == nil {
		env.Log.Warn("cannot expire the old snapshots of the ledger's table", "companion", name, "error", err)
	}
}

func auditWithLedger(ctx context.Context, env job.Env, t *lake.Table, opts job.AuditOptions) (*job.AuditResult, error) {
	result, err := audit.Run(ctx, env, t, opts)
	if err == nil && opts.Full {
		err = ingest.VerifyLedger(ctx, env, t)
	}
	return result, err
}
