package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/lake"
)

// Update is what one commit adds to the ledger. It lasts over the commit's attempts,
// so that each writes to the companion only what the ones before have not.
type Update struct {
	// NewKeys are the property keys that the latest attempt found new.
	NewKeys []string
	// Summary must be the summary of the commit's lake.Change.
	Summary map[string]string

	keys    map[string]bool
	entries []Entry
	// writers write the quarantined features of entries, and sums has the checksums of those that are stored.
	writers map[Hash]func(io.Writer) error
	sums    map[Hash]uint64
	link    uint64
	// base is the ledger of the latest attempt, and companion the one that holds what was stored.
	base      *Ledger
	companion *companion
}

// NewUpdate returns an update for rows with some property keys.
func NewUpdate(keys map[string]bool) *Update {
	return &Update{keys: keys, Summary: map[string]string{}, writers: map[Hash]func(io.Writer) error{}, sums: map[Hash]uint64{}}
}

// Add records a load. If it has quarantined features, quarantine writes them, and may be called again.
func (u *Update) Add(e Entry, quarantine func(io.Writer) error) {
	if e.commit = pending; quarantine != nil {
		_, _ = rand.Read(e.quarantine[:])
		e.Flags, u.writers[e.quarantine] = e.Flags|quarantined, quarantine
	}
	u.entries = append(u.entries, e)
}

// Prepare stores what does not fit in the head, and returns the properties to commit on the version of the table that l is of.
func (u *Update) Prepare(ctx context.Context, l *Ledger) (_ iceberg.Properties, err error) {
	if u.NewKeys, err = l.NewKeys(ctx, u.keys); err != nil {
		return nil, err
	}
	switch named := l.head.Companion; {
	case u.link == 0 && len(u.sums) == 0:
		u.companion = l.companion
	case named != u.base.head.Companion && named != u.companion.name:
		return nil, ErrOvertaken // What was stored lies in another companion.
	}
	u.base = l
	entries := slices.Concat(l.recent, u.entries)
	if err := u.storeQuarantines(ctx, entries); err != nil {
		return nil, err
	}
	next, commit := l.head, l.nextCommit()
	next.Version, next.Undone, next.Keys = version, l.undoneNow(), appendKeys(next.Keys, u.NewKeys)
	if delete(u.Summary, loadKey); commit < 0 && len(u.entries) > 0 {
		next.Loads, u.Summary[loadKey] = -commit, strconv.FormatInt(-commit, 10)
	}
	numbered := slices.Clone(entries)
	setCommit(numbered, commit)
	if next.Recent = appendEntries(nil, numbered); len(u.sums) > 0 {
		next.Companion = u.companion.name
	}
	if len(next.encode()) > maxHead {
		if err := u.storeLink(ctx, next, entries); err != nil {
			return nil, err
		}
		next.Companion, next.Last, next.Linked = u.companion.name, pointer{u.link, commit}, next.Linked+len(entries)
		next.Recent, next.Keys = nil, nil
	}
	properties := iceberg.Properties{Property: next.encode()}
	if _, found := l.table.Metadata().Properties()[oldKeysProperty]; found {
		properties[oldKeysProperty] = ""
	}
	return properties, nil
}

func (u *Update) storeLink(ctx context.Context, next head, entries []Entry) error {
	id, row := newLink(next.Last, entries, next.Keys)
	if id == u.link {
		return nil
	}
	err := u.companion.commit(ctx, change{kind: linkKind, add: func(emit func(record) error) error { return emit(row) }})
	if err == nil {
		u.link = id
	}
	return err
}

// storeQuarantines stores the features of new entries and those in files of version 1, and gives the entries their checksums.
func (u *Update) storeQuarantines(ctx context.Context, entries []Entry) error {
	writers := map[Hash]func(io.Writer) error{}
	for _, e := range entries {
		if _, stored := u.sums[e.quarantine]; stored || !e.Is(quarantined) {
			continue
		}
		if write := u.writers[e.quarantine]; write != nil {
			writers[e.quarantine] = write
		} else if u.base.old != nil {
			writers[e.quarantine] = func(out io.Writer) error { return u.base.copyOldQuarantine(ctx, e.quarantine, out) }
		}
	}
	if err := u.companion.storeQuarantines(ctx, writers, u.sums); err != nil {
		return err
	}
	for i := range entries {
		if sum, stored := u.sums[entries[i].quarantine]; stored {
			entries[i].quarantineSum = sum
		}
	}
	return nil
}

// Landed tidies up after the commit.
func (u *Update) Landed(ctx context.Context) {
	if u.base != nil {
		u.base.removeOldFiles(ctx)
	}
}

// Abandon removes the quarantined features of a commit that did not land. If that fails they are only litter.
func (u *Update) Abandon(ctx context.Context) {
	isOwn := func(r record) bool { return len(r.id) == len(Hash{}) && u.writers[Hash(r.id)] != nil }
	if len(u.sums) > 0 {
		_ = u.companion.commit(ctx, change{kind: quarantineKind, drop: isOwn})
	}
}

// manySnapshots make a companion worth expiring.
const manySnapshots = 8

// CompanionToExpire returns the name of the companion if this update has left it with many snapshots.
func (u *Update) CompanionToExpire() string {
	if u.companion == nil || u.companion.snapshots < manySnapshots {
		return ""
	}
	return u.companion.name
}

// Outdated reports whether the ledger is of version 1.
func (l *Ledger) Outdated() bool { return l.old != nil }

// Refresh migrates a ledger of version 1, and notes the rollbacks that expiry would erase. It returns the ledger as it is then.
func (l *Ledger) Refresh(ctx context.Context) (*Ledger, error) {
	due := func(l *Ledger) bool {
		return l.Outdated() || l.count() > 0 && !slices.Equal(l.undoneNow(), l.head.Undone)
	}
	for attempt := 1; due(l); attempt++ {
		u := NewUpdate(nil)
		t, err := l.table.SetProperties(ctx, func(ctx context.Context, fresh *lake.Table) (iceberg.Properties, error) {
			current, err := l.At(ctx, fresh)
			if err != nil || !due(current) {
				return nil, err
			}
			return u.Prepare(ctx, current)
		})
		if err == nil {
			u.Landed(ctx)
			return Open(ctx, l.env, t)
		} else if !errors.Is(err, ErrOvertaken) || attempt == maxAttempts {
			return nil, err
		}
	}
	return l, nil
}
