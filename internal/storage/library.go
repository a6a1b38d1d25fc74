package storage

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"net/url"

	iceio "github.com/apache/iceberg-go/io"
)

func init() {
	for _, scheme := range []string{"s3", "s3a", "s3n", "oss", "gs", "abfs", "abfss", "wasb", "wasbs"} {
		iceio.Register(scheme, func(ctx context.Context, _ *url.URL, props map[string]string) (iceio.IO, error) {
			return libraryFiles{ctx, New(props, nil)}, nil
		})
	}
}

// libraryFiles is how iceberg-go's catalogs read and write metadata files in an object store.
type libraryFiles struct {
	ctx   context.Context
	store *Router
}

// PropertiesOf returns the storage properties of a table that iceberg-go has loaded.
func PropertiesOf(ctx context.Context, open func(context.Context) (iceio.IO, error)) (map[string]string, error) {
	files, err := open(ctx)
	if ours, ok := files.(libraryFiles); ok {
		return ours.store.props, nil
	}
	return nil, err
}

// Vended is Renewing for a table that iceberg-go has loaded.
func (r *Router) Vended(location string, open func(context.Context) (iceio.IO, error)) *Router {
	renew := func(ctx context.Context) (map[string]string, error) { return PropertiesOf(ctx, open) }
	props, _ := renew(context.Background())
	return r.Renewing(location, props, renew)
}

func (f libraryFiles) ReadFile(name string) ([]byte, error) { return f.store.ReadFile(f.ctx, name) }

func (f libraryFiles) WriteFile(name string, data []byte) error {
	return f.store.WriteFile(f.ctx, name, data)
}

func (f libraryFiles) Remove(name string) error { return f.store.Delete(f.ctx, name) }

func (f libraryFiles) Open(name string) (iceio.File, error) {
	data, err := f.ReadFile(name)
	return libraryReader{bytes.NewReader(data)}, err
}

func (f libraryFiles) Create(name string) (iceio.FileWriter, error) {
	file, err := f.store.Create(f.ctx, name)
	return libraryWriter{file}, err
}

type libraryReader struct{ *bytes.Reader }

func (libraryReader) Close() error { return nil }

func (libraryReader) Stat() (fs.FileInfo, error) { return nil, errors.ErrUnsupported }

type libraryWriter struct{ io.WriteCloser }

func (w libraryWriter) ReadFrom(r io.Reader) (int64, error) { return io.Copy(w.WriteCloser, r) }
