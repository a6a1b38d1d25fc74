package spillsort

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/sortkeys"
)

// A run is spilled in key order and indexed in blocks. No merge follows: all
// blocks of a bin are ranked by their first key and cut into ranges that fit
// in memory, and the caller then arranges each as if it were the whole bin.

// blockSize trades the index's memory against the rows that two ranges both read.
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

func (s *Sorter) spill(buffer *rowBuffer, to *spillFile) error {
	if len(buffer.bins) == 0 {
		return nil
	}
	err := to.open(s.budget.Dir)
	if err == nil {
		err = s.writeRun(buffer, to)
	}
	if err != nil {
		return fmt.Errorf("spill rows to %s: %w; free space there, choose another --spill-dir or raise --memory", cmp.Or(s.budget.Dir, os.TempDir()), err)
	}
	return nil
}

func (s *Sorter) writeRun(buffer *rowBuffer, to *spillFile) error {
	var total int64
	for _, slab := range buffer.slabs {
		total += int64(len(slab))
	}
	offset := to.size.Add(total) - total
	out := bufio.NewWriterSize(io.NewOffsetWriter(to.file, offset), 512<<10)
	var keyed []sortkeys.Keyed
	var sorted []record
	for _, buffered := range buffer.bins {
		keyed, sorted = scratch.Resize(keyed, len(buffered.records)), scratch.Resize(sorted, len(buffered.records))
		s.eachHead(buffered.records, func(i int, tag uint64, row parquetrow.Row) {
			keyed[i] = sortkeys.Keyed{Key: buffered.bin.key(tag, row), Row: int32(i)}
		})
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
		s.mu.Lock()
		shared := buffered.bin
		shared.blocks = append(shared.blocks, blocks...)
		shared.Rows, shared.Bytes = shared.Rows+int64(len(keyed)), shared.Bytes+buffered.bytes
		s.mu.Unlock()
	}
	return out.Flush()
}
