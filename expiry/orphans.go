package expiry

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

const (
	defaultOrphanAge      = job.Duration(72 * time.Hour)
	defaultMaxOrphanShare = 0.5
	// fewOrphans is how many one failed job can leave in a table of any size.
	fewOrphans = 20
)

// listing is what lies in a table's folders.
type listing struct {
	// roots are the keys of the listed folders.
	roots []string
	// live has the keys of the live files that were found.
	live                 map[string]struct{}
	liveFiles, liveBytes int64
	// strays are the other files that could be the table's.
	strays []lake.Object
	// nested are the keys of folders that hold other tables.
	nested map[string]bool
}

func (s *survey) findOrphans(ctx context.Context, neighbours []*lake.Table, versions []versionFile) ([]job.TableFile, error) {
	s.env.Report(job.Progress{Stage: "listing files", Unit: job.Files})
	found, err := s.list(ctx)
	if err != nil {
		return nil, err
	}
	for _, other := range neighbours {
		for _, folder := range folders(other) {
			found.nested[s.live.folder(folder)] = true
		}
	}
	// The folders that hold this table are no reason to skip it.
	maps.DeleteFunc(found.nested, func(folder string, _ bool) bool {
		return slices.ContainsFunc(found.roots, func(root string) bool { return strings.HasPrefix(root, folder) })
	})
	if err := s.checkStrangers(ctx, neighbours, versions); err != nil {
		return nil, err
	}
	if err := s.checkSpellings(found); err != nil {
		return nil, err
	}

	if behind, err := s.mayBeBehind(ctx, versions); behind || err != nil {
		return nil, err
	}

	ownVersions := map[string]bool{}
	for _, version := range versions {
		ownVersions[version.Path] = version.owner == s.table.Metadata().TableUUID()
	}
	cutoff := s.now.Add(-time.Duration(*cmp.Or(s.opts.OrphansOlderThan, new(defaultOrphanAge))))
	var orphans []job.TableFile
	for _, file := range found.strays {
		key := s.live.key(file.Path)
		if file.ModTime.Before(cutoff) && !file.ModTime.IsZero() && s.dead[key].Path == "" && !found.isNested(key) && (!isVersion(key) || ownVersions[file.Path]) {
			orphans = append(orphans, job.TableFile{Kind: job.OrphanFile, Path: file.Path, Size: file.Size})
		}
	}
	if orphans, err = s.withoutBorrowed(ctx, orphans, neighbours); err != nil {
		return nil, err
	}
	return orphans, checkShare(orphans, found, cmp.Or(s.opts.MaxOrphanShare, defaultMaxOrphanShare))
}

// withoutBorrowed drops the files that a table elsewhere has registered, or wrote here under an earlier write.data.path.
func (s *survey) withoutBorrowed(ctx context.Context, orphans []job.TableFile, neighbours []*lake.Table) ([]job.TableFile, error) {
	for _, other := range neighbours {
		if len(orphans) == 0 || s.overlaps(other) {
			continue
		}
		theirs := newLiveSet()
		if err := theirs.addTable(ctx, other); job.ClassOf(err) == job.Transient || job.ClassOf(err) == job.Interrupted {
			return nil, fmt.Errorf("see whether %s needs the orphans: %w", other.Name(), err)
		} else if err != nil {
			// One damaged or forbidden table must not stop orphan removal in the whole catalog.
			s.env.Log.Warn("cannot tell whether another table needs the orphans", "other", other.Name(), "error", err)
		}
		orphans = slices.DeleteFunc(orphans, func(file job.TableFile) bool { return theirs.has(file.Path) })
	}
	return orphans, nil
}

// mayBeBehind reports a next version with a snapshot that the catalog does not know. That is
// a commit that failed or one that an outdated catalog has missed, and in doubt all files stay.
func (s *survey) mayBeBehind(ctx context.Context, versions []versionFile) (bool, error) {
	current, _ := lake.MetadataNumber(s.table.MetadataLocation())
	for _, version := range versions {
		if version.owner == s.table.Metadata().TableUUID() && version.number > current {
			if adds, err := s.table.LacksSnapshotsOf(ctx, version.Path); adds || err != nil {
				s.env.Log.Warn("orphans stay until the table's next commit: a newer metadata file is not in the catalog", "file", version.Path)
				return adds, err
			}
		}
	}
	return false, nil
}

func isVersion(location string) bool {
	return strings.Contains(path.Base(location), ".metadata.json") && !lake.IsUnfinished(location)
}

