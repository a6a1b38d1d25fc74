package storage

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/storage/bucket"
)

// ErrReplaced is the error for an object that another writer replaced after it was opened.
var ErrReplaced = errors.New("it was replaced while it was read")

// maxRequest is the most bytes that one request reads. One connection moves far less than a network can.
const maxRequest = 8 << 20

// objectReader makes a request for each read.
type objectReader struct {
	ctx   context.Context
	store *objectStore
	path  string
	about bucket.Object
}

func (r *objectReader) Size() int64 { return r.about.Size }

func (r *objectReader) ModTime() time.Time { return r.about.ModTime }

func (*objectReader) Close() error { return nil }

func (*objectReader) Prefetch([]Range) error { return nil }

func (r *objectReader) ReadAt(p []byte, offset int64) (int, error) {
	return r.readWithin(p, offset, r.fetch)
}

// readWithin is io.ReaderAt's contract, over a read that must lie in the file.
func (r *objectReader) readWithin(p []byte, offset int64, read func([]byte, int64) error) (int, error) {
	if offset < 0 {
		return 0, fmt.Errorf("read %s: the offset %d is negative", r.path, offset)
	}
	n := int(max(0, min(int64(len(p)), r.about.Size-offset)))
	if n > 0 {
		if err := read(p[:n], offset); err != nil {
			return 0, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

// fetch reads in equal pieces, side by side.
func (r *objectReader) fetch(p []byte, offset int64) error {
	pieces := make([]struct{}, (len(p)+maxRequest-1)/maxRequest)
	return parallel.IO(r.ctx, pieces, func(ctx context.Context, i int, _ struct{}) error {
		from, to := i*len(p)/len(pieces), (i+1)*len(p)/len(pieces)
		return r.store.request(ctx, "read", r.path, func(b bucket.Bucket, key string) error {
			reply, err := get(ctx, b, key, offset+int64(from), int64(to-from))
			if hasStatus(err, http.StatusRequestedRangeNotSatisfiable) {
				return ErrReplaced
			} else if err != nil {
				return err
			}
			defer reply.Body.Close()
			if reply.ContentRange != "" && reply.Size != r.about.Size || reply.Version != "" && r.about.Version != "" && bareTag(reply.Version) != bareTag(r.about.Version) {
				return ErrReplaced
			}
			_, err = io.ReadFull(reply.Body, p[from:to])
			return err
		})
	})
}

// bareTag is an ETag without the marks that proxies add and drop.
func bareTag(tag string) string { return strings.Trim(strings.TrimPrefix(tag, "W/"), `"`) }

// get checks that a reply starts where it should, and gives it the size of the whole object.
func get(ctx context.Context, b bucket.Bucket, key string, offset, length int64) (*bucket.Download, error) {
	reply, err := b.Get(ctx, key, offset, length)
	if err != nil {
		return nil, err
	}
	var first, last int64
	if reply.ContentRange != "" {
		_, err = fmt.Sscanf(reply.ContentRange, "bytes %d-%d/%d", &first, &last, &reply.Size)
	}
	if err != nil || first != offset {
		return nil, abandon(reply.Body, fmt.Errorf("the server was asked for bytes from %d, and sent the range %q", offset, reply.ContentRange))
	}
	return reply, nil
}

func (s *objectStore) stat(ctx context.Context, path string) (about bucket.Object, err error) {
	err = s.request(ctx, "open", path, func(b bucket.Bucket, key string) (err error) {
		about, err = b.Stat(ctx, key)
		return err
	})
	return about, err
}

func (s *objectStore) Open(ctx context.Context, path string) (File, error) {
	about, err := s.stat(ctx, path)
	if err != nil {
		return nil, err
	}
	return &objectReader{ctx, s, path, about}, nil
}

func (s *objectStore) ReadFile(ctx context.Context, path string) (data []byte, err error) {
	if data = cacheOf(ctx).metadata(path); data != nil {
		return data, nil
	}
	err = s.request(ctx, "read", path, func(b bucket.Bucket, key string) error {
		reply, err := b.Get(ctx, key, 0, 0)
		if err != nil {
			return err
		}
		defer reply.Body.Close()
		all := bytes.NewBuffer(make([]byte, 0, min(max(reply.Size, 0), maxRequest)+bytes.MinRead))
		_, err = all.ReadFrom(reply.Body)
		data = all.Bytes()
		return err
	})
	if err != nil {
		return nil, err
	}
	cacheOf(ctx).keepMetadata(path, data)
	return data, nil
}

func (s *objectStore) OpenFixed(ctx context.Context, path string, tail Range) (File, error) {
	ctx, _ = Caching(ctx, 4*maxRequest)
	kept := cacheOf(ctx)
	if known := kept.object(path); known != nil {
		return &cachedReader{objectReader{ctx, s, path, known.about}, kept, known}, nil
	}
	var about bucket.Object
	var data []byte
	err := s.request(ctx, "read", path, func(b bucket.Bucket, key string) error {
		reply, err := get(ctx, b, key, tail.From, max(tail.To-tail.From, 1))
		if hasStatus(err, http.StatusRequestedRangeNotSatisfiable) {
			about, err = b.Stat(ctx, key) // It is shorter than the caller thinks.
			return err
		} else if err != nil {
			return err
		}
		defer reply.Body.Close()
		if reply.ContentRange == "" {
			about, err = b.Stat(ctx, key) // Only a range states the size for sure.
			return err
		}
		about, data = reply.Object, make([]byte, max(min(tail.To, reply.Size)-tail.From, 0))
		_, err = io.ReadFull(reply.Body, data)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &cachedReader{objectReader{ctx, s, path, about}, kept, kept.add(path, about, tail.From, data)}, nil
}
