package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// batch is one attempt to load a group of files in one commit.
type batch struct {
	*run
	files   []*file
	started time.Time

	target  *target
	isDraft bool
	ledger  *ledger
	// srid is the table's, or 0 until its first data sets it.
	srid int

	writer   *datafile.Writer
	scanner  *geojson.Scanner
	makers   []*rowMaker
	contents []*content
	// upserted counts the ids held for an upsert.
	upserted     atomic.Int64
	done, toRead atomic.Int64

	outcome outcome
}

// outcome is what a batch did to the table.
type outcome struct {
	created, committed   bool
	filesWritten         int
	replaced, superseded int64
	newKeys              []string
	// staged is what a worker hands back in place of a commit.
	staged staged
}

// workerMemory is a generous bound on what one worker's windows and rows take.
const workerMemory = 32 << 20

func (b *batch) load(ctx context.Context) (err error) {
	for _, f := range b.files {
		for _, c := range f.contents {
			c.pass, c.refusal = nil, nil
			b.contents = append(b.contents, c)
		}
	}
	if len(b.contents) > maxContents {
		return fmt.Errorf("the archives hold more than %d members in all; ingest fewer at a time", maxContents)
	}
	if err := b.describeTable(ctx); err != nil {
		return err
	}
	// The writer gets what scanning and the ids of an upsert leave.
	env := b.env
	workers := int(max(min(int64(parallel.Workers()+1), env.Memory/workerMemory), 2))
	if b.opts.Mode == job.Upsert {
		env.Memory /= 2
	}
	if b.writer, err = b.target.NewWriter(env, ""); err != nil {
		return err
	}
	defer b.writer.Close()
	defer func() {
		for _, c := range b.contents {
			c.pass.close()
		}
	}()
	b.scanner, b.makers = geojson.NewScanner(workers), make([]*rowMaker, workers)

	pending := slices.DeleteFunc(b.indexes(), func(i int) bool { return b.contents[i].arrival == nil && b.isLoaded(b.contents[i]) })
	if err := b.scanAll(ctx, pending); err != nil {
		return err
	}
	if err := b.settleArrivals(); err != nil {
		return err
	}
	if err := b.settleSRID(ctx); err != nil {
		return err
	}
	b.scanner, b.makers = nil, nil
	changed, err := b.changedFiles(ctx, b.files)
	if err != nil {
		return err
	}
	for _, f := range b.files {
		if changed[f] {
			f.unreadable = stillChanging
		}
	}
	b.decide()
	return b.commit(ctx)
}

func (b *batch) isLoaded(c *content) bool {
	return b.pretended[c.hash] || !b.opts.Force && (b.ledger.has(c.hash) || c.undecodedHash != nil && b.ledger.has(*c.undecodedHash))
}

func (b *batch) indexes() []int {
	all := make([]int, len(b.contents))
	for i := range all {
		all[i] = i
	}
	return all
}

func (b *batch) decide() { decide(b.files, b.emptiesDrop(), b.mayBeUnfinished) }

// describeTable loads the table, or drafts it in memory so that a refused file creates nothing.
func (b *batch) describeTable(ctx context.Context) error {
	if b.detached != nil {
		return b.describeDetached(ctx)
	}
	table, err := b.catalog.Load(ctx, b.name)
	if b.isDraft = errors.Is(err, lake.ErrNoTable); b.isDraft {
		var def tabledef.Definition
		if def, err = tabledef.Define(b.create); err == nil {
			table, err = b.catalog.Draft(b.name, def.Schema, def.Partitioning, def.Properties)
		}
	} else if err == nil && b.create.PartitionBy != "" && !b.emptiesDrop() {
		err = b.checkPartitioning(table)
	}
	if err != nil {
		return err
	}
	if b.target, err = newTarget(ctx, table, b.env.Columns, b.opts, b.started); err != nil {
		return err
	}
	if b.ledger, err = loadLedger(ctx, table, nil); err != nil {
		return err
	}
	b.srid, err = b.target.existingSRID(ctx, b.env.Memory/2)
	return err
}

// checkPartitioning says so when the partitioning asked for is not the one that the rows get.
func (b *batch) checkPartitioning(table *lake.Table) error {
	schema := table.Metadata().CurrentSchema()
	asked, err := tabledef.ParsePartitioning(b.create.PartitionBy, schema)
	if err != nil {
		return job.Errorf(job.Usage, "%w", err)
	}
	if actual := tabledef.FormatPartitioning(tabledef.PartitionTerms(table.Metadata().PartitionSpec(), schema)); actual != tabledef.FormatPartitioning(asked) {
		b.env.Log.Warn("the table exists and keeps its partitioning; `geoberg table alter` changes it", "partitioning", actual)
	}
	return nil
}

