package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/apache/iceberg-go"
	"golang.org/x/sync/semaphore"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// FileKind is the part that a file plays in a snapshot.
type FileKind int

// The kinds of file.
const (
	DataFile FileKind = iota + 1
	DeleteFile
	ManifestFile
	ManifestListFile
	StatisticsFile
)

// Needed is a file that a snapshot needs.
type Needed struct {
	Kind FileKind
	Path string
	Size int64
	// Manifest names a data or delete file, and the snapshot AddedBy added it.
	Manifest string
	AddedBy  int64
}

// Walk visits the files that snapshots need. Over all its runs it reads each manifest list and
// manifest once, however many snapshots share it. It makes one call at a time, and none for a damaged file.
type Walk struct {
	// Visit may see a file twice.
	Visit func(Needed)
	// Removed, if set, sees the files whose removal a manifest records.
	Removed func(path string)
	// Unreadable, if set, is told of a manifest or list that is gone or damaged, and the walk goes on.
	Unreadable func(error)

	mu        sync.Mutex
	lists     map[string]bool
	manifests map[string]*walkedManifest
}

type walkedManifest struct {
	manifest.Manifest
	// listedBy tells one reading of a list from the next.
	listedBy *tablemeta.Snapshot
	files    int
}

// Skipping returns a walk that leaves out the manifests and lists that w has read so far.
func (w *Walk) Skipping() *Walk {
	return &Walk{lists: maps.Clone(w.lists), manifests: maps.Clone(w.manifests)}
}

// maxWalkedFiles bounds the entries that wait until the rest of their manifests is found to be sound.
const maxWalkedFiles = 40_000

// Run walks snapshots of a table, with their statistics files. It fails if one does not add up.
func (w *Walk) Run(ctx context.Context, t *Table, snapshots []tablemeta.Snapshot) error {
	if w.lists == nil {
		w.lists, w.manifests = map[string]bool{}, map[string]*walkedManifest{}
	}
	w.visitStatistics(t.Metadata(), snapshots)
	snapshots = slices.DeleteFunc(slices.Clone(snapshots), func(s tablemeta.Snapshot) bool { return w.lists[s.ManifestList] })
	var unread []*walkedManifest
	uncounted := make([][]*walkedManifest, len(snapshots))
	err := parallel.IO(ctx, snapshots, func(ctx context.Context, i int, snapshot tablemeta.Snapshot) error {
		list, size, err := t.readList(ctx, &snapshot)
		w.mu.Lock()
		defer w.mu.Unlock()
		if err == nil {
			uncounted[i], err = w.noteList(&snapshot, list, &unread)
		}
		if err != nil {
			return w.tolerate(err)
		}
		w.lists[snapshot.ManifestList] = true
		w.Visit(Needed{Kind: ManifestListFile, Path: snapshot.ManifestList, Size: size})
		return nil
	})
	if err == nil {
		room := semaphore.NewWeighted(maxWalkedFiles)
		err = parallel.IO(ctx, unread, func(ctx context.Context, _ int, m *walkedManifest) error {
			files := int64(min(m.LiveFiles()+m.DeletedFiles, maxWalkedFiles))
			if err := room.Acquire(ctx, files); err != nil {
				return err
			}
			defer room.Release(files)
			return w.visitManifest(ctx, t, m)
		})
	}
	for i := 0; err == nil && i < len(snapshots); i++ {
		err = w.tolerate(checkFileCount(&snapshots[i], uncounted[i]))
	}
	return t.explainMissing(ctx, err)
}

// noteList adds a list's new manifests to unread. If the list lacks counts, it returns all of its manifests.
func (w *Walk) noteList(snapshot *tablemeta.Snapshot, list []manifest.Manifest, unread *[]*walkedManifest) (uncounted []*walkedManifest, err error) {
	lacksCounts := slices.ContainsFunc(list, func(m manifest.Manifest) bool { return m.Uncounted() })
	for _, m := range list {
		known := w.manifests[m.Path]
		if known == nil {
			m.Path, m.Partitions = strings.Clone(m.Path), nil
			known = &walkedManifest{Manifest: m}
			w.manifests[m.Path], *unread = known, append(*unread, known)
		} else if known.listedBy == snapshot || known.Length != m.Length {
			// One garbled digit turns the path of a manifest into that of its sibling.
			return nil, catalog.Damaged(snapshot.ManifestList, fmt.Errorf("it lists %s twice, or with another length than other lists", m.Path))
		}
		if known.listedBy = snapshot; lacksCounts {
			uncounted = append(uncounted, known)
		}
	}
	return uncounted, nil
}

