package runner

import (
	"context"
	"fmt"
	"time"

	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/expiry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/status"
)

// status describes one table, or all of them. Among all, a table that cannot be read reports its own error.
func (r *Runner) status(ctx context.Context, env job.Env, catalog *lake.Catalog, name string) (_ *job.StatusResult, err error) {
	names := []string{name}
	if name == "" {
		if names, err = catalog.List(ctx); err != nil {
			return nil, err
		}
	}
	result, quiet := &job.StatusResult{Tables: make([]job.TableStatus, len(names))}, env
	quiet.DryRun, quiet.Progress = true, nil
	for i, each := range names {
		env.Report(job.Progress{Stage: "measuring", Done: int64(i), Total: int64(len(names)), Unit: "tables"})
		described := &result.Tables[i]
		described.Name = each
		if failure := r.describe(ctx, quiet, catalog, described); failure != nil {
			if ctx.Err() != nil || name != "" && described.Location == "" {
				return nil, failure
			}
			described.Error = failure.Error()
			if name != "" {
				err = fmt.Errorf("the status of %s is incomplete: %w", name, failure)
			}
		}
		described.Advice = status.Advise(*described)
	}
	return result, err
}

func (r *Runner) describe(ctx context.Context, dryRun job.Env, catalog *lake.Catalog, s *job.TableStatus) error {
	entry := r.config.Table(s.Name)
	for _, kind := range job.Scheduled {
		schedule := entry.Schedules()[kind]
		s.Runs = append(s.Runs, job.RunStatus{Kind: kind, Schedule: string(schedule), Next: schedule.Next(time.Now())})
	}
	table, err := catalog.Load(ctx, s.Name)
	if err != nil {
		return err
	}
	dryRun.Columns = entry.Columns
	if err := status.Describe(ctx, dryRun, table, s); err != nil {
		return err
	}
	s.CompactedScore = s.LayoutScore
	compacted, err := compaction.Run(ctx, dryRun, table, entry.Compact.Options)
	if err != nil {
		return err
	}
	if s.CompactableFiles = compacted.FilesRewritten; s.CompactableFiles > 0 {
		s.CompactedScore = compacted.LayoutScore
	}
	expired, err := expiry.Estimate(ctx, dryRun, table, entry.Expire.Options)
	if err != nil {
		return err
	}
	s.ExpirableSnapshots, s.ReclaimableBytes, s.Writers = expired.SnapshotsExpired, expired.BytesDeleted, expired.Writers
	return nil
}

// Advise renews the advice in a status whose tables have been added to.
func Advise(result *job.StatusResult) {
	for i := range result.Tables {
		result.Tables[i].Advice = status.Advise(result.Tables[i])
	}
}
