package expiry

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// retention is the verdict on a table's snapshots and references.
type retention struct {
	kept, expired []tablemeta.Snapshot
	expiredRefs   []string
	writers       []job.StreamingWriter
}

// policy holds the limits of a branch or tag that has none of its own. Ages are in milliseconds.
type policy struct{ snapshotAge, minSnapshots, refAge int64 }

func forbidsExpiry(metadata *tablemeta.Metadata) bool {
	return !strings.EqualFold(metadata.Properties().Get(tablemeta.GCEnabledKey, "true"), "true")
}

func readPolicy(metadata *tablemeta.Metadata, opts job.ExpireOptions) (policy, error) {
	props := metadata.Properties()
	if forbidsExpiry(metadata) {
		return policy{}, fmt.Errorf("%s is %q: other tables, or other branches of its catalog, may use its files. "+
			"Leave its clean-up to the catalog's own tool, or to the table that owns the files", tablemeta.GCEnabledKey, props[tablemeta.GCEnabledKey])
	}
	p := policy{tablemeta.MaxSnapshotAgeMsDefault, tablemeta.MinSnapshotsToKeepDefault, math.MaxInt64}
	for key, limit := range map[string]*int64{
		tablemeta.MaxSnapshotAgeMsKey: &p.snapshotAge, tablemeta.MinSnapshotsToKeepKey: &p.minSnapshots, tablemeta.MaxRefAgeMsKey: &p.refAge,
	} {
		text, set := props[key]
		if !set {
			continue
		}
		var err error
		// Falling back to the default could delete what the owner meant to keep.
		if *limit, err = strconv.ParseInt(text, 10, 64); err != nil || *limit < 0 {
			return policy{}, fmt.Errorf("the table property %s is %q; set it to a whole number", key, text)
		}
	}
	if opts.OlderThan != nil {
		p.snapshotAge = time.Duration(*opts.OlderThan).Milliseconds()
	}
	if opts.RetainLast != nil {
		p.minSnapshots = int64(*opts.RetainLast)
	}
	return p, nil
}

// Allowed fails if a table's properties forbid expiry.
func Allowed(tbl *lake.Table) error {
	_, err := readPolicy(tbl.Metadata(), job.ExpireOptions{})
	return err
}

func orElse[T int | int64](own *T, fallback int64) int64 {
	if own != nil {
		return int64(*own)
	}
	return fallback
}

type snapshotIndex map[int64]*tablemeta.Snapshot

func indexSnapshots(snapshots []tablemeta.Snapshot) snapshotIndex {
	byID := make(snapshotIndex, len(snapshots))
	for i := range snapshots {
		byID[snapshots[i].SnapshotID] = &snapshots[i]
	}
	return byID
}

// ancestry returns a snapshot and its ancestors, newest first, up to the first that is gone.
func (byID snapshotIndex) ancestry(snapshot *tablemeta.Snapshot) (line []*tablemeta.Snapshot) {
	// The bound ends a cycle in damaged metadata.
	for ; snapshot != nil && len(line) < len(byID); snapshot = byID[orElse(snapshot.ParentSnapshotID, -1)] {
		line = append(line, snapshot)
	}
	return line
}

// planRetention applies the specification's "Snapshot Retention Policy". As in
// Java, a snapshot that no reference reaches, such as a staged or rolled-back
// one, stays until it is old.
func planRetention(metadata *tablemeta.Metadata, opts job.ExpireOptions, now time.Time) (retention, error) {
	defaults, err := readPolicy(metadata, opts)
	if err != nil {
		return retention{}, err
	}
	snapshots := metadata.Snapshots()
	byID := indexSnapshots(snapshots)
	younger := func(s *tablemeta.Snapshot, age int64) bool { return now.UnixMilli()-s.TimestampMs < age }

	var verdict retention
	keep, reached := map[int64]bool{}, map[int64]bool{}
	branches := map[string][]*tablemeta.Snapshot{}
	for name, ref := range metadata.Refs() {
		snapshot := byID[ref.SnapshotID]
		if name != tablemeta.MainBranch && (snapshot == nil || !younger(snapshot, orElse(ref.MaxRefAgeMs, defaults.refAge))) {
			verdict.expiredRefs = append(verdict.expiredRefs, name)
			continue
		}
		keep[ref.SnapshotID] = true
		if ref.SnapshotRefType != tablemeta.BranchRef {
			continue
		}
		age, count := orElse(ref.MaxSnapshotAgeMs, defaults.snapshotAge), orElse(ref.MinSnapshotsToKeep, defaults.minSnapshots)
		keeping := true
		branches[name] = byID.ancestry(snapshot)
		for depth, snapshot := range branches[name] {
			reached[snapshot.SnapshotID] = true
			if keeping = keeping && (int64(depth) < count || younger(snapshot, age)); keeping {
				keep[snapshot.SnapshotID] = true
			}
		}
	}
	if current := metadata.CurrentSnapshot(); current != nil {
		keep[current.SnapshotID] = true
	}
	verdict.writers = keepProgress(branches, keep, opts.ReleaseWriters)
	for _, snapshot := range snapshots {
		if keep[snapshot.SnapshotID] || !reached[snapshot.SnapshotID] && younger(&snapshot, defaults.snapshotAge) {
			verdict.kept = append(verdict.kept, snapshot)
		} else {
			verdict.expired = append(verdict.expired, snapshot)
		}
	}
	slices.Sort(verdict.expiredRefs)
	return verdict, nil
}

// planGivingUp expires the chosen snapshots that nothing needs.
func planGivingUp(metadata *tablemeta.Metadata, opts job.ExpireOptions, chosen []int64) (verdict retention, err error) {
	if _, err := readPolicy(metadata, opts); err != nil {
		return verdict, err
	}
	snapshots := metadata.Snapshots()
	byID, keep, branches := indexSnapshots(snapshots), map[int64]bool{}, map[string][]*tablemeta.Snapshot{}
	for id := range byID {
		keep[id] = true
	}
	for _, id := range chosen {
		delete(keep, id)
	}
	for name, ref := range metadata.Refs() {
		if keep[ref.SnapshotID] = true; ref.SnapshotRefType == tablemeta.BranchRef {
			branches[name] = byID.ancestry(byID[ref.SnapshotID])
		}
	}
	verdict.writers = keepProgress(branches, keep, opts.ReleaseWriters)
	for _, snapshot := range snapshots {
		if keep[snapshot.SnapshotID] {
			verdict.kept = append(verdict.kept, snapshot)
		} else {
			verdict.expired = append(verdict.expired, snapshot)
		}
	}
	return verdict, nil
}

func (r retention) changesTable() bool { return len(r.expired)+len(r.expiredRefs) > 0 }

func (r retention) expiredIDs() []int64 {
	ids := make([]int64, len(r.expired))
	for i, snapshot := range r.expired {
		ids[i] = snapshot.SnapshotID
	}
	return ids
}

// within leaves of a later verdict what an earlier one expired too, since only those snapshots were surveyed.
func (r retention) within(earlier retention) retention {
	surveyed := map[int64]bool{}
	for _, id := range earlier.expiredIDs() {
		surveyed[id] = true
	}
	r.expired = slices.DeleteFunc(r.expired, func(s tablemeta.Snapshot) bool { return !surveyed[s.SnapshotID] })
	return r
}
