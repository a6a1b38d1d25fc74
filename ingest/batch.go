package ingest

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parallel"
)

// batch is one attempt to load a group of files in one commit. It never uses the catalog, so it can run in a Spark worker.
type batch struct {
	env     job.Env
	opts    job.IngestOptions
	sources *source.Set
	target  *target
	// These are the run's, and may be nil.
	retried      map[*source.File]*quarantined
	dryRunLoaded map[source.Hash]bool
	// sync is set if the files are an extract.
	sync *syncer

	// The rest is set by read.
	files    []*file
	contents []*content
	// srid is the table's, or 0 until the batch's first data sets it.
	srid     int
	writer   *datafile.Writer
	scanners map[*feature.Format]feature.Scanner
	makers   []*rowMaker
	counters counters
}

// counters are shared by a batch's workers.
type counters struct {
	// ids counts those that are held for an upsert, and the others bytes.
	ids, done, toRead atomic.Int64
}

// workerMemory is a generous bound on what one worker's windows and rows take.
const workerMemory = 32 << 20

func scanWorkers(env job.Env) int {
	return int(max(min(int64(parallel.Workers()+1), env.Memory/workerMemory), 2))
}

// read puts the rows of open files in the writer, and decides which contents load. The batch must be closed.
func (b *batch) read(ctx context.Context, files []*source.File) (err error) {
	if b.addFiles(files); len(b.contents) > maxContents {
		return fmt.Errorf("the archives hold more than %d members in all; ingest fewer at a time", maxContents)
	}
	env := b.env
	workers := scanWorkers(env)
	env.Memory = b.writerMemory()
	if b.sync != nil {
		if outdated, err := b.beginExtract(ctx); outdated || err != nil {
			return err
		}
	}
	if b.writer, err = b.target.NewWriter(datafile.WriteOptions{Budget: env.Budget(), Progress: env.ReportRows}); err != nil {
		return err
	}
	b.srid, b.scanners, b.makers = b.target.existingSRID, map[*feature.Format]feature.Scanner{}, make([]*rowMaker, workers)

	if err := b.recognise(ctx, b.those(func(c *content) bool { return !c.Streaming() })); err != nil {
		return err
	}
	if err := b.scanAll(ctx, b.those(func(c *content) bool { return !c.duplicate && c.refusal == nil })); err != nil {
		return err
	}
	if err := b.settleStreams(ctx); err != nil {
		return err
	}
	if err := b.settleSRID(ctx); err != nil {
		return err
	}
	if err := b.sources.RefuseChanged(ctx, files); err != nil {
		return err
	}
	b.decide()
	if err := b.settleGrowth(ctx); err != nil {
		return err
	}
	b.scanners, b.makers = nil, nil
	if b.sync != nil {
		return b.compare(ctx)
	}
	return b.skipUnchanged(ctx)
}

func (b *batch) addFiles(files []*source.File) {
	for _, opened := range files {
		f := &file{File: opened, retried: b.retried[opened]}
		for _, unpacked := range opened.Contents {
			c := &content{Content: unpacked, file: f, index: len(b.contents)}
			f.contents, b.contents = append(f.contents, c), append(b.contents, c)
		}
		b.files = append(b.files, f)
	}
}

// close must wait for the commit, which reads the quarantined features.
func (b *batch) close() {
	for _, c := range b.contents {
		c.pass.close()
	}
	if b.writer != nil {
		b.writer.Close()
	}
	b.sync.close()
}

func (b *batch) those(pick func(*content) bool) []*content { return among(b.contents, pick) }

func among(contents []*content, pick func(*content) bool) []*content {
	return slices.DeleteFunc(slices.Clone(contents), func(c *content) bool { return !pick(c) })
}

// settleStreams does, after its scan, what was not possible before a content was whole.
func (b *batch) settleStreams(ctx context.Context) error {
	for _, c := range b.those((*content).Streaming) {
		if err := c.file.FinishUnpacking(); err != nil || c.file.Unreadable != nil {
			return err
		}
		c.refusal = cmp.Or(c.tooLarge(), c.refusal)
		switch err := b.recognise(ctx, []*content{c}); {
		case err != nil:
			return err
		case c.duplicate:
			c.pass.close()
			c.pass, c.refusal = nil, nil
		case c.from > 0 || c.resent:
			return b.scanAll(ctx, []*content{c})
		}
	}
	return nil
}

// settleSRID lets the first row of the first file that loads set the table's SRID, and reads again whatever differs from it.
func (b *batch) settleSRID(ctx context.Context) error {
	if b.srid != 0 {
		return nil
	}
	b.decide()
	for _, c := range b.contents {
		if c.status == job.Loaded {
			b.srid = cmp.Or(b.srid, c.pass.srid)
		}
	}
	if b.opts.AllowMixedSRID || b.srid == 0 {
		return nil
	}
	return b.scanAll(ctx, b.those(func(c *content) bool { return c.pass != nil && c.pass.metOther(b.srid) }))
}

func (b *batch) loading() []*content {
	return b.those(func(c *content) bool { return c.status == job.Loaded })
}

func (b *batch) contentOf(tag uint64) *content { return b.contents[tag>>(passBits+offsetBits)] }

// isLoading is true of a tag from the latest pass over a content that loads.
func (b *batch) isLoading(tag uint64) bool {
	c := b.contentOf(tag)
	return c.status == job.Loaded && tag&^maxOffset == c.pass.tag
}
