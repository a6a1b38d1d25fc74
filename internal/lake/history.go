package lake

import (
	"context"
	"fmt"
	"slices"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// RemoveSnapshots drops snapshots and references from the metadata, and deletes
// none of their files. choose runs before every attempt on the very metadata
// that the attempt commits on, so that a tag made meanwhile protects its snapshot.
func (t *Table) RemoveSnapshots(ctx context.Context, choose func(fresh *tablemeta.Metadata) (snapshotIDs []int64, refs []string, err error)) (*Table, error) {
	return t.update(ctx, func(fresh *Table) (*proposal, error) {
		ids, refs, err := choose(fresh.Metadata())
		if err != nil || len(ids)+len(refs) == 0 {
			return nil, err
		}
		p := &proposal{landed: func(later *tablemeta.Metadata) bool {
			return !slices.ContainsFunc(ids, func(id int64) bool { return later.SnapshotByID(id) != nil }) &&
				!slices.ContainsFunc(refs, func(name string) bool { return later.SnapshotByName(name) != nil })
		}}
		for name := range fresh.Metadata().Refs() {
			p.requirements = append(p.requirements, fresh.Metadata().SameRef(name))
		}
		for _, name := range refs {
			p.updates = append(p.updates, tablemeta.RemoveRef(name))
		}
		// Where this process applies the updates, each one costs a pass over all snapshots.
		perUpdate := max(1, len(ids))
		if t.catalog.Traits().OneSnapshotAnUpdate {
			perUpdate = 1
		}
		for some := range slices.Chunk(ids, perUpdate) {
			p.updates = append(p.updates, tablemeta.RemoveSnapshots(some...))
		}
		return p, nil
	})
}

// Neighbourhood lists the catalog's other tables, sorted.
func (t *Table) Neighbourhood(ctx context.Context) (catalog.Listing, error) {
	if t.catalog == nil {
		return catalog.Listing{}, errDetached
	}
	found, err := t.catalog.List(ctx)
	if err != nil {
		return catalog.Listing{}, fmt.Errorf("list tables: %w", err)
	}
	slices.Sort(found.Tables)
	found.Tables = slices.DeleteFunc(found.Tables, func(name string) bool { return name == t.name })
	return found, nil
}

// Neighbours is Neighbourhood for those who can do without the hidden namespaces.
func (t *Table) Neighbours(ctx context.Context) ([]string, error) {
	found, err := t.Neighbourhood(ctx)
	return found.Tables, err
}

// Neighbour loads another table of the catalog, or fails with ErrNoTable.
func (t *Table) Neighbour(ctx context.Context, name string) (*Table, error) {
	loaded, err := t.catalog.Load(ctx, name, nil)
	if err != nil {
		return nil, fmt.Errorf("load %s: %w", name, err)
	}
	return newTable(t.catalog, name, loaded), nil
}
