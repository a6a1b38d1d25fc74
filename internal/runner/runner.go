// Package runner takes a request from the shell, the socket or a schedule to
// its job: it applies the config, takes the table's lock and lends memory.
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/spatial"
)

// Runner runs jobs under one config. It is safe for concurrent use.
type Runner struct {
	// NoWait makes a job fail with ErrLocked, and not wait, while another process has its table's lock.
	NoWait bool

	config *config.Config

	mu     sync.Mutex
	opened *lake.Catalog
}

// New returns a runner that opens the catalog on first use.
func New(c *config.Config) *Runner { return &Runner{config: c} }

// Close releases the catalog.
func (r *Runner) Close() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opened == nil {
		return nil
	}
	return r.opened.Close()
}

// catalog remembers only success, so that a catalog that was down is tried again.
func (r *Runner) catalog(ctx context.Context) (*lake.Catalog, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opened == nil {
		c := r.config.Catalog
		opened, err := lake.Open(ctx, catalog.Config{
			Warehouse: r.config.Warehouse, Type: c.Type, Name: c.Name, URI: c.URI, Properties: c.Properties,
		})
		if err != nil {
			return nil, err
		}
		r.opened = opened
	}
	return r.opened, nil
}

// Tables lists the catalog's tables.
func (r *Runner) Tables(ctx context.Context) ([]string, error) {
	cat, err := r.catalog(ctx)
	if err != nil {
		return nil, err
	}
	return cat.List(ctx)
}

// Run runs one job. The caller lends memory, logs, progress, folders and streams
// in env. The result points to the job's result type, and may come with an error.
func (r *Runner) Run(ctx context.Context, req jobs.Request, env job.Env) (result any, err error) {
	err = errgroup.Catch(func() (err error) {
		result, err = r.run(ctx, req, env)
		return err
	})
	if caught, ok := errors.AsType[*errgroup.Panic](err); ok {
		env.Log.Error("job panicked", "stack", caught.Stack)
	}
	if err != nil && ctx.Err() != nil {
		env.Log.Debug("job stopped", "error", err)
	}
	return result, WhyStopped(ctx, err)
}

// IsNoTable reports whether a job failed because its table does not exist.
func IsNoTable(err error) bool { return errors.Is(err, catalog.ErrNoTable) }

func (r *Runner) run(ctx context.Context, req jobs.Request, env job.Env) (_ any, err error) {
	if req, err = Resolve(r.config, req); err != nil {
		return nil, err
	}
	env.DryRun, env.SpillDir, env.Columns = req.DryRun, r.config.SpillDir, r.config.Table(req.Table).Columns
	env.Spark = r.config.Spark
	if err := os.MkdirAll(env.SpillDir, 0o700); err != nil {
		return nil, fmt.Errorf("create the spill folder: %w; set spill_dir or TMPDIR", err)
	}
	site := jobspec.Site{Settings: r.settings}
	if !r.config.IsBare() {
		if site.Catalog, err = r.catalog(ctx); err != nil {
			return nil, err
		}
	}
	unlock, err := r.lock(ctx, req, env)
	if err != nil {
		return nil, err
	}
	defer unlock()
	if env.Borrow == nil {
		loan := scratch.Lend(env.Memory)
		defer loan.Return()
		env.Borrow = loan.Grow
	}
	if ctx, env, err = r.withCache(ctx, env); err != nil {
		return nil, err
	}
	return jobs.Of(req.Kind).Execute(ctx, env, site, req.Call())
}

func (r *Runner) settings(table string) jobspec.Settings {
	entry := r.config.Table(table)
	settings := jobspec.Settings{Columns: entry.Columns, Options: entry.Defaults()}
	for _, kind := range jobs.Scheduled() {
		schedule := entry.Schedules()[kind]
		settings.Runs = append(settings.Runs, job.RunStatus{Kind: kind, Schedule: string(schedule), Next: schedule.Next(time.Now())})
	}
	return settings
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
