package ledger

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// Presence says whether the table still holds rows of a load.
type Presence int

// The kinds of presence.
const (
	// Doubtful means that only a comparison of the text with the table's rows can tell.
	Doubtful Presence = iota
	Present
	Absent
)

// Presence asks the snapshots first. Where they have expired or another engine has edited the table,
// it looks for rows with the load's ingestion time, which every rewrite keeps.
func (l *Ledger) Presence(ctx context.Context, entries []*Entry) (map[*Entry]Presence, error) {
	presence := make(map[*Entry]Presence, len(entries))
	var unsure []*Entry
	for _, e := range entries {
		switch l.readHistory().fateOf(e.commit) {
		case intact:
			presence[e] = Present
		case undone:
			presence[e] = Absent
		default:
			unsure = append(unsure, e)
		}
	}
	if len(unsure) == 0 {
		return presence, nil
	}
	files, err := l.table.Files(ctx)
	if err != nil {
		return nil, err
	}
	missing := map[int64]bool{}
	for _, e := range unsure {
		missing[e.Stamp] = true
	}
	if err := l.removeLiveStamps(ctx, files, missing); err != nil {
		return nil, err
	}
	for _, e := range unsure {
		if !missing[e.Stamp] {
			presence[e] = Present
		} else if l.fateOf(e) == undone || !slices.ContainsFunc(files, e.MayBeIn) {
			presence[e] = Absent
		}
	}
	return presence, nil
}

// MayBeIn is false of a data file that is older than the load. A rewrite
// gives its files no lower a sequence number than those that it reads.
func (e *Entry) MayBeIn(f *manifest.File) bool { return f.Sequence >= e.commit }

// Stamps reads the ingestion times of rows. Its Leaf is nil if the table has none.
type Stamps struct {
	Leaf     *parquetrow.Leaf
	perMicro int64
}

// StampsOf finds a table's column of ingestion times.
func StampsOf(shape *parquetrow.Shape) Stamps {
	if leaf := shape.LeafNamed(tabledef.IngestionTime); leaf != nil {
		switch leaf.Type.(type) {
		case iceberg.TimestampType, iceberg.TimestampTzType:
			return Stamps{leaf, 1}
		case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
			return Stamps{leaf, 1000}
		}
	}
	return Stamps{}
}

// Stored returns a stamp as the column holds it.
func (s Stamps) Stored(stamp int64) int64 { return stamp * s.perMicro }

// Of returns a row's stamp, or 0.
func (s Stamps) Of(row parquetrow.Row) int64 {
	if s.Leaf == nil {
		return 0
	}
	stored, _ := s.Leaf.Int(row)
	return stored / s.perMicro
}

var errAllFound = errors.New("all found")

// removeLiveStamps removes from missing the stamps that some live row has.
func (l *Ledger) removeLiveStamps(ctx context.Context, files []*manifest.File, missing map[int64]bool) error {
	dataset, err := datafile.DescribePlain(l.table)
	if err != nil {
		return err
	}
	stamps := StampsOf(dataset.Shape)
	wanted := slices.DeleteFunc(slices.Sorted(maps.Keys(missing)), func(stamp int64) bool { return stamp == 0 })
	if stamps.Leaf == nil || len(wanted) == 0 {
		return nil
	}
	files = slices.DeleteFunc(slices.Clone(files), func(f *manifest.File) bool {
		bounds := f.Columns.Of(stamps.Leaf.ID)
		if len(bounds.Lower) != 8 || len(bounds.Upper) != 8 {
			return false
		}
		next, _ := slices.BinarySearch(wanted, int64(le.Uint64(bounds.Lower))/stamps.perMicro)
		return next == len(wanted) || wanted[next] > int64(le.Uint64(bounds.Upper))/stamps.perMicro
	})
	var mu sync.Mutex
	left := len(wanted)
	options := datafile.ScanOptions{Only: []*parquetrow.Leaf{stamps.Leaf}, Budget: l.env.Budget().Part(4)}
	_, err = dataset.Scan(ctx, files, options, func(_ int, b *datafile.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for _, row := range b.Rows {
			if stamp := stamps.Of(row); stamp != 0 && missing[stamp] {
				delete(missing, stamp)
				left--
			}
		}
		if left == 0 {
			return errAllFound
		}
		return nil
	})
	if errors.Is(err, errAllFound) {
		return nil
	}
	return err
}

// Lineage returns a test of whether a row with some stamp may have come from a load, or taken the place of one of its rows.
// That is false of the rows of other appends, and of earlier upserts.
func (l *Ledger) Lineage(ctx context.Context) (func(e *Entry, stamp int64) bool, error) {
	entries, err := l.all(ctx)
	byStamp := map[int64]*Entry{}
	for i := range entries {
		if e := &entries[i]; e.Stamp != 0 {
			byStamp[e.Stamp] = e
		}
	}
	return func(e *Entry, stamp int64) bool {
		source := byStamp[stamp]
		return source == nil || stamp == e.Stamp || source.Is(Upsert) && source.place > e.place
	}, err
}

// Undone picks the loads that were rolled back, or whose table was replaced. In doubt a load stands.
func (l *Ledger) Undone(ctx context.Context, entries []*Entry) (map[*Entry]bool, error) {
	offMain := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { f := l.fateOf(e); return f != undone && f != leftBehind })
	presence, err := l.Presence(ctx, offMain)
	if err != nil {
		return nil, err
	}
	_, stamped := l.table.Metadata().CurrentSchema().FindFieldByName(tabledef.IngestionTime)
	isUndone := map[*Entry]bool{}
	for _, e := range offMain {
		isUndone[e] = presence[e] == Absent || presence[e] == Doubtful && stamped && e.Stamp != 0
	}
	return isUndone, nil
}
