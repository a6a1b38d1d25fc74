package ingest

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// file is what is loaded or refused as a whole.
type file struct {
	path     string
	size     int64
	modified time.Time
	// folder is the folder or prefix in which the file was found, unless it was named.
	folder string
	// retried is the quarantine file that stands in for a source.
	retried *quarantineFile

	// opened is set for a regular local file, which is read in place.
	opened  *os.File
	version fs.FileInfo
	spools  []*spool
	// contents are the texts inside, or else unreadable says why there are none.
	contents   []*content
	unreadable *geojson.Refusal

	status job.SourceStatus
	reason string
}

func (f *file) name() string {
	if f.path == job.StdinPath {
		return "stdin"
	}
	return f.path
}

func (f *file) close() {
	for _, c := range f.contents {
		c.arrival.close()
	}
	if f.opened != nil {
		_ = f.opened.Close()
	}
	for _, s := range f.spools {
		s.close()
	}
	f.opened, f.spools, f.contents = nil, nil, nil
}

func (r *run) sourceFiles(ctx context.Context) ([]*file, error) {
	var files []*file
	for _, source := range r.opts.Sources {
		found, err := r.expand(ctx, source)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 {
			if info, err := os.Stat(source); err == nil && info.IsDir() {
				return nil, fmt.Errorf("%s: the folder has no files to ingest", source)
			}
			return nil, fmt.Errorf("%s: no such file, and no files match it or lie in it", source)
		}
		files = append(files, found...)
	}
	return files, nil
}

func hasWildcard(pattern string) bool { return strings.ContainsAny(pattern, "*?[") }

func (r *run) expand(ctx context.Context, source string) ([]*file, error) {
	if source == job.StdinPath {
		return []*file{{path: source}}, nil
	}
	if local, ok := lake.LocalPath(source); ok {
		source = local
	} else {
		return r.expandURL(ctx, source)
	}
	matches := []string{source}
	// A name that exists is taken literally, brackets and all.
	if _, err := os.Lstat(source); err != nil && hasWildcard(source) {
		if matches, err = filepath.Glob(source); err != nil {
			return nil, job.Errorf(job.Usage, "%s: %w", source, err)
		}
		matches = slices.DeleteFunc(matches, func(match string) bool { return isHidden(filepath.Base(match)) })
	}
	var files []*file
	for _, match := range matches {
		if err := r.env.Folders.Check(match); err != nil {
			return nil, err
		}
		info, err := os.Stat(match)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", match, errors.Unwrap(err))
		}
		if !info.IsDir() {
			files = append(files, &file{path: match, size: info.Size()})
			continue
		}
		inside, err := r.list(ctx, match, nil)
		if err != nil {
			return nil, err
		}
		files = append(files, inside...)
	}
	return files, nil
}

func (r *run) expandURL(ctx context.Context, source string) ([]*file, error) {
	storage, err := r.storage(ctx, source)
	if err != nil {
		return nil, err
	}
	if isBucket := strings.Count(source, "/") < 3; !isBucket && !strings.HasSuffix(source, "/") {
		object, err := storage.Open(ctx, source)
		if err == nil {
			defer object.Close()
			return []*file{{path: source, size: object.Size()}}, nil
		}
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	wildcard := strings.IndexAny(source, "*?[")
	if wildcard < 0 {
		return r.list(ctx, source, nil)
	}
	files, err := r.list(ctx, source[:max(strings.LastIndexByte(source[:wildcard], '/'), 0)], nil)
	return slices.DeleteFunc(files, func(f *file) bool {
		matched, _ := path.Match(source, f.path)
		return !matched
	}), err
}

// isHidden is true of what tools leave beside data, and of the names that they write to before renaming.
func isHidden(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__MACOSX" || name == "_SUCCESS" || name == lake.StateFolder || strings.HasSuffix(name, "~") ||
		slices.Contains([]string{".part", ".partial", ".filepart", ".crdownload", ".tmp"}, strings.ToLower(path.Ext(name)))
}

func hasHiddenPart(relative string) bool {
	return slices.ContainsFunc(strings.Split(path.Clean(relative), "/"), isHidden)
}

// list returns the files at any depth in a folder or prefix, by name, apart from hidden ones and those in the excluded folders.
func (r *run) list(ctx context.Context, folder string, excluded []string) ([]*file, error) {
	prefix := strings.TrimSuffix(folder, "/") + "/"
	if !job.IsURL(folder) {
		return r.listLocal(folder, prefix, excluded)
	}
	storage, err := r.storage(ctx, folder)
	if err != nil {
		return nil, err
	}
	var files []*file
	for object, err := range storage.List(ctx, prefix) {
		if err != nil {
			return nil, err
		}
		within := func(other string) bool { return strings.HasPrefix(object.Path, other+"/") }
		if !strings.HasSuffix(object.Path, "/") && !hasHiddenPart(strings.TrimPrefix(object.Path, prefix)) && !slices.ContainsFunc(excluded, within) {
			files = append(files, &file{path: object.Path, size: object.Size, modified: object.ModTime, folder: folder})
		}
	}
	slices.SortFunc(files, func(a, b *file) int { return strings.Compare(a.path, b.path) })
	return files, nil
}

// listLocal never enters an excluded folder, so that polling does not slow down as the archive grows.
func (r *run) listLocal(folder, prefix string, excluded []string) (files []*file, err error) {
	if err := r.env.Folders.Check(folder); err != nil {
		return nil, err
	}
	// The trailing slash follows a folder that is itself a link.
	err = filepath.WalkDir(prefix, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == prefix:
			return err
		case entry.IsDir() && (isHidden(entry.Name()) || entry.Name() == "lost+found" || slices.Contains(excluded, name)):
			return fs.SkipDir
		case err != nil && !errors.Is(err, fs.ErrNotExist):
			return err
		case entry.IsDir() || isHidden(entry.Name()):
			return nil
		}
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() {
			files = append(files, &file{path: name, size: info.Size(), modified: info.ModTime(), folder: folder})
		}
		return nil
	})
	return files, err
}
