package jobs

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
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/sortkeys"
	"github.com/geoberg/geoberg/status"
)

// loadPatience is how long a silent table keeps back the status of the others.
const loadPatience = 10 * time.Second

// runStatus describes one table, or all of them. A table that cannot be read reports its own error, and fails the job at the end.
func runStatus(ctx context.Context, env job.Env, site jobspec.Site, call jobspec.Call[struct{}]) (_ *job.StatusResult, err error) {
	name, names := call.Table, []string{call.Table}
	if name == "" {
		if names, err = site.Catalog.List(ctx); err != nil {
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
		switch failure := describe(ctx, quiet, site, described, len(names) > 1); {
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
	status.Advise(result, nil)
	return result, err
}

func describe(ctx context.Context, dryRun job.Env, site jobspec.Site, s *job.TableStatus, amongOthers bool) error {
	settings := site.Settings(s.Name)
	compact, expire := jobspec.Find[job.CompactOptions](settings.Options), jobspec.Find[job.ExpireOptions](settings.Options)
	s.Runs = settings.Runs
	loading := ctx
	if amongOthers {
		var cancel func()
		loading, cancel = context.WithTimeout(ctx, loadPatience)
		defer cancel()
	}
	table, err := site.Catalog.Load(loading, s.Name)
	if err != nil && loading.Err() != nil && ctx.Err() == nil {
		return fmt.Errorf("it did not answer within %v; give its name to wait longer", loadPatience)
	} else if err != nil {
		return err
	}
	dryRun.Columns = settings.Columns
	if dryRun, err = dryRun.Holding(table.ListMemory(ctx, jobspec.StatusBytes)); err != nil {
		s.Location = table.Metadata().Location()
		return err
	}
	s.Findings, s.DamagedFiles = audit.Recall(ctx, table)
	if err := status.Describe(ctx, dryRun, table, cmp.Or(sortkeys.Order(compact.Sort), sortkeys.Packed), s); err != nil {
		return err
	}
	if s.Quarantined, err = ingest.CountQuarantined(ctx, dryRun, table); err != nil {
		return err
	}
	s.CompactedScore = s.LayoutScore
	compacted, err := compaction.Run(ctx, dryRun, table, *compact)
	if err != nil {
		return err
	}
	status.AddCompaction(s, compacted)
	expired, err := expiry.Estimate(ctx, dryRun, table, *expire)
	if err != nil {
		return err
	}
	s.ExpirableSnapshots, s.ReclaimableBytes, s.Writers = expired.SnapshotsExpired, expired.BytesDeleted, expired.Writers
	return nil
}
