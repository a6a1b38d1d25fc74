package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"math"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/runner"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/transport"
)

// errSkipped ends a job that a pattern gave to a table with no geometry.
var errSkipped = errors.New("the table has no geometry column")

// start runs one attempt at a task. The caller holds d.mu.
func (d *daemon) start(t *task, loan *scratch.Loan) {
	ctx, cancel := context.WithCancelCause(context.Background())
	ctx, t.meter = transport.Metered(ctx)
	t.State, t.Started, t.cancel, t.Failure = admin.Running, time.Now().UTC(), cancel, admin.Failure{}
	t.Attempts++
	d.record(t)
	if t.automatic() {
		// A job that kills the daemon must not run again at every start.
		d.remember(d.state.owed.remove(tableJobOf(t.Request).key()))
	}
	g, output, turn := d.current, &clientOutput{ctx: ctx, feed: t.output}, d.timeTurn(t)
	env := job.Env{
		Memory: loan.Size(), Borrow: loan.Grow, Spare: d.spareFor(t, loan), Most: scratch.Widest(),
		Folders:  g.AllowedFolders(),
		Log:      slog.New(slog.NewMultiHandler(d.logOf(t).Handler(), &feedLog{daemon: d, task: t})),
		Progress: d.progressOf(t),
		Stdout:   output,
	}
	if t.input != nil {
		env.Stdin = io.NewSectionReader(t.input, 0, math.MaxInt64)
	}
	g.users.Go(func() {
		defer cancel(nil)
		var result any
		err := errgroup.Catch(func() (err error) {
			if t.automatic() && d.skips(ctx, g, t.Request) {
				return errSkipped
			}
			result, err = g.runner.Run(ctx, t.Request, env)
			return err
		})
		err = runner.WhyStopped(ctx, err)
		d.mu.Lock()
		defer d.mu.Unlock()
		turn.Stop()
		loan.Return()
		// Output cannot be taken back, and a forced ingest would load again what it has already committed.
		repeatable := !output.used.Load() && (result == nil && mustWait(err) || !jobs.OptionsOf[job.IngestOptions](t.Request).Force)
		d.conclude(t, result, err, repeatable)
		if d.isKnown(t) {
			d.metrics.noteTraffic(t.Request, t.meter.Traffic())
		}
		// Schedules queue one job of a kind at a time, so only clients make a backlog.
		if !t.automatic() && !t.steppedBack {
			d.yield(t.Request.Table)
		}
		d.startReady()
	})
}

func (d *daemon) logOf(t *task) *slog.Logger {
	return d.Log.With("job", t.ID, "kind", t.Request.Kind, "table", t.Request.Table)
}

// noteResult keeps an attempt's result and acts on it. It returns the attempt's error, or else its own.
func (d *daemon) noteResult(t *task, result any, err error) error {
	t.Progress, t.Result = nil, nil
	if t.Request.Kind == job.Status {
		result, err = d.withAwaitedTables(t.Request.Table, result, err)
	}
	if status, ok := result.(*job.StatusResult); ok {
		d.addRuns(status)
	}
	d.noteLayouts(t.Request, result, err)
	if result != nil {
		var encodeErr error
		t.Result, encodeErr = job.EncodeResult(result, t.meter.Traffic())
		err = cmp.Or(err, encodeErr)
	}
	if t.Request.DryRun {
		return err
	}
	d.reportResult(t.Job, result)
	if ingested, ok := result.(*job.IngestResult); ok {
		d.metrics.noteIngest(t.Request.Table, ingested)
		d.noteArrivals(t, ingested)
		if ingested.Waiting > ingested.Postponed && t.automatic() {
			d.triggerLater(tableJobOf(t.Request), waitingDropDelay)
		}
	}
	if jobs.Erases(t.Request) && result != nil {
		err = cmp.Or(err, d.state.forgetDetails(t.Request.Table))
	}
	if audited, ok := result.(*job.AuditResult); ok && audited.DamagedFiles > 0 {
		d.halt(t, fmt.Sprintf("job %d found missing or corrupt data files", t.ID))
	}
	return err
}

