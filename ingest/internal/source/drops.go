package source

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/pathname"
)

const (
	archiveFolder = "archive"
	refusedFolder = "refused"
	reasonSuffix  = ".reason.txt"
)

func asLocation(folder string) string {
	if local, ok := pathname.Local(folder); ok {
		return filepath.Clean(local)
	}
	return strings.TrimSuffix(folder, "/")
}

func (s *Set) drop() string { return asLocation(s.Options.Drop) }

// inDrop returns the location of a name in the drop folder, as a listing spells it.
func (s *Set) inDrop(name string) string { return asLocation(s.drop() + "/" + name) }

// nameInDrop undoes inDrop.
func (s *Set) nameInDrop(location string) string {
	return strings.TrimPrefix(location, strings.TrimSuffix(s.inDrop("x"), "x"))
}

// place is where drops go: a name in the drop folder, or else a location outside it.
type place struct {
	path    string
	outside bool
}

func (p place) join(name string) place { return place{p.path + "/" + name, p.outside} }

func (s *Set) archive() place {
	if s.Options.Archive == "" {
		return place{path: archiveFolder}
	}
	archive := asLocation(s.Options.Archive)
	if name, inside := nameIn(pathname.Real(s.drop()), archive); inside {
		return place{path: name}
	}
	return place{archive, true}
}

// nameIn finds where a location enters a folder, however it is spelled. Links from there on are the producers', and are not followed.
func nameIn(folder, location string) (name string, inside bool) {
	if !pathname.IsURL(location) {
		location, _ = filepath.Abs(location)
		if parent := filepath.Dir(location); parent != location {
			if name, inside := nameIn(folder, parent); inside {
				return path.Join(name, filepath.Base(location)), true
			}
		}
	}
	resolved := pathname.Real(location)
	return strings.TrimPrefix(strings.TrimPrefix(resolved, folder), "/"), pathname.Holds(folder, resolved)
}

// listDrops returns the drops that have settled.
func (s *Set) listDrops(ctx context.Context) ([]*File, error) {
	files, err := s.findDrops(ctx)
	return slices.DeleteFunc(files, func(f *File) bool {
		reason := s.whyWait(f)
		if reason != "" {
			s.record(job.SourceResult{Source: f.Name(), Status: job.Waiting, Reason: reason, Postponed: f.isStuck()})
		}
		return reason != ""
	}), err
}

// ownFolders are the folders in the drop folder that hold no drops.
func (s *Set) ownFolders() []string {
	if !s.IsDrop() {
		return nil
	}
	ours := []string{s.inDrop(archiveFolder), s.inDrop(refusedFolder), s.inDrop(watchedFolder)}
	if archive := s.archive(); !archive.outside {
		ours = append(ours, s.inDrop(archive.path))
	}
	return ours
}

// findDrops returns all drops, oldest first, since the last occurrence of an id wins an upsert.
func (s *Set) findDrops(ctx context.Context) ([]*File, error) {
	if s.archive().path == "" {
		return nil, fault.Errorf(fault.Usage, "the archive cannot be the drop folder itself")
	}
	ours := s.ownFolders()
	if !pathname.IsURL(s.drop()) && !s.Env.DryRun {
		s.prepareDropFolder(ours)
	}
	files, err := s.list(ctx, s.drop(), ours)
	if err != nil {
		return nil, fmt.Errorf("list the drop folder: %w", err)
	}
	if err := s.checkNoTables(ctx, files); err != nil {
		return nil, err
	}
	files = s.Group(files)
	slices.SortStableFunc(files, func(a, b *File) int { return a.Modified.Compare(b.Modified) })
	return files, nil
}

// prepareDropFolder renames the drops that have the name of one of our folders, and brings back those that went on growing.
func (s *Set) prepareDropFolder(ours []string) {
	if s.Env.Folders.Check(s.drop()) != nil {
		return
	}
	root, err := os.OpenRoot(s.drop())
	if err != nil {
		return // The listing says why.
	}
	defer root.Close()
	for _, folder := range ours {
		name := s.nameInDrop(folder)
		if info, err := root.Stat(name); err == nil && !info.IsDir() {
			s.noteArchiveErr(folder, root.Rename(name, freshName(name)))
		}
	}
	s.reviewWatched(root)
}

func (s *Set) noteArchiveErr(location string, err error) {
	if err != nil && s.archiveErr == nil {
		s.archiveErr = fmt.Errorf("clear the drop folder: %s: %w. What was loaded will not be loaded again", location, err)
	}
}