func (b *batch) scanAll(ctx context.Context, indexes []int) error {
	for _, i := range indexes {
		b.toRead.Add(b.contents[i].size())
	}
	return parallel.Each(ctx, len(indexes), len(b.makers), func(ctx context.Context, _, i int) error {
		c := b.contents[indexes[i]]
		if err := b.scan(ctx, indexes[i]); errors.Is(err, io.EOF) {
			c.refusal = stillChanging
		} else if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		return nil
	})
}

func (b *batch) scan(ctx context.Context, index int) error {
	c := b.contents[index]
	source := &geojson.Source{Text: c.source(), Options: geojson.Options{
		SRID: b.opts.SRID, SwapAxes: b.opts.SwapAxes, AllowPartial: b.opts.AllowPartial,
	}}
	if refusal := tooLarge(c); refusal != nil {
		c.refusal = refusal
		return nil
	}
	for {
		p := b.newPass(index)
		summary, err := b.scanner.Scan(ctx, source, func(worker int) geojson.Chunk {
			if b.makers[worker] == nil {
				b.makers[worker] = newRowMaker(b)
			}
			return b.makers[worker].start(p)
		})
		p.lines = geojson.Lines{}
		if errors.Is(err, geojson.ErrLateCRS) {
			b.toRead.Add(c.size())
			continue
		}
		if refusal, ok := errors.AsType[*geojson.Refusal](err); ok {
			c.refusal = refusal
			return nil
		} else if err != nil {
			return err
		}
		p.notes.StaleBBoxes += summary.StaleBBoxes
		c.refusal = nil
		if len(p.examples) > 0 {
			maxBadShare := b.opts.MaxBadShare
			if c.file.retried != nil {
				maxBadShare = nil
			}
			c.refusal = judge(p.tally, p.examples[0], maxBadShare)
		}
		return nil
	}
}

// newPass starts reading a text afresh. Rows of its earlier passes stay in the writer until Finish drops them by their tags.
func (b *batch) newPass(index int) *pass {
	c := b.contents[index]
	p := &pass{content: c, tag: uint64(index) << (passBits + offsetBits), wantedSRID: b.srid, keys: map[string]bool{}}
	if c.pass != nil {
		p.tag = c.pass.tag + 1<<offsetBits
		b.upserted.Add(-int64(len(c.pass.ids)))
		c.pass.close()
	}
	p.idPrefix = sync.OnceValue(c.idPrefix)
	p.lines.Text, p.rejected = c.source(), &spool{dir: b.env.SpillDir}
	c.pass = p
	return p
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
	if b.opts.AllowMixedSRID {
		return nil
	}
	return b.scanAll(ctx, slices.DeleteFunc(b.indexes(), func(i int) bool {
		c := b.contents[i]
		return c.status != job.Loaded && c.status != job.Duplicate || c.pass == nil || !c.pass.mixed && cmp.Or(c.pass.srid, b.srid) == b.srid
	}))
}

func (b *batch) loading() []*content {
	return slices.DeleteFunc(slices.Clone(b.contents), func(c *content) bool { return c.status != job.Loaded })
}

// shownExamples is how many quarantined features a result shows.
const shownExamples = 5

func (b *batch) report() {
	result := &b.result
	for _, f := range b.files {
		if f.status != job.Loaded {
			source := job.SourceResult{Source: f.name(), Status: f.status, Reason: f.reason}
			if f.retried != nil {
				source.Quarantined = f.retried.features
				result.Quarantined += source.Quarantined
			}
			b.record(source)
			continue
		}
		for _, c := range f.contents {
			source := job.SourceResult{Source: c.name, Status: c.status}
			if c.status == job.Skipped {
				source.Reason = c.refusal.Error()
			} else if p := c.pass; c.status == job.Loaded {
				source.Rows, source.Quarantined = p.rows, p.quarantined
				result.Rows, result.Quarantined, result.Verified = result.Rows+p.rows, result.Quarantined+p.quarantined, result.Verified+p.verified.Load()
				result.Notes.Add(p.notes)
				result.Examples = append(result.Examples, p.examples[:min(len(p.examples), shownExamples-len(result.Examples))]...)
				b.pretended[c.hash] = b.env.DryRun
			}
			b.record(source)
		}
	}
	done := b.outcome
	if done.committed {
		result.Commits++
	}
	result.TableCreated = result.TableCreated || done.created
	result.FilesWritten += done.filesWritten
	result.Rows -= done.superseded
	result.Replaced, result.Superseded = result.Replaced+done.replaced, result.Superseded+done.superseded
	result.NewKeys = slices.Compact(slices.Sorted(slices.Values(append(result.NewKeys, done.newKeys...))))
}