// conclude retries or ends a task whose attempt is over.
func (d *daemon) conclude(t *task, result any, err error, repeatable bool) {
	err = d.noteResult(t, result, err)
	wasWaiting := t.steppedBack
	t.steppedBack = repeatable && mustWait(err)
	switch {
	case t.steppedBack:
		d.stepBack(t, err, wasWaiting)
	case t.automatic() && d.hadNothingToDo(t, result, err):
		d.dismiss(t, err)
	case err != nil && fault.ClassOf(err) == fault.Transient && repeatable && t.Attempts < d.current.Retry.Attempts:
		d.retryLater(t, err)
	default:
		d.finish(t, err)
	}
}

// hadNothingToDo recognises a poll of an empty drop folder, and maintenance of a table that has no geometry or awaits its first drop.
func (d *daemon) hadNothingToDo(t *task, result any, err error) bool {
	if ingested, ok := result.(*job.IngestResult); ok {
		return err == nil && ingested.Loaded+ingested.Duplicates+ingested.Skipped+ingested.Refused == 0
	}
	return errors.Is(err, errSkipped) || runner.IsNoTable(err) && d.current.Table(t.Request.Table).Ingest().Drop != ""
}

// dismiss ends a task and keeps it out of the history, which idle polls would flood.
func (d *daemon) dismiss(t *task, err error) {
	t.State, t.Finished = admin.Done, time.Now().UTC()
	if err == nil {
		d.remember(d.state.noteRun(t.Job))
	}
	d.remember(d.state.forget(t.ID))
	d.release(t)
}

// finish records how a task ended.
func (d *daemon) finish(t *task, err error) {
	t.Finished, t.Failure = time.Now().UTC(), admin.FailureOf(err)
	took := t.Finished.Sub(cmp.Or(t.Started, t.Finished))
	log, work := d.logOf(t).With("took", took.Round(time.Millisecond).String()), tableJobOf(t.Request)
	switch {
	case err == nil && work.Kind == job.Status:
		t.State = admin.Done
	case err == nil:
		t.State = admin.Done
		log.Info("job done", figuresOf(t.Result)...)
	case t.Class == fault.Interrupted:
		t.State = admin.Cancelled
		log.Info("job cancelled", "reason", err)
	default:
		t.State = admin.Failed
		log.Error("job failed", "error", keptError(t.Job))
	}
	if t.automatic() && errors.Is(err, errCancelled) {
		d.remember(d.state.owed.remove(work.key()))
	} else if t.automatic() && t.State == admin.Cancelled {
		d.remember(d.state.owed.set(work.key(), work))
	}
	d.record(t)
	if d.isKnown(t) && !t.Request.DryRun && work.Kind != job.Status {
		if t.State == admin.Failed {
			d.reportFailure(t.Job)
		}
		d.remember(d.state.noteRun(t.Job))
		d.metrics.noteRun(t.Job, took)
	}
	d.release(t)
	if t.Class == fault.Corrupt && t.Request.Traits().Changes() {
		d.halt(t, t.Error)
	}
}

// isKnown keeps mistyped tables from piling up in the state and the metrics.
func (d *daemon) isKnown(t *task) bool {
	work := tableJobOf(t.Request)
	return t.automatic() || t.State == admin.Done || t.Result != nil ||
		d.current.Table(work.Table).Name == work.Table || d.state.runs.values[work.key()].Table != ""
}

func (d *daemon) halt(t *task, reason string) {
	d.logOf(t).Error("table halted; repair it, then run `geoberg jobs resume`", "reason", reason)
	hold := d.state.holds.values[t.Request.Table]
	if hold.Halted == "" {
		d.reportHalt(t.Job, reason)
	}
	hold.Halted = reason
	d.hold(t.Request.Table, hold)
}

// release takes an ended task off the queue and tells those who wait for it.
func (d *daemon) release(t *task) {
	d.queue = slices.DeleteFunc(d.queue, func(other *task) bool { return other == t })
	for _, feed := range t.feeds {
		feed.End(t.Job)
	}
	t.feeds = nil
	if t.input != nil {
		_ = t.input.Close() // it was only read
	}
	close(t.ended)
	d.noteDrained()
}

func figuresOf(result json.RawMessage) (attributes []any) {
	for _, figure := range admin.Figures(result) {
		attributes = append(attributes, figure.Key, figure.Value)
	}
	return attributes
}
