package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"
	"sync"
	"time"

	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/io/gocloud/blobfs"
	_ "github.com/apache/iceberg-go/io/gocloud/s3" // registers S3; the program imports GCS and Azure
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"
	"gocloud.dev/blob"
	"gocloud.dev/gcerrors"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/pathname"
)

// bucketStore reaches the buckets that iceberg-go configures. It calls them
// directly, since the library's wrapper binds one context for good, downloads
// on every open and deletes one key at a time.
type bucketStore struct {
	open func(ctx context.Context, bucketURL string) (iceio.IO, error)
	// only, if set, is the URL of the one bucket that the store serves.
	only string
}

// newBuckets opens each bucket once, with Iceberg's storage properties.
func newBuckets(props map[string]string) store {
	var mu sync.Mutex
	buckets := map[string]iceio.IO{}
	return &bucketStore{open: func(ctx context.Context, bucketURL string) (iceio.IO, error) {
		mu.Lock()
		defer mu.Unlock()
		if buckets[bucketURL] == nil {
			bucket, err := iceio.LoadFS(context.WithoutCancel(ctx), props, bucketURL)
			if err != nil {
				return nil, err
			}
			buckets[bucketURL] = bucket
		}
		return buckets[bucketURL], nil
	}}
}

// Vended returns a router that reaches the bucket of a location with the settings and credentials
// that a REST catalog gave for it. It calls open often enough to have them renewed.
func (r *Router) Vended(location string, open func(context.Context) (iceio.IO, error)) *Router {
	var (
		mu     sync.Mutex
		bucket iceio.IO
		asked  time.Time
	)
	home, _ := splitObject(location)
	own := &bucketStore{only: home, open: func(ctx context.Context, _ string) (iceio.IO, error) {
		mu.Lock()
		defer mu.Unlock()
		if time.Since(asked) > time.Minute {
			renewed, err := open(context.WithoutCancel(ctx))
			if err != nil {
				return nil, err
			}
			bucket, asked = renewed, time.Now()
		}
		return bucket, nil
	}}
	vended := *r
	vended.stores = slices.Insert(slices.Clone(r.stores), len(r.stores)-1, store(own))
	return &vended
}

func (s *bucketStore) serves(location string) bool {
	if s.only == "" {
		return true
	}
	bucketURL, _ := splitObject(location)
	return bucketURL == s.only
}

func (s *bucketStore) connect(ctx context.Context, location string) error {
	bucketURL, _ := splitObject(location)
	_, err := s.open(ctx, bucketURL)
	return err
}

func splitObject(location string) (bucketURL, key string) {
	scheme, rest, _ := strings.Cut(location, "://")
	bucket, key, _ := strings.Cut(rest, "/")
	return scheme + "://" + bucket, key
}

// with runs one operation on the bucket of a location and names both in its error.
func (s *bucketStore) with(ctx context.Context, op, location string, do func(bucket *blob.Bucket, key string) error) error {
	bucketURL, key := splitObject(location)
	opened, err := s.open(ctx, bucketURL)
	if err == nil {
		if files, ok := opened.(*blobfs.FileIO); ok {
			err = do(files.Bucket, key)
		} else {
			err = fmt.Errorf("%T is not an object store", opened)
		}
	}
	return objectError(op, location, err)
}

// retrying is with for an operation that may be repeated. The clients repeat a
// request for a few seconds, but not one whose reply breaks off.
func (s *bucketStore) retrying(ctx context.Context, op, location string, do func(bucket *blob.Bucket, key string) error) error {
	return Retry(ctx, IsTransient, func() error { return s.with(ctx, op, location, do) })
}

func objectError(op, location string, err error) error {
	if err == nil {
		return nil
	}
	if gcerrors.Code(err) == gcerrors.NotFound && !strings.Contains(err.Error(), "NoSuchBucket") {
		err = fs.ErrNotExist
	}
	return &fs.PathError{Op: op, Path: location, Err: err}
}

type objectReader struct {
	readRange func(p []byte, offset int64) error
	size      int64
	modTime   time.Time
}

func (r objectReader) Size() int64 { return r.size }

func (r objectReader) ModTime() time.Time { return r.modTime }

func (objectReader) Close() error { return nil }

func (r objectReader) ReadAt(p []byte, offset int64) (int, error) {
	n := int(max(0, min(int64(len(p)), r.size-offset)))
	if n > 0 {
		if err := r.readRange(p[:n], offset); err != nil {
			return 0, err
		}
	}
	if n < len(p) {
		return n, io.EOF
	}
	return n, nil
}

