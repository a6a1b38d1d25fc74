package addfiles

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/geoparquet"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/storage"
)

// file is one to add.
type file struct {
	Path           string
	Size, modified int64
	// text is what the ledger knows it by.
	text  ledger.Text
	store storage.Storage
	// doubtful is set for a file that a folder has under a name with no extension.
	doubtful bool
	// duplicate is set for a file that is known without reading it.
	duplicate bool

	rows    int64
	offsets []int64
	fields  []iceberg.NestedField
	stated  map[string]spatial.Stated
}

// identity is equal for all spellings of a location.
func identity(location string) string {
	location = pathname.Real(location)
	if _, rest, _ := strings.Cut(location, "://"); pathname.IsURL(location) {
		return "//" + rest
	}
	return location
}

// find lists the files under some paths, in the order of their names.
func (r *run) find(ctx context.Context, paths []string) (files []*file, err error) {
	for _, root := range paths {
		store, err := r.cat.Storage(ctx, root)
		if err != nil {
			return nil, err
		}
		found, err := r.findIn(ctx, store, root)
		if err != nil {
			return nil, err
		} else if len(found) == 0 {
			return nil, fmt.Errorf("%s is no file, and no folder with Parquet files", root)
		}
		for _, f := range found {
			// The table must go on reading this very file when a link is changed.
			if _, local := pathname.Local(f.Path); local {
				if f.Path = pathname.Real(f.Path); !strings.ContainsAny(f.Path, "#?") {
					f.Path = "file://" + f.Path
				}
			}
			if err := r.env.Folders.Check(strings.TrimPrefix(f.Path, "file://")); err != nil {
				return nil, err
			}
		}
		files = append(files, found...)
	}
	slices.SortStableFunc(files, func(a, b *file) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

func (r *run) findIn(ctx context.Context, store storage.Storage, root string) (files []*file, err error) {
	if local, ok := pathname.Local(root); ok {
		info, err := os.Stat(local)
		if err != nil {
			return nil, err
		} else if info.Mode().IsRegular() {
			return []*file{{Path: root, store: store}}, nil
		}
	} else if object, err := store.Open(ctx, root); err == nil && object.Size() > 0 {
		return []*file{{Path: root, store: store}}, object.Close()
	} else if err == nil {
		_ = object.Close() // It marks a folder.
	} else if !errors.Is(err, fs.ErrNotExist) && !strings.HasSuffix(root, "/") {
		return nil, err
	}
	for object, err := range store.List(ctx, root) {
		if err != nil {
			return nil, err
		}
		parts, extension := strings.Split(strings.TrimPrefix(object.Path, root), "/"), strings.ToLower(path.Ext(object.Path))
		switch {
		case slices.ContainsFunc(parts, isHidden):
		case slices.Contains(geoparquet.Format.Extensions, extension), extension == "" && object.Size > 0 && !object.Link:
			files = append(files, &file{Path: object.Path, store: store, doubtful: extension == ""})
		default:
			r.env.Log.Info("passing over a file that is not named as Parquet", "file", object.Path)
			r.result.Skipped++
		}
	}
	return files, nil
}

// isHidden also covers Spark's _metadata, but no partition folder.
func isHidden(name string) bool {
	return pathname.IsHidden(name) || strings.HasPrefix(name, "_") && !strings.Contains(name, "=")
}

// newOnes reads the files' footers, and leaves out those that would add nothing.
func (r *run) newOnes(ctx context.Context, files []*file, known *record) (fresh []*file, err error) {
	r.env.Report(job.Progress{Stage: "reading files", Total: int64(len(files)), Unit: job.Files})
	err = parallel.Each(ctx, len(files), datafile.FooterReaders(), func(ctx context.Context, _, i int) error { return files[i].read(ctx, known) })
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		switch {
		case f.duplicate, f.rows > 0 && known.hashes[f.text.Hashes[0]]:
			r.result.Duplicates++
		case f.rows == 0:
			r.result.Skipped++
		default:
			fresh, known.hashes[f.text.Hashes[0]] = append(fresh, f), true
		}
	}
	return fresh, nil
}

func (f *file) read(ctx context.Context, known *record) error {
	stream, err := f.store.Open(ctx, f.Path)
	if err != nil {
		return err
	}
	defer stream.Close()
	f.Size, f.modified = stream.Size(), stream.ModTime().UnixNano()
	if f.duplicate, err = known.has(f); f.duplicate || err != nil {
		return err
	}
	var head [4]byte
	if _, err := stream.ReadAt(head[:], 0); f.doubtful && (err == nil || errors.Is(err, io.EOF)) && string(head[:]) != "PAR1" {
		return nil
	}
	if err := f.readFooter(stream); err != nil {
		return err
	}
	return f.measure(ctx, io.NewSectionReader(stream, 0, f.Size))
}

func (f *file) readFooter(stream storage.File) error {
	p, err := parquetrow.OpenFooter(parquetrow.NewSource(f.Path, stream, f.Size))
	if fault.ClassOf(err) == fault.Corrupt {
		return notTheTables(fmt.Errorf("%w. Copy it again, or if it has another format, load it with `geoberg ingest`", err))
	} else if err != nil {
		return err
	}
	if f.rows = p.Rows(); f.rows != p.Footer().NumRows {
		err = errors.New("its footer miscounts its rows, so some engines would skip them")
	} else if f.stated, err = spatial.StatedBy(p); err == nil {
		f.fields, err = p.OwnFields()
	}
	if err != nil {
		return fmt.Errorf("%s: %w; load it with `geoberg ingest`, which converts it", f.Path, err)
	}
	for _, group := range p.Groups() {
		f.offsets = append(f.offsets, p.GroupOffset(group))
	}
	if !slices.IsSorted(f.offsets) {
		f.offsets = nil
	}
	return nil
}

// notTheTables keeps the damage of a file that is not yet the table's from halting the table.
func notTheTables(err error) error {
	if fault.ClassOf(err) == fault.Corrupt {
		return fault.Errorf(fault.Failed, "%w", err)
	}
	return err
}
