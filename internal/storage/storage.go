// Package storage reads, writes, lists and deletes files on the local disk and in object stores.
// What it writes appears whole or not at all, and is durable once it has appeared.
package storage

import (
	"context"
	"io"
	"iter"
	"time"
)

// Storage reads and writes files by their location in table metadata. Paths are
// literal, never URL-decoded. A missing file gives an error that is fs.ErrNotExist.
type Storage interface {
	// Open opens a file for concurrent reads, which end when ctx does.
	Open(ctx context.Context, path string) (File, error)
	// OpenFixed is Open for a file that never changes, and whose last bytes, as far as the caller knows its size, are
	// read first. An object store gives those in the same request, and what it gives stays in the cache of ctx.
	OpenFixed(ctx context.Context, path string, tail Range) (File, error)
	// Create starts a file, which appears whole and durable when Close returns nil.
	// After a failed write, or once ctx has ended, Close leaves no file.
	Create(ctx context.Context, path string) (io.WriteCloser, error)
	ReadFile(ctx context.Context, path string) ([]byte, error)
	// WriteFile replaces a file atomically and durably.
	WriteFile(ctx context.Context, path string, data []byte) error
	// List yields the files at any depth under a folder, spelled with that
	// prefix. It follows no link below the folder. A missing folder is empty.
	// What lies in the excepted folders costs nothing.
	List(ctx context.Context, prefix string, except ...string) iter.Seq2[Object, error]
	// Names returns the names in one folder that start with a prefix. It costs far less
	// than List: a disk is not asked for sizes, and an object store does the choosing.
	Names(ctx context.Context, folder, prefix string) ([]string, error)
	// Delete removes files in parallel. A missing file is no error.
	Delete(ctx context.Context, paths ...string) error
}

// File is an open file.
type File interface {
	io.ReaderAt
	io.Closer
	Size() int64
	ModTime() time.Time
	// Prefetch brings ranges of a fixed file in an object store into the cache. For any other file it does nothing.
	Prefetch(ranges []Range) error
}

// Object is one file of a listing.
type Object struct {
	Path    string
	Size    int64
	ModTime time.Time
	// Link marks a symbolic link, which may lead to a file or a folder.
	Link bool
}

// Discard deletes files that nothing names, also on a cancelled context.
// It may fail quietly: what it leaves is garbage that expiry finds.
func Discard(ctx context.Context, store Storage, paths ...string) {
	ctx, cancel := WithGrace(ctx)
	defer cancel()
	_ = store.Delete(ctx, paths...)
}

// WithGrace gives a short step a minute, or ten seconds from when its job is cancelled.
func WithGrace(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, release := Outlast(ctx, 10*time.Second)
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	return ctx, func() { cancel(); release() }
}

// Outlast returns a context that ends some time after another.
func Outlast(ctx context.Context, extra time.Duration) (context.Context, context.CancelFunc) {
	longer, cancel := context.WithCancel(context.WithoutCancel(ctx))
	stop := context.AfterFunc(ctx, func() { time.AfterFunc(extra, cancel) })
	return longer, func() { stop(); cancel() }
}
