package ledger

import (
	"context"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"
)

// A link is a row of the companion with the entries and keys that outgrew the head. It names the link
// before it, and its id is its hash. So the head vouches for all links that count, and for no other.
type link struct {
	pointer
	dataSum uint64
	before  pointer
	// leads has the Lead of each entry, so that a new text is known to be new without reading the entries.
	leads, keys words
}

type pointer struct {
	ID uint64 `json:"id,string"`
	// Commit is that of the entries which were written before their commit had a number.
	Commit int64 `json:"commit"`
}

// pending stands in a link for the commit that first names the link. One link then serves all attempts at that commit.
const pending = -1 << 40

const linkHeader = 28

// newLink returns the row of a link.
func newLink(before pointer, entries []Entry, keys words) (id uint64, r record) {
	r = record{kind: linkKind, data: appendEntries(nil, entries)}
	r.index = le.AppendUint64(le.AppendUint64(nil, before.ID), uint64(before.Commit))
	r.index = le.AppendUint32(le.AppendUint64(r.index, xxh3.Hash(r.data)), uint32(len(entries)))
	for _, e := range entries {
		r.index = le.AppendUint32(r.index, e.Lead)
	}
	r.index = append(r.index, keys...)
	id = xxh3.Hash(r.index)
	r.id = le.AppendUint64(nil, id)
	return id, r
}

// lastRead has, by table UUID, the links that this process read last. A pointer is a hash of all
// that it leads to, so they cannot go stale, and they spare most of a daemon's drops the companion.
var lastRead sync.Map

// readLinks returns the links that count, oldest first.
func (l *Ledger) readLinks(ctx context.Context) ([]link, error) {
	if l.head.Last.ID == 0 {
		return nil, nil
	}
	known, _ := lastRead.Load(l.head.Table)
	if links, _ := known.([]link); len(links) > 0 && links[len(links)-1].pointer == l.head.Last {
		return links, nil
	}
	indexes := map[uint64][]byte{}
	err := l.companion.scan(ctx, linkKind, false, func(r record) error {
		indexes[xxh3.Hash(r.index)] = slices.Clone(r.index)
		return nil
	})
	if err != nil {
		return nil, err
	}
	links, entries := make([]link, 0, len(indexes)), 0
	for at := l.head.Last; at.ID != 0; at = links[len(links)-1].before {
		index := indexes[at.ID]
		if index == nil {
			return nil, l.lostRows()
		}
		keysAt := linkHeader + 4*int(le.Uint32(index[24:]))
		links = append(links, link{
			pointer: at, before: pointer{le.Uint64(index), int64(le.Uint64(index[8:]))},
			dataSum: le.Uint64(index[16:]), leads: index[linkHeader:keysAt], keys: index[keysAt:],
		})
		entries += links[len(links)-1].leads.count()
	}
	if entries != l.head.Linked {
		return nil, l.lostRows()
	}
	slices.Reverse(links)
	lastRead.Store(l.head.Table, links)
	return links, nil
}

func (l *Ledger) lostRows() error {
	return damaged(l.table, "rows of the table %s are missing or changed", l.head.Companion)
}

// readLinked returns the entries of all links.
func (l *Ledger) readLinked(ctx context.Context) ([]Entry, error) {
	links, err := l.readLinks(ctx)
	if err != nil || len(links) == 0 {
		return nil, err
	}
	data := make(map[uint64][]byte, len(links))
	err = l.companion.scan(ctx, linkKind, true, func(r record) error {
		data[xxh3.Hash(r.data)] = slices.Clone(r.data)
		return nil
	})
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, l.head.Linked+len(l.recent))
	for _, link := range links {
		first := len(entries)
		if entries, err = decodeEntries(entries, data[link.dataSum]); err != nil || len(entries) != first+link.leads.count() {
			return nil, l.lostRows()
		}
		setCommit(entries[first:], link.Commit)
	}
	return entries, nil
}

func setCommit(entries []Entry, commit int64) {
	for i := range entries {
		if entries[i].commit == pending {
			entries[i].commit = commit
		}
	}
}
