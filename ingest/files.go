package ingest

import (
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
	storage, err := r.catalog.Storage(ctx, source)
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
	return strings.HasPrefix(name, ".") || name == "__MACOSX" || name == "_SUCCESS" || strings.HasSuffix(name, "~") ||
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
	storage, err := r.catalog.Storage(ctx, folder)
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

// open finds and hashes the texts in a file. A fault of the file itself is kept in the file, not returned.
func (r *run) open(ctx context.Context, f *file) error {
	if f.retried != nil {
		return r.openRetried(ctx, f)
	}
	raw, err := r.fetch(ctx, f)
	if raw == nil {
		return err
	}
	u := unwrapper{run: r, file: f}
	if err := u.unwrapFile(ctx, raw); err != nil {
		refusal, refused := errors.AsType[*geojson.Refusal](err)
		if !refused {
			return fmt.Errorf("%s: %w", f.name(), err)
		}
		f.unreadable, f.contents = refusal, nil
	}
	return nil
}

// fetch makes a file's bytes readable at any offset. It returns nil if the file's fate is already known.
func (r *run) fetch(ctx context.Context, f *file) (*io.SectionReader, error) {
	stream := r.env.Stdin
	switch {
	case f.path == job.StdinPath:
	case job.IsURL(f.path):
		object, err := r.openObject(ctx, f.path)
		if errors.Is(err, fs.ErrNotExist) {
			f.unreadable = vanished
			return nil, nil
		} else if err != nil {
			return nil, err
		}
		defer object.Close()
		stream = readInLargeParts(object)
	default:
		var err error
		if f.opened, err = r.env.Folders.Open(f.path); err != nil {
			return nil, f.cannotOpen(err)
		}
		if f.version, err = f.opened.Stat(); err != nil {
			return nil, err
		}
		if f.version.Mode().IsRegular() {
			if r.emptiesDrop() && (isOpenForWriting(f.opened) || f.version.Size() != f.size || !f.version.ModTime().Equal(f.modified)) {
				f.unreadable = stillChanging
				return nil, nil
			}
			return io.NewSectionReader(f.opened, 0, f.version.Size()), nil
		}
		stream, f.version = f.opened, nil
	}
	s := f.newSpool(r.env)
	if _, err := io.Copy(s, interruptible(ctx, stream)); err != nil {
		return nil, fmt.Errorf("%s: %w", f.name(), err)
	}
	return s.section(0), nil
}

var (
	vanished      = &geojson.Refusal{Reason: "the file was removed before it could be read"}
	stillChanging = &geojson.Refusal{Reason: "the file changed while it was read; ingest it when its writer has finished"}
)

// cannotOpen tells the file's own faults from the process's, such as having no descriptor left.
func (f *file) cannotOpen(err error) error {
	switch _, fromSystem := errors.AsType[*fs.PathError](err); {
	case errors.Is(err, fs.ErrNotExist):
		f.unreadable = vanished
	case errors.Is(err, fs.ErrPermission):
		f.unreadable = &geojson.Refusal{Reason: "permission denied; let geoberg's user read the file"}
	case !fromSystem:
		f.unreadable = &geojson.Refusal{Reason: "it is a link that leads outside the folders that the daemon may use"}
	default:
		return err
	}
	return nil
}

func (r *run) openObject(ctx context.Context, location string) (lake.ReadFile, error) {
	storage, err := r.catalog.Storage(ctx, location)
	if err != nil {
		return nil, err
	}
	return storage.Open(ctx, location)
}

func sameVersion(a, b fs.FileInfo) bool {
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// changedFiles returns the files whose bytes may differ from those that were hashed.
func (r *run) changedFiles(ctx context.Context, files []*file) (map[*file]bool, error) {
	changed, listings := map[*file]bool{}, map[string]map[string]*file{}
	for _, f := range files {
		if f.version != nil {
			now, err := f.opened.Stat()
			if err != nil {
				return nil, err
			}
			changed[f] = !sameVersion(f.version, now)
		}
		if !job.IsURL(f.folder) {
			continue
		}
		if listings[f.folder] == nil {
			listed, err := r.list(ctx, f.folder, nil)
			if err != nil {
				return nil, err
			}
			listings[f.folder] = map[string]*file{}
			for _, now := range listed {
				listings[f.folder][now.path] = now
			}
		}
		now := listings[f.folder][f.path]
		changed[f] = now == nil || now.size != f.size || !now.modified.Equal(f.modified)
	}
	return changed, nil
}
