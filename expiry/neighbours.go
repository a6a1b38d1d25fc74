package expiry

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// neighbourhood is what expiry remembers of the catalog's other tables.
type neighbourhood struct {
	// folders are the keys of the folders that they write to.
	folders []string
	uuids   map[uuid.UUID]bool
	// unreadable names one whose needs are unknown, or is a pattern for some that cannot be listed. cause says why.
	unreadable string
	cause      error
}

var errHidden = errors.New("the catalog does not allow a listing")

func (s *survey) ignores(name string) bool {
	return slices.ContainsFunc(s.opts.IgnoreTables, func(pattern string) bool { matches, _ := path.Match(pattern, name); return matches })
}

func (s *survey) noteUnreadable(found *neighbourhood, name string, cause error) {
	if !s.ignores(name) {
		s.env.Log.Warn("no file is deleted while a table that may use it cannot be read", "other", name, "error", cause)
		found.unreadable, found.cause = name, cause
	}
}

// askNeighbours spares the dead files that another table of the catalog uses.
func (s *survey) askNeighbours(ctx context.Context) (found neighbourhood, err error) {
	found.uuids = map[uuid.UUID]bool{}
	if len(s.dead) == 0 && !s.opts.Orphans && !s.verdict.changesTable() {
		return found, nil
	}
	listing, err := s.table.Neighbourhood(ctx)
	if catalog.IsDenied(err) {
		s.noteUnreadable(&found, "*", err)
	} else if err != nil {
		return found, err
	}
	for _, namespace := range listing.Hidden {
		s.noteUnreadable(&found, namespace+".*", errHidden)
	}
	for i, name := range listing.Tables {
		s.env.Report(job.Progress{Stage: "reading other tables", Done: int64(i), Total: int64(len(listing.Tables)), Unit: "tables"})
		if s.ignores(name) {
			continue
		}
		err := s.askNeighbour(ctx, name, &found)
		// Its own expiry may have overtaken the reading.
		for retries := 3; retries > 0 && errors.Is(err, lake.ErrConflict); retries-- {
			err = s.askNeighbour(ctx, name, &found)
		}
		switch class := fault.ClassOf(err); {
		case err == nil, errors.Is(err, catalog.ErrNoTable):
		case class == fault.Interrupted:
			return found, fmt.Errorf("see whether %s needs its files: %w", name, err)
		default:
			// All files stay now, and more silent tables would only make the job wait.
			if s.noteUnreadable(&found, name, err); class == fault.Transient {
				return found, nil
			}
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
func withoutAppendedTo(snapshots []tablemeta.Snapshot) []tablemeta.Snapshot {
	covered := map[int64]bool{}
	for _, snapshot := range snapshots {
		if snapshot.ParentSnapshotID != nil && snapshot.Summary != nil && snapshot.Summary.Operation == tablemeta.OpAppend {
			covered[*snapshot.ParentSnapshotID] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(snapshots), func(s tablemeta.Snapshot) bool { return covered[s.SnapshotID] })
}
