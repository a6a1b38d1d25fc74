package ingest

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parallel"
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

func (r *run) drop() string { return asLocation(r.opts.Drop) }

// inDrop returns the location of a name in the drop folder, as a listing spells it.
func (r *run) inDrop(name string) string { return asLocation(r.drop() + "/" + name) }

// nameInDrop undoes inDrop.
func (r *run) nameInDrop(location string) string {
	return strings.TrimPrefix(location, strings.TrimSuffix(r.inDrop("x"), "x"))
}

// place is where drops go: a name in the drop folder, or else a location outside it.
type place struct {
	path    string
	outside bool
}

func (p place) join(name string) place { return place{p.path + "/" + name, p.outside} }

func (r *run) archive() place {
	if r.opts.Archive == "" {
		return place{path: archiveFolder}
	}
	archive := asLocation(r.opts.Archive)
	if name, inside := nameIn(pathname.Real(r.drop()), archive); inside {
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

// dropFiles returns the drops that have settled, oldest first, since the last occurrence of an id wins an upsert.
func (r *run) dropFiles(ctx context.Context) ([]*file, error) {
	ours := []string{r.inDrop(archiveFolder), r.inDrop(refusedFolder), r.inDrop(watchedFolder)}
	if archive := r.archive(); archive.path == "" {
		return nil, fault.Errorf(fault.Usage, "the archive cannot be the drop folder itself")
	} else if !archive.outside {
		ours = append(ours, r.inDrop(archive.path))
	}
	if !pathname.IsURL(r.drop()) && !r.env.DryRun {
		r.prepareDropFolder(ours)
	}
	files, err := r.list(ctx, r.drop(), ours)
	if err != nil {
		return nil, fmt.Errorf("list the drop folder: %w", err)
	}
	if err := r.checkNoTables(ctx, files); err != nil {
		return nil, err
	}
	slices.SortStableFunc(files, func(a, b *file) int { return a.modified.Compare(b.modified) })
	return slices.DeleteFunc(files, func(f *file) bool {
		young := !pathname.IsURL(f.path) && age(f.modified) < r.settleTime()
		if young {
			r.record(job.SourceResult{Source: f.path, Status: job.Waiting, Reason: "it may still be being written"})
		}
		return young
	}), nil
}

// prepareDropFolder renames the drops that have the name of one of our folders, and brings back those that went on growing.
func (r *run) prepareDropFolder(ours []string) {
	if r.env.Folders.Check(r.drop()) != nil {
		return
	}
	root, err := os.OpenRoot(r.drop())
	if err != nil {
		return // The listing says why.
	}
	defer root.Close()
	for _, folder := range ours {
		name := r.nameInDrop(folder)
		if info, err := root.Stat(name); err == nil && !info.IsDir() {
			r.noteLeftover(folder, root.Rename(name, freshName(name)))
		}
	}
	r.reviewWatched(root)
}

func (r *run) noteLeftover(location string, err error) {
	if err != nil && r.leftover == nil {
		r.leftover = fmt.Errorf("clear the drop folder: %s: %w. What was loaded will not be loaded again", location, err)
	}
}

// afterCommit deals with the sources of a batch that has landed.
func (r *run) afterCommit(ctx context.Context, files []*file) {
	switch {
	case r.env.DryRun:
	case r.emptiesDrop():
		// Tidying up is worth finishing.
		r.clearDrops(context.WithoutCancel(ctx), files)
	case r.leftover == nil && !r.opts.AllowPartial:
		if i := slices.IndexFunc(files, func(f *file) bool { return f.status == job.Loaded && f.hasChanged() }); i >= 0 {
			r.leftover = fmt.Errorf("%s changed after its first %d bytes were loaded. If its writer is adding to it, "+
				"ingest it again when that has finished, which loads only the rest", files[i].name(), files[i].size)
		}
	}
}

// clearDrops archives the drops that were loaded, now or before, and sets the refused ones aside. One that has changed stays for the next run.
func (r *run) clearDrops(ctx context.Context, files []*file) {
	changed, err := r.changedFiles(ctx, files)
	if err != nil {
		r.noteLeftover(r.drop(), err)
		return
	}
	failures := make([]error, len(files))
	archive := r.archive().join(time.Now().UTC().Format(time.DateOnly))
	// One drop that cannot be moved must not hold the others back.
	_ = parallel.Each(ctx, len(files), 4*parallel.Workers(), func(ctx context.Context, _, i int) error {
		switch f := files[i]; {
		case f.status == job.Waiting || f.unfetched || changed[f]:
		case f.status == job.Refused:
			failures[i] = r.moveInto(ctx, f, place{path: refusedFolder})
		case r.opts.DeleteLoaded && !slices.ContainsFunc(f.contents, func(c *content) bool { return c.status == job.Skipped }):
			failures[i] = r.move(ctx, f, place{})
		default:
			failures[i] = r.moveInto(ctx, f, archive)
		}
		return nil
	})
	for i, err := range failures {
		r.noteLeftover(files[i].path, err)
	}
}
