package expiry

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/apache/iceberg-go/table"
	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// neighbourhood is what expiry remembers of the catalog's other tables.
type neighbourhood struct {
	// folders are the keys of the folders that they write to.
	folders []string
	uuids   map[uuid.UUID]bool
	// unreadable names one whose needs are unknown.
	unreadable string
}

// askNeighbours spares the dead files that another table of the catalog uses.
func (s *survey) askNeighbours(ctx context.Context) (found neighbourhood, err error) {
	found.uuids = map[uuid.UUID]bool{}
	if len(s.dead) == 0 && !s.opts.Orphans && !s.verdict.changesTable() {
		return found, nil
	}
	names, err := s.table.Neighbours(ctx)
	if err != nil {
		return found, err
	}
	for i, name := range names {
		s.env.Report(job.Progress{Stage: "reading other tables", Done: int64(i), Total: int64(len(names)), Unit: "tables"})
		if slices.ContainsFunc(s.opts.IgnoreTables, func(pattern string) bool { matches, _ := path.Match(pattern, name); return matches }) {
			continue
		}
		err := s.askNeighbour(ctx, name, &found)
		// Its own expiry may have overtaken the reading.
		for retries := 3; retries > 0 && errors.Is(err, lake.ErrConflict); retries-- {
			err = s.askNeighbour(ctx, name, &found)
		}
		switch class := fault.ClassOf(err); {
		case err == nil, errors.Is(err, catalog.ErrNoTable):
		case class == fault.Transient, class == fault.Interrupted:
			return found, fmt.Errorf("see whether %s needs its files: %w", name, err)
		default:
			s.env.Log.Warn("no file is deleted while a table that may use it cannot be read", "other", name, "error", err)
			found.unreadable = name
		}
	}
	return found, nil
}

func (s *survey) askNeighbour(ctx context.Context, name string, found *neighbourhood) error {
	other, err := s.table.Neighbour(ctx, name)
	if err != nil {
		return err
	}
	found.folders, found.uuids[other.Metadata().TableUUID()] = append(found.folders, s.live.roots(other)...), true
	if len(s.dead) == 0 {
		return nil
	}
	// related is set once the other table is seen to use this one's folders or files.
	related := false
	uses := func(location string) {
		key := s.live.key(location)
		related = related || s.dead[key].Path != "" || s.live.hasKey(key) || isUnder(key, s.roots)
		s.spare(key, job.KeptOtherTable, name)
		if target, isLink := s.live.target(location); isLink {
			s.spare(target, job.KeptOtherTable, name)
		}
	}
	for _, location := range loggedVersions(other) {
		uses(location)
	}
	walk := &lake.Walk{Visit: func(file lake.Needed) { uses(file.Path) }}
	snapshots := other.Metadata().Snapshots()
	if err := walk.Run(ctx, other, withoutAppendedTo(snapshots)); err != nil || !related {
		return err
	}
	return walk.Run(ctx, other, snapshots)
}

// withoutAppendedTo leaves out the snapshots whose data and delete files an append has all kept.
func withoutAppendedTo(snapshots []table.Snapshot) []table.Snapshot {
	covered := map[int64]bool{}
	for _, snapshot := range snapshots {
		if snapshot.ParentSnapshotID != nil && snapshot.Summary != nil && snapshot.Summary.Operation == table.OpAppend {
			covered[*snapshot.ParentSnapshotID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(snapshots), func(s table.Snapshot) bool { return covered[s.SnapshotID] })
}
