package lake

import (
	"cmp"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Step is one move of the main branch, as the snapshot log has it.
type Step struct {
	Time time.Time
	// To is nil if the snapshot has expired.
	To *tablemeta.Snapshot
	// From is the state before. It is nil for the empty table, and if it has expired.
	From        *tablemeta.Snapshot
	FromExpired bool
	// Rollback means that main was pointed at a snapshot that did not follow from its head.
	Rollback bool
}

// Timeline returns the moves of the main branch that expiry has left, oldest first.
func (t *Table) Timeline() []Step {
	metadata := t.Metadata()
	var steps []Step
	logged := map[int64]bool{}
	for _, entry := range metadata.SnapshotLog() {
		step := Step{Time: time.UnixMilli(entry.TimestampMs), To: metadata.SnapshotByID(entry.SnapshotID)}
		var last *tablemeta.Snapshot
		if len(steps) > 0 {
			last = steps[len(steps)-1].To
		}
		switch {
		case step.To == nil:
			step.From = last
		case last != nil && last.SnapshotID == entry.SnapshotID:
			// PyIceberg's expiry takes out of the log only the snapshots that a rollback had left.
			step.Rollback, step.FromExpired = true, true
		case logged[entry.SnapshotID] || IsRollback(step.To):
			step.Rollback, step.From, step.FromExpired = true, last, last == nil
		default:
			t.findOrigin(&step, last)
		}
		steps, logged[entry.SnapshotID] = append(steps, step), true
	}
	return steps
}

// findOrigin completes the first step to a snapshot. The log's entry before it names last, which may be nil.
func (t *Table) findOrigin(step *Step, last *tablemeta.Snapshot) {
	parent, expired := t.Parent(step.To)
	step.From, step.FromExpired = parent, expired
	switch {
	case last == nil:
		// Expiry cuts the log short, which may leave a rollback as its start.
		later := func(entry tablemeta.MetadataLogEntry) bool {
			return entry.TimestampMs >= step.To.TimestampMs && entry.TimestampMs < step.Time.UnixMilli()
		}
		if step.Time.UnixMilli() > step.To.TimestampMs && step.To.SequenceNumber < t.Metadata().LastSequenceNumber() && slices.ContainsFunc(t.MetadataLog(), later) {
			step.Rollback, step.From, step.FromExpired = true, nil, true
		}
	case step.To.TimestampMs < last.TimestampMs && (parent == nil || parent.SnapshotID != last.SnapshotID):
		step.Rollback, step.From, step.FromExpired = true, last, false
	case !expired || step.To.SequenceNumber == last.SequenceNumber+1 && step.To.ParentSnapshotID == nil:
		// A transaction logs only the last of its snapshots, and one that replaces the table has no parent.
		step.From, step.FromExpired = last, false
	}
}

// Parent returns the snapshot that another was built on. It is nil for the empty table, and if it has expired.
func (t *Table) Parent(snapshot *tablemeta.Snapshot) (parent *tablemeta.Snapshot, expired bool) {
	if snapshot.ParentSnapshotID != nil {
		parent = t.Metadata().SnapshotByID(*snapshot.ParentSnapshotID)
		return parent, parent == nil
	}
	// PyIceberg's expiry clears the parent of the oldest snapshot that it keeps.
	props := SummaryOf(snapshot).Properties
	return nil, snapshot.SequenceNumber > 1 && !IsRollback(snapshot) ||
		props.GetInt("total-data-files", 0) > props.GetInt("added-data-files", 0) || props.GetInt("deleted-data-files", 0) > 0
}

// SummaryOf returns a snapshot's summary, which is empty if its writer left it out.
func SummaryOf(snapshot *tablemeta.Snapshot) tablemeta.Summary { return orZero(snapshot.Summary) }

// currentAt returns the snapshot that the main branch had at a time.
func (t *Table) currentAt(when time.Time) (*tablemeta.Snapshot, error) {
	steps := t.Timeline()
	next := len(steps)
	for next > 0 && steps[next-1].Time.After(when) {
		next--
	}
	switch {
	case len(steps) == 0:
		return nil, fault.Errorf(fault.Usage, "%s has no record of its state at %s. %s", t.name, display.Time(when), t.describePoints())
	case next == 0:
		return nil, fault.Errorf(fault.Usage, "%s has no record of its state at %s: its history starts at %s. %s",
			t.name, display.Time(when), display.Time(steps[0].Time), t.describePoints())
	case steps[next-1].To == nil || next < len(steps) && steps[next].FromExpired:
		return nil, fault.Errorf(fault.Usage, "the state of %s at %s has expired. %s", t.name, display.Time(when), t.describePoints())
	}
	return steps[next-1].To, nil
}

// BeforeCommit returns the state before the change that made a snapshot, which is nil for the empty table.
// For one that keeps the features, it looks further back.
func (t *Table) BeforeCommit(snapshot *tablemeta.Snapshot) (*tablemeta.Snapshot, error) {
	return t.beforeChange(snapshot, slices.DeleteFunc(t.Timeline(), func(step Step) bool { return step.Rollback }))
}

// beforeChange follows the steps back from a snapshot, and its parents where the steps end.
func (t *Table) beforeChange(snapshot *tablemeta.Snapshot, steps []Step) (*tablemeta.Snapshot, error) {
	if snapshot == nil {
		return nil, fault.Errorf(fault.Usage, "%s has no snapshots yet", t.name)
	}
	// The bound ends a cycle in damaged metadata.
	for range len(t.Metadata().Snapshots()) {
		step := Step{To: snapshot}
		step.From, step.FromExpired = t.Parent(snapshot)
		for i, logged := range slices.Backward(steps) {
			if logged.To != nil && logged.To.SnapshotID == snapshot.SnapshotID {
				step, steps = logged, steps[:i]
				break
			}
		}
		switch {
		case step.FromExpired:
			return nil, fault.Errorf(fault.Usage, "the state of %s before its change of %s has expired. %s",
				t.name, display.Time(cmp.Or(step.Time, time.UnixMilli(snapshot.TimestampMs))), t.describePoints())
		case step.Rollback || step.From == nil || !KeepsFeatures(snapshot) && !t.committedTogether(step.From, snapshot):
			return step.From, nil
		}
		snapshot = step.From
	}
	return nil, fault.Errorf(fault.Corrupt, "the snapshots of %s descend from one another in a circle", t.name)
}

// IsCompaction reports whether a snapshot has the rows of its parent, in other files or manifests.
func IsCompaction(snapshot *tablemeta.Snapshot) bool {
	return SummaryOf(snapshot).Operation == tablemeta.OpReplace
}

// Keys of a snapshot's summary.
const (
	// JobKey names geoberg's job.
	JobKey = "geoberg.job"
	// AddedKey and the rest count features, which Iceberg's own keys do not tell after a rewrite or among deletes.
	AddedKey     = "geoberg.added"
	ChangedKey   = "geoberg.changed"
	RemovedKey   = "geoberg.removed"
	UnchangedKey = "geoberg.unchanged"
)

// KeepsFeatures reports whether a snapshot is known to have the features of its parent: after a compaction,
// after filling new columns from what the rows held already, and after a load that only added to the quarantine.
func KeepsFeatures(snapshot *tablemeta.Snapshot) bool {
	summary := SummaryOf(snapshot)
	onlyQuarantined := summary.Operation == tablemeta.OpAppend && summary.Properties[JobKey] != "" && summary.Properties.GetInt("added-records", 0) == 0
	return IsCompaction(snapshot) || summary.Properties[JobKey] == "alter" || onlyQuarantined
}

// committedTogether reports whether no version of the table lies between two snapshots. PyIceberg's overwrite
// and upsert log a delete and then an append, and no reader ever saw the table between them.
// Java and geoberg log no such state, and may have their versions dated by a server's clock.
func (t *Table) committedTogether(first, second *tablemeta.Snapshot) bool {
	props, log := SummaryOf(first).Properties, t.MetadataLog()
	if props[operationIDKey] != "" || props["iceberg-version"] != "" || SummaryOf(second).Properties[operationIDKey] != "" {
		return false
	}
	between := func(version tablemeta.MetadataLogEntry) bool {
		return first.TimestampMs <= version.TimestampMs && version.TimestampMs < second.TimestampMs
	}
	return log[0].TimestampMs < first.TimestampMs && first.TimestampMs < second.TimestampMs && !slices.ContainsFunc(log, between)
}

// Ancestry returns a snapshot, which may be nil, and its ancestors, newest first, up to the first that has expired.
func (t *Table) Ancestry(snapshot *tablemeta.Snapshot) (line []*tablemeta.Snapshot) {
	// The bound ends a cycle in damaged metadata.
	for most := len(t.Metadata().Snapshots()); snapshot != nil && len(line) < most; snapshot, _ = t.Parent(snapshot) {
		line = append(line, snapshot)
	}
	return line
}
