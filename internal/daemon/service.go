package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/runner"
	"github.com/geoberg/geoberg/internal/scratch"
)

// maxQueue bounds the jobs that socket clients can pile up.
const maxQueue = 10_000

var errCancelled = fault.Errorf(fault.Interrupted, "cancelled on request")

// Submit implements admin.Service.
func (d *daemon) Submit(s admin.Submission) (admin.Job, error) {
	d.mu.Lock()
	c := d.current.Config
	d.mu.Unlock()
	if s.Warehouse != "" && s.Warehouse != c.Warehouse && s.Warehouse != c.LocalWarehouse() {
		return admin.Job{}, fault.Errorf(fault.Usage, "the daemon serves another warehouse than %s; leave out --warehouse or --socket", s.Warehouse)
	}
	if err := confine(s.Request, c); err != nil {
		return admin.Job{}, err
	}
	if _, err := runner.Resolve(c, s.Request); err != nil {
		return admin.Job{}, err
	}
	t := &task{Request: s.Request, Trigger: admin.BySocket, output: s.Feed}
	if s.Feed != nil {
		t.feeds = []*admin.Feed{s.Feed}
	}
	if s.Request.ReadsStdin() {
		var err error
		if t.input, err = spool(s.Input, c.SpillDir); err != nil {
			return admin.Job{}, fmt.Errorf("receive standard input: %w", err)
		}
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if err := d.refusal(t); err != nil {
		if t.input != nil {
			_ = t.input.Close() // it has no name, so this removes it
		}
		return admin.Job{}, err
	}
	d.enqueue(t)
	return t.Job, nil
}

func (d *daemon) refusal(t *task) error {
	switch {
	case d.draining:
		return fault.Errorf(fault.Transient, "the daemon is stopping; try again when it is back")
	case len(d.queue) >= maxQueue:
		return fault.Errorf(fault.Transient, "the daemon has %d jobs queued; try again later", len(d.queue))
	}
	return d.heldBack(t, fault.Failed)
}

// spool copies input to a nameless file, so that a slow client holds no worker and a retry can read it again.
func spool(input io.Reader, dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	file, err := scratch.TempFile(dir, "stdin")
	if err != nil {
		return nil, err
	}
	if _, err := io.Copy(file, input); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// Follow implements admin.Service.
func (d *daemon) Follow(id int64, feed *admin.Feed) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if t := d.find(id); t != nil {
		t.feeds = append(t.feeds, feed)
		return nil
	}
	record, err := d.state.job(id)
	if err == nil {
		feed.End(record)
	}
	return err
}

// Wait implements admin.Service.
func (d *daemon) Wait(ctx context.Context, id int64) (admin.Job, error) {
	d.mu.Lock()
	t := d.find(id)
	d.mu.Unlock()
	if t == nil {
		return d.Job(id)
	}
	select {
	case <-t.ended:
		return t.Job, nil
	case <-ctx.Done():
		return admin.Job{}, ctx.Err()
	}
}

// Cancel implements admin.Service.
func (d *daemon) Cancel(id int64) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	t := d.find(id)
	if t == nil {
		return fmt.Errorf("job %d has already ended", id)
	}
	d.abort(t, errCancelled)
	d.startReady() // Others may have waited behind it.
	return nil
}

// Job implements admin.Service.
func (d *daemon) Job(id int64) (admin.Job, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if t := d.find(id); t != nil {
		return t.Job, nil
	}
	return d.state.job(id)
}

// Jobs implements admin.Service. Jobs that have not ended are always listed.
func (d *daemon) Jobs(table string, limit int) ([]admin.Job, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	var jobs []admin.Job
	for _, t := range d.queue {
		if table == "" || t.Request.Table == table {
			jobs = append(jobs, t.Job)
		}
	}
	ended, err := d.state.newest(table, max(limit-len(jobs), 0))
	jobs = append(jobs, ended...)
	slices.SortFunc(jobs, func(a, b admin.Job) int { return cmp.Compare(b.ID, a.ID) })
	return jobs, err
}
