package source

import (
	"bufio"
	"context"
	"errors"
	"io"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
)

// gzipReader reads joined members, and passes over the zeros with which tapes and some uploads pad them, as gzip does.
type gzipReader struct {
	member *gzip.Reader
	packed *bufio.Reader
}

func newGzipReader(packed *bufio.Reader) (*gzipReader, error) {
	member, err := gzip.NewReader(packed)
	return &gzipReader{member, packed}, err
}

func (g *gzipReader) Read(p []byte) (int, error) {
	g.member.Multistream(false)
	n, err := g.member.Read(p)
	if !errors.Is(err, io.EOF) {
		return n, err
	}
	for {
		if next, err := g.packed.Peek(1); err != nil {
			return n, err
		} else if next[0] != 0 {
			return n, g.member.Reset(g.packed)
		}
		_, _ = g.packed.Discard(1) // It is in the buffer.
	}
}

// usualWindow is the most that zstd uses without --long or --ultra.
const usualWindow = 8 << 20

// unzstd unpacks a stream with a large window apart from all other work, which would need the same memory.
func (u *unwrapper) unzstd(ctx context.Context, l layer, head []byte, packed io.Reader) error {
	var frame zstd.Header
	large := frame.Decode(head) == nil && (frame.WindowSize > usualWindow || frame.SingleSegment && frame.FrameContentSize > usualWindow)
	env := u.set.Env
	if large {
		var err error
		if env, err = env.Widest("a large zstd window"); err != nil {
			return err
		}
	}
	// Without concurrency it starts no goroutine, and so needs no Close.
	unpacked, err := zstd.NewReader(packed, zstd.WithDecoderMaxWindow(uint64(max(env.Memory/2, usualWindow))), zstd.WithDecoderConcurrency(1))
	if err != nil {
		return err
	}
	if !large {
		return u.descend(ctx, l, "zstd", unpacked)
	}
	err = func() (err error) {
		u.set.largeWindow.Lock()
		defer u.set.largeWindow.Unlock()
		l.SectionReader, err = u.copy(ctx, "zstd", unpacked, u.report)
		return err
	}()
	if err != nil {
		return err
	}
	return u.unwrap(ctx, l)
}
