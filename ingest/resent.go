package ingest

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
)

// deliveryOf tells a drop of an upsert from any other of the same text, and is 0 for other sources.
func (b *batch) deliveryOf(f *file) int64 {
	if b.opts.Mode != job.Upsert || !b.sources.IsDrop() {
		return 0
	}
	return f.Delivery()
}

// expectedRow is the row that a resent text would leave for an id.
type expectedRow struct {
	content *content
	digest  uint64
	// rows counts those that the table has.
	rows int
}

// skipUnchanged makes duplicates of the resent texts of an upsert whose rows the table already has, value for value.
func (b *batch) skipUnchanged(ctx context.Context) error {
	loading := b.loading()
	if !slices.ContainsFunc(loading, func(c *content) bool { return c.resent }) {
		return nil
	}
	// Here the latest of an id is its place in expected.
	u := &upsert{env: b.env, target: b.target, latest: map[xxh3.Uint128]uint64{}}
	var expected []expectedRow
	for _, c := range loading {
		for i, tagged := range c.pass.ids {
			if delete(u.latest, tagged.id); c.resent {
				u.latest[tagged.id], expected = uint64(len(expected)), append(expected, expectedRow{content: c, digest: c.pass.digests[i]})
			}
		}
		c.pass.digests = nil
	}
	changes, err := u.compare(ctx, expected)
	if err != nil {
		return err
	}
	for _, c := range loading {
		if c.resent && !changes[c] {
			c.status = job.Duplicate
			continue
		}
		// A later text with one of these ids must load too, to have the last word.
		for _, tagged := range c.pass.ids {
			if place, found := u.latest[tagged.id]; found {
				changes[expected[place].content] = true
			}
		}
	}
	return nil
}

// compare returns the texts that would change the table.
func (u *upsert) compare(ctx context.Context, expected []expectedRow) (map[*content]bool, error) {
	t, changes := u.target, map[*content]bool{}
	positions, err := u.deletion(nil).Plan(ctx, t.Table)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	digester, builder := t.newDigester(), t.NewBuilder()
	options := datafile.ScanOptions{Only: digester.Leaves(), Budget: u.env.Budget().Part(4)}
	_, err = t.Scan(ctx, slices.Collect(maps.Keys(positions)), options, func(_ int, b *datafile.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for _, row := range b.Rows {
			id, _ := t.ID.Bytes(row)
			if place, found := u.latest[xxh3.Hash128(id)]; found {
				o := &expected[place]
				if o.rows++; o.digest != digester.Of(t.filled(builder, row)).Lo {
					changes[o.content] = true
				}
			}
		}
		return nil
	})
	for _, place := range u.latest {
		if o := expected[place]; o.rows != 1 {
			changes[o.content] = true
		}
	}
	return changes, err
}