func (s *survey) list(ctx context.Context) (*listing, error) {
	found := &listing{live: map[string]struct{}{}, nested: map[string]bool{}}
	location := strings.TrimRight(s.table.Metadata().Location(), "/") + "/"
	// The data and metadata folders come first, since a listing of the location does not enter them if they are links.
	for i, folder := range folders(s.table) {
		folder = strings.TrimRight(folder, "/") + "/"
		listed := slices.Clone(found.roots)
		found.roots = append(found.roots, s.live.folder(folder))
		inLocation := strings.HasPrefix(folder, location) || strings.HasPrefix(found.roots[i], s.live.folder(location))
		for file, err := range s.table.Storage().List(ctx, folder) {
			if err != nil {
				return nil, err
			}
			key := s.live.key(file.Path)
			if slices.ContainsFunc(listed, func(root string) bool { return strings.HasPrefix(key, root) }) {
				continue
			}
			if isVersion(key) {
				found.noteTableAt(parent(key), s.live.folder(s.table.MetadataFolder()))
			}
			switch {
			case s.live.has(file.Path):
				found.live[key] = struct{}{}
				found.liveFiles++
				found.liveBytes += file.Size
			case file.Link, isHidden(strings.TrimPrefix(file.Path, folder)):
			case !inLocation && !s.table.Named(key) && !isVersion(key):
				// Tables of other catalogs may write here too, and leave no sign of it.
			case folder != location || isTableFile(key):
				found.strays = append(found.strays, file)
			}
		}
	}
	return found, nil
}

// noteTableAt records the folder of a metadata file as another table's.
func (l *listing) noteTableAt(folder, own string) {
	if folder == own {
		return
	}
	l.nested[folder] = true
	if path.Base(folder) == "metadata" {
		l.nested[parent(strings.TrimSuffix(folder, "/"))] = true
	}
}

func (l *listing) isNested(key string) bool {
	for folder := parent(key); folder != ""; folder = parent(folder[:len(folder)-1]) {
		if l.nested[folder] {
			return true
		}
	}
	return false
}

// isHidden covers _SUCCESS, .crc files and our own state folder, but no partition folder.
func isHidden(relative string) bool {
	return slices.ContainsFunc(strings.Split(relative, "/"), func(name string) bool {
		marked := strings.HasPrefix(name, "_") || strings.HasPrefix(name, ".")
		return marked && !strings.Contains(name, "=") && !lake.IsUnfinished(name) || name == "version-hint.text"
	})
}

func isTableFile(location string) bool {
	return slices.Contains([]string{".parquet", ".orc", ".avro", ".puffin", ".stats"}, path.Ext(location))
}

// checkStrangers stops if the metadata folder shows a table whose files cannot be known.
func (s *survey) checkStrangers(ctx context.Context, neighbours []*lake.Table, versions []versionFile) error {
	fresh, err := s.table.Reload(ctx)
	if err != nil {
		return err
	}
	current, _ := lake.MetadataNumber(fresh.MetadataLocation())
	for _, version := range versions {
		switch {
		case version.owner == uuid.Nil, slices.ContainsFunc(neighbours, func(other *lake.Table) bool { return other.Metadata().TableUUID() == version.owner }):
		case version.owner != fresh.Metadata().TableUUID():
			return fmt.Errorf("%s belongs to a table that this catalog does not know, whose files would look like orphans; "+
				"if that table was dropped, delete its metadata files first", version.Path)
		case version.number > current+1:
			return fmt.Errorf("%s is newer than the catalog's version, so another catalog may be writing to this table; "+
				"if none is, delete the newer metadata files first", version.Path)
		}
	}
	return nil
}

// checkSpellings stops if a live file may be among the strays under another spelling.
func (s *survey) checkSpellings(found *listing) error {
	strayNamed := make(map[string]string, len(found.strays))
	for _, file := range found.strays {
		strayNamed[path.Base(file.Path)] = file.Path
	}
	for key := range s.live.keys {
		if _, listed := found.live[key]; listed || isVersion(key) {
			continue
		}
		if stray, ok := strayNamed[path.Base(key)]; ok {
			return fmt.Errorf("path spellings do not match: the metadata names %s, and storage has %s; make them agree first", key, stray)
		}
		if slices.ContainsFunc(found.roots, func(root string) bool { return strings.HasPrefix(key, root) }) {
			return fmt.Errorf("path spellings do not match, or a file is lost: storage does not list %s; `geoberg audit` names lost files", key)
		}
	}
	return nil
}

func checkShare(orphans []job.TableFile, found *listing, limit float64) error {
	count, size := int64(len(orphans)), int64(0)
	for _, file := range orphans {
		size += file.Size
	}
	if count > fewOrphans && float64(count) > limit*float64(count+found.liveFiles) && float64(size) > limit*float64(size+found.liveBytes) {
		return fmt.Errorf("%d of %d files (%s) look orphaned, which is implausible (first: %s); see them with --dry-run --max-orphan-share 1, and pass that share if they are garbage",
			count, count+found.liveFiles, job.Size(size), orphans[0].Path)
	}
	return nil
}
