package ingest

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// loadOnSpark gives each batch a task and a commit. Tasks know nothing of each other, so
// one that read another's content, or set another SRID, is overtaken and runs again.
func (r *run) loadOnSpark(ctx context.Context, spark *cluster.App, files []*file) error {
	// Workers need the table's place, so it cannot wait for the first good feature.
	if _, err := r.catalog.Load(ctx, r.name); errors.Is(err, catalog.ErrNoTable) {
		_, err = tabledef.Create(ctx, r.catalog, r.name, r.create)
		if r.result.TableCreated = err == nil; err != nil && !errors.Is(err, catalog.ErrTableExists) {
			return err
		}
	}
	progress := job.Progress{Stage: "ingest", Total: int64(len(files)), Unit: job.Files}
	pending := planBatches(files, spark.TaskSize())
	for stalls := 0; len(pending) > 0; {
		overtaken, err := r.loadWave(ctx, spark, pending, &progress)
		if err != nil {
			return err
		}
		if len(overtaken) == len(pending) {
			if stalls++; stalls == maxAttempts {
				return errOvertaken
			}
		}
		pending = overtaken
	}
	return nil
}

// loadWave runs batches on one version of the table, and returns those that were overtaken.
func (r *run) loadWave(ctx context.Context, spark *cluster.App, batches [][]*file, progress *job.Progress) (overtaken [][]*file, err error) {
	base := &batch{run: r, started: time.Now().UTC()}
	if err := base.describeTable(ctx); errors.Is(err, errOvertaken) {
		return batches, nil
	} else if err != nil {
		return nil, err
	}
	exported, err := exportLedger(ctx, base.ledger)
	if err != nil {
		return nil, err
	} else if exported != "" {
		defer base.target.Table.Discard(ctx, []*manifest.File{{Path: exported}})
	}
	inputs := make([]loadInput, len(batches))
	for i, files := range batches {
		// The ledger knows the rows of a commit by their ingestion time.
		inputs[i] = loadInput{Options: r.opts, Folders: r.env.Folders, Started: base.started.Add(time.Duration(i) * time.Microsecond), Ledger: exported}
		inputs[i].Options.Sources = r.opts.Sources[:1] // That there are some is all that a worker needs.
		for _, f := range files {
			inputs[i].Sources = append(inputs[i].Sources, source{[]byte(f.path), []byte(f.folder), f.size, f.modified})
		}
	}
	// Commits keep the order of the files, so the same one as on the local engine sets the SRID.
	waiting, next := map[int]staged{}, 0
	defer func() {
		for _, s := range waiting {
			base.target.Table.Discard(ctx, s.Data)
		}
	}()
	err = loadTask.Each(ctx, spark, base.target.Table, inputs, func(i int, s staged, err error) error {
		if err != nil {
			return err
		}
		progress.Done += int64(len(batches[i]))
		r.env.Report(*progress)
		waiting[i] = s
		for s, ready := waiting[next]; ready; s, ready = waiting[next] {
			delete(waiting, next)
			if err := r.commitStaged(ctx, base, s); errors.Is(err, errOvertaken) {
				overtaken, progress.Done = append(overtaken, batches[next]), progress.Done-int64(len(batches[next]))
			} else if err != nil {
				return err
			}
			next++
		}
		return nil
	})
	return overtaken, err
}

// exportLedger writes the entries that workers cannot reach without the catalog, if there are any.
// The file lies among the data files, so that orphan removal finds it if geoberg is killed.
func exportLedger(ctx context.Context, l *ledger.Ledger) (path string, err error) {
	entries, err := l.Export(ctx)
	if err != nil || entries == nil {
		return "", err
	}
	path = strings.TrimRight(l.Table().DataFolder(), "/") + "/geoberg-ledger-" + rand.Text()
	return path, l.Table().Storage().WriteFile(ctx, path, entries)
}

func (r *run) commitStaged(ctx context.Context, base *batch, s staged) error {
	c := s.resume(ctx, base)
	if len(s.Loads) > 0 {
		if err := c.discardAfter(ctx, c.publish(ctx)); err != nil {
			return err
		}
	}
	c.report()
	total, part := &r.result, s.Result
	total.Rows, total.Quarantined, total.Verified = total.Rows+part.Rows, total.Quarantined+part.Quarantined, total.Verified+part.Verified
	total.Notes.Add(part.Notes)
	total.Examples = append(total.Examples, part.Examples[:min(len(part.Examples), shownExamples-len(total.Examples))]...)
	loaded, duplicates, skipped, refused := total.Loaded+part.Loaded, total.Duplicates+part.Duplicates, total.Skipped+part.Skipped, total.Refused+part.Refused
	for _, listed := range part.Sources {
		r.record(listed)
	}
	// A result lists only its first sources, and counts them all.
	total.Loaded, total.Duplicates, total.Skipped, total.Refused = loaded, duplicates, skipped, refused
	return nil
}
