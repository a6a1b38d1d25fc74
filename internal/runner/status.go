package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize/english"

	"github.com/geoberg/geoberg/audit"
	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/expiry"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/sortkeys"
	"github.com/geoberg/geoberg/status"
)

// status describes one table, or all of them. A table that cannot be read reports its own error, and fails the job at the end.
func (r *Runner) status(ctx context.Context, env job.Env, cat *lake.Catalog, name string) (_ *job.StatusResult, err error) {
	names := []string{name}
	if name == "" {
		if names, err = cat.List(ctx); err != nil {
			return nil, err
		}
	}
	result, quiet := &job.StatusResult{Tables: make([]job.TableStatus, len(names))}, env
	quiet.DryRun, quiet.Progress = true, nil
	var unread []string
	for i, each := range names {
		env.Report(job.Progress{Stage: "measuring", Done: int64(i), Total: int64(len(names)), Unit: "tables"})
		described := &result.Tables[i]
		described.Name = each
		switch failure := r.describe(ctx, quiet, cat, described); {
		case failure == nil:
		case ctx.Err() != nil || name != "" && (described.Location == "" || errors.Is(failure, spatial.ErrNoGeometry)):
			return nil, failure
		case name != "":
			described.Error, err = failure.Error(), fmt.Errorf("the status of %s is incomplete: %w", name, failure)
		case errors.Is(failure, catalog.ErrNoTable):
			described.Name = "" // It was dropped since the listing.
		case errors.Is(failure, spatial.ErrNoGeometry):
			described.NoGeometry, described.Runs = true, []job.RunStatus{}
		default:
			described.Error, unread = failure.Error(), append(unread, each)
		}
	}
	if len(unread) > 0 {
		err = fault.Errorf(fault.Failed, "the status of %s is incomplete", english.WordSeries(unread, "and"))
	}
	result.Tables = slices.DeleteFunc(result.Tables, func(s job.TableStatus) bool { return s.Name == "" })
	Advise(result, nil)
	return result, err
}

func (r *Runner) describe(ctx context.Context, dryRun job.Env, cat *lake.Catalog, s *job.TableStatus) error {
	entry := r.config.Table(s.Name)
	for _, kind := range job.Scheduled {
		schedule := entry.Schedules()[kind]
		s.Runs = append(s.Runs, job.RunStatus{Kind: kind, Schedule: string(schedule), Next: schedule.Next(time.Now())})
	}
	table, err := cat.Load(ctx, s.Name)
	if err != nil {
		return err
	}
	dryRun.Columns = entry.Columns
	if dryRun, err = dryRun.Holding(table.ListMemory(ctx, planBytes)); err != nil {
		s.Location = table.Metadata().Location()
		return err
	}
	s.Findings, s.DamagedFiles = audit.Recall(ctx, table)
	if err := status.Describe(ctx, dryRun, table, cmp.Or(sortkeys.Order(entry.Compact.Options.Sort), sortkeys.Packed), s); err != nil {
		return err
	}
	if s.Quarantined, err = ingest.CountQuarantined(ctx, dryRun, table); err != nil {
		return err
	}
	s.CompactedScore = s.LayoutScore
	compacted, err := compaction.Run(ctx, dryRun, table, entry.Compact.Options)
	if err != nil {
		return err
	}
	status.AddCompaction(s, compacted)
	expired, err := expiry.Estimate(ctx, dryRun, table, entry.Expire.Options)
	if err != nil {
		return err
	}
	s.ExpirableSnapshots, s.ReclaimableBytes, s.Writers = expired.SnapshotsExpired, expired.BytesDeleted, expired.Writers
	return nil
}

// Advise renews the causes and advice in a status. Its commands get the flags, which say where the tables are.
func Advise(result *job.StatusResult, flags []string) {
	for i := range result.Tables {
		status.Advise(&result.Tables[i], flags)
	}
}

// HasNoGeometry reports whether a table is known not to be spatial. Any other trouble is for its jobs to report.
func (r *Runner) HasNoGeometry(ctx context.Context, name string) bool {
	cat, err := r.catalog(ctx)
	if err != nil {
		return false
	}
	table, err := cat.Load(ctx, name)
	if err == nil {
		_, err = datafile.Describe(table, r.config.Table(name).Columns)
	}
	return errors.Is(err, spatial.ErrNoGeometry)
}
