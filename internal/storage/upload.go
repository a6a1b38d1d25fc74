package storage

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/storage/bucket"
)

const (
	// partSize is the least that S3 takes. It doubles after each partsOfOneSize, as S3 takes 10,000 parts.
	partSize       = 5 << 20
	partsOfOneSize = 1000
	// An upload always has the memory for some parts on their way. It borrows that for more from its job's cache.
	ownParts, maxParts = 2, 8
	// abortGrace is how long a cancelled upload may take to clear itself away.
	abortGrace = 5 * time.Second
)

func (s *objectStore) WriteFile(ctx context.Context, path string, data []byte) error {
	err := s.request(ctx, "write", path, func(b bucket.Bucket, key string) error { return b.Put(ctx, key, data) })
	if err == nil {
		cacheOf(ctx).keepMetadata(path, data)
	}
	return err
}

func (s *objectStore) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	if err := s.connect(ctx, path); err != nil {
		return nil, err
	}
	u := &upload{store: s, path: path, free: make(chan []byte, maxParts+1)}
	u.ctx, u.fail = context.WithCancelCause(ctx)
	u.begin = sync.OnceValue(func() error {
		// Without its id, an upload that the server has begun could not be aborted.
		ctx, cancel := Outlast(u.ctx, abortGrace)
		defer cancel()
		return s.request(ctx, "write", path, func(b bucket.Bucket, key string) (err error) {
			u.id, err = b.Begin(ctx, key)
			return err
		})
	})
	return u, nil
}

// upload writes a small object in one request, and a large one in parts while its writer goes on.
type upload struct {
	store *objectStore
	path  string
	ctx   context.Context
	fail  context.CancelCauseFunc
	begin func() error
	id    string

	pending []byte
	parts   []*bucket.Part
	size    int64
	sending sync.WaitGroup
	// free has the buffers of the parts that have been sent.
	free chan []byte
	// borrowed counts the buffers that the cache has lent.
	borrowed int
}

func (u *upload) Write(p []byte) (int, error) {
	for rest := p; len(rest) > 0; {
		// A full part waits for one more byte, since GCS must be told which part is the last.
		room := partSize<<(len(u.parts)/partsOfOneSize) - len(u.pending)
		if len(u.parts) == 0 {
			room += ownParts * partSize // What fits in the upload's memory takes one request.
		}
		if room == 0 {
			u.flush()
		}
		if u.ctx.Err() != nil {
			return 0, context.Cause(u.ctx)
		}
		n := min(room, len(rest))
		if need := len(u.pending) + n; need > cap(u.pending) {
			u.pending = append(make([]byte, 0, min(4*need, len(u.pending)+room)), u.pending...)
		}
		u.pending, rest = append(u.pending, rest[:n]...), rest[n:]
	}
	return len(p), nil
}

// flush sends what is pending. The first time, that buffer is cut into those of the parts.
func (u *upload) flush() {
	if len(u.parts) == 0 {
		for part := range slices.Chunk(u.pending, partSize) {
			u.send(part, false)
		}
	} else {
		u.send(u.pending, false)
	}
	u.pending = u.nextBuffer()
}

// nextBuffer waits for a part to arrive, unless there is memory for another.
func (u *upload) nextBuffer() []byte {
	if len(u.free) == 0 && u.borrowed < maxParts-ownParts && cacheOf(u.ctx).lend(partSize) {
		u.borrowed++
		return make([]byte, 0, partSize)
	}
	return <-u.free
}

func (u *upload) send(data []byte, last bool) {
	if kindOf(u.path).PartsInOrder {
		u.sending.Wait()
	}
	part := &bucket.Part{Number: len(u.parts) + 1, Offset: u.size, Size: int64(len(data)), Last: last}
	u.parts, u.size = append(u.parts, part), u.size+part.Size
	u.sending.Go(func() {
		defer func() { u.free <- data[:0] }()
		err := errgroup.Catch(func() error {
			if err := u.begin(); err != nil {
				return err
			}
			return u.store.request(u.ctx, "write", u.path, func(b bucket.Bucket, key string) error { return b.PutPart(u.ctx, key, u.id, part, data) })
		})
		if err != nil {
			u.fail(err)
		}
	})
}

func (u *upload) Close() error {
	defer u.fail(fs.ErrClosed)
	if len(u.parts) == 0 {
		if err := context.Cause(u.ctx); err != nil {
			return err
		}
		return u.store.WriteFile(u.ctx, u.path, u.pending)
	}
	if u.ctx.Err() == nil {
		u.send(u.pending, true)
	}
	u.sending.Wait()
	cacheOf(u.ctx).lend(-int64(u.borrowed) * partSize)
	u.borrowed = 0
	err := context.Cause(u.ctx)
	if err == nil {
		err = u.complete()
	}
	if err != nil && u.id != "" {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(u.ctx), abortGrace)
		defer cancel()
		_ = u.store.request(ctx, "abort", u.path, func(b bucket.Bucket, key string) error { return b.Abort(ctx, key, u.id) })
	}
	return err
}

func (u *upload) complete() error {
	attempts := 0
	return u.store.request(u.ctx, "write", u.path, func(b bucket.Bucket, key string) error {
		attempts++
		err := b.Complete(u.ctx, key, u.id, u.parts)
		// The upload is gone if an attempt whose reply was lost has completed it.
		if attempts > 1 && hasStatus(err, http.StatusNotFound) {
			if about, statErr := b.Stat(u.ctx, key); statErr == nil && about.Size == u.size {
				return nil
			}
		}
		return err
	})
}
