package lake

import (
	"context"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/pathname"
)

// Storage reads and writes files by their location in table metadata. Paths are
// literal, never URL-decoded. A missing file gives an error that is fs.ErrNotExist.
type Storage interface {
	// Open opens a file for concurrent reads, which end when ctx does.
	Open(ctx context.Context, path string) (ReadFile, error)
	// Create starts a file, which appears whole and durable when Close returns nil.
	// After a failed write, or once ctx has ended, Close leaves no file.
	Create(ctx context.Context, path string) (io.WriteCloser, error)
	ReadFile(ctx context.Context, path string) ([]byte, error)
	// WriteFile replaces a file atomically and durably.
	WriteFile(ctx context.Context, path string, data []byte) error
	// List yields the files at any depth under a folder, spelled with that
	// prefix. It follows no link below the folder. A missing folder is empty.
	List(ctx context.Context, prefix string) iter.Seq2[Object, error]
	// Delete removes files in parallel. A missing file is no error.
	Delete(ctx context.Context, paths ...string) error
}

// ReadFile is an open file.
type ReadFile interface {
	io.ReaderAt
	io.Closer
	Size() int64
	ModTime() time.Time
}

// Object is one file of a listing.
type Object struct {
	Path    string
	Size    int64
	ModTime time.Time
	// Link marks a symbolic link, which may lead to a file or a folder.
	Link bool
}

// Call names one call to storage or the catalog. Op is open, read, create,
// write, close, read-file, write-file, list, delete, or one of catalog-load,
// catalog-create, catalog-list and catalog-commit, whose Path is a table's name.
type Call struct{ Op, Path string }

// Interceptor runs a call by invoking do, from any goroutine. It lets a test
// fail a call before or after its effect, or let another writer in first.
type Interceptor func(call Call, do func() error) error

// run makes a call and classes its error.
func (intercept Interceptor) run(op, path string, do func() error) error {
	if intercept == nil {
		return classify(do())
	}
	return classify(intercept(Call{op, path}, do))
}

// LocalPath returns the file-system path of a local location.
func LocalPath(location string) (path string, ok bool) { return pathname.Local(location) }

// join appends to a location. path.Join would fold the slashes of its scheme.
func join(location string, parts ...string) string {
	return strings.Join(append([]string{strings.TrimRight(location, "/")}, parts...), "/")
}

// router sends each call to the local disk or an object store.
type router struct {
	objects   *objectStore
	intercept Interceptor
}

func (r router) at(path string) Storage {
	if _, local := LocalPath(path); local {
		return localDisk{}
	}
	return r.objects
}

func (r router) Open(ctx context.Context, path string) (ReadFile, error) {
	var file ReadFile
	err := r.intercept.run("open", path, func() (err error) {
		file, err = r.at(path).Open(ctx, path)
		return err
	})
	if err != nil {
		return nil, abandon(file, err)
	}
	return routedReader{file, path, r.intercept}, nil
}

func (r router) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	var file io.WriteCloser
	err := r.intercept.run("create", path, func() (err error) {
		file, err = r.at(path).Create(ctx, path)
		return err
	})
	if err != nil {
		cancel(err)
		return nil, abandon(file, err)
	}
	return routedWriter{file, path, r.intercept, cancel}, nil
}

// abandon releases a file, if there is one, on the way out with err.
func abandon(file io.Closer, err error) error {
	if file != nil {
		_ = file.Close()
	}
	return err
}

func (r router) ReadFile(ctx context.Context, path string) (data []byte, err error) {
	err = r.intercept.run("read-file", path, func() (err error) {
		data, err = r.at(path).ReadFile(ctx, path)
		return err
	})
	return data, err
}

func (r router) WriteFile(ctx context.Context, path string, data []byte) error {
	return r.intercept.run("write-file", path, func() error { return r.at(path).WriteFile(ctx, path, data) })
}

func (r router) List(ctx context.Context, prefix string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		more := true
		err := r.intercept.run("list", prefix, func() error {
			for object, err := range r.at(prefix).List(ctx, prefix) {
				if err != nil {
					return err
				}
				if more = yield(object, nil); !more {
					break
				}
			}
			return nil
		})
		if err != nil && more {
			yield(Object{}, fmt.Errorf("list %s: %w", prefix, err))
		}
	}
}

func (r router) Delete(ctx context.Context, paths ...string) error {
	for store, paths := range groupBy(paths, r.at) {
		if err := r.intercept.run("delete", paths[0], func() error { return store.Delete(ctx, paths...) }); err != nil {
			return err
		}
	}
	return nil
}

func groupBy[K comparable, V any](values []V, key func(V) K) map[K][]V {
	groups := map[K][]V{}
	for _, value := range values {
		k := key(value)
		groups[k] = append(groups[k], value)
	}
	return groups
}

type routedReader struct {
	ReadFile
	path      string
	intercept Interceptor
}

func (r routedReader) ReadAt(p []byte, offset int64) (n int, err error) {
	err = r.intercept.run("read", r.path, func() (err error) {
		n, err = r.ReadFile.ReadAt(p, offset)
		return err
	})
	return n, err
}

type routedWriter struct {
	file      io.WriteCloser
	path      string
	intercept Interceptor
	cancel    context.CancelCauseFunc
}

func (w routedWriter) Write(p []byte) (n int, err error) {
	err = w.intercept.run("write", w.path, func() (err error) {
		n, err = w.file.Write(p)
		return err
	})
	if err != nil {
		w.cancel(err)
	}
	return n, err
}

func (w routedWriter) Close() error {
	open := w.file
	err := w.intercept.run("close", w.path, func() error {
		open = nil
		return w.file.Close()
	})
	w.cancel(err)
	return abandon(open, err)
}
