package spillsort

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/sortkeys"
)

// boundary is a place in a bin's order. The rank of a row's block breaks ties, so
// that even rows of one key can be cut apart.
type boundary struct {
	key  sortkeys.Key
	rank int32
}

func (at boundary) before(o boundary) bool {
	return cmp.Or(at.key.Compare(o.key), cmp.Compare(at.rank, o.rank)) < 0
}

// spilledRange is the rows from one boundary up to the next.
type spilledRange struct {
	// blocks hold those rows. The ones that straddle a boundary hold others too.
	blocks   []block
	from, to boundary
	memory   int64
}

func (b block) memory() int64 { return int64(b.size) + int64(b.rows)*rowOverhead }

// cutIntoRanges cuts a bin into equal parts of at most about the given memory.
func cutIntoRanges(blocks []block, memory int64) []spilledRange {
	slices.SortStableFunc(blocks, func(a, b block) int { return a.first.Compare(b.first) })
	var total int64
	for _, b := range blocks {
		total += b.memory()
	}
	each := total/((total+memory-1)/memory) + 1
	var all []spilledRange
	var filled int64
	for i, b := range blocks {
		b.rank = int32(i)
		if start := (boundary{b.first, b.rank}); i == 0 || filled >= each || filled+b.memory() > memory+blockSize {
			next := spilledRange{from: start}
			if i > 0 {
				previous := &all[len(all)-1]
				previous.to = start
				for _, open := range previous.blocks {
					if !(boundary{open.last, open.rank}).before(start) {
						next.blocks, next.memory = append(next.blocks, open), next.memory+open.memory()
					}
				}
			}
			all, filled = append(all, next), 0
		}
		current := &all[len(all)-1]
		current.blocks, current.memory, filled = append(current.blocks, b), current.memory+b.memory(), filled+b.memory()
	}
	all[len(all)-1].to = boundary{sortkeys.LastKey, int32(len(blocks))}
	return all
}

// load reads a range into memory of its size.
func (bin *Bin) load(ctx context.Context, s spilledRange, memory []byte) ([]record, error) {
	offsets, firstRows := make([]int, len(s.blocks)+1), make([]int, len(s.blocks)+1)
	for i, b := range s.blocks {
		offsets[i+1], firstRows[i+1] = offsets[i]+int(b.size), firstRows[i]+int(b.rows)
	}
	records := make([]record, firstRows[len(s.blocks)])
	err := parallel.Each(ctx, len(s.blocks), parallel.Workers(), func(_ context.Context, _, i int) error {
		b, data := s.blocks[i], memory[offsets[i]:offsets[i+1]]
		if _, err := b.file.ReadAt(data, b.offset); err != nil {
			return fmt.Errorf("read spilled rows back: %w", err)
		}
		holds := func(key sortkeys.Key) bool {
			return !(boundary{key, b.rank}).before(s.from) && (boundary{key, b.rank}).before(s.to)
		}
		whole := holds(b.first) && holds(b.last)
		for n := firstRows[i]; len(data) > 0; n++ {
			r := recordAt(data)
			data = data[len(r.bytes()):]
			if whole || holds(bin.key(r.tag(), r.row())) {
				records[n] = r
			}
		}
		return nil
	})
	if err == nil {
		s.discard()
	}
	return slices.DeleteFunc(records, func(r record) bool { return r == 0 }), err
}

// discard frees the blocks that no later range needs, so that the files being written can take their place.
func (s spilledRange) discard() {
	blocks := slices.DeleteFunc(slices.Clone(s.blocks), func(b block) bool { return !(boundary{b.last, b.rank}).before(s.to) })
	slices.SortFunc(blocks, func(a, b block) int {
		return cmp.Or(cmp.Compare(a.file.Name(), b.file.Name()), cmp.Compare(a.offset, b.offset))
	})
	for len(blocks) > 0 {
		first, end := blocks[0], blocks[0].offset
		for ; len(blocks) > 0 && blocks[0].file == first.file && blocks[0].offset == end; blocks = blocks[1:] {
			end += int64(blocks[0].size)
		}
		if end-first.offset >= minHole {
			scratch.PunchHole(first.file, first.offset, end-first.offset)
		}
	}
}

// minHole is the least space that is worth a call to free.
const minHole = 1 << 20

func (s spilledRange) size() (bytes int) {
	for _, b := range s.blocks {
		bytes += int(b.size)
	}
	return bytes
}
