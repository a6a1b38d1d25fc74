package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
)

const (
	archiveFolder = "archive"
	refusedFolder = "refused"
	reasonSuffix  = ".reason.txt"

	// patience is how many times longer than others a drop that looks unfinished is left alone.
	patience = 5
)

func (r *run) settleTime() time.Duration {
	if r.opts.Settle != nil {
		return time.Duration(*r.opts.Settle)
	}
	return job.DefaultSettle
}

// age counts a time in the future as one in the past, so that a wrong clock cannot hold a drop back for long.
func age(f *file) time.Duration { return time.Since(f.modified).Abs() }

// mayBeUnfinished is never true of objects, which appear whole.
func (r *run) mayBeUnfinished(f *file) bool {
	return !job.IsURL(f.path) && age(f) < patience*r.settleTime()
}

func asLocation(folder string) string {
	if local, ok := lake.LocalPath(folder); ok {
		return filepath.Clean(local)
	}
	return strings.TrimSuffix(folder, "/")
}

func (r *run) drop() string { return asLocation(r.opts.Drop) }

func (r *run) archive() string { return asLocation(cmp.Or(r.opts.Archive, r.drop()+"/"+archiveFolder)) }

// dropFiles returns the drops that have settled, oldest first, since the last occurrence of an id wins an upsert.
func (r *run) dropFiles(ctx context.Context) ([]*file, error) {
	if r.archive() == r.drop() {
		return nil, job.Errorf(job.Usage, "the archive cannot be the drop folder itself")
	}
	files, err := r.list(ctx, r.drop(), []string{r.archive(), r.drop() + "/" + archiveFolder, r.drop() + "/" + refusedFolder})
	if err != nil {
		return nil, fmt.Errorf("list the drop folder: %w", err)
	}
	slices.SortStableFunc(files, func(a, b *file) int { return a.modified.Compare(b.modified) })
	return slices.DeleteFunc(files, func(f *file) bool {
		young := !job.IsURL(f.path) && age(f) < r.settleTime()
		if young {
			r.record(job.SourceResult{Source: f.path, Status: job.Waiting, Reason: "it may still be being written"})
		}
		return young
	}), nil
}

// clearDrops archives the drops that were loaded, now or before, and sets the refused ones aside.
func (r *run) clearDrops(ctx context.Context, files []*file) error {
	changed, err := r.changedFiles(ctx, files)
	if err != nil {
		return err
	}
	failures := make([]error, len(files))
	today := time.Now().UTC().Format(time.DateOnly)
	// One drop that cannot be moved must not hold the others back.
	_ = parallel.Each(ctx, len(files), 4*parallel.Workers(), func(ctx context.Context, _, i int) error {
		f := files[i]
		relative := strings.TrimPrefix(f.path, r.drop()+"/")
		switch refused := r.drop() + "/" + refusedFolder + "/" + relative; {
		case f.status == job.Waiting:
		case changed[f] && f.status == job.Loaded && f.wasAppendedTo(ctx):
			// Left in place it would be loaded again, and in the archive its end would be lost.
			reason := fmt.Sprintf("it grew after its first %d bytes were loaded; drop only the rest again", f.size)
			r.env.Log.Warn("set a drop aside", "file", f.path, "reason", reason)
			failures[i] = r.move(ctx, f, refused, reason)
		case changed[f]:
		case f.status == job.Refused:
			failures[i] = r.move(ctx, f, refused, f.reason)
		case r.opts.DeleteLoaded && !slices.ContainsFunc(f.contents, func(c *content) bool { return c.status == job.Skipped }):
			failures[i] = r.move(ctx, f, "", "")
		default:
			failures[i] = r.move(ctx, f, r.archive()+"/"+today+"/"+relative, "")
		}
		return nil
	})
	if err := cmp.Or(failures...); err != nil {
		return fmt.Errorf("clear the drop folder: %w. What was loaded will not be loaded again", err)
	}
	return nil
}

func (f *file) wasAppendedTo(ctx context.Context) bool {
	if f.version == nil || len(f.contents) != 1 {
		return false
	}
	size := f.contents[0].text.Size()
	now, err := f.opened.Stat()
	if err != nil || now.Size() <= f.size || size > f.size {
		return false
	}
	hash, err := hashText(ctx, io.NewSectionReader(f.opened, f.size-size, size))
	return err == nil && hash == f.contents[0].hash
}

// isStillAtPath is false once a producer has put another file in the drop's place.
func (f *file) isStillAtPath() bool {
	if f.version == nil {
		return true
	}
	now, err := os.Stat(f.path)
	return err == nil && os.SameFile(now, f.version)
}

// move takes a drop to a free name like destination, with its reason beside it. With no destination it deletes the drop.
func (r *run) move(ctx context.Context, f *file, destination, reason string) (err error) {
	if !f.isStillAtPath() {
		return nil
	}
	if destination != "" {
		if destination, err = r.freeName(ctx, destination); err != nil {
			return err
		}
	}
	if job.IsURL(f.path) {
		return r.moveObject(ctx, f, destination, reason)
	}
	// Producers can make links in the drop folder, and none may lead a move out of it.
	root, err := os.OpenRoot(r.drop())
	if err != nil {
		return err
	}
	defer root.Close()
	from := strings.TrimPrefix(f.path, r.drop()+"/")
	if to, inside := strings.CutPrefix(destination, r.drop()+"/"); inside {
		err = root.MkdirAll(path.Dir(to), 0o777)
		if err == nil && reason != "" {
			err = root.WriteFile(to+reasonSuffix, []byte(reason+"\n"), 0o666)
		}
		if err == nil {
			err = root.Rename(from, to)
		}
	} else {
		if destination != "" {
			err = r.store(ctx, destination, io.NewSectionReader(f.opened, 0, f.size))
		}
		if err == nil && f.isStillAtPath() {
			err = root.Remove(from)
		}
	}
	if errors.Is(err, fs.ErrNotExist) && !f.isStillAtPath() {
		return nil // Another ingest has cleared it.
	}
	return err
}

// moveObject stores the very bytes that were read, which are the first of the file's spools.
func (r *run) moveObject(ctx context.Context, f *file, destination, reason string) error {
	if reason != "" {
		if err := r.store(ctx, destination+reasonSuffix, strings.NewReader(reason+"\n")); err != nil {
			return err
		}
	}
	if destination != "" {
		if err := r.store(ctx, destination, f.spools[0].section(0)); err != nil {
			return err
		}
	}
	storage, err := r.catalog.Storage(ctx, f.path)
	if err != nil {
		return err
	}
	return storage.Delete(ctx, f.path)
}

func (r *run) store(ctx context.Context, location string, data io.Reader) error {
	if !job.IsURL(location) {
		if err := r.env.Folders.Check(location); err != nil {
			return err
		}
	}
	storage, err := r.catalog.Storage(ctx, location)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	out, err := storage.Create(ctx, location)
	if err != nil {
		return err
	}
	if _, err = io.Copy(out, data); err != nil {
		cancel() // Leaves no partial copy.
	}
	return cmp.Or(err, out.Close())
}

// freeName keeps a drop from replacing an earlier one of the same name.
func (r *run) freeName(ctx context.Context, location string) (string, error) {
	var err error
	if job.IsURL(location) {
		var object lake.ReadFile
		if object, err = r.openObject(ctx, location); err == nil {
			err = object.Close()
		}
	} else {
		_, err = os.Lstat(location)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return location, nil
	}
	folder, name := path.Split(location)
	return folder + time.Now().UTC().Format("20060102T150405.000000000-") + name, err
}
