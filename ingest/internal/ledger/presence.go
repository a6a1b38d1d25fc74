package ledger

import (
	"context"
	"maps"
	"slices"

	"github.com/geoberg/geoberg/internal/manifest"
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

// Presence asks the snapshots first. Where they have expired or rows have been deleted,
// it looks for rows with the load's mark, which every rewrite keeps.
func (l *Ledger) Presence(ctx context.Context, entries []*Entry) (map[*Entry]Presence, error) {
	return l.presence(ctx, entries, l.ownMarks)
}

// Standing returns the loads whose rows are not known to be gone.
func (l *Ledger) Standing(ctx context.Context) ([]*Entry, error) {
	all, err := l.all(ctx)
	if err != nil {
		return nil, err
	}
	var loads []*Entry
	for i := range all {
		if !all[i].Is(Receipt) {
			loads = append(loads, &all[i])
		}
	}
	presence, err := l.Presence(ctx, loads)
	return slices.DeleteFunc(loads, func(e *Entry) bool { return presence[e] == Absent }), err
}

// presence takes a live row with one of the marks as proof of an entry. An entry without one has no such proof.
func (l *Ledger) presence(ctx context.Context, entries []*Entry, marksOf func(context.Context, []*Entry) (map[*Entry]Mark, error)) (map[*Entry]Presence, error) {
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
	marks, err := marksOf(ctx, unsure)
	if err != nil {
		return nil, err
	}
	live, err := l.liveMarks(ctx, files, slices.Collect(maps.Values(marks)))
	if err != nil {
		return nil, err
	}
	for _, e := range unsure {
		if live[marks[e]] {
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

// ownMarks gives each entry a mark that no row of another text has. The texts of
// an upsert go by their stamp, since one may have replaced the rows of another.
func (l *Ledger) ownMarks(ctx context.Context, entries []*Entry) (map[*Entry]Mark, error) {
	all, err := l.all(ctx)
	texts := map[Mark]int{}
	for i := range all {
		if e := &all[i]; !e.Is(Receipt) {
			if texts[Mark{Stamp: e.Stamp}]++; e.Is(nameBits) {
				texts[e.mark()]++
			}
		}
	}
	marks := map[*Entry]Mark{}
	for _, e := range entries {
		if stamp := (Mark{Stamp: e.Stamp}); texts[stamp] <= 1 || e.Is(Upsert) {
			marks[e] = stamp
		} else if texts[e.mark()] == 1 {
			marks[e] = e.mark()
		}
	}
	return marks, err
}

// commitMarks gives each entry the mark of its whole commit.
func commitMarks(_ context.Context, entries []*Entry) (map[*Entry]Mark, error) {
	marks := map[*Entry]Mark{}
	for _, e := range entries {
		marks[e] = Mark{Stamp: e.Stamp}
	}
	return marks, nil
}

// Lineage returns a test of whether a row with some mark may have come from a load, or taken the place of one of its rows.
// That is false of the rows of other appends, and of earlier upserts.
func (l *Ledger) Lineage(ctx context.Context) (func(e *Entry, row Mark) bool, error) {
	entries, err := l.all(ctx)
	byStamp, named := map[int64]*Entry{}, map[Mark]bool{}
	for i := range entries {
		if e := &entries[i]; e.Stamp != 0 {
			byStamp[e.Stamp], named[e.mark()] = e, e.Is(nameBits)
		}
	}
	return func(e *Entry, row Mark) bool {
		if row.Stamp == e.Stamp {
			return row == e.mark() || !named[row] || e.Is(Upsert)
		}
		source := byStamp[row.Stamp]
		return source == nil || source.Is(Upsert) && source.place > e.place
	}, err
}

// Undone picks the loads that were rolled back, or whose table was replaced. In doubt a load stands.
func (l *Ledger) Undone(ctx context.Context, entries []*Entry) (map[*Entry]bool, error) {
	offMain := slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { f := l.fateOf(e); return f != undone && f != leftBehind })
	presence, err := l.presence(ctx, offMain, commitMarks)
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
