package pairing

import (
	"context"
	"math/bits"
	"slices"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/scratch"
)

// grouper is one worker's buffers.
type grouper struct {
	read           []byte
	records, group []Record
	// slots and earlier hold indexes of records, plus one: each id's latest, and the one before each record.
	slots, earlier []int32
}

// bytesToGroup is what a grouper needs for each record of a part.
const bytesToGroup = 64

// Visit passes on the records of each id, in no fixed order, once all inputs have ended.
// The group is reused after the call. Workers are numbered below parallel.Workers.
func (p *Pairer) Visit(ctx context.Context, visit func(worker int, group []Record) error) error {
	for _, in := range p.inputs {
		if len(in.pending) > 0 {
			if err := in.flush(); err != nil {
				return err
			}
		}
		in.pending = nil
	}
	each := (p.held+p.size)/recordSize/parts*bytesToGroup + 1
	groupers := make([]grouper, max(min(int64(parallel.Workers()), p.budget.Bytes/2/each), 1))
	return parallel.Each(ctx, parts, len(groupers), func(_ context.Context, worker, part int) error {
		g := &groupers[worker]
		if err := g.load(p, part); err != nil {
			return err
		}
		g.link()
		for _, latest := range g.slots {
			if latest == 0 {
				continue
			}
			g.group = g.group[:0]
			for i := latest; i != 0; i = g.earlier[i-1] {
				g.group = append(g.group, g.records[i-1])
			}
			if err := visit(worker, g.group); err != nil {
				return err
			}
		}
		return nil
	})
}

func (g *grouper) load(p *Pairer, part int) error {
	g.records = g.records[:0]
	for _, r := range p.runs {
		from, to := int(r.starts[part])*recordSize, int(r.starts[part+1])*recordSize
		var encoded []byte
		if r.memory != nil {
			encoded = r.memory[from:to]
		} else {
			g.read = slices.Grow(g.read[:0], to-from)[:to-from]
			if _, err := p.file.ReadAt(g.read, r.offset+int64(from)); err != nil {
				return err
			}
			encoded = g.read
		}
		g.records = append(g.records, scratch.As[Record](encoded)...)
	}
	return nil
}

// link chains the records of each id from a slot of an open hash table.
func (g *grouper) link() {
	n := len(g.records)
	size := n + n/2 + 1
	g.slots, g.earlier = slices.Grow(g.slots[:0], size)[:size], slices.Grow(g.earlier[:0], n)[:n]
	clear(g.slots)
	for i, record := range g.records {
		slot, _ := bits.Mul64(record.high, uint64(size))
		for g.slots[slot] != 0 && !g.records[g.slots[slot]-1].hasIDOf(record) {
			if slot++; slot == uint64(size) {
				slot = 0
			}
		}
		g.earlier[i], g.slots[slot] = g.slots[slot], int32(i+1)
	}
}
