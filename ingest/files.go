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

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/pathname"
)

// file is what is loaded or refused as a whole.
type file struct {
	path     string
	size     int64
	modified time.Time
	// folder is the folder or prefix in which the file was found, unless it was named.
	folder string
	// retried is the quarantined features that stand in for a source.
	retried *quarantined

	// opened is set for a regular local file, which is read in place.
	opened  *os.File
	version fs.FileInfo
	spools  []*spool
	// contents are the texts inside, or else unreadable says why there are none.
	contents   []*content
	unreadable *feature.Refusal
	// fetched is the version of an object that was read.
	fetched objectVersion
	// unfetched is an object that could not be read, and so cannot be moved.
	unfetched bool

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
		refused := r.result.Refused
		found, err := r.expand(ctx, source)
		if err != nil {
			return nil, err
		}
		if len(found) == 0 && r.result.Refused == refused {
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
	if local, ok := pathname.Local(source); ok {
		source = local
	} else {
		return r.expandURL(ctx, source)
	}
	matches := []string{source}
	// A name that exists is taken literally, brackets and all.
	if _, err := os.Lstat(source); err != nil && hasWildcard(source) {
		if matches, err = filepath.Glob(source); err != nil {
			return nil, fault.Errorf(fault.Usage, "%s: %w", source, err)
		}
		matches = slices.DeleteFunc(matches, func(match string) bool { return pathname.IsHidden(filepath.Base(match)) })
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
	store, err := r.storage(ctx, source)
	if err != nil {
		return nil, err
	}
	if isBucket := strings.Count(source, "/") < 3; !isBucket && !strings.HasSuffix(source, "/") {
		object, err := store.Open(ctx, source)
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
