package datafile

import (
	"bufio"
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/sortkeys"
)

// A run is spilled in key order and indexed in blocks. No merge follows: all
// blocks of a lane are ranked by their first key and cut into stretches that fit
// in memory, and each stretch is then arranged as if it were the whole lane.

// blockSize trades the index's memory against the rows that two stretches both read.
const blockSize = 64 << 10

type block struct {
	file        *os.File
	offset      int64
	size, rows  int32
	first, last sortkeys.Key
	rank        int32
}

// spillFile has no name, so a crash leaves nothing behind.
type spillFile struct {
	once sync.Once
	file *os.File
	err  error
	size atomic.Int64
}

func (s *spillFile) open(dir string) error {
	s.once.Do(func() { s.file, s.err = scratch.TempFile(dir, "spill") })
	return s.err
}

func (s *spillFile) close() {
	if s.file != nil {
		_ = s.file.Close() // Its content is no longer wanted.
	}
}

func (w *Writer) spill(buffer *rowBuffer, to *spillFile) error {
	if len(buffer.lanes) == 0 {
		return nil
	}
	err := to.open(w.env.SpillDir)
	if err == nil {
		err = w.writeRun(buffer, to)
	}
	if err != nil {
		return fmt.Errorf("spill rows to %s: %w; free space there, choose another --spill-dir or raise --memory", cmp.Or(w.env.SpillDir, os.TempDir()), err)
	}
	return nil
}

func (w *Writer) writeRun(buffer *rowBuffer, to *spillFile) error {
	var total int64
	for _, chunk := range buffer.chunks {
		total += int64(len(chunk))
	}
	offset := to.size.Add(total) - total
	out := bufio.NewWriterSize(io.NewOffsetWriter(to.file, offset), 512<<10)
	var keyed []sortkeys.Keyed
	var sorted []record
	for _, buffered := range buffer.lanes {
		keyed, sorted = resize(keyed, len(buffered.records)), resize(sorted, len(buffered.records))
		w.eachHead(buffered.records, func(i int, r record) { keyed[i] = sortkeys.Keyed{Key: w.keyOf(buffered.lane, r), Row: int32(i)} })
		sortkeys.Sort(keyed)
		for i, k := range keyed {
			sorted[i] = buffered.records[k.Row]
		}
		var blocks []block
		for first, run := range fetching(sorted, int(buffered.bytes)/len(sorted)) {
			for i, r := range run {
				data, key := r.bytes(), keyed[first+i].Key
				if len(blocks) == 0 || int(blocks[len(blocks)-1].size)+len(data) > blockSize {
					blocks = append(blocks, block{file: to.file, offset: offset, first: key})
				}
				last := &blocks[len(blocks)-1]
				last.size, last.rows, last.last = last.size+int32(len(data)), last.rows+1, key
				offset += int64(len(data))
				if _, err := out.Write(data); err != nil {
					return err
				}
			}
		}
		w.mu.Lock()
		shared := buffered.lane
		shared.blocks = append(shared.blocks, blocks...)
		shared.rows, shared.bytes = shared.rows+int64(len(keyed)), shared.bytes+buffered.bytes
		w.mu.Unlock()
	}
	return out.Flush()
}

// eachHead visits records on all cores, for work that reads only their boxes.
func (w *Writer) eachHead(records []record, visit func(i int, r record)) {
	bytes := maxFetched
	if f := w.dataset; f.MinX != nil {
		bytes = max(f.MinX.slot, f.MinY.slot, f.MaxX.slot, f.MaxY.slot) + 1 + f.MinX.physical.width
	}
	parallel.Ranges(len(records), func(from, to int) {
		for first, run := range fetching(records[from:to], bytes) {
			for i, r := range run {
				visit(from+first+i, r)
			}
		}
	})
}

func (w *Writer) keyOf(l *lane, r record) sortkeys.Key {
	if l.sorted != nil {
		return sortkeys.Key{Hi: r.tag()}
	}
	return w.order.Key(l.spatial.Box(r.row()))
}

// cut is a place in a lane's order. The rank of a row's block breaks ties, so
// that even rows of one key can be cut apart.
type cut struct {
	key  sortkeys.Key
	rank int32
}

func (c cut) before(o cut) bool {
	return cmp.Or(c.key.Compare(o.key), cmp.Compare(c.rank, o.rank)) < 0
}

// stretch is the rows from one cut up to the next.
type stretch struct {
	// blocks hold those rows. The ones that straddle a cut hold others too.
	blocks   []block
	from, to cut
	memory   int64
}

func (b block) memory() int64 { return int64(b.size) + int64(b.rows)*rowOverhead }

// stretches cuts a lane into equal parts of at most about the given memory.
func stretches(blocks []block, memory int64) []stretch {
	slices.SortStableFunc(blocks, func(a, b block) int { return a.first.Compare(b.first) })
	var total int64
	for _, b := range blocks {
		total += b.memory()
	}
	each := total/((total+memory-1)/memory) + 1
	var all []stretch
	var filled int64
	for i, b := range blocks {
		b.rank = int32(i)
		if start := (cut{b.first, b.rank}); i == 0 || filled >= each || filled+b.memory() > memory+blockSize {
			next := stretch{from: start}
			if i > 0 {
				previous := &all[len(all)-1]
				previous.to = start
				for _, open := range previous.blocks {
					if !(cut{open.last, open.rank}).before(start) {
						next.blocks, next.memory = append(next.blocks, open), next.memory+open.memory()
					}
				}
			}
			all, filled = append(all, next), 0
		}
		current := &all[len(all)-1]
		current.blocks, current.memory, filled = append(current.blocks, b), current.memory+b.memory(), filled+b.memory()
	}
	all[len(all)-1].to = cut{sortkeys.LastKey, int32(len(blocks))}
	return all
}

// load reads a stretch into memory of its size.
func (w *Writer) load(ctx context.Context, l *lane, s stretch, memory []byte) ([]record, error) {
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
			return !(cut{key, b.rank}).before(s.from) && (cut{key, b.rank}).before(s.to)
		}
		whole := holds(b.first) && holds(b.last)
		for n := firstRows[i]; len(data) > 0; n++ {
			r := recordAt(data)
			data = data[len(r.bytes()):]
			if whole || holds(w.keyOf(l, r)) {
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

// discard frees the blocks that no later stretch needs, so that the files being written can take their place.
func (s stretch) discard() {
	blocks := slices.DeleteFunc(slices.Clone(s.blocks), func(b block) bool { return !(cut{b.last, b.rank}).before(s.to) })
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

func (s stretch) size() (bytes int) {
	for _, b := range s.blocks {
		bytes += int(b.size)
	}
	return bytes
}
