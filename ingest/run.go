// Package ingest loads sources into a table: every feature is stored or
// quarantined, or its whole file is refused, and the same content lands once.
//
// A run cuts its files into batches. A batch reads its files and stages what it
// has written, here or in a Spark worker, and the run publishes that as one commit.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// run is one call of Run.
type run struct {
	env     job.Env
	catalog *lake.Catalog
	name    string
	opts    job.IngestOptions
	// create is the table to make if there is none.
	create  job.TableSpec
	sources *source.Set
	result  job.IngestResult
	// dryRunLoaded holds the content that a dry run's earlier batches would have loaded.
	dryRunLoaded map[source.Hash]bool
	// retried has the features of quarantine that each file stands for, if those are tried again.
	quarantine *ledger.Quarantine
	retried    map[*source.File]*quarantined
	// extract is the one being loaded, in the modes that take extracts.
	extract *extract
	// listReserved is set once env leaves room for the list of the table's files.
	listReserved bool
}

func newRun(env job.Env, catalog *lake.Catalog, name string, opts job.IngestOptions, create job.TableSpec) *run {
	r := &run{env: env, catalog: catalog, name: name, opts: opts, create: create, dryRunLoaded: map[source.Hash]bool{}}
	r.sources = &source.Set{Env: env, Options: opts, Formats: formats, Storage: catalog.Storage, TableFolders: r.tableFolders, Report: r.record}
	return r
}

// Run loads the sources, the drop folder or the quarantine that opts names, and creates the table if need be.
// A refused source is an error, after the others are loaded; a refused drop is only counted.
func Run(ctx context.Context, env job.Env, catalog *lake.Catalog, name string, opts job.IngestOptions, create job.TableSpec) (*job.IngestResult, error) {
	if opts.Where != "" && !opts.TakesExtracts() && !opts.FromQuarantine {
		return nil, fault.Errorf(fault.Usage, "--where limits a sync or a replace; give one of those as --mode, or leave it out")
	}
	r := newRun(env, catalog, name, retryModeOf(opts), create)
	spark, err := cluster.For(env, opts.Engine)
	if err != nil {
		return nil, err
	}
	defer spark.Close(ctx)
	defer func() { r.quarantine.Close() }()
	var files []*source.File
	switch {
	case opts.FromQuarantine:
		files, err = r.listQuarantined(ctx)
	case len(opts.Sources) == 0 && opts.Drop == "":
		err = fault.Errorf(fault.Usage, "nothing to ingest: give a PATH, or set ingest.drop for %s in the config", name)
	case !opts.TakesExtracts():
		files, err = r.sources.List(ctx)
	}
	if err != nil {
		return nil, err
	}
	switch {
	case spark != nil:
		err = r.loadOnSpark(ctx, spark, files)
	case opts.FromQuarantine:
		err = r.retry(ctx, files)
	case opts.TakesExtracts():
		err = r.loadExtracts(ctx)
	default:
		err = r.loadAll(ctx, files, r.sources.Open)
	}
	switch {
	case err == nil:
		return &r.result, cmp.Or(r.sources.ArchiveErr(), r.refusalError())
	case r.result.Commits == 0:
		return nil, err
	}
	return &r.result, err
}

// A batch is one commit. Its files are open, and unpacked, all at once.
const batchBytes = 4 << 30

func (r *run) loadAll(ctx context.Context, files []*source.File, open func(context.Context, []*source.File) error) error {
	load := func(group []*source.File) error {
		defer source.Close(group)
		if err := open(ctx, group); err != nil {
			return err
		}
		return r.load(ctx, group)
	}
	for _, group := range source.Batches(files, batchBytes) {
		if err := load(group); err != nil {
			return err
		}
	}
	return nil
}

const maxAttempts = 20

// load takes open files through one commit, and archives them.
// It halves a group whose ids do not fit in memory, and refuses a single file of that size.
func (r *run) load(ctx context.Context, files []*source.File) error {
	for attempt := 1; ; attempt++ {
		outcomes, err := r.attempt(ctx, files)
		switch half := len(files) / 2; {
		case err == nil:
			r.sources.Archive(ctx, outcomes)
			return nil
		case errors.Is(err, errTooManyIDs) && half > 0:
			if err := r.load(ctx, files[:half]); err != nil {
				return err
			}
			return r.load(ctx, files[half:])
		case errors.Is(err, errTooManyIDs):
			if wider, err := r.widen("the ids of the upsert"); err != nil {
				return err
			} else if !wider {
				files[0].Refuse(&feature.Refusal{Reason: fmt.Sprintf(
					"an upsert of more than %d features does not fit in memory; raise --memory, or split the file", maxIDs(r.env))})
			}
		case errors.Is(err, errWidened):
		case !errors.Is(err, ledger.ErrOvertaken) || attempt == maxAttempts:
			return err
		default:
			r.env.Log.Debug("another writer came first; reading the batch again")
		}
	}
}

// attempt reads, stages and publishes files on the table as it is now.
func (r *run) attempt(ctx context.Context, files []*source.File) ([]source.Outcome, error) {
	t, err := r.openTarget(ctx, time.Now().UTC())
	if err != nil {
		return nil, err
	}
	r.sizeFor(t, files)
	b := &batch{env: r.env, opts: r.opts, sources: r.sources, target: t, retried: r.retried, dryRunLoaded: r.dryRunLoaded}
	defer b.close()
	if r.extract != nil {
		if b.sync, err = newSyncer(ctx, r.env, r.opts, t, r.extract); err != nil {
			return nil, err
		}
	}
	if err := b.read(ctx, files); err != nil {
		return nil, err
	}
	if err := r.widenForProgram(b); err != nil {
		return nil, err
	}
	if t.isDraft && len(b.loading()) > 0 {
		if err := r.createTable(ctx, t); err != nil {
			return nil, err
		}
	}
	s, err := b.stage(ctx)
	if err == nil {
		err = r.publish(ctx, t, s)
	}
	if r.env.DryRun && r.opts.Mode != job.Upsert && b.sync == nil && err == nil {
		for _, c := range b.loading() {
			r.dryRunLoaded[c.Hash] = true
		}
	}
	return b.outcomes(), err
}
