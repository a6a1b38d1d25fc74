// Package ingest loads GeoJSON into a table: every feature is stored or
// quarantined, or its whole file is refused, and the same content lands once.
package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/storage"
)

// run is one call of Run.
type run struct {
	env     job.Env
	catalog *lake.Catalog
	name    string
	opts    job.IngestOptions
	// create is the table to make if there is none.
	create job.TableSpec
	result job.IngestResult
	// pretended holds the content that a dry run's earlier batches would have loaded.
	pretended map[contentHash]bool
	// quarantine holds the features that are tried again.
	quarantine *ledger.Quarantine
	// largeWindow lets one zstd stream at a time take much memory.
	largeWindow sync.Mutex
	// listReserved is set once env leaves room for the list of the table's files.
	listReserved bool
	// leftover is the first fault after a commit. It holds no later batch back.
	leftover error
	// detached takes the catalog's place in a Spark worker, whose batch stops short of its commit.
	detached *worker
}

// Run loads the sources, the drop folder or the quarantine that opts names, and creates the table if need be.
// A refused source is an error, after the others are loaded; a refused drop is only counted.
func Run(ctx context.Context, env job.Env, catalog *lake.Catalog, name string, opts job.IngestOptions, create job.TableSpec) (*job.IngestResult, error) {
	r := &run{env: env, catalog: catalog, name: name, opts: opts, create: create, pretended: map[contentHash]bool{}}
	spark, err := cluster.For(env, opts.Engine)
	if err != nil {
		return nil, err
	}
	defer spark.Close(ctx)
	defer func() { r.quarantine.Close() }()
	var files []*file
	switch {
	case opts.FromQuarantine:
		files, err = r.quarantinedFiles(ctx)
	case len(opts.Sources) > 0:
		files, err = r.sourceFiles(ctx)
	case opts.Drop != "":
		files, err = r.dropFiles(ctx)
	default:
		err = fault.Errorf(fault.Usage, "nothing to ingest: give a PATH, or set ingest.drop for %s in the config", name)
	}
	if err != nil {
		return nil, err
	}
	switch {
	case spark != nil:
		err = r.loadOnSpark(ctx, spark, files)
	case opts.FromQuarantine:
		err = r.retry(ctx, files)
	default:
		err = r.loadAll(ctx, files)
	}
	switch {
	case err == nil:
		return &r.result, cmp.Or(r.leftover, r.refusalError())
	case r.result.Commits == 0:
		return nil, err
	}
	return &r.result, err
}

func (r *run) loadAll(ctx context.Context, files []*file) error {
	for _, group := range planBatches(files, batchBytes) {
		if err := r.load(ctx, group); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) emptiesDrop() bool { return len(r.opts.Sources) == 0 && !r.opts.FromQuarantine }

func (r *run) refusalError() error {
	if len(r.opts.Sources) == 0 {
		return nil
	}
	if r.result.Refused == 0 {
		if r.result.Loaded+r.result.Duplicates == 0 {
			return fmt.Errorf("%s holds no GeoJSON", r.opts.Sources[0])
		}
		return nil
	}
	first := r.result.Sources[slices.IndexFunc(r.result.Sources, func(s job.SourceResult) bool { return s.Status == job.Refused })]
	if r.result.Refused > 1 {
		return fmt.Errorf("%d files were refused; the first, %s: %s", r.result.Refused, first.Source, first.Reason)
	}
	return fmt.Errorf("%s: refused: %s", first.Source, first.Reason)
}

var errOvertaken = ledger.ErrOvertaken

const maxAttempts = 20

// load takes a group of files through one commit.
func (r *run) load(ctx context.Context, files []*file) error {
	defer closeAll(files)
	if err := r.openAll(ctx, files); err != nil {
		return err
	}
	return r.loadOpened(ctx, files)
}

// loadOpened halves a group whose ids do not fit in memory, and refuses a single file of that size.
func (r *run) loadOpened(ctx context.Context, files []*file) error {
	for attempt := 1; ; attempt++ {
		b := &batch{run: r, files: files, started: time.Now().UTC()}
		err := b.load(ctx)
		if err == nil {
			b.report()
			break
		}
		if half := len(files) / 2; errors.Is(err, errTooManyIDs) && half > 0 {
			if err := r.loadOpened(ctx, files[:half]); err != nil {
				return err
			}
			return r.loadOpened(ctx, files[half:])
		} else if errors.Is(err, errTooManyIDs) {
			files[0].contents[0].arrival.close()
			files[0].contents, files[0].unreadable = nil, &feature.Refusal{Reason: fmt.Sprintf(
				"an upsert of more than %d features does not fit in memory; raise --memory, or split the file", maxIDs(r.env))}
			continue
		}
		if !errors.Is(err, errOvertaken) || attempt == maxAttempts {
			return err
		}
		r.env.Log.Debug("another writer came first; reading the batch again")
	}
	r.afterCommit(ctx, files)
	return nil
}

func (r *run) openAll(ctx context.Context, files []*file) error {
	if len(files) == 1 {
		return r.open(ctx, files[0], true)
	}
	// Unpacking may wait on a network, so there are more workers than cores.
	return parallel.Each(ctx, len(files), 2*parallel.Workers(), func(ctx context.Context, _, i int) error {
		return r.open(ctx, files[i], false)
	})
}

func closeAll(files []*file) {
	for _, f := range files {
		f.close()
	}
}

// storage reaches a source.
func (r *run) storage(ctx context.Context, location string) (storage.Storage, error) {
	if r.detached != nil {
		return r.detached.ledger.Table().Storage(), nil
	}
	return r.catalog.Storage(ctx, location)
}

// listedSources bounds the result, which the daemon keeps in its history.
const listedSources = 100

func (r *run) record(source job.SourceResult) {
	counter := map[job.SourceStatus]*int{
		job.Loaded: &r.result.Loaded, job.Duplicate: &r.result.Duplicates, job.Skipped: &r.result.Skipped,
		job.Refused: &r.result.Refused, job.Waiting: &r.result.Waiting,
	}[source.Status]
	if *counter++; *counter <= listedSources {
		r.result.Sources = append(r.result.Sources, source)
	}
	if source.Status == job.Refused && r.emptiesDrop() {
		r.env.Log.Warn("refused a drop", "file", source.Source, "reason", source.Reason)
	}
	if source.Status == job.Skipped && r.emptiesDrop() {
		r.env.Log.Info("skipped a part of a drop", "file", source.Source, "reason", source.Reason)
	}
}
