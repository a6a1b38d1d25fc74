package daemon

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/go-co-op/gocron/v2"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

// timetable gives gocron the config's reading of a schedule, which is safe across daylight saving.
type timetable struct{ config.Schedule }

func (t timetable) IsValid(string, *time.Location, time.Time) error { return t.Validate() }

// startTriggers starts a generation's schedules and drop watcher, and makes up for missed runs.
func (d *daemon) startTriggers(g *generation) (stop func(), err error) {
	scheduler, err := gocron.NewScheduler(gocron.WithLocation(time.UTC))
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(context.Background())
	var workers sync.WaitGroup
	stop = sync.OnceFunc(func() {
		cancel()
		if err := scheduler.Shutdown(); err != nil {
			d.Log.Warn("cannot stop the schedules", "error", err)
		}
		workers.Wait()
	})
	var missed []tableJob
	for _, kind := range jobs.Scheduled() {
		for _, entry := range g.Tables {
			schedule, work := entry.Schedules()[kind], tableJob{entry.Name, kind}
			if schedule == "" {
				continue
			}
			// Counting from the last firing keeps restarts from putting a long interval off for ever.
			first := schedule.Next(d.lastFired(work))
			overdue := !first.After(time.Now())
			if overdue {
				first = schedule.Next(time.Now())
			}
			if overdue || kind == job.Ingest {
				missed = append(missed, work)
			}
			if _, err := scheduler.NewJob(gocron.CronJob(string(schedule), false),
				gocron.NewTask(func() { d.fire(ctx, g, work, admin.BySchedule, nil) }),
				gocron.WithCronImplementation(timetable{schedule}),
				gocron.WithStartAt(gocron.WithStartDateTimePast(first)),
				gocron.WithSingletonMode(gocron.LimitModeReschedule),
			); err != nil {
				stop()
				return nil, fmt.Errorf("schedule %s: %w", work.key(), err)
			}
		}
	}
	watcher := d.newDropWatcher(g.Config)
	workers.Go(func() { watcher.run(ctx) })
	workers.Go(func() { d.catchUp(ctx, g, missed) })
	scheduler.Start()
	return stop, nil
}

// catchUp queues the missed and the owed runs. A run that is both is queued once.
func (d *daemon) catchUp(ctx context.Context, g *generation, missed []tableJob) {
	d.mu.Lock()
	queued := d.queueOwed()
	d.mu.Unlock()
	patterns := map[string][]tableJob{}
	for _, work := range missed {
		if (config.Table{Name: work.Table}).IsPattern() {
			patterns[work.Table] = append(patterns[work.Table], work)
		} else {
			d.fire(ctx, g, work, admin.ByCatchUp, queued)
		}
	}
	// A pattern waits for the catalog's list, and must not make the others wait too.
	var listing sync.WaitGroup
	for _, runs := range patterns {
		listing.Go(func() {
			for _, work := range runs {
				d.fire(ctx, g, work, admin.ByCatchUp, queued)
			}
		})
	}
	listing.Wait()
}

func (d *daemon) lastFired(work tableJob) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	if _, ok := d.state.fired.values[work.key()]; !ok {
		d.remember(d.state.fired.set(work.key(), time.Now()))
	}
	return d.state.fired.values[work.key()]
}

// fire queues a scheduled job for each table that a config entry covers.
func (d *daemon) fire(ctx context.Context, g *generation, work tableJob, by admin.Trigger, except map[tableJob]bool) {
	tables, err := d.covered(ctx, g, work.Table)
	if err != nil {
		return // the run counts as missed, and is made up for after the next start
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, table := range tables {
		if each := (tableJob{table, work.Kind}); !except[each] {
			d.trigger(each, by)
		}
	}
	d.remember(d.state.fired.set(work.key(), time.Now()))
}

// covered lists an entry's tables. It tries until the catalog answers or ctx ends.
func (d *daemon) covered(ctx context.Context, g *generation, entry string) (tables []string, err error) {
	if !(config.Table{Name: entry}).IsPattern() {
		return []string{entry}, nil
	}
	for backoff := time.Duration(g.Retry.Backoff); ; backoff = min(2*backoff, maxBackoff) {
		err := errgroup.Catch(func() (err error) {
			tables, err = g.runner.Tables(ctx)
			tables = slices.DeleteFunc(tables, func(name string) bool { return g.Table(name).Name != entry })
			return err
		})
		if err == nil {
			return tables, nil
		}
		if ctx.Err() == nil {
			d.Log.Error("cannot list tables; will try again", "pattern", entry, "error", err)
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(backoff):
		}
	}
}

// skips reports whether a pattern gave a job to a table with no geometry, and logs that once.
// The job asks, and not the schedule, since a silent table would hold up the pattern's others.
func (d *daemon) skips(ctx context.Context, g *generation, req jobs.Request) bool {
	entry := g.Table(req.Table)
	if !entry.IsPattern() || !g.runner.HasNoGeometry(ctx, req.Table) {
		return false
	}
	if _, logged := g.skipped.LoadOrStore(req.Table, true); !logged {
		d.Log.Info("skipping a table with no geometry column", "table", req.Table, "pattern", entry.Name)
	}
	return true
}
