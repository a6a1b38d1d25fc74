package storage

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/pathname"
)

// localDisk takes paths literally, as Java and PyIceberg do, and syncs what it
// writes. iceberg-go's own file system does neither.
type localDisk struct{}

func newDisk(map[string]string) store { return localDisk{} }

func (localDisk) serves(location string) bool {
	_, local := pathname.Local(location)
	return local
}

func (localDisk) connect(context.Context, string) error { return nil }

func diskPath(location string) string {
	path, _ := pathname.Local(location)
	return path
}

type localReader struct {
	*os.File
	info fs.FileInfo
}

func (r localReader) Size() int64 { return r.info.Size() }

func (r localReader) ModTime() time.Time { return r.info.ModTime() }

func (localReader) Prefetch([]Range) error { return nil }

func (d localDisk) OpenFixed(ctx context.Context, path string, _ Range) (File, error) {
	return d.Open(ctx, path)
}

func (localDisk) Open(_ context.Context, path string) (File, error) {
	file, err := os.Open(diskPath(path))
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, abandon(file, err)
	}
	return localReader{file, info}, nil
}

// localWriter writes under a hidden name, which Close exchanges for the real one.
type localWriter struct {
	io.Writer
	finish func() error
}

func (w localWriter) Close() error { return w.finish() }

func (localDisk) Create(ctx context.Context, location string) (io.WriteCloser, error) {
	folder, name := filepath.Split(diskPath(location))
	// The name's end stays, as it tells which table the file was for.
	hidden := folder + unfinishedPrefix + rand.Text() + strings.ToValidUTF8(name[max(0, len(name)-64):], "")
	file, err := createWithFolder(hidden)
	if err != nil {
		return nil, err
	}
	return localWriter{writeEagerly(file), func() error {
		err := context.Cause(ctx)
		if err != nil {
			_ = file.Close()
		} else if err = syncAndClose(file); err == nil {
			err = os.Rename(hidden, folder+name)
		}
		if err != nil {
			_ = os.Remove(hidden)
			return err
		}
		return syncFolder(filepath.Clean(folder))
	}}, nil
}

// createWithFolder tries again if expiry removes the folder while that is empty. The bound is for a broken link.
func createWithFolder(path string) (file *os.File, err error) {
	for range 100 {
		if err = makeFolder(filepath.Dir(path)); err == nil {
			file, err = os.Create(path)
		}
		if !errors.Is(err, fs.ErrNotExist) {
			break
		}
	}
	return file, err
}

func (localDisk) ReadFile(_ context.Context, path string) ([]byte, error) {
	return os.ReadFile(diskPath(path))
}

func (d localDisk) WriteFile(ctx context.Context, path string, data []byte) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	file, err := d.Create(ctx, path)
	if err != nil {
		return err
	}
	if _, err := file.Write(data); err != nil {
		cancel()
		return abandon(file, err)
	}
	return file.Close()
}

// unfinishedPrefix starts the name of a local file until it is whole.
const unfinishedPrefix = ".geoberg-unfinished-"

// IsUnfinished reports whether a listed file is still being written, or was
// when its writer was killed. Such a file holds nothing of value.
func IsUnfinished(path string) bool { return strings.HasPrefix(filepath.Base(path), unfinishedPrefix) }

// makeFolder is os.MkdirAll with each new entry synced into its parent.
func makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	parent := filepath.Dir(path)
	if err := makeFolder(parent); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return syncFolder(parent)
}

func syncFolder(path string) error {
	folder, err := os.Open(path)
	if err != nil {
		return err
	}
	return syncAndClose(folder)
}

func syncAndClose(file *os.File) error {
	if err := file.Sync(); err != nil {
		return abandon(file, err)
	}
	return file.Close()
}

func (localDisk) List(ctx context.Context, prefix string, except ...string) iter.Seq2[Object, error] {
	return func(yield func(Object, error) bool) {
		// With the trailing slash, the walk enters a root that is a link.
		root := filepath.Clean(diskPath(prefix)) + "/"
		err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
			var info fs.FileInfo
			if err == nil && !entry.IsDir() {
				info, err = entry.Info()
			}
			switch {
			case errors.Is(err, fs.ErrNotExist):
				return nil
			case err != nil:
				return err
			case info == nil && slices.Contains(except, pathname.Join(prefix, strings.TrimPrefix(path, root))):
				return fs.SkipDir
			case info == nil:
				return ctx.Err()
			}
			location := pathname.Join(prefix, strings.TrimPrefix(path, root))
			if !yield(Object{location, info.Size(), info.ModTime(), info.Mode()&fs.ModeSymlink != 0}, nil) {
				return fs.SkipAll
			}
			return nil
		})
		if err != nil {
			yield(Object{}, err)
		}
	}
}

func (localDisk) Delete(ctx context.Context, paths ...string) error {
	return parallel.IO(ctx, paths, func(_ context.Context, _ int, path string) error {
		if err := os.Remove(diskPath(path)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}

func (localDisk) Names(_ context.Context, location, prefix string) ([]string, error) {
	folder, err := os.Open(diskPath(location))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	return slices.DeleteFunc(names, func(name string) bool { return !strings.HasPrefix(name, prefix) }), err
}

// CreateEmpty makes a local file and its folder, as writable as the umask allows. It leaves alone a file that
// exists, and makes only the folder where the file system has no hard links.
func CreateEmpty(path string) error {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	// Closing a descriptor would drop this process's locks on the file, so the file is closed before it gets its name.
	empty := filepath.Join(filepath.Dir(path), unfinishedPrefix+rand.Text())
	if err := os.WriteFile(empty, nil, 0o666); err != nil {
		return err
	}
	_ = os.Link(empty, path)
	return os.Remove(empty)
}
