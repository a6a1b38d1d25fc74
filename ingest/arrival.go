package ingest

import (
	"cmp"
	"context"
	"io"
	"sync"

	"github.com/geoberg/geoberg/internal/errgroup"
)

// arrival is a text that is scanned while it is still being unpacked. A compressed
// stream takes only one core, and the others would wait for longer than they then work.
type arrival struct {
	spool     *spool
	start     int64
	stop      context.CancelFunc
	unpacking errgroup.Group

	mu    sync.Mutex
	grown sync.Cond
	size  int64
	ended bool

	// These are set once unpacking has succeeded.
	text *io.SectionReader
	hash contentHash
}

// arrive starts to unpack a text.
func (u *unwrapper) arrive(ctx context.Context, format string, unpacked io.Reader) *arrival {
	a := &arrival{spool: u.spool, start: u.spool.size}
	a.grown.L = &a.mu
	ctx, a.stop = context.WithCancel(ctx)
	a.unpacking.Go(func() (err error) {
		defer a.update(func() { a.size, a.ended = a.spool.size-a.start, true })
		if a.text, err = u.copy(ctx, format, unpacked, func(size int64) { a.update(func() { a.size = size }) }); err == nil {
			a.hash, err = hashText(ctx, a.text)
		}
		return err
	})
	return a
}

func (a *arrival) update(change func()) {
	a.mu.Lock()
	defer a.mu.Unlock()
	change()
	a.grown.Broadcast()
}

// Reach waits for the text up to end. After a fault the text simply ends, and await tells why.
func (a *arrival) Reach(end int64) int64 {
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.size < end && !a.ended {
		a.grown.Wait()
	}
	return min(end, a.size, maxOffset)
}

func (a *arrival) ReadAt(p []byte, offset int64) (int, error) {
	return io.NewSectionReader(a.spool, a.start, a.Reach(offset+int64(len(p)))).ReadAt(p, offset)
}

// await waits for the text's end.
func (a *arrival) await() error { return a.unpacking.Wait() }

// close stops the unpacking, so that the spool can be closed.
func (a *arrival) close() {
	if a != nil {
		a.stop()
		_ = a.await() // Whoever needed the text has seen this.
	}
}

// settleArrivals does, after its scan, what was not possible before a text was whole.
func (b *batch) settleArrivals(ctx context.Context) error {
	for _, c := range b.contents {
		a := c.arrival
		if a == nil {
			continue
		}
		err := a.await()
		if a.close(); err != nil {
			return c.file.failed(err)
		}
		c.text, c.hash, c.arrival = a.text, a.hash, nil
		c.refusal = cmp.Or(tooLarge(c), c.refusal)
		switch err := b.recognise(ctx, []*content{c}); {
		case err != nil:
			return err
		case c.duplicate:
			c.pass.close()
			c.pass, c.refusal = nil, nil
		case c.from > 0 || c.resent:
			return b.scanAll(ctx, []*content{c})
		}
	}
	return nil
}
