// Package ledger records which texts a table has loaded, and keeps their quarantined features.
//
// The head is a table property, so it commits with the data. What does not fit there lies in
// a companion table, is written first, and counts only once the head names it. Entries are only
// ever added. Whether a load still stands is worked out from the table, when a text comes again.
package ledger

import (
	"context"
	"slices"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// ErrOvertaken means that another writer changed what a batch relied on, so the batch starts again.
var ErrOvertaken = fault.Errorf(fault.Transient, "other writers keep changing the table; try again")

// Ledger is the record of one version of a table. It reads the companion only as far as it must.
// It is not safe for concurrent use.
type Ledger struct {
	env       job.Env
	table     *lake.Table
	head      head
	recent    []Entry
	companion *companion
	// old is set until the ledger has been migrated from version 1.
	old *oldFiles

	// These are read when first needed.
	entries []Entry
	history *history
}

// Open reads a table's head.
func Open(ctx context.Context, env job.Env, t *lake.Table) (*Ledger, error) {
	h, err := readHead(t)
	if err != nil {
		return nil, err
	}
	l := &Ledger{env: env, table: t, head: h, companion: &companion{env: env, owner: t, name: h.Companion}}
	if h.Version == firstVersion {
		return l, l.readFirstVersion(ctx)
	}
	if l.recent, err = decodeEntries(nil, h.Recent); err != nil {
		return nil, damaged(t, "%w", err)
	}
	return l, nil
}

// At returns the ledger of a later version of the table, and reads again only what has changed.
func (l *Ledger) At(ctx context.Context, t *lake.Table) (*Ledger, error) {
	if t.MetadataLocation() == l.table.MetadataLocation() {
		return l, nil
	}
	return Open(ctx, l.env, t)
}

// Table is the version that the ledger is of.
func (l *Ledger) Table() *lake.Table { return l.table }

// Migrated reports whether the table has had a ledger of version 1.
func (l *Ledger) Migrated() bool { return l.head.Migrated }

func (l *Ledger) count() int { return l.head.Linked + len(l.recent) }

// all returns every entry, oldest first.
func (l *Ledger) all(ctx context.Context) ([]Entry, error) {
	if l.entries == nil {
		linked, err := l.readLinked(ctx)
		if err != nil {
			return nil, err
		}
		l.setEntries(append(linked, l.recent...))
	}
	return l.entries, nil
}

func (l *Ledger) setEntries(entries []Entry) {
	for i := range entries {
		entries[i].place = i
	}
	l.entries = entries
}

// Find returns, for each text, the entries of that text and of shorter ones that it may start with.
func (l *Ledger) Find(ctx context.Context, texts []Text) ([][]*Entry, error) {
	return l.findFrom(ctx, texts, 0)
}

// findFrom passes over the first entries.
func (l *Ledger) findFrom(ctx context.Context, texts []Text, first int) ([][]*Entry, error) {
	f := newFinder(texts)
	if l.entries == nil {
		linked := false
		if first < l.head.Linked {
			links, err := l.readLinks(ctx)
			if err != nil {
				return nil, err
			}
			linked = slices.ContainsFunc(links, f.wantsAny)
		}
		if !linked {
			for i := range l.recent {
				l.recent[i].place = l.head.Linked + i
			}
			return f.find(l.recent[max(first-l.head.Linked, 0):]), nil
		}
	}
	entries, err := l.all(ctx)
	if err != nil {
		return nil, err
	}
	return f.find(entries[first:]), nil
}

func (f *finder) wantsAny(l link) bool {
	for i := range l.leads.count() {
		if f.wants(l.leads.at(i)) {
			return true
		}
	}
	return false
}

// CheckUnseen fails with ErrOvertaken if one of the texts, or its start, has been loaded since an earlier ledger.
func (l *Ledger) CheckUnseen(ctx context.Context, earlier *Ledger, texts []Text) error {
	if l.count() < earlier.count() {
		return ErrOvertaken
	} else if l.count() == earlier.count() {
		return nil
	}
	found, err := l.findFrom(ctx, texts, earlier.count())
	if slices.ContainsFunc(found, func(entries []*Entry) bool { return len(entries) > 0 }) {
		return ErrOvertaken
	}
	return err
}

// Export returns the entries for a process that has the same version of the table, and no catalog.
// It is nil if the table's metadata has them all.
func (l *Ledger) Export(ctx context.Context) ([]byte, error) {
	if l.head.Linked == 0 {
		return nil, nil
	}
	entries, err := l.all(ctx)
	return appendEntries(nil, entries), err
}

// Import takes what Export returned.
func (l *Ledger) Import(exported []byte) error {
	entries, err := decodeEntries(nil, exported)
	if err != nil || len(entries) != l.count() {
		return fault.Errorf(fault.Transient, "the copy of the ledger of %s is incomplete", l.table.Name())
	}
	l.setEntries(entries)
	return nil
}
