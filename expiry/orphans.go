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

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/storage"
)

const (
	defaultOrphanAge      = job.Duration(72 * time.Hour)
	defaultMaxOrphanShare = 0.5
	// fewOrphans is how many one failed job can leave in a table of any size.
	fewOrphans = 20
)

// listing is what lies in a table's folders.
type listing struct {
	// live has the keys of the live files that were found.
	live                 *pathSet
	liveFiles, liveBytes int64
	// strays are the other files that could be the table's, by name. Orphans are those that are old enough, by key.
	strays, orphans *pathSet
	// flinkManifests are the strays that are named like Flink's.
	flinkManifests []string
	// checksums are old, and named like Hadoop's.
	checksums *pathSet
	// nested are the keys of folders that hold other tables.
	nested map[string]bool
}

// condemnOrphans condemns the old files that the table does not name. vetOrphans must follow.
func (s *survey) condemnOrphans(ctx context.Context) (*listing, error) {
	s.env.Report(job.Progress{Stage: "listing files", Unit: job.Files})
	found, err := s.list(ctx)
	if storage.IsForbidden(err) {
		return nil, fmt.Errorf("orphans are found by listing; allow that, or leave out --orphans where the service removes them, as S3 Tables does: %w", err)
	} else if err == nil {
		err = s.checkSpellings(found)
	}
	if err != nil || s.mayBeBehind() {
		return found, err
	}
	for file := range found.checksums.all() {
		if lone, err := s.isLoneChecksum(ctx, file.Path); err != nil {
			return nil, err
		} else if lone {
			found.orphans.add(file)
		}
	}
	if err := s.reserveFor(found.orphans); err != nil {
		return nil, err
	}
	s.condemnUnrecorded(found.orphans)
	return found, s.sparePending(ctx, found.flinkManifests)
}

// vetOrphans takes back the orphans in other tables' folders, and stops if the rest are implausible.
func (s *survey) vetOrphans(ctx context.Context, found *listing, neighbours neighbourhood) error {
	for _, folder := range neighbours.folders {
		found.nested[folder] = true
	}
	// The folders that hold this table are no reason to skip it.
	maps.DeleteFunc(found.nested, func(folder string, _ bool) bool {
		return slices.ContainsFunc(s.roots, func(root string) bool { return strings.HasPrefix(root, folder) })
	})
	maps.DeleteFunc(s.dead, func(key string, file job.TableFile) bool { return file.Kind == job.OrphanFile && found.isNested(key) })
	maps.DeleteFunc(s.spared, func(key string, file sparedFile) bool { return file.Kind == job.OrphanFile && found.isNested(key) })
	if neighbours.unreadable != "" {
		return nil // all files stay
	}
	if err := s.checkStrangers(ctx, neighbours); err != nil {
		return err
	}
	orphans := slices.DeleteFunc(s.doomed(), func(file job.TableFile) bool { return file.Kind != job.OrphanFile })
	return checkShare(orphans, found, cmp.Or(s.opts.MaxOrphanShare, defaultMaxOrphanShare))
}

// mayBeBehind reports a next version with a snapshot that the catalog does not know. That is
// a commit that failed or one that an outdated catalog has missed, and in doubt all files stay.
func (s *survey) mayBeBehind() bool {
	current, _ := catalog.MetadataNumber(s.table.MetadataLocation())
	for _, version := range s.strays {
		if version.Owner == s.table.Metadata().TableUUID() && version.Number > current && s.addsSnapshots(version) {
			s.env.Log.Warn("orphans stay until the table's next commit: a newer metadata file is not in the catalog", "file", version.Path)
			return true
		}
	}
	return false
}

func isVersion(location string) bool {
	return strings.Contains(path.Base(location), ".metadata.json") && !storage.IsUnfinished(location)
}

