package ingest

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/storage"
)

// Reader takes the place of a table in Read.
type Reader struct {
	// Storage reaches a location.
	Storage func(ctx context.Context, location string) (storage.Storage, error)
	// Scan has a scanner scan a source into its own chunks, and returns what that does. It may be called for several
	// sources at once, and again for one that gave feature.ErrScanAgain. Workers are numbered up to parallel.Workers.
	Scan func(context.Context, feature.Scanner, *feature.Source) (feature.Summary, error)
}

// Read finds, unpacks and scans the named sources as Run does, and stores nothing. The result says only what became of each.
// A refused source is an error, after the others are read.
func Read(ctx context.Context, env job.Env, opts job.IngestOptions, reader Reader) (*job.IngestResult, error) {
	r := &run{env: env, opts: opts.ForReading()}
	r.sources = &source.Set{Env: env, Options: r.opts, Formats: formats, Storage: reader.Storage, Report: r.record, Unhashed: true}
	files, err := r.sources.List(ctx)
	if err != nil {
		return nil, err
	}
	for _, group := range source.Batches(files, batchBytes) {
		if err := r.readOnly(ctx, group, reader); err != nil {
			return nil, err
		}
	}
	return &r.result, r.refusalError()
}

func (r *run) readOnly(ctx context.Context, files []*source.File, reader Reader) error {
	defer source.Close(files)
	if err := r.sources.Open(ctx, files); err != nil {
		return err
	}
	r.sizeFor(nil, files)
	// The makers stay unmade, and only count the workers.
	b := &batch{env: r.env, opts: r.opts, scanners: map[*feature.Format]feature.Scanner{}, makers: make([]*rowMaker, scanWorkers(r.env))}
	defer b.close()
	b.addFiles(files)
	for _, c := range b.contents {
		if b.scanners[c.Format] == nil {
			b.scanners[c.Format] = diverted{c.Format.NewScanner(len(b.makers)), reader}
		}
	}
	if err := b.scanAll(ctx, b.contents); err != nil {
		return err
	}
	for _, f := range files {
		if err := f.FinishUnpacking(); err != nil {
			return err
		}
	}
	if err := r.sources.RefuseChanged(ctx, files); err != nil {
		return err
	}
	for _, f := range b.files {
		r.recordRead(f)
	}
	return nil
}

func (r *run) recordRead(f *file) {
	if refusal := f.refusal(false); refusal != nil {
		r.record(job.SourceResult{Source: f.Name(), Status: job.Refused, Reason: refusal.Error()})
		return
	}
	for _, c := range f.contents {
		if c.refusal == nil {
			r.record(job.SourceResult{Source: c.Name, Status: job.Loaded})
		} else {
			r.record(job.SourceResult{Source: c.Name, Status: job.Skipped, Reason: c.refusal.Error()})
		}
	}
}

// diverted is a scanner whose features go to a Reader, and not to the chunks that make rows.
type diverted struct {
	scanner feature.Scanner
	reader  Reader
}

func (d diverted) Scan(ctx context.Context, source *feature.Source, _ func(int) feature.Chunk) (feature.Summary, error) {
	return d.reader.Scan(ctx, d.scanner, source)
}

// NamesAFile reports whether a name ends as those of sources do.
func NamesAFile(name string) bool {
	surely, _ := formats.Claim(name)
	return surely || slices.Contains([]string{".json", ".txt", ".zip", ".tar", ".tgz", ".gz", ".zst", ".bz2"}, strings.ToLower(path.Ext(name)))
}
