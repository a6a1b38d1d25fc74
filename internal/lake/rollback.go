package lake

import (
	"context"
	"errors"
	"fmt"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// rollbackKey marks the snapshot that stands for the empty table, of which Iceberg keeps none.
const rollbackKey = "geoberg.rollback"

// IsRollback reports whether Rollback made a snapshot.
func IsRollback(snapshot *tablemeta.Snapshot) bool {
	return SummaryOf(snapshot).Properties[rollbackKey] != ""
}

// Rollback points the main branch at a snapshot, or at a new and empty one for nil. It fails if main has moved since
// this version. None of its errors asks for a retry that could undo more than was planned.
func (t *Table) Rollback(ctx context.Context, target *tablemeta.Snapshot) (*Table, error) {
	c := newCommit(t, Change{Operation: tablemeta.OpDelete, Summary: map[string]string{rollbackKey: "true"}})
	c.used = map[string]bool{}
	after, err := t.update(ctx, func(fresh *Table) (*proposal, error) {
		if !sameSnapshot(fresh.Metadata().CurrentSnapshot(), t.Metadata().CurrentSnapshot()) {
			return nil, errors.New("another writer committed while the rollback was planned, so nothing was undone; look at `geoberg history`, and run it again")
		}
		if target == nil {
			return c.proposeEmpty(ctx, fresh)
		}
		if fresh.Metadata().SnapshotByID(target.SnapshotID) == nil {
			return nil, fmt.Errorf("snapshot %d expired while the rollback was planned, so nothing was undone", target.SnapshotID)
		}
		return fresh.proposeMain(target.SnapshotID), nil
	})
	if errors.Is(err, catalog.ErrUnknownOutcome) {
		return nil, fault.Errorf(fault.Failed, "%w; look at `geoberg history` before you run it again", err)
	}
	for i, path := range c.written {
		if err != nil || i < len(c.written)-1 {
			storage.Discard(ctx, t.Storage(), path)
		}
	}
	return after, err
}

func sameSnapshot(a, b *tablemeta.Snapshot) bool {
	return a == b || a != nil && b != nil && a.SnapshotID == b.SnapshotID
}

// proposeMain moves the main branch, and keeps its retention settings.
func (t *Table) proposeMain(id int64) *proposal {
	main := t.Metadata().Refs()[tablemeta.MainBranch]
	main.SnapshotID, main.SnapshotRefType = id, tablemeta.BranchRef
	visits := func(metadata *tablemeta.Metadata) (count int) {
		for _, entry := range metadata.SnapshotLog() {
			if entry.SnapshotID == id {
				count++
			}
		}
		return count
	}
	return &proposal{
		requirements: []tablemeta.Requirement{t.Metadata().SameRef(tablemeta.MainBranch)},
		updates:      []tablemeta.Update{tablemeta.SetRef(tablemeta.MainBranch, main)},
		landed: func(later *tablemeta.Metadata) bool {
			return orZero(later.CurrentSnapshot()).SnapshotID == id || visits(later) > visits(t.Metadata())
		},
	}
}

// proposeEmpty starts main anew, as other engines do when they replace a table. No load is then its ancestor.
func (c *commit) proposeEmpty(ctx context.Context, fresh *Table) (*proposal, error) {
	snapshot := c.newSnapshot(fresh.Metadata())
	snapshot.ParentSnapshotID = nil
	if err := c.writeList(ctx, fresh, snapshot, nil); err != nil {
		return nil, err
	}
	snapshot.Summary = c.summarize(&parentSnapshot{}, nil)
	p := fresh.proposeMain(snapshot.SnapshotID)
	p.updates = append([]tablemeta.Update{tablemeta.AddSnapshot(*snapshot)}, p.updates...)
	return p, nil
}
