package tables

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// mover writes anew the files of a table that name other files: position deletes, vectors, manifests, lists
// and the metadata. It reads them at the new place. Their names are derived, so a second attempt replaces the first's.
type mover struct {
	env job.Env
	// table is read at the new place, and names the old one.
	table  *lake.Table
	places *places
	// ownsOutside lets the table keep the files of its own that lie outside the new place.
	ownsOutside bool
	// needed is set while the current snapshot is moved, of which no file may be missing.
	needed bool

	mu sync.Mutex
	// rewritten has each file's one rewrite, by its old path.
	rewritten  map[string]func() (*manifest.File, error)
	superseded []string
}

func newMover(env job.Env, t *lake.Table, to *places, ownsOutside bool) *mover {
	return &mover{env: env, table: t, places: to, ownsOutside: ownsOutside, rewritten: map[string]func() (*manifest.File, error){}}
}

// run returns the new metadata file, which no catalog names yet. A dry run returns none.
func (m *mover) run(ctx context.Context) (string, error) {
	for _, folder := range m.table.Folders() {
		if err := m.refuseShared(m.places.move(folder)); err != nil {
			return "", err
		}
	}
	m.needed = true
	if current := m.table.Metadata().CurrentSnapshot(); current != nil {
		if _, err := m.moveList(ctx, *current); err != nil {
			return "", err
		}
	}
	m.needed = false
	lists := map[string]string{}
	err := parallel.IO(ctx, m.table.Metadata().Snapshots(), func(ctx context.Context, _ int, snapshot tablemeta.Snapshot) error {
		moved, err := m.moveList(ctx, snapshot)
		if err == nil {
			m.mu.Lock()
			defer m.mu.Unlock()
			lists[snapshot.ManifestList] = moved.Path
		}
		return err
	})
	if err == nil {
		err = m.checkStatistics(ctx)
	}
	if err != nil || m.env.DryRun {
		return "", err
	}
	return m.finish(ctx, func(location string) string {
		if list, ok := lists[location]; ok {
			return list
		}
		return m.places.move(location)
	})
}

// errShared means that a table has files of its own that a copy would not get.
var errShared = errors.New("lies outside what was copied or moved, so a copy would share its files with the original")

func (m *mover) refuseShared(folder string) error {
	if m.ownsOutside || m.places.holds(folder) {
		return nil
	}
	return fmt.Errorf("%s %w", pathname.Real(folder), errShared)
}

// isOwn is true of a file at its new place that the table's expiry would delete.
func (m *mover) isOwn(location string) bool {
	file, _ := pathname.Local(location)
	return m.table.Named(location) || slices.ContainsFunc(m.table.Folders(), func(folder string) bool {
		folder, _ = pathname.Local(m.places.move(folder))
		return pathname.Holds(folder, file)
	})
}

// rewrite calls write once for a file, with the file's new place and the path of its successor, which lies in a folder of the table.
func (m *mover) rewrite(ctx context.Context, old manifest.File, folder string, write func(from, to string) (*manifest.File, error)) (*manifest.File, error) {
	m.mu.Lock()
	once := m.rewritten[old.Path]
	if once == nil {
		once = sync.OnceValues(func() (*manifest.File, error) {
			from, name := m.places.move(old.Path), m.table.DerivedName(m.places.to+"\x00"+old.Path)+path.Ext(old.Path)
			if strings.HasPrefix(path.Base(from), "snap-") {
				name = "snap-" + name
			}
			to := pathname.Join(m.places.move(folder), name)
			written, err := write(from, to)
			if err != nil {
				return &manifest.File{Path: to, Size: old.Size}, m.excuse(ctx, old.Path, err)
			}
			if m.isOwn(from) && m.refuseShared(parentOf(from)) == nil {
				m.mu.Lock()
				defer m.mu.Unlock()
				m.superseded = append(m.superseded, from)
			}
			return written, nil
		})
		m.rewritten[old.Path] = once
	}
	m.mu.Unlock()
	return once()
}

// excuse passes over a lost or damaged file that only old snapshots need, unless the original still has it.
func (m *mover) excuse(ctx context.Context, old string, err error) error {
	if !errors.Is(err, fs.ErrNotExist) && fault.ClassOf(err) != fault.Corrupt {
		return err
	}
	if _, oldErr := m.sizeOf(ctx, old); m.needed || !errors.Is(oldErr, fs.ErrNotExist) {
		// Without its cause, so that the file which names this one is not excused for it.
		return fmt.Errorf("%s; copy it from %s, or copy everything again while no job runs", fault.Message(err), old)
	}
	m.env.Log.Info("passing over a file that only old snapshots name", "error", err)
	return nil
}

