package datafile

import (
	"context"

	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/storage"
)

const (
	// remoteSplit is worth a request of its own. A file up to this size takes one, besides that for its footer.
	remoteSplit = 4 << 20
	// maxFetchers is how many splits of a scan may wait for an object store at once.
	maxFetchers = 32
)

// fetched is a split whose bytes are in the job's cache. They count against the scan's window until it is released.
type fetched struct {
	*split
	release func()
}

// readAhead reads splits in an object store. Fetchers keep up to a window of bytes
// ready, and the workers take the splits in the order in which they arrive.
func (s *scan) readAhead(ctx context.Context, splits []split, window, splitSize int64, workers []scanWorker) error {
	group, ctx := errgroup.WithContext(ctx)
	room, ready := scratch.NewAllowance(window), make(chan fetched)
	group.Go(func() error {
		defer close(ready)
		fetchers := max(maxFetchers, parallel.Workers())
		if s.wholeUpTo > 0 || s.opts.Lookup != nil {
			// Whole files and Bloom filters arrive before their size can be claimed.
			fetchers = min(fetchers, max(int(window/splitSize), 2))
		}
		return parallel.Each(ctx, len(splits), fetchers, func(_ context.Context, _, i int) error {
			// The file's reads outlive this call, so they take the scan's context.
			next, err := s.fetch(ctx, &splits[i], room, window)
			if err != nil {
				return err
			}
			select {
			case ready <- next:
				return nil
			case <-ctx.Done():
				return ctx.Err()
			}
		})
	})
	for worker := range workers {
		group.Go(func() error {
			for next := range ready {
				if err := s.readSplit(ctx, next.split, worker, &workers[worker]); err != nil {
					return err
				}
				next.release()
			}
			return nil
		})
	}
	return group.Wait()
}

// fetch leaves a file's own errors in the split, for the worker to report.
func (s *scan) fetch(ctx context.Context, sp *split, room *scratch.Allowance, window int64) (fetched, error) {
	var ranges []storage.Range
	var bytes int64
	if s.choose(ctx, sp); sp.err == nil {
		ranges, bytes = joined(sp.file.parquet.RangesToRead(sp.groups, s.opts.Only, s.opts.Verify))
	}
	if len(ranges) > 1 && sp.file.file.Size <= remoteSplit {
		ranges = []storage.Range{{From: ranges[0].From, To: ranges[len(ranges)-1].To}}
		bytes = ranges[0].Len()
	}
	// A row group that is larger than the window is streamed.
	if bytes == 0 || bytes > window {
		return fetched{sp, func() {}}, nil
	}
	release, err := room.Claim(ctx, bytes)
	if err == nil {
		sp.err = sp.file.parquet.prefetch(ranges)
	}
	return fetched{sp, release}, err
}

func joined(wanted []parquetrow.Range) ([]storage.Range, int64) {
	ranges := make([]storage.Range, len(wanted))
	for i, r := range wanted {
		ranges[i] = storage.Range(r)
	}
	return storage.Join(ranges)
}

func (p *openFile) prefetch(ranges []storage.Range) error {
	if err := p.stream.Prefetch(ranges); err != nil {
		return parquetrow.StorageError(p.entry.Path, err)
	}
	return nil
}
