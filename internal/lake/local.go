package lake

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

// localDisk takes paths literally, as Java and PyIceberg do, and syncs what it
// writes. iceberg-go's own file system does neither.
type localDisk struct{}

func diskPath(location string) string {
	path, _ := LocalPath(location)
	return path
}

type localReader struct {
	*os.File
	size int64
}

func (r localReader) Size() int64 { return r.size }

func (localDisk) Open(_ context.Context, path string) (ReadFile, error) {
	file, err := os.Open(diskPath(path))
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, abandon(file, err)
	}
	return localReader{file, info.Size()}, nil
}

type localWriter struct{ file *os.File }

func (w localWriter) Write(p []byte) (int, error) { return w.file.Write(p) }

func (w localWriter) Close() error {
	if err := syncAndClose(w.file); err != nil {
		return err
	}
	return syncFolder(filepath.Dir(w.file.Name()))
}

func (localDisk) Create(_ context.Context, path string) (io.WriteCloser, error) {
	file, err := createFile(diskPath(path))
	if err != nil {
		return nil, err
	}
	return localWriter{file}, nil
}

func (localDisk) ReadFile(_ context.Context, path string) ([]byte, error) {
	return os.ReadFile(diskPath(path))
}

func (localDisk) WriteFile(_ context.Context, location string, data []byte) error {
	path := diskPath(location)
	folder := filepath.Dir(path)
	file, err := createFile(filepath.Join(folder, unfinishedPrefix+rand.Text()))
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if closeErr := syncAndClose(file); err == nil {
		err = closeErr
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	return syncFolder(folder)
}

// unfinishedPrefix starts the name of a file that WriteFile has yet to rename.
const unfinishedPrefix = ".geoberg-unfinished-"

// IsUnfinished reports whether a listed file is one that WriteFile is writing
// or was killed in. Such a file holds nothing of value.
func IsUnfinished(path string) bool { return strings.HasPrefix(filepath.Base(path), unfinishedPrefix) }

func createFile(path string) (*os.File, error) {
	if err := makeFolder(filepath.Dir(path)); err != nil {
		return nil, err
	}
	return os.Create(path)
}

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

func (localDisk) List(ctx context.Context, prefix string) iter.Seq2[Object, error] {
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
			case info == nil:
				return ctx.Err()
			}
			location := join(prefix, strings.TrimPrefix(path, root))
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
	return InParallel(ctx, paths, func(_ context.Context, _ int, path string) error {
		if err := os.Remove(diskPath(path)); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return nil
	})
}