func (s *bucketStore) Open(ctx context.Context, path string) (File, error) {
	file := objectReader{readRange: func(p []byte, offset int64) error {
		return s.retrying(ctx, "read", path, func(bucket *blob.Bucket, key string) error {
			body, err := bucket.NewRangeReader(ctx, key, offset, int64(len(p)), nil)
			if err != nil {
				return err
			}
			_, err = io.ReadFull(body, p)
			return abandon(body, err)
		})
	}}
	err := s.retrying(ctx, "open", path, func(bucket *blob.Bucket, key string) error {
		attributes, err := bucket.Attributes(ctx, key)
		if err == nil {
			file.size, file.modTime = attributes.Size, attributes.ModTime
		}
		return err
	})
	return file, err
}

// binaryObject spares each upload the sniffing of its content type.
func binaryObject() *blob.WriterOptions {
	return &blob.WriterOptions{ContentType: "application/octet-stream"}
}

func (s *bucketStore) Create(ctx context.Context, path string) (file io.WriteCloser, err error) {
	err = s.with(ctx, "create", path, func(bucket *blob.Bucket, key string) error {
		writer, err := bucket.NewWriter(ctx, key, binaryObject())
		if err == nil {
			file = writer
		}
		return err
	})
	return file, err
}

func (s *bucketStore) ReadFile(ctx context.Context, path string) (data []byte, err error) {
	err = s.retrying(ctx, "read", path, func(bucket *blob.Bucket, key string) error {
		data, err = bucket.ReadAll(ctx, key)
		return err
	})
	return data, err
}

func (s *bucketStore) WriteFile(ctx context.Context, path string, data []byte) error {
	return s.retrying(ctx, "write", path, func(bucket *blob.Bucket, key string) error {
		return bucket.WriteAll(ctx, key, data, binaryObject())
	})
}

func (s *bucketStore) List(ctx context.Context, prefix string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		folder := pathname.Join(prefix, "")
		err := s.with(ctx, "list", folder, func(bucket *blob.Bucket, key string) error {
			objects := bucket.List(&blob.ListOptions{Prefix: key})
			for {
				object, err := objects.Next(ctx)
				if err == io.EOF { //nolint:errorlint // A wrapped EOF is a dropped connection, not the listing's end.
					return nil
				}
				if err != nil {
					return err
				}
				found := Object{Path: folder + strings.TrimPrefix(object.Key, key), Size: object.Size, ModTime: object.ModTime}
				if !strings.HasSuffix(object.Key, "/") && !yield(found, nil) {
					return nil
				}
			}
		})
		if err != nil {
			yield(Object{}, err)
		}
	}
}

// maxDeleteBatch is the most keys that S3 deletes in one request.
const maxDeleteBatch = 1000

func (s *bucketStore) Delete(ctx context.Context, paths ...string) error {
	var batches [][]string
	byBucket := map[string][]string{}
	for _, path := range paths {
		bucketURL, _ := splitObject(path)
		byBucket[bucketURL] = append(byBucket[bucketURL], path)
	}
	for _, inBucket := range byBucket {
		batches = slices.AppendSeq(batches, slices.Chunk(inBucket, maxDeleteBatch))
	}
	return parallel.IO(ctx, batches, func(ctx context.Context, _ int, batch []string) error {
		return s.retrying(ctx, "delete", batch[0], func(bucket *blob.Bucket, _ string) error {
			if client := (*s3.Client)(nil); len(batch) > 1 && bucket.As(&client) {
				return deleteBatch(ctx, client, batch)
			}
			return parallel.IO(ctx, batch, func(ctx context.Context, _ int, path string) error {
				_, key := splitObject(path)
				if err := bucket.Delete(ctx, key); gcerrors.Code(err) != gcerrors.NotFound {
					return err
				}
				return nil
			})
		})
	})
}

func deleteBatch(ctx context.Context, client *s3.Client, paths []string) error {
	objects := make([]types.ObjectIdentifier, len(paths))
	for i, path := range paths {
		_, key := splitObject(path)
		objects[i].Key = &key
	}
	bucketURL, _ := splitObject(paths[0])
	_, bucket, _ := strings.Cut(bucketURL, "://")
	reply, err := client.DeleteObjects(ctx, &s3.DeleteObjectsInput{
		Bucket: &bucket,
		Delete: &types.Delete{Objects: objects, Quiet: new(true)},
	})
	if err != nil {
		return err
	}
	for _, failure := range reply.Errors {
		if code := aws.ToString(failure.Code); code != "NoSuchKey" {
			return errors.New(aws.ToString(failure.Key) + ": " + code + ": " + aws.ToString(failure.Message))
		}
	}
	return nil
}

func (s *bucketStore) Names(ctx context.Context, folder, prefix string) (names []string, err error) {
	err = s.with(ctx, "list", pathname.Join(folder, ""), func(bucket *blob.Bucket, key string) error {
		for objects := bucket.List(&blob.ListOptions{Prefix: key + prefix, Delimiter: "/"}); ; {
			object, err := objects.Next(ctx)
			if err == io.EOF { //nolint:errorlint // A wrapped EOF is a dropped connection.
				return nil
			} else if err != nil {
				return err
			}
			names = append(names, strings.TrimPrefix(object.Key, key))
		}
	})
	return names, err
}
