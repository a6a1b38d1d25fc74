package storage

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/storage/bucket"
	_ "github.com/geoberg/geoberg/internal/storage/s3" // The program imports GCS and Azure.
	"github.com/geoberg/geoberg/internal/transport"
)

// objectStore does what all clouds share: retries, credentials that run out, uploads in parts, and fetching ahead.
type objectStore struct {
	// only, if set, is the URL of the one bucket that the store serves.
	only string
	keys *keyring
}

func newObjectStore(props map[string]string) store {
	known, _ := lru.New[string, *clients](64)
	return &objectStore{keys: newKeyring(props, nil, nil, known)}
}

func (s *objectStore) serves(location string) bool {
	bucketURL, _ := splitObject(location)
	return s.only == "" || s.only == bucketURL
}

func (s *objectStore) connect(ctx context.Context, location string) error {
	return s.request(ctx, "open", location, func(bucket.Bucket, string) error { return nil })
}

func splitObject(location string) (bucketURL, key string) {
	scheme, rest, _ := strings.Cut(location, "://")
	name, key, _ := strings.Cut(rest, "/")
	return scheme + "://" + name, key
}

func kindOf(location string) bucket.Kind {
	scheme, _, _ := strings.Cut(location, "://")
	return bucket.Kinds[scheme]
}

// clients opens each bucket once, with one set of Iceberg's storage properties.
type clients struct {
	props  map[string]string
	opened sync.Map
}

func (c *clients) open(ctx context.Context, bucketURL string) (bucket.Bucket, error) {
	scheme, name, _ := strings.Cut(bucketURL, "://")
	kind, known := bucket.Kinds[scheme]
	if !known {
		return nil, fmt.Errorf("geoberg has no store for the scheme %q; use a folder, or one of %s", scheme, strings.Join(slices.Sorted(maps.Keys(bucket.Kinds)), ", "))
	}
	timeout, err := transport.Duration(c.props, transport.TimeoutProperty, transport.DefaultTimeout)
	if err != nil {
		return nil, err
	}
	opening, _ := c.opened.LoadOrStore(bucketURL, sync.OnceValues(func() (bucket.Bucket, error) {
		return kind.Open(context.WithoutCancel(ctx), name, c.props, timeout)
	}))
	client, err := opening.(func() (bucket.Bucket, error))()
	if err != nil {
		c.opened.Delete(bucketURL)
	}
	return client, err
}

// request runs one operation on the bucket of a location, and names both in its error.
// It repeats the operation after a passing failure, and once with fresh credentials.
func (s *objectStore) request(ctx context.Context, op, location string, do func(b bucket.Bucket, key string) error) error {
	bucketURL, key := splitObject(location)
	var refused *grant
	attempt := func() (*grant, error) {
		granted, err := s.keys.current(ctx, refused)
		if err != nil {
			return nil, err
		}
		client, err := granted.open(ctx, bucketURL)
		if err != nil {
			return nil, err
		}
		return granted, do(client, key)
	}
	err := Retry(ctx, IsTransient, func() error {
		granted, err := attempt()
		if refused == nil && s.keys.renew != nil && mayHaveExpired(err) {
			refused = granted
			_, err = attempt()
		}
		return err
	})
	if err == nil {
		return nil
	}
	if failure, ok := errors.AsType[*bucket.Error](err); ok && failure.Meaning == bucket.Missing {
		err = fs.ErrNotExist
	} else if errors.Is(err, fs.ErrNotExist) {
		err = errors.New(err.Error()) // A file of credentials is missing, which says nothing of the object.
	}
	return &fs.PathError{Op: op, Path: location, Err: err}
}

func (s *objectStore) Delete(ctx context.Context, paths ...string) error {
	type batch struct {
		bucketURL string
		keys      []string
	}
	byBucket := map[string][]string{}
	for _, path := range paths {
		cacheOf(ctx).remove(path)
		bucketURL, key := splitObject(path)
		byBucket[bucketURL] = append(byBucket[bucketURL], key)
	}
	var batches []batch
	for bucketURL, all := range byBucket {
		for keys := range slices.Chunk(all, max(kindOf(bucketURL).DeleteBatch, 1)) {
			batches = append(batches, batch{bucketURL, keys})
		}
	}
	return parallel.IO(ctx, batches, func(ctx context.Context, _ int, next batch) error {
		return s.request(ctx, "delete", next.bucketURL+"/"+next.keys[0], func(b bucket.Bucket, _ string) error { return b.Delete(ctx, next.keys) })
	})
}