func (s *survey) list(ctx context.Context) (*listing, error) {
	found := &listing{live: s.spill.newSet(), strays: s.spill.newSet(), orphans: s.spill.newSet(), checksums: s.spill.newSet(), nested: map[string]bool{}}
	mayGo := s.orphanRule()
	location := strings.TrimRight(s.table.Metadata().Location(), "/") + "/"
	state := s.live.folder(s.table.StatePath())
	// The data and metadata folders come first, since a listing of the location does not enter them if they are links.
	for i, folder := range folders(s.table) {
		folder = strings.TrimRight(folder, "/") + "/"
		inLocation := strings.HasPrefix(folder, location) || strings.HasPrefix(s.roots[i], s.live.folder(location))
		for file, err := range s.table.Storage().List(ctx, folder) {
			if err != nil {
				return nil, err
			}
			key := s.live.key(file.Path)
			if isUnder(key, s.roots[:i]) {
				continue
			}
			if isVersion(key) {
				found.noteTableAt(parent(key), s.live.folder(s.table.MetadataFolder()))
			}
			relative := strings.TrimPrefix(file.Path, folder)
			switch of, isChecksum := checksummed(path.Base(key)); {
			case s.live.hasKey(key):
				found.live.add(member{key: key})
				found.liveFiles++
				found.liveBytes += file.Size
			case file.Link:
			case isChecksum && inLocation && !isHidden(parent(relative)+of):
				if mayGo(file, true) {
					found.checksums.add(orphan(key, file))
				}
			case isHidden(relative), strings.HasPrefix(key, state):
			case !inLocation && !s.table.Named(key) && !isVersion(key):
				// Tables of other catalogs may write here too, and leave no sign of it.
			case folder != location || isTableFile(key):
				found.addStray(orphan(key, file), mayGo(file, false))
			}
		}
	}
	return found, nil
}

// orphanRule returns the test of a file that the table does not name: it must be old, and no other table's metadata file.
func (s *survey) orphanRule() func(file storage.Object, isChecksum bool) bool {
	ownVersions := map[string]bool{}
	for _, version := range s.strays {
		ownVersions[version.Path] = version.Owner == s.table.Metadata().TableUUID()
	}
	cutoff := s.now.Add(-time.Duration(*cmp.Or(s.opts.OrphansOlderThan, new(defaultOrphanAge))))
	return func(file storage.Object, isChecksum bool) bool {
		return file.ModTime.Before(cutoff) && !file.ModTime.IsZero() && (isChecksum || !isVersion(file.Path) || ownVersions[file.Path])
	}
}

func orphan(key string, file storage.Object) member {
	return member{key: key, Kind: job.OrphanFile, Path: file.Path, Size: file.Size}
}

func (l *listing) addStray(file member, isOrphan bool) {
	name := path.Base(file.Path)
	l.strays.add(member{key: name, TableFile: file.TableFile})
	if isOrphan {
		l.orphans.add(file)
	}
	if flinkManifestName.MatchString(name) {
		l.flinkManifests = append(l.flinkManifests, file.Path)
	}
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
		return marked && !strings.Contains(name, "=") && !storage.IsUnfinished(name) || name == "version-hint.text"
	})
}

func isTableFile(location string) bool {
	return slices.Contains([]string{".parquet", ".orc", ".avro", ".puffin", ".stats"}, path.Ext(location))
}

// checkStrangers stops if the metadata folder shows a table whose files cannot be known.
func (s *survey) checkStrangers(ctx context.Context, neighbours neighbourhood) error {
	for _, version := range s.strays {
		if version.Owner == uuid.Nil || version.Owner == s.table.Metadata().TableUUID() || neighbours.uuids[version.Owner] {
			continue
		}
		// A failed CREATE TABLE leaves a version without snapshots, which owns nothing.
		if outline, err := s.table.ReadOutline(ctx, version.Path); err != nil {
			return err
		} else if len(outline.Snapshots) > 0 || outline.Owner == uuid.Nil {
			return fmt.Errorf("%s belongs to a table that this catalog does not know, whose files would look like orphans; "+
				"if that table was dropped, delete its metadata files first", version.Path)
		}
	}
	return nil
}

// checkSpellings stops if a live file may be among the strays under another spelling.
func (s *survey) checkSpellings(found *listing) error {
	for live := range s.live.members.all() {
		key := live.key
		if found.live.has(key) || isVersion(key) {
			continue
		}
		if stray, ok := found.strays.get(path.Base(key)); ok {
			return fmt.Errorf("path spellings do not match: the metadata names %s, and storage has %s; make them agree first", key, stray.Path)
		}
		if isUnder(key, s.roots) {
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
