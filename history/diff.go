package history

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// The formats of a diff, besides job.SequenceFormat.
const (
	CountsFormat     = "counts"
	CollectionFormat = "geojson"
)

// DefaultChangeProperty is named, and has its values, as in Overture's changelog.
const DefaultChangeProperty = "change_type"

// DiffOptions say what to compare.
type DiffOptions struct {
	// From is by default the state before the change that led to To, and To the current one.
	From           string `json:"from,omitempty"`
	To             string `json:"to,omitempty"`
	Format         string `json:"format,omitempty"`
	ChangeProperty string `json:"change_property,omitempty"`
}

// Validate implements job.Validator.
func (o DiffOptions) Validate() error {
	if !slices.Contains([]string{"", CountsFormat, CollectionFormat, job.SequenceFormat}, o.Format) {
		return fmt.Errorf("format is %q; use one of %s, %s, %s", o.Format, CountsFormat, CollectionFormat, job.SequenceFormat)
	}
	return nil
}

// WritesDocument reports whether features are written, and not only counted.
func (o DiffOptions) WritesDocument() bool { return o.Format != "" && o.Format != CountsFormat }

// Point is a snapshot and the time of its commit.
type Point struct {
	Snapshot int64     `json:"snapshot,string"`
	Time     time.Time `json:"time"`
}

// pointOf returns nil for the table before its first snapshot.
func pointOf(snapshot *tablemeta.Snapshot) *Point {
	if snapshot == nil {
		return nil
	}
	return &Point{snapshot.SnapshotID, time.UnixMilli(snapshot.TimestampMs).UTC()}
}

// DiffResult reports a diff.
type DiffResult struct {
	From *Point `json:"from"`
	To   *Point `json:"to"`
	Counts
	// FilesCompared counts the data files that only one of the points has, or that they have with other deletes.
	FilesCompared int `json:"files_compared"`
	// ColumnsLeftOut were compared, but have no faithful form in JSON.
	ColumnsLeftOut []string `json:"columns_left_out,omitempty"`
}

// Diff finds the features that were added, changed and removed between two points, and may write them to env.Stdout.
func Diff(ctx context.Context, env job.Env, t *lake.Table, opts DiffOptions) (*DiffResult, error) {
	from, to, err := opts.resolve(t)
	if err != nil {
		return nil, err
	}
	c, err := newComparison(ctx, env, from, to)
	if err != nil {
		return nil, err
	}
	result := &DiffResult{
		From: pointOf(from.Metadata().CurrentSnapshot()), To: pointOf(to.Metadata().CurrentSnapshot()),
		FilesCompared: len(c.files()) - len(c.shared),
	}
	if result.Counts, err = c.match(ctx); err == nil && opts.WritesDocument() {
		result.ColumnsLeftOut = rowfeature.NewMapping(c.sides[after].dataset).LeftOut
		err = c.write(ctx, opts, result.Added+result.Changed+result.Removed)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (o DiffOptions) resolve(t *lake.Table) (from, to *lake.Table, err error) {
	if to, err = t.AsOf(o.To); err != nil {
		return nil, nil, err
	}
	switch snapshot := to.Metadata().CurrentSnapshot(); {
	case o.From != "":
		from, err = t.AsOf(o.From)
	case snapshot == nil:
		from = to
	case slices.Contains([]string{"", lake.Current, tablemeta.MainBranch}, o.To):
		from, err = t.BeforeLastChange()
	default:
		snapshot, err = t.BeforeCommit(snapshot)
		from = t.AtSnapshot(snapshot)
	}
	return from, to, err
}

// write writes the rows that match has left, in no fixed order.
func (c *comparison) write(ctx context.Context, opts DiffOptions, total int64) (err error) {
	out := &rowfeature.Document{To: c.env.Stdout, Sequence: opts.Format == job.SequenceFormat, Wrote: func(features int64) {
		c.env.ReportRows("write", features, total)
	}}
	srid, dataset := geometry.WGS84, c.sides[after].dataset
	if !out.Sequence {
		if srid, err = dataset.MainSRID(ctx, c.env.Budget(), c.files()); err != nil {
			return err
		}
		srid = cmp.Or(srid, geometry.WGS84)
	}
	if err := out.Open(srid); err != nil {
		return err
	}
	for i, changeType := range [2]string{before: `"removed"`, after: `"added"`} {
		change := rowfeature.Property{Name: cmp.Or(opts.ChangeProperty, DefaultChangeProperty), JSON: changeType}
		if err := c.writeSide(ctx, out, c.sides[i], srid, change); err != nil {
			return err
		}
	}
	return out.Close()
}

func (c *comparison) writeSide(ctx context.Context, out *rowfeature.Document, s side, srid int, change rowfeature.Property) error {
	mapping := rowfeature.NewMapping(s.dataset)
	mapping.OuterSRID = srid
	encoders, parts := make([]rowfeature.Encoder, parallel.Workers()), make([]rowfeature.Part, parallel.Workers())
	err := scanSets(ctx, s.dataset, s.sets, mapping.Needs, c.env.Budget().Part(2), func(worker, set int, b *datafile.Batch) error {
		e, part, file, changed := &encoders[worker], &parts[worker], s.dataset.ProfileOf(b), s.sets[set].changed
		e.Mapping = mapping
		for i, row := range b.Rows {
			if e.Added = change; changed != nil && changed.has(b.Positions[i]) {
				e.Added.JSON = `"data_changed"`
			}
			if err := out.Add(part, e, file, row); err != nil {
				return fmt.Errorf("%s, row %d: %w; without --format the changes can still be counted", b.File.Path, b.Positions[i], err)
			}
			if err := out.FlushIfFull(part); err != nil {
				return err
			}
		}
		return nil
	})
	for i := 0; i < len(parts) && err == nil; i++ {
		err = out.Flush(&parts[i])
	}
	return err
}
