package ingest

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// earlierLoad is a load of a content, or of its start, whose rows may or may not be in the table still.
type earlierLoad struct {
	content *content
	entry   *ledger.Entry
	present bool
}

// fingerprints are hashes of the ids of a text's features, and of their boxes if they may have had other ids.
type fingerprints struct {
	target  *target
	byPlace bool
	hashes  []uint64
	// Past limit hashes, an even sample is kept: those that have no bit of mask.
	limit int
	mask  uint64
}

func (c *fingerprints) add(row parquetrow.Row) {
	c.target.fingerprintsOf(row, c.byPlace, func(hash uint64) {
		if hash&c.mask == 0 {
			c.hashes = append(c.hashes, hash)
		}
	})
	if len(c.hashes) > c.limit {
		slices.Sort(c.hashes)
		if c.hashes = slices.Compact(c.hashes); len(c.hashes) > c.limit/2 {
			c.mask = c.mask<<1 | 1
			c.hashes = slices.DeleteFunc(c.hashes, func(hash uint64) bool { return hash&c.mask != 0 })
		}
	}
}

func (t *target) fingerprintsOf(row parquetrow.Row, byPlace bool, visit func(uint64)) {
	if t.id != nil {
		if id, given := t.ID.Bytes(row); given {
			visit(xxh3.Hash(id))
		}
	}
	if !byPlace {
		return
	}
	if box := t.Box(row); !box.IsEmpty() {
		side := func(low, high float64) uint64 {
			return xxh3.HashSeed(nil, xxh3.HashSeed(nil, math.Float64bits(low))^math.Float64bits(high))
		}
		// A sum, as the axes may have been swapped.
		visit(side(box.MinX, box.MaxX) + side(box.MinY, box.MaxY))
	}
}

// fingerprint leads from a row to the load that it shows to be present.
type fingerprint struct {
	hash uint64
	load int
}

// bytesPerFingerprint is the heap that a fingerprint takes, with its first copy.
const bytesPerFingerprint = 32

// takeFingerprints reads the part of each text that its entry loaded, as that load did.
func (b *batch) takeFingerprints(ctx context.Context, loads []*earlierLoad) (all []fingerprint, byPlace bool, err error) {
	parts := make([]*content, len(loads))
	limit := max(int(b.env.Memory/4/bytesPerFingerprint)/len(loads), 256)
	for i, l := range loads {
		c := l.content
		parts[i] = &content{
			Content: c.Start(c.covered(l.entry), l.entry.Hash),
			file:    c.file, from: l.entry.From,
			fingerprints: &fingerprints{target: b.target, limit: limit, byPlace: b.target.id == nil || l.entry.IDs != b.idRule()},
		}
	}
	err = b.scanAll(ctx, parts)
	for i, part := range parts {
		part.pass.close()
		for _, hash := range part.fingerprints.hashes {
			all = append(all, fingerprint{hash, i})
		}
		// Without the options of its first load, a text may give no row. Then there is nothing to load either.
		loads[i].present = len(part.fingerprints.hashes) == 0 && loads[i].entry.Stamp == 0
		byPlace = byPlace || part.fingerprints.byPlace
	}
	slices.SortFunc(all, func(x, y fingerprint) int { return cmp.Or(cmp.Compare(x.hash, y.hash), cmp.Compare(x.load, y.load)) })
	return slices.Compact(all), byPlace, err
}

// searchRows looks for loads among the table's rows. One is present if one of its features is
// there, in a row that it may have written or that an upsert or another engine put in its place.
func (b *batch) searchRows(ctx context.Context, loads []*earlierLoad) error {
	if len(loads) == 0 {
		return nil
	}
	all, byPlace, err := b.takeFingerprints(ctx, loads)
	if err != nil || len(all) == 0 {
		return err
	}
	t := b.target
	files, err := t.Table.Files(ctx)
	if err != nil {
		return err
	}
	mayDescend, err := b.target.ledger.Lineage(ctx)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f *manifest.File) bool {
		return !slices.ContainsFunc(loads, func(l *earlierLoad) bool { return l.entry.MayBeIn(f) })
	})
	names := tabledef.SourceLeaf(t.Dataset)
	leaves := []*parquetrow.Leaf{t.ID, t.stamps.Leaf, names, t.date}
	if byPlace {
		leaves = append(leaves, t.PlaceLeaves()...)
	}
	options := datafile.ScanOptions{Budget: b.env.Budget().Part(4)}
	options.Only = slices.DeleteFunc(leaves, func(leaf *parquetrow.Leaf) bool { return leaf == nil })
	found := make([]atomic.Bool, len(loads))
	var settled atomic.Int64
	_, err = t.Scan(ctx, files, options, func(_ int, rows *datafile.Batch) error {
		for _, row := range rows.Rows {
			if !t.isOfGivenDay(row) {
				continue
			}
			t.fingerprintsOf(row, byPlace, func(hash uint64) {
				i, _ := slices.BinarySearchFunc(all, hash, func(c fingerprint, hash uint64) int { return cmp.Compare(c.hash, hash) })
				for ; i < len(all) && all[i].hash == hash; i++ {
					l := all[i].load
					if e := loads[l].entry; !found[l].Load() && e.MayBeIn(rows.File) && mayDescend(e, t.stamps.MarkOf(row, names)) && !found[l].Swap(true) {
						settled.Add(1)
					}
				}
			})
		}
		if settled.Load() == int64(len(loads)) {
			return errFound
		}
		return nil
	})
	for i, l := range loads {
		l.present = l.present || found[i].Load()
	}
	if errors.Is(err, errFound) {
		return nil
	}
	return err
}

// isOfGivenDay is true of every row unless the user chose a partition date.
func (t *target) isOfGivenDay(row parquetrow.Row) bool {
	if !t.dayGiven {
		return true
	}
	day, known := t.date.Int(row)
	return known && day == t.day
}
