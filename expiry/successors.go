package expiry

import (
	"context"
	"fmt"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Verifier reads those of a table's live files that have one of the paths, and fails if one is damaged.
type Verifier func(ctx context.Context, env job.Env, tbl *lake.Table, paths map[string]bool) error

// rewrites returns the snapshots that replaced files, and to whose parent no rollback will be possible.
func (r retention) rewrites() map[int64]bool {
	expired, ids := indexSnapshots(r.expired), map[int64]bool{}
	for _, snapshots := range [][]tablemeta.Snapshot{r.expired, r.kept} {
		for _, snapshot := range snapshots {
			if parent := snapshot.ParentSnapshotID; parent != nil && expired[*parent] != nil && removesFiles(snapshot.Summary) {
				ids[snapshot.SnapshotID] = true
			}
		}
	}
	return ids
}

func removesFiles(summary *tablemeta.Summary) bool {
	return summary == nil || summary.Operation == tablemeta.OpReplace ||
		summary.Properties.GetInt("deleted-data-files", 0)+summary.Properties.GetInt("removed-delete-files", 0) > 0
}

// noteSuccessors makes the walk of the retained snapshots gather the files that took the place of dead ones.
func (s *survey) noteSuccessors() {
	rewrites, visit := s.verdict.rewrites(), s.live.walk.Visit
	s.successors = map[string]bool{}
	s.live.walk.Visit = func(file lake.Needed) {
		if visit(file); file.Manifest != "" && rewrites[file.AddedBy] {
			s.successors[file.Path] = true
		}
	}
}

// verifySuccessors keeps expiry from deleting the last sound copy of a damaged file's rows.
func (s *survey) verifySuccessors(ctx context.Context, verify Verifier) error {
	if verify == nil || len(s.successors) == 0 {
		return nil
	}
	if err := verify(ctx, s.env, s.table, s.successors); err != nil {
		return fmt.Errorf("%w. The snapshots that would expire still have its rows: restore the file, or roll the table back to before it was written", err)
	}
	return nil
}
