package expiry

import (
	"cmp"
	"context"
	"encoding/binary"
	"hash/maphash"
	"slices"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// condemnExpired walks the table's snapshots and finds the files that go with the expired ones.
// That no retained manifest names a file is not enough, since a manifest may be damaged unnoticed.
func (s *survey) condemnExpired(ctx context.Context) error {
	removed := s.spill.newSet()
	noteRemoval := func(path string) { removed.add(member{key: s.live.key(path)}) }
	s.live.walk.Removed = noteRemoval
	s.noteSuccessors()
	if err := s.live.walk.Run(ctx, s.table, s.verdict.kept); err != nil {
		return err
	}
	inherited := lineage(s.table.Metadata().Snapshots(), s.verdict.kept)
	var ancestors, others []tablemeta.Snapshot
	for _, snapshot := range s.verdict.expired {
		if inherited[snapshot.SnapshotID] {
			ancestors = append(ancestors, snapshot)
		} else {
			others = append(others, snapshot)
		}
	}

	// A file that a retained snapshot may have inherited needs the record of its removal. The other
	// files belong to expired snapshots alone: those of a rollback, a dropped branch or an old tag.
	needRecord, alone := s.spill.newSet(), s.spill.newSet()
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
			s.condemn(tableFile(file))
		case inAncestors || inherited[file.AddedBy]:
			needRecord.add(member{key, tableFile(file), file.Manifest})
		default:
			alone.add(member{key: key, TableFile: tableFile(file)})
		}
	}
	if err := walk.Run(ctx, s.table, ancestors); err != nil {
		return err
	}
	inAncestors, walk.Removed = false, nil
	if err := walk.Run(ctx, s.table, others); err != nil {
		return err
	}
	if err := s.reserveFor(needRecord, alone); err != nil {
		return err
	}
	for file := range needRecord.all() {
		if s.condemn(file.TableFile); !removed.has(file.key) {
			s.spare(file.key, job.KeptNoEvidence, "")
			// The manifest may be the one that a garbled list means.
			s.spare(s.live.key(file.manifest), job.KeptNoEvidence, "")
		}
	}
	s.condemnUnrecorded(alone)
	return nil
}

// lineage returns the ids of some snapshots and of their ancestors, as far as they can be traced.
func lineage(all, heads []tablemeta.Snapshot) map[int64]bool {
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
func (s *survey) condemnUnrecorded(files *pathSet) {
	type likeness struct {
		half uint64
		path string
	}
	seed, condemned := maphash.MakeSeed(), make([]likeness, 0, 2*files.len())
	for file := range files.all() {
		if s.condemn(file.TableFile) {
			for _, half := range halves(seed, file.key, file.Size) {
				condemned = append(condemned, likeness{half, file.Path})
			}
		}
	}
	if len(condemned) == 0 {
		return
	}
	slices.SortFunc(condemned, func(a, b likeness) int { return cmp.Compare(a.half, b.half) })
	for live := range s.live.members.all() {
		for _, half := range halves(seed, live.key, live.Size) {
			i, _ := slices.BinarySearchFunc(condemned, half, func(l likeness, half uint64) int { return cmp.Compare(l.half, half) })
			for ; live.Path != "" && i < len(condemned) && condemned[i].half == half; i++ {
				if key := s.live.key(condemned[i].path); differInOneByte(live.key, key) {
					s.spare(key, job.KeptNoEvidence, "")
				}
			}
		}
	}
}

// halves hashes a size with the even and with the odd bytes of a path. Paths that differ in one byte agree in one of the two.
func halves(seed maphash.Seed, path string, size int64) (hashes [2]uint64) {
	for start := range hashes {
		half := binary.AppendVarint(make([]byte, 0, 256), size)
		for i := start; i < len(path); i += 2 {
			half = append(half, path[i])
		}
		hashes[start] = maphash.Bytes(seed, half)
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
