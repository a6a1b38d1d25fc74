package daemon

import (
	"context"
	"fmt"
	"slices"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/runner"
	"github.com/geoberg/geoberg/status"
)

// SetPaused implements admin.Service. Resuming also lifts a halt.
func (d *daemon) SetPaused(ctx context.Context, table string, paused bool) (admin.Hold, error) {
	if err := d.checkKnown(ctx, table); err != nil {
		return admin.Hold{}, err
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if !paused {
		d.Log.Info("table resumed", "table", table)
		d.remember(d.state.holds.remove(table))
		d.queueOwed()
		return admin.Hold{}, nil
	}
	d.Log.Info("table paused", "table", table)
	hold := d.state.holds.values[table]
	hold.Paused = true
	d.hold(table, hold)
	return hold, nil
}

// checkKnown refuses a mistyped name, which would leave the real table running.
func (d *daemon) checkKnown(ctx context.Context, table string) error {
	if err := runner.CheckTableName(table); err != nil {
		return err
	}
	d.mu.Lock()
	g, held := d.current, d.state.holds.values[table] != admin.Hold{}
	g.users.Add(1)
	d.mu.Unlock()
	defer g.users.Done()
	if entry := g.Table(table); held || entry.Name == table && !entry.IsPattern() {
		return nil
	}
	names, err := g.runner.Tables(ctx)
	if err == nil && !slices.Contains(names, table) {
		err = fmt.Errorf("table %s: %w; see `geoberg status`", table, admin.ErrNotFound)
	}
	return err
}

// hold stops a table's waiting jobs. Running ones finish. The caller holds d.mu.
func (d *daemon) hold(table string, hold admin.Hold) {
	d.remember(d.state.holds.set(table, hold))
	for _, t := range slices.Clone(d.queue) {
		if cause := d.heldBack(t, fault.Interrupted); cause != nil && t.State == admin.Queued {
			d.abort(t, cause)
		}
	}
}

// heldBack says why a task may not run, if so. A person may still look at a held table, audit it and roll it back.
func (d *daemon) heldBack(t *task, class fault.Class) error {
	table := t.Request.Table
	switch hold := d.state.holds.values[table]; {
	case t.Request.Lock() == jobspec.NoLock, t.Request.Kind == job.Audit && !t.automatic(), t.Request.Kind == job.Rollback:
		return nil
	case hold.Halted != "":
		return fault.Errorf(class, "%s is halted (%s); repair it, then run `geoberg jobs resume %s`", table, hold.Halted, table)
	case hold.Paused:
		return fault.Errorf(class, "%s is paused; run `geoberg jobs resume %s`", table, table)
	}
	return nil
}

// addRuns adds to a status what only the daemon knows. The caller holds d.mu.
func (d *daemon) addRuns(result *job.StatusResult) {
	for i := range result.Tables {
		table := &result.Tables[i]
		hold, entry := d.state.holds.values[table.Name], d.current.Table(table.Name)
		table.Paused, table.Halted = hold.Paused, hold.Halted
		if feed, ok := d.state.arrivals.values[table.Name]; ok {
			table.Feed = feed.status(entry.ExpectDropsEvery)
		}
		for j := range table.Runs {
			run := &table.Runs[j]
			if last, ok := d.state.runs.values[tableJob{table.Name, run.Kind}.key()]; ok && last.Finished.After(run.Last) {
				run.Last, run.State, run.Error = last.Finished, string(last.State), last.Error
			}
			if fired, ok := d.state.fired.values[tableJob{entry.Name, run.Kind}.key()]; ok {
				run.Next = entry.Schedules()[run.Kind].Next(fired)
			}
		}
		table.RefusedFiles = resultOf[job.IngestResult](d.state.runs.values[tableJob{table.Name, job.Ingest}.key()]).Refused
		if audit, ok := d.state.runs.values[tableJob{table.Name, job.Audit}.key()]; ok {
			last := resultOf[job.AuditResult](audit)
			table.Findings, table.DamagedFiles = max(table.Findings, last.Unrepaired), max(table.DamagedFiles, last.DamagedFiles)
		}
	}
	status.Advise(result, nil)
}
