package parquetrow

import (
	"errors"

	"github.com/geoberg/geoberg/internal/scratch"
)

type byteRange struct{ from, to int64 }

func (p *File) chunkRange(group, column int) byteRange {
	chunk := p.meta.RowGroups[group].Columns[column].MetaData
	from := chunk.DataPageOffset
	if dictionary := chunk.GetDictionaryPageOffset(); dictionary > 0 && (dictionary < from || from == 0) {
		from = dictionary
	}
	return byteRange{from, from + chunk.TotalCompressedSize}
}

// readRange is where a chunk's pages may lie. Before PARQUET-816, Java left the dictionary's header out of its size.
func (p *File) readRange(group, column int) byteRange {
	const dictionaryHeader = 100
	r := p.chunkRange(group, column)
	if p.seal == nil {
		r.to = min(r.to+dictionaryHeader, p.source.Size())
	}
	return r
}

// Range is the bytes of a file from one offset up to another.
type Range struct{ From, To int64 }

// RangesToRead lists the bytes that a Reader needs for the wanted leaves of some row groups.
func (p *File) RangesToRead(groups []int, wanted []*Leaf, verify bool) (ranges []Range) {
	_, columns := p.project(wanted)
	if verify {
		columns = upTo(p.meta.Schema.NumColumns())
	}
	for _, group := range groups {
		for _, column := range columns {
			r := p.readRange(group, column)
			if ranges = p.appendRange(ranges, r.from, r.to); verify {
				ranges = p.appendFilter(ranges, group, column)
			}
		}
		if verify && group == 0 {
			ranges = p.appendRange(ranges, 0, int64(len(magic)))
		}
	}
	return ranges
}

// RangesToRead lists the Bloom filters that RulesOut needs for some row groups.
func (l *Lookup) RangesToRead(p *File, groups []int) (ranges []Range) {
	if l == nil || len(l.hashes) > maxProbes || p.sources[l.leaf.Index].missing {
		return nil
	}
	for _, group := range groups {
		ranges = p.appendFilter(ranges, group, p.sources[l.leaf.Index].column)
	}
	return ranges
}

func (p *File) appendFilter(ranges []Range, group, column int) []Range {
	meta := p.meta.RowGroups[group].Columns[column].MetaData
	if p.seal == nil {
		return ranges
	}
	return p.appendRange(ranges, meta.GetBloomFilterOffset(), meta.GetBloomFilterOffset()+int64(meta.GetBloomFilterLength()))
}

// appendRange passes over a range that cannot be. The read reports it.
func (p *File) appendRange(ranges []Range, from, to int64) []Range {
	if from < 0 || to <= from || to > p.source.Size() {
		return ranges
	}
	return append(ranges, Range{from, to})
}

const (
	// A gap is read along with its neighbours when that is cheaper than another request.
	maxGap = 256 << 10
	// Larger reads are streamed, a buffer for each column.
	maxPrefetch     = 24 << 20
	minStreamBuffer = 16 << 10
	maxStreamBuffer = 1 << 20
)

// prefetched holds ranges of a file that were fetched in a few large requests.
type prefetched struct {
	*File
	ranges []byteRange
	data   []byte
	memory *pageMemory
	// streamBuffer is how much a column reads at once, where the ranges lack it.
	streamBuffer int
}

// prefetch prepares to read some columns of some row groups. It may use buf.
func (p *File) prefetch(groups, columns []int, buf []byte, pages *pageMemory) (*prefetched, error) {
	view := &prefetched{File: p, memory: pages, streamBuffer: max(min(maxStreamBuffer, maxPrefetch/4/max(len(columns), 1)), minStreamBuffer)}
	var total int64
	for _, group := range groups {
		if p.meta.RowGroups[group].NumRows == 0 {
			continue
		}
		for _, column := range columns {
			if r := p.chunkRange(group, column); r.from < 0 || r.to < r.from || r.to > p.source.Size() {
				return nil, errors.New("a column lies outside the file")
			}
			r := p.readRange(group, column)
			if n := len(view.ranges); n > 0 && r.from >= view.ranges[n-1].from && r.from <= view.ranges[n-1].to+maxGap {
				last := &view.ranges[n-1]
				total += max(r.to-last.to, 0)
				last.to = max(last.to, r.to)
			} else {
				view.ranges = append(view.ranges, r)
				total += r.to - r.from
			}
		}
	}
	if total > maxPrefetch {
		view.ranges, total = nil, 0
	}
	view.data = scratch.Resize(buf, int(total))
	free := view.data
	for _, r := range view.ranges {
		if err := p.readFull(free[:r.to-r.from], r.from); err != nil {
			return nil, err
		}
		free = free[r.to-r.from:]
	}
	return view, nil
}

// held returns the bytes of a range, or nil if they were not fetched.
func (v *prefetched) held(wanted byteRange) []byte {
	data := v.data
	for _, r := range v.ranges {
		if wanted.from >= r.from && wanted.from <= wanted.to && wanted.to <= r.to {
			return data[wanted.from-r.from : wanted.to-r.from]
		}
		data = data[r.to-r.from:]
	}
	return nil
}
