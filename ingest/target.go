package ingest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/reproject"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// target is the version of a table that a batch builds on, and says where the parts of a feature go in it.
// Any column but the geometry may be missing.
type target struct {
	*datafile.Dataset
	ledger *ledger.Ledger
	// isDraft says that the table exists only in memory.
	isDraft bool
	// existingSRID is 0 until the table's first data sets it.
	existingSRID int
	// started is the ingestion time of the batch's rows.
	started time.Time

	notation   notation.Options
	id         *tabledef.Column
	promoted   map[string]*tabledef.Column
	properties *parquetrow.StringMap
	extra      *parquetrow.Leaf
	date       *parquetrow.Leaf
	stamps     ledger.Stamps
	// day is the partition date, unless a property gives it.
	day      int64
	dayGiven bool
	// dateIsContent says that a row with another partition date is another row.
	dateIsContent bool
	source        *parquetrow.Leaf
	// constants are the values that the whole batch shares.
	constants []constant
	extent    *geometry.Box
	plans     *reproject.Plans
	keyOrders parquetrow.KeyOrders
	// filler is set if rows may have values in the map that a feature would have in columns.
	filler *rowfeature.Mover
}

type constant struct {
	leaf  *parquetrow.Leaf
	value int64
}

func newTarget(ctx context.Context, env job.Env, l *ledger.Ledger, opts job.IngestOptions, now time.Time) (*target, error) {
	table := l.Table()
	names, err := datafile.DetectForNewRows(ctx, env.Budget(), table, env.Columns)
	if err != nil {
		return nil, err
	}
	dataset, err := datafile.Describe(table, names)
	if err != nil {
		return nil, err
	}
	t := &target{Dataset: dataset, ledger: l, started: now, promoted: map[string]*tabledef.Column{}, properties: dataset.StringMap(tabledef.Properties)}
	t.notation = opts.Notation()
	for _, column := range tabledef.Promoted(dataset) {
		column.Notation = t.notation
		t.promoted[tabledef.PropertyIn(dataset, column.Leaf)] = &column
	}
	if dataset.ID != nil {
		if column, ok := tabledef.NewColumn(dataset.ID); ok {
			column.NeverNull, t.id = true, &column
		}
	}
	t.extra, t.plans = tabledef.ExtraLeaf(dataset), &reproject.Plans{Accuracy: opts.Accuracy, Arcs: dataset.Spherical}
	if t.stamps = ledger.StampsOf(dataset.Shape); t.stamps.Leaf != nil {
		t.constants = append(t.constants, constant{t.stamps.Leaf, t.stamps.Stored(now.UnixMicro())})
	}
	if leaf := dataset.LeafNamed(tabledef.PartitionDate); leaf != nil && leaf.Type.Equals(iceberg.PrimitiveTypes.Date) {
		t.day = dayOf(now)
		if given, err := parseDay([]byte(opts.PartitionDate), t.notation); err == nil {
			t.day, t.dayGiven = given, true
		}
		t.date, t.constants = leaf, append(t.constants, constant{leaf, t.day})
	}
	t.dateIsContent = opts.PartitionDateProperty != "" || t.dayGiven && opts.Mode == job.Upsert
	t.source = tabledef.SourceLeaf(dataset)
	if opts.Extent != "" {
		extent, err := opts.Extent.Box()
		if t.extent = &extent; err != nil {
			return nil, err
		}
	}
	if err := t.supports(opts); err != nil {
		return nil, err
	}
	if fills := rowfeature.Fills(t.Dataset, t.notation); len(fills) > 0 {
		t.filler = rowfeature.NewMover(t.Dataset, fills)
	}
	t.existingSRID, err = t.findSRID(ctx, env)
	return t, err
}

// newDigester compares rows by what a source and its options decide. It leaves out the columns that ingest cannot fill.
func (t *target) newDigester(ignore ...*parquetrow.Leaf) *tabledef.Digester {
	filled := append(t.SpatialLeaves(), t.ID)
	for _, leaf := range t.Leaves {
		if column := t.promoted[tabledef.PropertyIn(t.Dataset, leaf)]; !slices.Contains(filled, leaf) && (column == nil || column.Leaf != leaf) {
			ignore = append(ignore, leaf)
		}
	}
	digester := tabledef.NewDigester(t.Dataset, &t.keyOrders, ignore...)
	if t.dateIsContent {
		digester.Also(t.date)
	}
	return digester
}

// filled returns a row of the table as ingest would store it today.
func (t *target) filled(b *parquetrow.Builder, row parquetrow.Row) parquetrow.Row {
	if t.filler == nil {
		return row
	}
	if b.Load(row); t.filler.Apply(b, row, func(error) {}, false) {
		return b.Draft()
	}
	return row
}

func (t *target) supports(opts job.IngestOptions) error {
	switch name := t.Table.Name(); {
	case t.id == nil && (opts.NeedsIDs() || opts.IDProperty != ""):
		return fault.Errorf(fault.Usage, "table %s has no id column; name one with columns.id in the config", name)
	case (opts.Mode == job.Upsert || opts.TakesExtracts()) && t.Table.Metadata().Version() < 2:
		return fmt.Errorf("table %s has format version 1, which has no row deletes; upgrade it to %s", name, opts.Mode)
	case t.date == nil && (opts.PartitionDate != "" || opts.PartitionDateProperty != ""):
		return fault.Errorf(fault.Usage, "table %s has no date column named %s", name, tabledef.PartitionDate)
	case opts.AllowMixedSRID && t.SRID == nil && t.Encoding == geometry.WKB:
		return fault.Errorf(fault.Usage, "table %s has no srid column, so rows of different SRIDs could not be told apart", name)
	}
	return nil
}

// findSRID returns the table's SRID, or that of the rows which another engine gave it, or 0 if it has neither.
func (t *target) findSRID(ctx context.Context, env job.Env) (int, error) {
	if t.TableSRID != 0 || t.Table.Metadata().CurrentSnapshot() == nil {
		return t.TableSRID, nil
	}
	files, err := t.Table.Files(ctx)
	if err != nil {
		return 0, err
	}
	return t.MainSRID(ctx, env.Budget(), files)
}

func dayOf(t time.Time) int64 { return t.Truncate(24*time.Hour).Unix() / (24 * 60 * 60) }

// parseDay reads a date, or the date of a timestamp: in UTC if it has a zone.
func parseDay(text []byte, how notation.Options) (day int64, err error) {
	m, err := how.Moment(text)
	return m.DayInUTC(), err
}

// dayOfProperty reads a feature's partition date, or says why it has none.
func (t *target) dayOfProperty(name string, text []byte) (day int64, problem string) {
	day, err := parseDay(text, t.notation)
	switch {
	case err == nil:
		return day, ""
	case notation.IsMissing(text):
		return 0, fmt.Sprintf("property %q gives the partition date, and is missing or empty", name)
	case errors.Is(err, notation.ErrUnreadable):
		return 0, fmt.Sprintf("property %q gives the partition date, and is %.60q; write it like 2024-03-31", name, text)
	}
	return 0, fmt.Sprintf("property %q gives the partition date, and is %.60q: %v", name, text, err)
}
