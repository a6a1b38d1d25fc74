package daemon

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/transport"
)

// task is a job that has not ended. Daemon.mu guards it.
type task struct {
	admin.Job
	lane jobspec.Lane
	// input is the client's standard input, spooled. Output is the client that waits for the job.
	input  *os.File
	output *admin.Feed
	feeds  []*admin.Feed

	// retry is set while the task waits out a backoff, and cancel while it runs.
	retry  *time.Timer
	cancel context.CancelCauseFunc
	ended  chan struct{}

	// meter counts the requests of the last attempt.
	meter *transport.Meter
	// hadTurn is set once the attempt has run for longer than a turn.
	hadTurn bool
	// steppedBack is set if the last attempt found a lock taken, or too little memory. It then needs so much to start.
	steppedBack bool
	needs       int64
}

func (t *task) automatic() bool { return t.Trigger != admin.BySocket }

// errStopping ends the jobs that a stop leaves undone.
var errStopping = fault.Errorf(fault.Interrupted, "cancelled: the daemon is stopping")

// enqueue adds a task. The caller holds d.mu, as for everything in this file that does not take it.
func (d *daemon) enqueue(t *task) {
	// The daemon's own look at a table leaves no gap in the numbers of jobs.
	if !t.automatic() || t.Request.Kind != job.Status {
		var err error
		t.ID, err = d.state.nextID()
		d.remember(err)
	}
	t.State, t.Queued, t.ended = admin.Queued, time.Now().UTC(), make(chan struct{})
	t.lane = t.Request.Traits().Lane
	d.queue = append(d.queue, t)
	d.record(t)
	d.startReady()
}

func (d *daemon) record(t *task) {
	if t.Request.Kind != job.Status {
		d.remember(d.state.save(t.Job, d.current.History))
	}
}

// trigger queues a tableJob, unless it waits already. On a held table it stays owed.
func (d *daemon) trigger(work tableJob, by admin.Trigger) {
	if slices.ContainsFunc(d.queue, func(t *task) bool {
		return t.automatic() && t.State == admin.Queued && tableJobOf(t.Request) == work
	}) {
		return
	}
	d.remember(d.state.owed.set(work.key(), work))
	if !d.draining && d.state.holds.values[work.Table] == (admin.Hold{}) {
		d.enqueue(&task{Request: jobs.Request{Kind: work.Kind, Table: work.Table}, Trigger: by})
	}
}

// queueOwed queues the owed runs that the config still asks for, and returns them.
func (d *daemon) queueOwed() map[tableJob]bool {
	queued := map[tableJob]bool{}
	for _, kind := range jobs.Scheduled() {
		for key, work := range d.state.owed.values {
			if d.current.Table(work.Table).Schedules()[work.Kind] == "" {
				d.remember(d.state.owed.remove(key))
			} else if work.Kind == kind {
				d.trigger(work, admin.ByCatchUp)
				queued[work] = true
			}
		}
	}
	return queued
}

// abort cancels a running task, or ends a waiting one.
func (d *daemon) abort(t *task, cause error) {
	if t.State == admin.Running {
		t.cancel(cause)
		return
	}
	if t.retry != nil {
		t.retry.Stop()
	}
	d.finish(t, cause)
}

// abortAll aborts the tasks that match.
func (d *daemon) abortAll(cause error, match func(*task) bool) {
	for _, t := range slices.Clone(d.queue) {
		if match(t) {
			d.abort(t, cause)
		}
	}
}

// drain lets the running jobs finish and starts no more. Called again, it cancels them.
func (d *daemon) drain() {
	d.mu.Lock()
	defer d.mu.Unlock()
	again := d.draining
	d.draining = true
	d.abortAll(errStopping, func(t *task) bool { return again || t.State == admin.Queued })
	if len(d.queue) > 0 && !again {
		d.Log.Info("draining; signal again to cancel", "running", len(d.queue))
	}
	d.noteDrained()
}

func (d *daemon) noteDrained() {
	if d.draining && len(d.queue) == 0 && !isClosed(d.drained) {
		close(d.drained)
	}
}

func (d *daemon) isDraining() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.draining
}

func (d *daemon) summary() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	return fmt.Sprintf("jobs running or queued: %d; tables paused or halted: %d", len(d.queue), len(d.state.holds.values))
}

func (d *daemon) find(id int64) *task {
	if i := slices.IndexFunc(d.queue, func(t *task) bool { return t.ID == id }); i >= 0 {
		return d.queue[i]
	}
	return nil
}