// checkFileCount compares manifests with their snapshot's totals, where the list has no counts to do that by.
func checkFileCount(snapshot *tablemeta.Snapshot, manifests []*walkedManifest) error {
	if len(manifests) == 0 || snapshot.Summary == nil {
		return nil
	}
	files, summary := 0, snapshot.Summary.Properties
	for _, m := range manifests {
		files += m.files
	}
	if stated := summary.GetInt("total-data-files", 0) + summary.GetInt("total-delete-files", 0); files < stated {
		return catalog.Damaged(snapshot.ManifestList, fmt.Errorf("its manifests hold %d files, and its snapshot counts %d", files, stated))
	}
	return nil
}

func (w *Walk) visitManifest(ctx context.Context, t *Table, m *walkedManifest) error {
	kind := DataFile
	if m.Content == iceberg.ManifestContentDeletes {
		kind = DeleteFile
	}
	var needed []Needed
	var removed []string
	err := t.decodeManifest(ctx, &m.Manifest, func(data []byte) error {
		return m.DecodeEntries(data, func(entry manifest.Entry) {
			if !entry.Removed {
				needed = append(needed, Needed{kind, entry.Path, entry.Size, m.Path, entry.SnapshotID})
			} else if w.Removed != nil {
				removed = append(removed, entry.Path)
			}
		})
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	if err != nil {
		return w.tolerate(err)
	}
	m.files = len(needed)
	for _, file := range needed {
		w.Visit(file)
	}
	for _, path := range removed {
		w.Removed(path)
	}
	w.Visit(Needed{Kind: ManifestFile, Path: m.Path, Size: m.Length})
	return nil
}

func (w *Walk) tolerate(err error) error {
	if w.Unreadable != nil && (errors.Is(err, fs.ErrNotExist) || fault.ClassOf(err) == fault.Corrupt) {
		w.Unreadable(err)
		return nil
	}
	return err
}

func (w *Walk) visitStatistics(metadata *tablemeta.Metadata, snapshots []tablemeta.Snapshot) {
	walked := make(map[int64]bool, len(snapshots))
	for _, snapshot := range snapshots {
		walked[snapshot.SnapshotID] = true
	}
	for _, file := range metadata.StatisticsFiles() {
		if walked[file.SnapshotID] {
			w.Visit(Needed{Kind: StatisticsFile, Path: file.StatisticsPath, Size: file.FileSizeInBytes})
		}
	}
}

// NamedIn returns the files of a manifest that no snapshot lists yet.
func (t *Table) NamedIn(ctx context.Context, manifestPath string) (paths []string, err error) {
	err = t.decodeFile(ctx, manifestPath, func(data []byte) (err error) {
		paths, err = manifest.DecodePaths(data)
		return err
	})
	return paths, err
}

// RequireFiles fails unless all the files exist. The error is of the class Corrupt if the main branch needs the lost one.
func (t *Table) RequireFiles(ctx context.Context, locations []string) error {
	var once sync.Once
	var lost string
	var cause error
	err := parallel.IO(ctx, locations, func(ctx context.Context, _ int, location string) error {
		file, err := t.Storage().Open(ctx, location)
		if err == nil {
			return file.Close()
		}
		once.Do(func() { lost, cause = location, err })
		return err
	})
	if cause == nil {
		return err
	}
	if err = t.explainMissing(ctx, cause); fault.ClassOf(err) != fault.Corrupt {
		return err
	}
	if t.rowsNeed(ctx, lost) {
		return fmt.Errorf("%w. The file is lost, or its path in a manifest is garbled; restore either, or roll the table back", err)
	}
	return fault.Errorf(fault.Failed, "%w. Its current rows do not need the file; restore it, or let the snapshots that name it expire, with --older-than", err)
}

// rowsNeed reports whether the main branch is known to need a file. Only a delete file takes the whole list to tell.
func (t *Table) rowsNeed(ctx context.Context, location string) bool {
	var kind FileKind
	if head := t.Metadata().CurrentSnapshot(); head != nil {
		walk := Walk{Visit: func(file Needed) {
			if file.Path == location {
				kind = file.Kind
			}
		}}
		_ = walk.Run(ctx, t, []tablemeta.Snapshot{*head})
	}
	if kind != DeleteFile {
		return kind == DataFile
	}
	current, _ := t.Files(ctx)
	is := func(f *manifest.File) bool { return f.Path == location }
	return slices.ContainsFunc(current, func(f *manifest.File) bool { return slices.ContainsFunc(f.Deletes, is) })
}
