package history

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/pairing"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// Counts are the features that differ between two snapshots.
type Counts struct {
	Added   int64 `json:"added"`
	Changed int64 `json:"changed"`
	Removed int64 `json:"removed"`
}

// positionBits is the part of a record's place that holds its row's position. The rest holds the index of its set.
const positionBits = 38

// match narrows each side's sets to the rows that are a change, and counts them. Of a changed feature it keeps the later row.
func (c *comparison) match(ctx context.Context) (Counts, error) {
	if err := c.narrowShared(ctx); err != nil {
		return Counts{}, err
	}
	if c.needsPairing() {
		if err := c.pair(ctx); err != nil {
			return Counts{}, err
		}
	}
	var rows [2]int64
	var changed int64
	for i, side := range c.sides {
		for _, set := range side.sets {
			if changed += set.changed.count(); set.only == nil {
				rows[i] += set.file.Rows
			}
			rows[i] += set.only.count()
		}
	}
	return Counts{Added: rows[after] - changed, Changed: changed, Removed: rows[before]}, nil
}

// needsPairing is false if rows only came or only went, and are counted already.
func (c *comparison) needsPairing() bool {
	hasDeletes := func(set *rowSet) bool { return len(set.file.Deletes) > 0 }
	was, is := c.sides[before].sets, c.sides[after].sets
	return len(was) > 0 && len(is) > 0 || slices.ContainsFunc(was, hasDeletes) || slices.ContainsFunc(is, hasDeletes)
}

func (c *comparison) pair(ctx context.Context) error {
	pairer := pairing.New(c.env.Budget().Part(2))
	defer pairer.Close()
	inputs := make([]*pairing.Input, parallel.Workers())
	for i := range inputs {
		inputs[i] = pairer.NewInput()
	}
	var done atomic.Int64
	var orders parquetrow.KeyOrders
	for i, side := range c.sides {
		hashers := make([]*hasher, len(inputs))
		for worker := range hashers {
			hashers[worker] = newHasher(side.dataset, c.env.Columns, &orders, c.relocated)
		}
		for _, set := range side.sets {
			if set.marked = newBitset(set.file); i == after {
				set.changed = newBitset(set.file)
			}
		}
		err := scanSets(ctx, side.dataset, side.sets, hashers[0].leaves(), c.env.Budget().Part(2), func(worker, set int, b *datafile.Batch) error {
			file := side.dataset.ProfileOf(b)
			for j, row := range b.Rows {
				id, content := hashers[worker].hash(file, row)
				record := pairing.NewRecord(id, content, uint64(set)<<positionBits|uint64(b.Positions[j]), uint8(i))
				if err := inputs[worker].Add(record); err != nil {
					return err
				}
			}
			c.env.ReportRows("compare", done.Add(int64(len(b.Rows))), 0)
			return nil
		})
		if err != nil {
			return err
		}
	}
	err := pairer.Visit(ctx, func(_ int, group []pairing.Record) error {
		c.markChanges(withoutEqual(group))
		return nil
	})
	for _, set := range slices.Concat(c.sides[before].sets, c.sides[after].sets) {
		set.narrowTo(set.marked)
	}
	return err
}

// withoutEqual takes out of the rows of one id each pair of equal ones from either side.
// It returns the rest in an order that does not depend on their files.
func withoutEqual(group []pairing.Record) []pairing.Record {
	slices.SortFunc(group, func(a, b pairing.Record) int { return cmp.Compare(a.Digest, b.Digest) })
	rest := group[:0]
	for _, record := range group {
		if last := len(rest) - 1; last >= 0 && rest[last].Digest == record.Digest && rest[last].Mark() != record.Mark() {
			rest = rest[:last]
		} else {
			rest = append(rest, record)
		}
	}
	return rest
}

// markChanges takes as many of an id's rows for changed as both sides have. The others were added or removed.
func (c *comparison) markChanges(rows []pairing.Record) {
	var counts [2]int
	for _, row := range rows {
		counts[row.Mark()]++
	}
	pairs := min(counts[before], counts[after])
	toPair := [2]int{pairs, pairs}
	for _, row := range rows {
		set, position := c.sides[row.Mark()].sets[row.Place>>positionBits], int64(row.Place&(1<<positionBits-1))
		paired := toPair[row.Mark()] > 0
		toPair[row.Mark()]--
		if row.Mark() == after || !paired {
			set.marked.set(position)
		}
		if row.Mark() == after && paired {
			set.changed.set(position)
		}
	}
}
