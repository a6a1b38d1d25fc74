package source

import (
	"context"
	"io"
	"sync"

	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/feature"
)

// arrival is a text that is scanned before its hash is known.
type arrival interface {
	feature.Bytes
	// Size is 0 while it is not known.
	Size() int64
	await() (*io.SectionReader, Hash, error)
	close()
}

// stream is a text that is scanned while it is still being unpacked. A compressed
// stream takes only one core, and the others would wait for longer than they then work.
type stream struct {
	spool     *Spool
	start     int64
	stop      context.CancelFunc
	unpacking errgroup.Group

	mu    sync.Mutex
	grown sync.Cond
	size  int64
	ended bool

	// These are set once unpacking has succeeded.
	text *io.SectionReader
	hash Hash
}

// startStream starts to unpack a text.
func (u *unwrapper) startStream(ctx context.Context, packing string, unpacked io.Reader) *stream {
	s := &stream{spool: u.spool, start: u.spool.size}
	s.grown.L = &s.mu
	ctx, s.stop = context.WithCancel(ctx)
	s.unpacking.Go(func() (err error) {
		defer s.update(func() { s.size, s.ended = s.spool.size-s.start, true })
		if s.text, err = u.copy(ctx, packing, unpacked, func(size int64) { s.update(func() { s.size = size }) }); err == nil {
			s.hash, err = u.set.hashOf(ctx, s.text)
		}
		return err
	})
	return s
}

func (s *stream) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.grown.Broadcast()
}

// Reach waits for the text up to end. After a fault the text simply ends, and await tells why.
func (s *stream) Reach(end int64) int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	for s.size < end && !s.ended {
		s.grown.Wait()
	}
	return min(end, s.size, MaxSize)
}

func (s *stream) ReadAt(p []byte, offset int64) (int, error) {
	return io.NewSectionReader(s.spool, s.start, s.Reach(offset+int64(len(p)))).ReadAt(p, offset)
}

func (s *stream) Size() int64 { return 0 }

// await waits for the text's end.
func (s *stream) await() (*io.SectionReader, Hash, error) {
	err := s.unpacking.Wait()
	return s.text, s.hash, err
}

// close stops the unpacking, so that the spool can be closed.
func (s *stream) close() {
	s.stop()
	_ = s.unpacking.Wait() // Whoever needed the text has seen this.
}
