package ingest

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// commit is a batch on its way into the table.
type commit struct {
	*batch
	id       batchID
	contents []*content
	rows     int64
	upsert   *upsert

	data []*lake.File
	// state has the quarantine files and ledger segments written so far.
	state []string
	// obsolete is the ledger segment that the latest attempt leaves behind.
	obsolete string
}

func (b *batch) commit(ctx context.Context) error {
	c := &commit{batch: b}
	if c.contents = b.loading(); len(c.contents) == 0 {
		return nil
	}
	b.outcome.created = b.isDraft
	// A collection with no features leaves nothing to load twice, and needs no snapshot.
	c.contents = slices.DeleteFunc(c.contents, func(text *content) bool { return text.pass.rows == 0 })
	for _, text := range c.contents {
		c.rows += text.pass.rows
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
	if c.rows == 0 {
		return nil
	}
	_, _ = rand.Read(c.id[:])
	err := c.land(ctx)
	if err != nil && !errors.Is(err, lake.ErrUnknownOutcome) {
		c.abandon(ctx)
	}
	return err
}

// abandon removes the files of a commit that did not land.
func (c *commit) abandon(ctx context.Context) {
	c.target.Table.Discard(ctx, c.data)
	c.removeState(ctx, c.state...)
}

func (c *commit) pretend(ctx context.Context) (err error) {
	_, c.outcome.newKeys = mergeKeys(c.target.Table.Metadata().Properties(), c.contents)
	if c.upsert != nil && !c.isDraft {
		_, c.outcome.replaced, err = c.upsert.plan(ctx, c.target.Table)
	}
	return err
}

func (c *commit) createTable(ctx context.Context) error {
	created, err := tabledef.Create(ctx, c.catalog, c.name, c.create)
	if errors.Is(err, lake.ErrTableExists) {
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

// removeState deletes files that nothing refers to. If that fails they are only litter.
func (c *commit) removeState(ctx context.Context, paths ...string) {
	if err := c.target.Table.Storage().Delete(context.WithoutCancel(ctx), paths...); err != nil {
		c.env.Log.Warn("cannot remove unused ingest state", "error", err)
	}
}

// keeps says whether a row in the writer belongs in the commit.
func (c *commit) keeps(tag uint64, row datafile.Row) bool {
	text := c.batch.contents[tag>>(passBits+offsetBits)]
	return text.status == job.Loaded && tag&^maxOffset == text.pass.tag && (c.upsert == nil || c.upsert.isLatest(tag, row))
}

func (c *commit) land(ctx context.Context) (err error) {
	if c.data, err = c.writer.Finish(ctx, c.keeps); err != nil {
		return err
	}
	c.writer.Close()
	if err := c.checkWritten(ctx); err != nil {
		return err
	}
	if err := c.writeQuarantine(ctx); err != nil {
		return err
	}
	if c.detached != nil {
		c.outcome.staged = c.staged()
		return nil
	}
	return c.publish(ctx)
}

// publish commits the files that are written.
func (c *commit) publish(ctx context.Context) (err error) {
	change := lake.Change{Operation: table.OpAppend, Add: c.data, Prepare: c.prepare}
	var landed *lake.Table
	if c.upsert != nil {
		landed, err = c.upsert.commit(ctx, change)
	} else {
		landed, err = c.target.Table.Commit(ctx, change)
	}
	if err != nil {
		return err
	}
	c.outcome.committed, c.outcome.filesWritten = true, len(c.data)
	c.removeState(ctx, unusedSegments(landed, append(c.state, c.obsolete))...)
	return nil
}

// prepare checks that what the batch relied on still holds, and returns the properties that commit with its data.
func (c *commit) prepare(ctx context.Context, fresh *lake.Table) (iceberg.Properties, error) {
	meta := fresh.Metadata()
	current, err := loadLedger(ctx, fresh, c.ledger)
	if err != nil {
		return nil, err
	}
	hashes := make([]contentHash, len(c.contents))
	for i, text := range c.contents {
		if hashes[i] = text.hash; !c.opts.Force && current.has(text.hash) {
			return nil, errOvertaken
		}
	}
	if !meta.CurrentSchema().Equals(c.target.Schema) {
		return nil, errOvertaken
	}
	properties := iceberg.Properties{}
	switch srid := meta.Properties().GetInt(datafile.SRIDProperty, 0); {
	case srid == 0:
		properties[datafile.SRIDProperty] = strconv.Itoa(c.srid)
	case srid != c.srid && srid != c.target.Table.Metadata().Properties().GetInt(datafile.SRIDProperty, 0):
		return nil, errOvertaken
	}
	if known, added := mergeKeys(meta.Properties(), c.contents); len(added) > 0 {
		properties[keysProperty], c.outcome.newKeys = known, added
	}
	next := current.with(hashes, c.id)
	if next.segmentData != nil {
		path := segmentPath(fresh, next.Segment)
		c.state, c.obsolete = append(c.state, path), segmentPath(fresh, current.Previous)
		if err := fresh.Storage().WriteFile(ctx, path, next.segmentData); err != nil {
			return nil, fmt.Errorf("write the ledger: %w", err)
		}
	}
	properties[ledgerProperty] = next.encode()
	return properties, nil
}

// witness is a row whose geometry equals an independent parse of its source.
type witness struct {
	row datafile.Row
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

func (c *commit) readBack(ctx context.Context, row datafile.Row) error {
	t := c.target
	specID := t.Table.Metadata().DefaultPartitionSpec()
	partitionOf, err := t.PartitionOf(specID)
	if err != nil {
		return err
	}
	home := lake.File{SpecID: specID}
	if home.Partition, err = partitionOf(row); err != nil {
		return err
	}
	files := slices.DeleteFunc(slices.Clone(c.data), func(f *lake.File) bool { return f.PartitionKey() != home.PartitionKey() })
	want, _ := t.Geometry.Bytes(row)
	options := datafile.ScanOptions{Only: []*datafile.Leaf{t.Geometry}, Memory: c.env.Memory / 2, SpillDir: c.env.SpillDir}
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
