package daemon

import (
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/runner"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/transport"
)

const (
	maxBackoff = 10 * time.Minute
	// stepBackDelay is how soon a job tries again for a lock that another process holds.
	stepBackDelay = 250 * time.Millisecond
)

// mustWait is true of an attempt that only lacked something which another job holds.
func mustWait(err error) bool {
	return errors.Is(err, runner.ErrLocked) || errors.As(err, new(scratch.Shortage))
}

// stepBack queues a task again, without counting the attempt, so that it waits with no worker and no memory.
func (d *daemon) stepBack(t *task, err error, quietly bool) {
	if shortage, ok := errors.AsType[scratch.Shortage](err); ok {
		t.needs, err = shortage.Needs, errors.New("waiting for memory that other jobs hold")
	}
	t.Attempts--
	if d.requeue(t, err, stepBackDelay) && !quietly {
		d.warn(t, err.Error())
	}
}

func (d *daemon) retryLater(t *task, err error) {
	backoff := time.Duration(d.current.Retry.Backoff)
	for range t.Attempts - 1 {
		backoff = min(2*backoff, maxBackoff)
	}
	backoff = max(backoff, min(transport.RetryAfter(err), maxBackoff))
	// Jitter keeps tables that failed together from coming back together.
	backoff += rand.N(backoff/4 + 1)
	if d.requeue(t, err, backoff) {
		d.warn(t, "job will be retried", "in", backoff.Round(time.Millisecond).String(), "error", t.Error)
	}
}

// requeue lets a task start again after a delay, unless a stop or a hold ends it.
func (d *daemon) requeue(t *task, err error, delay time.Duration) bool {
	stopped := d.heldBack(t, fault.Interrupted)
	if d.draining {
		stopped = errStopping
	}
	if stopped != nil {
		d.finish(t, fmt.Errorf("%w; its last attempt failed: %s", stopped, err.Error()))
		return false
	}
	t.State, t.Failure = admin.Queued, admin.FailureOf(err)
	d.record(t)
	t.retry = time.AfterFunc(delay, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		t.retry = nil
		d.startReady()
	})
	return true
}

// warn tells the log and the task's followers. Attributes are keys and values in turn.
func (d *daemon) warn(t *task, message string, attributes ...string) {
	log := d.logOf(t)
	for pair := range slices.Chunk(attributes, 2) {
		log = log.With(pair[0], pair[1])
	}
	log.Warn(message)
	t.publish(admin.Event{Log: &admin.LogLine{Level: slog.LevelWarn, Message: message, Attributes: attributes}})
}
