package storage

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"maps"
	"slices"

	"github.com/geoberg/geoberg/internal/pathname"
)

// store is one kind of storage.
type store interface {
	Storage
	serves(location string) bool
	// connect fails if the settings cannot reach a location. It need not exist.
	connect(ctx context.Context, location string) error
}

// stores make each kind of storage from Iceberg's properties. A location goes to the first that serves it.
var stores = []func(props map[string]string) store{
	newDisk,
	newObjectStore, // serves every location, so it stays last
}

// Router is the Storage that sends each call to the store of its location, and classes its error.
type Router struct {
	stores    []store
	props     map[string]string
	intercept Interceptor
}

// New takes Iceberg's storage properties, such as s3.endpoint. It connects to nothing. The interceptor may be nil.
func New(props map[string]string, intercept Interceptor) *Router {
	r := &Router{props: maps.Clone(props), intercept: intercept}
	for _, newStore := range stores {
		r.stores = append(r.stores, newStore(r.props))
	}
	return r
}

// propertyPrefixes tell storage properties from a catalog's, whose token no other process needs.
var propertyPrefixes = []string{"s3.", "client.", "gcs.", "adls.", "glue.region", "rest.signing-region"}

// Properties returns those with which another process can reach the same storage. They may hold credentials.
func (r *Router) Properties() map[string]string {
	props := maps.Clone(r.props)
	maps.DeleteFunc(props, func(key, _ string) bool {
		return !hasAnyPrefix(key, propertyPrefixes)
	})
	return props
}

func (r *Router) at(location string) store {
	return r.stores[slices.IndexFunc(r.stores, func(s store) bool { return s.serves(location) })]
}

// Connect fails if no store knows the scheme of a location, or if its settings are wrong.
func (r *Router) Connect(ctx context.Context, location string) error {
	return r.at(location).connect(ctx, location)
}

// Open implements Storage.
func (r *Router) Open(ctx context.Context, path string) (File, error) {
	return r.open(path, func() (File, error) { return r.at(path).Open(ctx, path) })
}

// OpenFixed implements Storage.
func (r *Router) OpenFixed(ctx context.Context, path string, tail Range) (File, error) {
	return r.open(path, func() (File, error) { return r.at(path).OpenFixed(ctx, path, tail) })
}

func (r *Router) open(path string, open func() (File, error)) (File, error) {
	var file File
	err := r.intercept.Run("open", path, func() (err error) {
		file, err = open()
		return err
	})
	if err != nil {
		return nil, abandon(file, err)
	}
	return routedReader{file, path, r.intercept}, nil
}

// Create implements Storage.
func (r *Router) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	var file io.WriteCloser
	err := r.intercept.Run("create", path, func() (err error) {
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

// ReadFile implements Storage.
func (r *Router) ReadFile(ctx context.Context, path string) (data []byte, err error) {
	err = r.intercept.Run("read-file", path, func() (err error) {
		data, err = r.at(path).ReadFile(ctx, path)
		return err
	})
	return data, err
}

// WriteFile implements Storage.
func (r *Router) WriteFile(ctx context.Context, path string, data []byte) error {
	return r.intercept.Run("write-file", path, func() error { return r.at(path).WriteFile(ctx, path, data) })
}

// List implements Storage.
func (r *Router) List(ctx context.Context, prefix string, except ...string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		more := true
		err := r.intercept.Run("list", prefix, func() error {
			for object, err := range r.at(prefix).List(ctx, prefix, except...) {
				if err != nil {
					return err
				}
				if more = yield(object, nil); !more {
					break
				}
			}
			return nil
		})
		// An object store has named the folder already.
		if failure, ok := errors.AsType[*fs.PathError](err); err != nil && (!ok || failure.Op != "list") {
			err = fmt.Errorf("list %s: %w", prefix, err)
		}
		if err != nil && more {
			yield(Object{}, err)
		}
	}
}

// Names implements Storage.
func (r *Router) Names(ctx context.Context, folder, prefix string) (names []string, err error) {
	err = r.intercept.Run("list", pathname.Join(folder, prefix), func() (err error) {
		names, err = r.at(folder).Names(ctx, folder, prefix)
		return err
	})
	return names, err
}

// Delete implements Storage.
func (r *Router) Delete(ctx context.Context, paths ...string) error {
	byStore := map[store][]string{}
	for _, path := range paths {
		at := r.at(path)
		byStore[at] = append(byStore[at], path)
	}
	for store, paths := range byStore {
		if err := r.intercept.Run("delete", paths[0], func() error { return store.Delete(ctx, paths...) }); err != nil {
			return err
		}
	}
	return nil
}

type routedReader struct {
	File
	path      string
	intercept Interceptor
}

func (r routedReader) ReadAt(p []byte, offset int64) (n int, err error) {
	err = r.intercept.Run("read", r.path, func() (err error) {
		n, err = r.File.ReadAt(p, offset)
		return err
	})
	return n, err
}

func (r routedReader) Prefetch(ranges []Range) error { return classify(r.File.Prefetch(ranges)) }

type routedWriter struct {
	file      io.WriteCloser
	path      string
	intercept Interceptor
	cancel    context.CancelCauseFunc
}

func (w routedWriter) Write(p []byte) (n int, err error) {
	err = w.intercept.Run("write", w.path, func() (err error) {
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
	err := w.intercept.Run("close", w.path, func() error {
		open = nil
		return w.file.Close()
	})
	w.cancel(err)
	return abandon(open, err)
}
