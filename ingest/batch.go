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

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// batch is one attempt to load a group of files in one commit.
type batch struct {
	*run
	files   []*file
	started time.Time

	target  *target
	isDraft bool
	ledger  *ledger.Ledger
	// srid is the table's, or 0 until its first data sets it.
	srid int

	writer   *datafile.Writer
	scanner  feature.Scanner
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
	// untidy names the companion table, if it is due to be expired.
	untidy string
	// staged is what a worker hands back in place of a commit.
	staged staged
}

// workerMemory is a generous bound on what one worker's windows and rows take.
const workerMemory = 32 << 20

func (b *batch) load(ctx context.Context) (err error) {
	for _, f := range b.files {
		for _, c := range f.contents {
			c.pass, c.refusal, c.past, c.index = nil, nil, past{}, len(b.contents)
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
	if b.writer, err = b.target.NewWriter(datafile.WriteOptions{Budget: env.Budget(), Progress: env.ReportRows}); err != nil {
		return err
	}
	defer b.writer.Close()
	defer func() {
		for _, c := range b.contents {
			c.pass.close()
		}
	}()
	b.scanner, b.makers = geojson.Format.NewScanner(workers), make([]*rowMaker, workers)

	if err := b.recognise(ctx, b.those(func(c *content) bool { return c.arrival == nil })); err != nil {
		return err
	}
	if err := b.scanAll(ctx, b.those(func(c *content) bool { return !c.duplicate && c.refusal == nil })); err != nil {
		return err
	}
	if err := b.settleArrivals(ctx); err != nil {
		return err
	}
	if err := b.settleSRID(ctx); err != nil {
		return err
	}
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
	if err := b.settleGrowth(ctx); err != nil {
		return err
	}
	b.scanner, b.makers = nil, nil
	if err := b.skipUnchanged(ctx); err != nil {
		return err
	}
	return b.commit(ctx)
}

// those picks texts of the batch.
func (b *batch) those(pick func(*content) bool) []*content {
	return slices.DeleteFunc(slices.Clone(b.contents), func(c *content) bool { return !pick(c) })
}

func (b *batch) decide() {
	decide(b.files, b.emptiesDrop(), b.opts.Mode == job.Upsert, b.mayBeUnfinished)
}

// describeTable loads the table, or drafts it in memory so that a refused file creates nothing.
func (b *batch) describeTable(ctx context.Context) error {
	if b.detached != nil {
		b.ledger = b.detached.ledger
		return b.describeTarget(ctx)
	}
	table, err := b.catalog.Load(ctx, b.name)
	if b.isDraft = errors.Is(err, catalog.ErrNoTable); b.isDraft {
		var def tabledef.Definition
		if def, err = tabledef.Define(b.create); err == nil {
			table, err = b.catalog.Draft(b.name, def.Schema, def.Partitioning, def.Properties)
		}
	} else if err == nil && b.create.PartitionBy != "" && !b.emptiesDrop() {
		err = b.checkPartitioning(table)
	}
	if err == nil {
		err = b.reserveList(ctx, table)
	}
	if err != nil {
		return err
	}
	if b.ledger, err = openLedger(ctx, b.env, table); err != nil {
		return err
	}
	return b.describeTarget(ctx)
}

// reserveList leaves room for the table's files where they are listed: to upsert, and to find an SRID that the table does not state.
func (r *run) reserveList(ctx context.Context, table *lake.Table) (err error) {
	const besidesEachFile = 300
	if !r.listReserved && (r.opts.Mode == job.Upsert || table.Metadata().Properties()[spatial.SRIDProperty] == "") {
		r.env, err = r.env.Holding(table.ListMemory(ctx, besidesEachFile))
		r.listReserved = err == nil
	}
	return err
}

func (b *batch) describeTarget(ctx context.Context) (err error) {
	if b.target, err = newTarget(ctx, b.env, b.ledger.Table(), b.opts, b.started); err != nil {
		return err
	}
	b.srid, err = b.target.existingSRID(ctx, b.env)
	return err
}

// checkPartitioning says so when the partitioning asked for is not the one that the rows get.
func (b *batch) checkPartitioning(table *lake.Table) error {
	schema := table.Metadata().CurrentSchema()
	asked, err := tabledef.ParsePartitioning(b.create.PartitionBy, schema)
	if err != nil {
		return fault.Errorf(fault.Usage, "%w", err)
	}
	if actual := tabledef.FormatPartitioning(tabledef.PartitionTerms(table.Metadata().PartitionSpec(), schema)); actual != tabledef.FormatPartitioning(asked) {
		b.env.Log.Warn("the table exists and keeps its partitioning; `geoberg table alter` changes it", "partitioning", actual)
	}
	return nil
}

func (b *batch) scanAll(ctx context.Context, contents []*content) error {
	for _, c := range contents {
		if c.clues == nil {
			b.toRead.Add(c.size())
		}
	}
	return parallel.Each(ctx, len(contents), len(b.makers), func(ctx context.Context, _, i int) error {
		c := contents[i]
		if err := b.scan(ctx, c); errors.Is(err, io.EOF) {
			c.refusal = stillChanging
		} else if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		return nil
	})
}

func (b *batch) scan(ctx context.Context, c *content) error {
	source := &feature.Source{Bytes: c.source(), Options: feature.Options{
		SRID: b.opts.SRID, SwapAxes: b.opts.SwapAxes, AllowPartial: b.opts.AllowPartial || c.clues != nil,
	}}
	if refusal := tooLarge(c); refusal != nil {
		c.refusal = refusal
		return nil
	}
	for {
		p := b.newPass(c)
		summary, err := b.scanner.Scan(ctx, source, func(worker int) feature.Chunk { return b.chunkOf(worker, p) })
		p.lines = feature.Lines{}
		if errors.Is(err, feature.ErrScanAgain) {
			b.toRead.Add(c.size())
			continue
		}
		if refusal, ok := errors.AsType[*feature.Refusal](err); ok {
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
			c.refusal = judge(tally{rows: p.rows + c.loadedBefore, quarantined: p.quarantined}, p.examples[0], maxBadShare)
		}
		return nil
	}
}

// newPass starts reading a text afresh. Rows of its earlier passes stay in the writer until Finish drops them by their tags.
func (b *batch) newPass(c *content) *pass {
	p := &pass{content: c, tag: uint64(c.index) << (passBits + offsetBits), wantedSRID: b.srid, keys: map[string]bool{}}
	if c.pass != nil {
		p.tag = c.pass.tag + 1<<offsetBits
		b.upserted.Add(-int64(len(c.pass.ids)))
		c.pass.close()
	}
	p.idPrefix = sync.OnceValue(c.idPrefix)
	p.lines.Text, p.rejected = c.source(), &spool{dir: b.env.SpillDir}
	c.pass, c.loadedBefore, c.digests = p, 0, nil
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
	return b.scanAll(ctx, b.those(func(c *content) bool {
		return (c.status == job.Loaded || c.status == job.Duplicate) && c.pass != nil && (c.pass.mixed || cmp.Or(c.pass.srid, b.srid) != b.srid)
	}))
}

func (b *batch) loading() []*content {
	return b.those(func(c *content) bool { return c.status == job.Loaded })
}
