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
	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/job"
)

// Walk visits the files that snapshots need. Over all its runs it reads each
// manifest list and manifest once, however many snapshots share it.
type Walk struct {
	// Visit is called one call at a time, and may see a file twice.
	Visit func(job.TableFile)
	// Missing, if set, is told of a manifest or list that is gone, and the walk goes on.
	Missing func(error)

	mu   sync.Mutex
	seen map[string]bool
}

// Skipping returns a walk that leaves out the manifests and lists that w has read so far.
func (w *Walk) Skipping(visit func(job.TableFile)) *Walk {
	return &Walk{Visit: visit, seen: maps.Clone(w.seen)}
}

// Run walks snapshots of a table, with their statistics files.
func (w *Walk) Run(ctx context.Context, t *Table, snapshots []table.Snapshot) error {
	if w.seen == nil {
		w.seen = map[string]bool{}
	}
	w.visitStatistics(t.Metadata(), snapshots)
	snapshots = slices.DeleteFunc(slices.Clone(snapshots), func(s table.Snapshot) bool { return w.seen[s.ManifestList] })
	var manifests []manifest
	err := InParallel(ctx, snapshots, func(ctx context.Context, _ int, snapshot table.Snapshot) error {
		list, size, err := t.readList(ctx, &snapshot)
		w.mu.Lock()
		defer w.mu.Unlock()
		if err != nil {
			return w.tolerate(err)
		}
		w.seen[snapshot.ManifestList] = true
		w.Visit(job.TableFile{Kind: job.ManifestListFile, Path: snapshot.ManifestList, Size: size})
		for _, m := range list {
			if !w.seen[m.Path] {
				m.Path, m.Partitions = strings.Clone(m.Path), nil
				w.seen[m.Path] = true
				manifests = append(manifests, m)
			}
		}
		return nil
	})
	if err == nil {
		err = InParallel(ctx, manifests, func(ctx context.Context, _ int, m manifest) error { return w.visitManifest(ctx, t, &m) })
	}
	return t.explainMissing(ctx, err)
}

func (w *Walk) visitManifest(ctx context.Context, t *Table, m *manifest) error {
	kind := job.DataFile
	if m.Content == iceberg.ManifestContentDeletes {
		kind = job.DeleteFile
	}
	err := t.readLive(ctx, m, func(entry *entryRecord) error {
		w.mu.Lock()
		defer w.mu.Unlock()
		// The decoder cuts strings from larger blocks, which a kept path would hold on to.
		w.Visit(job.TableFile{Kind: kind, Path: strings.Clone(entry.File.Path), Size: entry.File.Size})
		return nil
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	if err == nil {
		w.Visit(job.TableFile{Kind: job.ManifestFile, Path: m.Path, Size: m.Length})
	}
	return w.tolerate(err)
}

func (w *Walk) tolerate(err error) error {
	if w.Missing != nil && errors.Is(err, fs.ErrNotExist) {
		w.Missing(err)
		return nil
	}
	return err
}

func (w *Walk) visitStatistics(metadata table.Metadata, snapshots []table.Snapshot) {
	walked := make(map[int64]bool, len(snapshots))
	for _, snapshot := range snapshots {
		walked[snapshot.SnapshotID] = true
	}
	visit := func(snapshotID int64, path string, size int64) {
		if walked[snapshotID] {
			w.Visit(job.TableFile{Kind: job.StatisticsFile, Path: path, Size: size})
		}
	}
	for file := range metadata.Statistics() {
		visit(file.SnapshotID, file.StatisticsPath, file.FileSizeInBytes)
	}
	for file := range metadata.PartitionStatistics() {
		visit(file.SnapshotID, file.StatisticsPath, file.FileSizeInBytes)
	}
}

// RemoveSnapshots drops snapshots and references from the metadata, and deletes
// none of their files. choose runs before every attempt on the very metadata
// that the attempt commits on, so that a tag made meanwhile protects its snapshot.
func (t *Table) RemoveSnapshots(ctx context.Context, choose func(fresh table.Metadata) (snapshotIDs []int64, refs []string, err error)) (*Table, error) {
	return t.update(ctx, func(fresh *Table) (*proposal, error) {
		ids, refs, err := choose(fresh.Metadata())
		if err != nil || len(ids)+len(refs) == 0 {
			return nil, err
		}
		p := &proposal{landed: func(later table.Metadata) bool {
			return !slices.ContainsFunc(ids, func(id int64) bool { return later.SnapshotByID(id) != nil }) &&
				!slices.ContainsFunc(refs, func(name string) bool { return later.SnapshotByName(name) != nil })
		}}
		for name := range fresh.Metadata().Refs() {
			p.requirements = append(p.requirements, fresh.refUnchanged(name))
		}
		for _, name := range refs {
			p.updates = append(p.updates, table.NewRemoveSnapshotRefUpdate(name))
		}
		if len(ids) > 0 {
			p.updates = append(p.updates, table.NewRemoveSnapshotsUpdate(ids, false))
		}
		return p, nil
	})
}

// Neighbours loads the catalog's other tables whose metadata file near accepts.
// A table that cannot be loaded for a lasting reason is passed to unreadable.
func (t *Table) Neighbours(ctx context.Context, near func(metadataLocation string) bool, unreadable func(error)) ([]*Table, error) {
	if t.catalog == nil {
		return nil, errDetached
	}
	names, err := t.catalog.list(ctx)
	if err != nil {
		return nil, fmt.Errorf("list tables: %w", err)
	}
	var neighbours []*Table
	for _, name := range slices.DeleteFunc(names, func(name string) bool { return name == t.name }) {
		// A SQL catalog can say where a table is without the cost of reading its metadata.
		if catalog, ok := t.catalog.(*sqlCatalog); ok {
			if location, err := catalog.pointer(ctx, name); err == nil && !near(location) {
				continue
			}
		}
		loaded, err := t.catalog.load(ctx, name, nil)
		switch {
		case err == nil && near(loaded.location):
			neighbours = append(neighbours, newTable(t.catalog, name, loaded))
		case err == nil, errors.Is(err, ErrNoTable):
		case job.ClassOf(err) == job.Corrupt, errors.Is(err, fs.ErrPermission), errors.Is(err, rest.ErrForbidden):
			unreadable(fmt.Errorf("load %s: %w", name, err))
		default:
			return nil, fmt.Errorf("load %s, to see whether it shares files with %s: %w", name, t.name, err)
		}
	}
	return neighbours, nil
}
