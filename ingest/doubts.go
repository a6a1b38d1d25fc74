package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"math"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// doubt asks whether the rows of an earlier load of a text, or of its start, are still in the table.
type doubt struct {
	*content
	entry  *ledger.Entry
	stands bool
}

// clues are hashes of the ids of a text's features, and of their boxes if they may have had other ids.
type clues struct {
	target  *target
	byPlace bool
	hashes  []uint64
	// Past limit hashes, an even sample is kept: those that have no bit of mask.
	limit int
	mask  uint64
}

func (c *clues) add(row parquetrow.Row) {
	c.target.cluesOf(row, c.byPlace, func(hash uint64) {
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

func (t *target) cluesOf(row parquetrow.Row, byPlace bool, visit func(uint64)) {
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

// clue leads from a row to the doubt that it settles.
type clue struct {
	hash  uint64
	doubt int
}

// bytesPerClue is the heap that a clue takes, with its first copy.
const bytesPerClue = 32

// gatherClues reads the part of each text that its entry loaded, as that load did.
func (b *batch) gatherClues(ctx context.Context, doubts []*doubt) (all []clue, byPlace bool, err error) {
	parts := make([]*content, len(doubts))
	limit := max(int(b.env.Memory/4/bytesPerClue)/len(doubts), 256)
	for i, d := range doubts {
		parts[i] = &content{
			file: d.file, name: d.name, hash: d.entry.Hash, text: io.NewSectionReader(d.text, 0, d.covered(d.entry)), past: past{from: d.entry.From},
			clues: &clues{target: b.target, limit: limit, byPlace: b.target.id == nil || d.entry.IDs != b.idRule()},
		}
	}
	err = b.scanAll(ctx, parts)
	for i, part := range parts {
		part.pass.close()
		for _, hash := range part.clues.hashes {
			all = append(all, clue{hash, i})
		}
		// Without the options of its first load, a text may give no row. Then there is nothing to load either.
		doubts[i].stands = len(part.clues.hashes) == 0 && doubts[i].entry.Stamp == 0
		byPlace = byPlace || part.clues.byPlace
	}
	slices.SortFunc(all, func(x, y clue) int { return cmp.Or(cmp.Compare(x.hash, y.hash), cmp.Compare(x.doubt, y.doubt)) })
	return slices.Compact(all), byPlace, err
}

// searchRows settles doubts by the table's rows. A load stands if one of its features is
// there, in a row that it may have written or that an upsert or another engine put in its place.
func (b *batch) searchRows(ctx context.Context, doubts []*doubt) error {
	if len(doubts) == 0 {
		return nil
	}
	all, byPlace, err := b.gatherClues(ctx, doubts)
	if err != nil || len(all) == 0 {
		return err
	}
	t := b.target
	files, err := t.Table.Files(ctx)
	if err != nil {
		return err
	}
	isHeir, err := b.ledger.Heirs(ctx)
	if err != nil {
		return err
	}
	files = slices.DeleteFunc(files, func(f *manifest.File) bool {
		return !slices.ContainsFunc(doubts, func(d *doubt) bool { return d.entry.MayBeIn(f) })
	})
	leaves := []*parquetrow.Leaf{t.ID, t.stamps.Leaf, t.date}
	if byPlace {
		leaves = append(leaves, t.PlaceLeaves()...)
	}
	options := datafile.ScanOptions{Budget: b.env.Budget().Part(4)}
	options.Only = slices.DeleteFunc(leaves, func(l *parquetrow.Leaf) bool { return l == nil })
	found := make([]atomic.Bool, len(doubts))
	var settled atomic.Int64
	_, err = t.Scan(ctx, files, options, func(_ int, rows *datafile.Batch) error {
		for _, row := range rows.Rows {
			if !t.isOfGivenDay(row) {
				continue
			}
			t.cluesOf(row, byPlace, func(hash uint64) {
				i, _ := slices.BinarySearchFunc(all, hash, func(c clue, hash uint64) int { return cmp.Compare(c.hash, hash) })
				for ; i < len(all) && all[i].hash == hash; i++ {
					d := all[i].doubt
					if e := doubts[d].entry; !found[d].Load() && e.MayBeIn(rows.File) && isHeir(e, t.stamps.Of(row)) && !found[d].Swap(true) {
						settled.Add(1)
					}
				}
			})
		}
		if settled.Load() == int64(len(doubts)) {
			return errFound
		}
		return nil
	})
	for i, d := range doubts {
		d.stands = d.stands || found[i].Load()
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