func (m *mover) sizeOf(ctx context.Context, location string) (int64, error) {
	file, err := m.table.Storage().Open(ctx, location)
	if err != nil {
		return 0, err
	}
	return file.Size(), file.Close()
}

func (m *mover) write(ctx context.Context, to string, data []byte) (*manifest.File, error) {
	written := &manifest.File{Path: to, Size: int64(len(data))}
	if m.env.DryRun {
		return written, nil
	}
	return written, m.table.Storage().WriteFile(ctx, to, data)
}

func (m *mover) moveList(ctx context.Context, snapshot tablemeta.Snapshot) (*manifest.File, error) {
	if snapshot.ManifestList == "" {
		return nil, fmt.Errorf("%w: snapshot %d has no manifest list; expire it at the old place, with the engine that wrote it", catalog.ErrUnsupported, snapshot.SnapshotID)
	}
	return m.rewrite(ctx, manifest.File{Path: snapshot.ManifestList}, m.table.MetadataFolder(), func(from, to string) (*manifest.File, error) {
		data, err := m.table.Storage().ReadFile(ctx, from)
		if err != nil {
			return nil, err
		}
		list, _, err := manifest.DecodeList(data)
		if err != nil {
			return nil, catalog.Damaged(from, err)
		}
		// Old snapshots are moved side by side, and each has few manifests that are new.
		workers, moved := 1, make([]*manifest.File, len(list))
		if m.needed {
			workers = 2 * parallel.Workers()
		}
		err = parallel.Each(ctx, len(list), workers, func(ctx context.Context, _, i int) (err error) {
			moved[i], err = m.moveManifest(ctx, &list[i])
			return err
		})
		if err == nil {
			data, err = manifest.MoveList(data, func(line int) (string, int64) { return moved[line].Path, moved[line].Size })
		}
		if err != nil {
			return nil, err
		}
		return m.write(ctx, to, data)
	})
}

func (m *mover) moveManifest(ctx context.Context, line *manifest.Manifest) (*manifest.File, error) {
	return m.rewrite(ctx, manifest.File{Path: line.Path, Size: line.Length}, m.table.MetadataFolder(), func(from, to string) (*manifest.File, error) {
		data, err := m.table.Storage().ReadFile(ctx, from)
		if err != nil {
			return nil, err
		}
		if err := line.DecodeEntries(data, func(manifest.Entry) {}); err != nil {
			return nil, catalog.Damaged(from, err)
		}
		data, err = line.MoveEntries(data, manifest.Mover{
			Path: m.places.move,
			File: func(file *manifest.File, removed bool) error { return m.moveFile(ctx, file, removed) },
		})
		if err != nil {
			return nil, err
		}
		return m.write(ctx, to, data)
	})
}

func (m *mover) moveFile(ctx context.Context, file *manifest.File, removed bool) error {
	old := *file
	file.Path = m.places.move(old.Path)
	// The record of a removal outlasts the file.
	if removed {
		if _, err := m.sizeOf(ctx, file.Path); errors.Is(err, fs.ErrNotExist) {
			return nil
		}
	}
	if err := m.checkArrived(ctx, old.Path, old.Size); err != nil || old.Content != iceberg.EntryContentPosDeletes {
		return err
	}
	written, err := m.rewrite(ctx, old, m.table.DataFolder(), func(_, to string) (*manifest.File, error) {
		if m.env.DryRun {
			return &manifest.File{Path: to}, datafile.Readable(file)
		}
		return datafile.MoveDeletes(ctx, m.table, file, to, m.places.move)
	})
	if err == nil {
		file.Path, file.Size, file.Columns, file.SplitOffsets = written.Path, written.Size, written.Columns, written.SplitOffsets
	}
	return err
}

// checkArrived requires a file at its new place, and whole if the original is there to tell.
func (m *mover) checkArrived(ctx context.Context, old string, listedSize int64) error {
	location := m.places.move(old)
	if m.isOwn(location) {
		if err := m.refuseShared(parentOf(location)); err != nil {
			return err
		}
	}
	if location == old {
		return nil
	}
	size, err := m.sizeOf(ctx, location)
	if err != nil {
		return m.excuse(ctx, old, err)
	}
	if size != listedSize {
		if original, err := m.sizeOf(ctx, old); err == nil && original != size {
			return fmt.Errorf("%s has %d bytes, and its original %d; copy it again from %s", location, size, original, old)
		}
		m.env.Log.Warn("a file has another size than its table lists; run `geoberg audit`", "file", location)
	}
	return nil
}

func (m *mover) checkStatistics(ctx context.Context) error {
	for _, file := range m.table.Metadata().StatisticsFiles() {
		if err := m.checkArrived(ctx, file.StatisticsPath, file.FileSizeInBytes); err != nil {
			return err
		}
	}
	return nil
}
