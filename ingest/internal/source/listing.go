package source

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/pathname"
)

func hasHiddenPart(relative string) bool {
	return slices.ContainsFunc(strings.Split(path.Clean(relative), "/"), pathname.IsHidden)
}

// list returns the files at any depth in a folder or prefix, by name, apart from hidden ones and those in the excluded folders.
func (s *Set) list(ctx context.Context, folder string, excluded []string) ([]*File, error) {
	prefix := strings.TrimSuffix(folder, "/") + "/"
	if !pathname.IsURL(folder) {
		return s.listLocal(folder, prefix, excluded)
	}
	store, err := s.Storage(ctx, folder)
	if err != nil {
		return nil, err
	}
	var files []*File
	for object, err := range store.List(ctx, prefix, excluded...) {
		if err != nil {
			return nil, err
		}
		if !hasHiddenPart(strings.TrimPrefix(object.Path, prefix)) {
			files = append(files, &File{Path: object.Path, Size: object.Size, Modified: object.ModTime, Folder: folder})
		}
	}
	slices.SortFunc(files, func(a, b *File) int { return strings.Compare(a.Path, b.Path) })
	return files, nil
}

// listLocal never enters an excluded folder, so that polling does not slow down as the archive grows.
// It reports what it cannot look into, and goes on.
func (s *Set) listLocal(folder, prefix string, excluded []string) (files []*File, err error) {
	if err := s.Env.Folders.Check(folder); err != nil {
		return nil, err
	}
	// The trailing slash follows a folder that is itself a link.
	err = filepath.WalkDir(prefix, func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == prefix:
			return err
		case entry.IsDir() && (pathname.IsHidden(entry.Name()) || slices.Contains(excluded, name)):
			return fs.SkipDir
		case err != nil:
			return s.passOver(name, entry, err)
		case entry.IsDir() || pathname.IsHidden(entry.Name()):
			return nil
		}
		switch info, err := os.Stat(name); {
		case err != nil:
			return s.passOver(name, entry, err)
		case info.Mode().IsRegular():
			files = append(files, &File{Path: name, Size: info.Size(), Modified: info.ModTime(), Folder: folder})
		case info.IsDir() && !slices.Contains(excluded, name):
			s.record(job.SourceResult{Source: name, Status: job.Skipped, Reason: "it is a link to a folder, which is not followed"})
		}
		return nil
	})
	return files, err
}

// passOver reports an entry that cannot be looked at, unless it has just been removed.
func (s *Set) passOver(name string, entry fs.DirEntry, err error) error {
	result := job.SourceResult{Source: name, Status: job.Refused, Reason: cannotRead(errors.Unwrap(err)).Reason}
	if isTemporary(err) {
		return err
	}
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Lstat(name); err != nil {
			return nil
		}
		result.Reason = "it is a link to nothing"
		if _, claimed := s.Formats.Claim(entry.Name()); !claimed {
			result.Status = job.Skipped
		}
	}
	s.record(result)
	return nil
}
