package expiry

import (
	"context"
	"hash/maphash"
	"slices"

	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// condemnExpired walks the table's snapshots and finds the files that go with the expired ones.
// That no retained manifest names a file is not enough, since a manifest may be damaged unnoticed.
func (s *survey) condemnExpired(ctx context.Context) error {
	removed := map[string]bool{}
	noteRemoval := func(path string) { removed[s.live.key(path)] = true }
	s.live.walk.Removed = noteRemoval
	if err := s.live.walk.Run(ctx, s.table, s.verdict.kept); err != nil {
		return err
	}
	inherited := lineage(s.table.Metadata().Snapshots(), s.verdict.kept)
	var ancestors, others []table.Snapshot
	for _, snapshot := range s.verdict.expired {
		if inherited[snapshot.SnapshotID] {
			ancestors = append(ancestors, snapshot)
		} else {
			others = append(others, snapshot)
		}
	}

	// A file that a retained snapshot may have inherited needs the record of its removal. The other
	// files belong to expired snapshots alone: those of a rollback, a dropped branch or an old tag.
	needRecord, alone := map[string]lake.Needed{}, []job.TableFile(nil)
	inAncestors := true
	walk := s.live.walk.Skipping()
	walk.Removed = noteRemoval
	// Otherwise one lost manifest would keep its snapshot, and all that expiry frees, for good.
	walk.Unreadable = func(err error) {
		s.env.Log.Warn("cannot read all of an expired snapshot; --orphans will find the files that it leaves", "error", err)
	}
	walk.Visit = func(file lake.Needed) {
		switch key := s.live.key(file.Path); {
		case s.live.hasKey(key):
		case file.Manifest == "":
			s.condemn(file.TableFile)
		case inAncestors || inherited[file.AddedBy]:
			needRecord[key] = file
		default:
			alone = append(alone, file.TableFile)
		}
	}
	if err := walk.Run(ctx, s.table, ancestors); err != nil {
		return err
	}
	inAncestors, walk.Removed = false, nil
	if err := walk.Run(ctx, s.table, others); err != nil {
		return err
	}
	for key, file := range needRecord {
		if s.condemn(file.TableFile); !removed[key] {
			s.spare(key, job.KeptNoEvidence, "")
			// The manifest may be the one that a garbled list means.
			s.spare(s.live.key(file.Manifest), job.KeptNoEvidence, "")
		}
	}
	s.condemnUnrecorded(alone)
	return nil
}

// lineage returns the ids of some snapshots and of their ancestors, as far as they can be traced.
func lineage(all, heads []table.Snapshot) map[int64]bool {
	byID, ids := indexSnapshots(all), map[int64]bool{}
	for _, head := range heads {
		for id := head.SnapshotID; !ids[id]; id = *byID[id].ParentSnapshotID {
			if ids[id] = true; byID[id] == nil || byID[id].ParentSnapshotID == nil {
				break
			}
		}
	}
	return ids
}

// condemnUnrecorded condemns files whose removal nothing records, unless one has a live file's size and
// nearly its path. Writers number their files, so a garbled path can lead to another file that exists.
func (s *survey) condemnUnrecorded(files []job.TableFile) {
	if len(files) == 0 {
		return
	}
	seed, similar := maphash.MakeSeed(), map[[2]uint64][]string{}
	for _, file := range s.live.files {
		key := s.live.key(file.Path)
		for _, half := range halves(seed, key, file.Size) {
			similar[half] = append(similar[half], key)
		}
	}
	for _, file := range files {
		if !s.condemn(file) {
			continue
		}
		key := s.live.key(file.Path)
		for _, half := range halves(seed, key, file.Size) {
			if slices.ContainsFunc(similar[half], func(live string) bool { return differInOneByte(live, key) }) {
				s.spare(key, job.KeptNoEvidence, "")
			}
		}
	}
}

// halves hashes the even and the odd bytes of a path. Paths that differ in one byte agree in one of the two.
func halves(seed maphash.Seed, path string, size int64) (hashes [2][2]uint64) {
	for start := range hashes {
		half := make([]byte, 0, 256)
		for i := start; i < len(path); i += 2 {
			half = append(half, path[i])
		}
		hashes[start] = [2]uint64{maphash.Bytes(seed, half), uint64(size)}
	}
	return hashes
}

func differInOneByte(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) {
		if a[i] != b[i] {
			return a[i+1:] == b[i+1:]
		}
	}
	return false
}
