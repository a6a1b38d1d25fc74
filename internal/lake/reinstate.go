package lake

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Reinstate puts back the branches and tags, other than those meant to go, that were
// removed along with some snapshots, and returns their names. Only a SQL catalog lets a commit
// require that no reference is new. Elsewhere one made during the round trip goes with its snapshot.
func (t *Table) Reinstate(ctx context.Context, snapshotIDs []int64, meantToGo []string) (names []string, err error) {
	if t.catalog != nil && t.catalog.Traits().SwapsVersions {
		return nil, nil
	}
	removed := map[int64]bool{}
	for _, id := range snapshotIDs {
		removed[id] = true
	}
	for _, kept := range t.Metadata().Snapshots() {
		delete(removed, kept.SnapshotID)
	}
	before, err := t.lastVersionWith(ctx, removed)
	if before == nil {
		return nil, err
	}
	for name, ref := range before.Refs() {
		if !removed[ref.SnapshotID] || slices.Contains(meantToGo, name) {
			continue
		}
		snapshot := *before.SnapshotByID(ref.SnapshotID)
		if _, _, err := t.readList(ctx, &snapshot); errors.Is(err, fs.ErrNotExist) {
			continue // Another engine's expiry removed it on purpose.
		} else if err != nil {
			return names, err
		}
		if err := t.reinstate(ctx, name, ref, snapshot); err != nil {
			return names, err
		}
		names = append(names, name)
	}
	return names, nil
}

// lastVersionWith returns the newest version in the metadata log that has one of the snapshots, or nil.
func (t *Table) lastVersionWith(ctx context.Context, snapshotIDs map[int64]bool) (*tablemeta.Metadata, error) {
	if len(snapshotIDs) == 0 {
		return nil, nil
	}
	for _, entry := range slices.Backward(t.Metadata().PreviousFiles()) {
		earlier, err := catalog.ReadVersion(ctx, t.version.Storage, entry.MetadataFile)
		if errors.Is(err, fs.ErrNotExist) {
			break
		} else if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(earlier.Metadata.Snapshots(), func(s tablemeta.Snapshot) bool { return snapshotIDs[s.SnapshotID] }) {
			return earlier.Metadata, nil
		}
	}
	return nil, nil
}

// reinstate adds a snapshot again with its id and its files. A catalog takes it only as the newest.
func (t *Table) reinstate(ctx context.Context, name string, ref tablemeta.SnapshotRef, snapshot tablemeta.Snapshot) error {
	_, err := t.update(ctx, func(fresh *Table) (*proposal, error) {
		metadata := fresh.Metadata()
		if _, taken := metadata.Refs()[name]; taken {
			return nil, nil
		}
		p := &proposal{
			requirements: []tablemeta.Requirement{fresh.Metadata().SameRef(name)},
			landed:       func(later *tablemeta.Metadata) bool { return later.SnapshotByName(name) != nil },
		}
		if metadata.SnapshotByID(snapshot.SnapshotID) == nil {
			snapshot.TimestampMs = max(time.Now().UnixMilli(), metadata.LastUpdatedMillis())
			if metadata.Version() >= 2 {
				snapshot.SequenceNumber = metadata.LastSequenceNumber() + 1
			}
			if metadata.Version() >= 3 {
				snapshot.FirstRowID, snapshot.AddedRows = new(metadata.NextRowID()), new(int64)
			}
			p.updates = append(p.updates, tablemeta.AddSnapshot(snapshot))
		}
		p.updates = append(p.updates, tablemeta.SetRef(name, ref))
		return p, nil
	})
	return err
}
