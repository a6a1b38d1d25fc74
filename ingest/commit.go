package ingest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// commit is a batch on its way into the table.
type commit struct {
	*batch
	contents []*content
	rows     int64
	upsert   *upsert

	data  []*manifest.File
	loads []load
	// keys are the property keys of the rows.
	keys map[string]bool
}

func (b *batch) commit(ctx context.Context) error {
	c := &commit{batch: b, keys: map[string]bool{}}
	if c.contents = b.loading(); len(c.contents) == 0 {
		return nil
	}
	b.outcome.created = b.isDraft
	c.contents = slices.DeleteFunc(c.contents, func(text *content) bool { return text.pass.isEmpty() })
	for _, text := range c.contents {
		c.rows += text.pass.rows
		maps.Copy(c.keys, text.pass.keys)
	}
	if b.opts.Mode == job.Upsert {
		c.upsert = newUpsert(b, c.contents)
		b.outcome.superseded = c.rows - int64(len(c.upsert.latest))
		c.rows -= b.outcome.superseded
	}
	if b.env.DryRun {
		return c.pretend(ctx)
	}
	if b.isDraft {
		if err := c.createTable(ctx); err != nil {
			return err
		}
	}
	if len(c.contents) == 0 {
		return nil
	}
	return c.discardAfter(ctx, c.land(ctx))
}

// discardAfter removes the files of a commit that an error kept from landing.
func (c *commit) discardAfter(ctx context.Context, err error) error {
	if err != nil && !errors.Is(err, catalog.ErrUnknownOutcome) {
		c.target.Table.Discard(ctx, c.data)
	}
	return err
}

func (c *commit) pretend(ctx context.Context) (err error) {
	c.outcome.newKeys, err = c.ledger.NewKeys(ctx, c.keys)
	if err == nil && c.upsert != nil && !c.isDraft {
		_, c.outcome.replaced, err = c.upsert.plan(ctx, c.target.Table)
	}
	return err
}

func (c *commit) createTable(ctx context.Context) error {
	created, err := tabledef.Create(ctx, c.catalog, c.name, c.create)
	if errors.Is(err, catalog.ErrTableExists) {
		return errOvertaken
	} else if err != nil {
		return err
	}
	c.result.TableCreated = true
	if !created.Metadata().CurrentSchema().Equals(c.target.Schema) {
		// The catalog numbered the fields its own way.
		return errOvertaken
	}
	c.target.Table = created
	return nil
}

// keeps says whether a row in the writer belongs in the commit.
func (c *commit) keeps(tag uint64, row parquetrow.Row) bool {
	text := c.batch.contents[tag>>(passBits+offsetBits)]
	return text.status == job.Loaded && tag&^maxOffset == text.pass.tag && (c.upsert == nil || c.upsert.isLatest(tag, row))
}

func (c *commit) land(ctx context.Context) (err error) {
	if c.data, err = c.writer.Finish(ctx, c.target.Table, c.keeps); err != nil {
		return err
	}
	c.writer.Close()
	if err := c.checkWritten(ctx); err != nil {
		return err
	}
	if c.loads = c.loadsOf(); c.detached != nil {
		return c.stage(ctx)
	}
	return c.publish(ctx)
}

// publish commits the files that are written.
func (c *commit) publish(ctx context.Context) (err error) {
	update := ledger.NewUpdate(c.keys)
	for _, l := range c.loads {
		update.Add(l.Entry, l.quarantine)
	}
	change := lake.Change{Operation: table.OpAppend, Add: c.data, Summary: update.Summary}
	change.Prepare = func(ctx context.Context, fresh *lake.Table) (iceberg.Properties, error) {
		return c.prepare(ctx, fresh, update)
	}
	if c.upsert != nil {
		err = c.upsert.commit(ctx, change)
	} else {
		_, err = c.target.Table.Commit(ctx, change)
	}
	if err == nil {
		update.Landed(ctx)
		c.outcome.committed, c.outcome.filesWritten = true, len(c.data)
		c.outcome.newKeys, c.outcome.untidy = update.NewKeys, update.Untidy()
	} else if !errors.Is(err, catalog.ErrUnknownOutcome) {
		update.Abandon(ctx)
	}
	return err
}

// prepare checks that what the batch relied on still holds, and returns the properties that commit with its data.
func (c *commit) prepare(ctx context.Context, fresh *lake.Table, update *ledger.Update) (iceberg.Properties, error) {
	meta := fresh.Metadata()
	current, err := c.ledger.At(ctx, fresh)
	if err != nil {
		return nil, err
	}
	if !c.opts.Force {
		texts := make([]ledger.Text, len(c.loads))
		for i, l := range c.loads {
			texts[i] = l.Text
		}
		if err := current.CheckUnseen(ctx, c.ledger, texts); err != nil {
			return nil, err
		}
	}
	if !meta.CurrentSchema().Equals(c.target.Schema) {
		return nil, errOvertaken
	}
	properties := iceberg.Properties{}
	switch srid := meta.Properties().GetInt(spatial.SRIDProperty, 0); {
	case srid == 0:
		properties[spatial.SRIDProperty] = strconv.Itoa(c.srid)
	case srid != c.srid && srid != c.target.Table.Metadata().Properties().GetInt(spatial.SRIDProperty, 0):
		return nil, errOvertaken
	}
	recorded, err := update.Prepare(ctx, current)
	maps.Copy(properties, recorded)
	return properties, err
}

// witness is a row whose geometry equals an independent parse of its source.
type witness struct {
	row parquetrow.Row
	tag uint64
}

var errFound = errors.New("found")

// checkWritten counts the written rows, and reads a verified geometry back from its Parquet file.
func (c *commit) checkWritten(ctx context.Context) error {
	if written := datafile.RowsIn(c.data); written != c.rows {
		return fmt.Errorf("wrote %d rows for %d features. Nothing was committed; please report this as a bug", written, c.rows)
	}
	if slices.ContainsFunc(c.contents, func(text *content) bool { return text.pass.outsize }) {
		return nil // Reading back could take more memory than writing did.
	}
	for _, text := range c.contents {
		if w := text.pass.witness.Load(); w != nil && c.keeps(w.tag, w.row) {
			return c.readBack(ctx, w.row)
		}
	}
	return nil
}

func (c *commit) readBack(ctx context.Context, row parquetrow.Row) error {
	t := c.target
	specID := t.Table.Metadata().DefaultPartitionSpec()
	partitionOf, err := t.PartitionOf(specID)
	if err != nil {
		return err
	}
	home := manifest.File{SpecID: specID}
	if home.Partition, err = partitionOf(row); err != nil {
		return err
	}
	files := slices.DeleteFunc(slices.Clone(c.data), func(f *manifest.File) bool { return f.PartitionKey() != home.PartitionKey() })
	want, _ := t.Geometry.Bytes(row)
	options := datafile.ScanOptions{Only: []*parquetrow.Leaf{t.Geometry}, Budget: c.env.Budget().Part(2)}
	if box := t.Box(row); !box.IsEmpty() {
		options.Skip = func(bounds geometry.Box) bool { return !bounds.Meets(box) }
	}
	_, err = t.Scan(ctx, files, options, func(_ int, b *datafile.Batch) error {
		for _, stored := range b.Rows {
			if got, _ := t.Geometry.Bytes(stored); bytes.Equal(got, want) {
				return errFound
			}
		}
		return nil
	})
	switch {
	case errors.Is(err, errFound):
		return nil
	case err != nil:
		return fmt.Errorf("read back a new file: %w", err)
	}
	return errors.New("a geometry did not read back from its new file. Nothing was committed; check the disk, or report this as a bug")
}
