package storage

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/geoberg/geoberg/internal/parallel"
)

// Range is the bytes of a file from one offset up to another.
type Range struct{ From, To int64 }

// Len is the number of bytes.
func (r Range) Len() int64 { return r.To - r.From }

// Tail is the last bytes of a file of some size.
func Tail(size, bytes int64) Range { return Range{max(size-bytes, 0), size} }

// maxGap is about what a connection moves in the time that a request waits for its first byte.
const maxGap = 1 << 20

// Join sorts ranges, and joins those whose gap costs less to read than another request. It also returns their bytes.
func Join(ranges []Range) (joined []Range, bytes int64) {
	slices.SortFunc(ranges, func(a, b Range) int { return cmp.Compare(a.From, b.From) })
	for _, r := range ranges {
		if last := len(joined) - 1; last >= 0 && r.From <= joined[last].To+maxGap {
			joined[last].To = max(joined[last].To, r.To)
		} else {
			joined = append(joined, r)
		}
	}
	for _, r := range joined {
		bytes += r.Len()
	}
	return joined, bytes
}

// cachedReader reads through a job's cache.
type cachedReader struct {
	objectReader
	cache  *cache
	object *cachedObject
}

func (r *cachedReader) ReadAt(p []byte, offset int64) (int, error) {
	return r.readWithin(p, offset, func(p []byte, offset int64) error {
		return r.load(Range{offset, offset + int64(len(p))}, p)
	})
}

func (r *cachedReader) Prefetch(ranges []Range) error {
	return parallel.IO(r.ctx, ranges, func(_ context.Context, _ int, wanted Range) error {
		return r.load(Range{max(wanted.From, 0), min(wanted.To, r.Size())}, nil)
	})
}

// load fetches what the cache lacks of a range, and copies the range to p unless that is nil.
func (r *cachedReader) load(wanted Range, p []byte) error {
	if p != nil && wanted.Len() > r.cache.size/2 {
		return r.fetch(p, wanted.From)
	}
	for at := wanted.From; at < wanted.To; {
		e, fill := r.cache.find(r.object, Range{at, wanted.To}, p != nil)
		if fill {
			r.fill(e)
		}
		select {
		case <-e.ready:
		case <-r.ctx.Done():
			return r.ctx.Err()
		}
		if errors.Is(e.err, errAbandoned) {
			continue
		} else if e.err != nil {
			return e.err
		}
		if p != nil {
			copy(p[at-wanted.From:], e.data[at-e.From:])
		}
		at = e.To
	}
	return nil
}

// errAbandoned has those who wait for an extent fetch it themselves, as its first reader has gone.
var errAbandoned = errors.New("abandoned")

func (r *cachedReader) fill(e *extent) {
	e.err = errAbandoned
	defer func() {
		if e.err != nil {
			r.cache.forget(e)
		}
		close(e.ready)
	}()
	if r.ctx.Err() == nil {
		data := make([]byte, e.Len())
		if err := r.fetch(data, e.From); err == nil {
			e.data, e.err = data, nil
		} else if r.ctx.Err() == nil {
			e.err = err
		}
	}
}
