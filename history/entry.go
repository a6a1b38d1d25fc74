package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Entry is one snapshot, or one rollback to a snapshot. Ids are text in JSON, whose numbers many readers round.
type Entry struct {
	Snapshot int64 `json:"snapshot,string"`
	// Parent is what a snapshot was built on, or what a rollback left.
	Parent    int64     `json:"parent,string,omitempty"`
	Time      time.Time `json:"time"`
	Operation string    `json:"operation"`
	// Engine is empty if the summary does not tell. Job is geoberg's.
	Engine string `json:"engine,omitempty"`
	Job    string `json:"job,omitempty"`
	// Sources has the first few of SourceCount.
	Sources     []string `json:"sources,omitempty"`
	SourceCount int      `json:"source_count,omitempty"`
	Tags        []string `json:"tags,omitempty"`
	Branches    []string `json:"branches,omitempty"`
	State       State    `json:"state,omitempty"`
	// Rows is nil if nothing is left to count them by.
	*Rows
}

// State says how a snapshot stands to the table as it is now. It is empty for one that led to it.
type State string

// The states.
const (
	Current State = "current"
	// RolledBack snapshots were once current, and OffMain ones are a branch's or staged.
	RolledBack State = "rolled_back"
	OffMain    State = "off_main"
	// CutOff ones are older than a gap in the history, so that they may have led to the current one or not.
	CutOff State = "cut_off"
)

const rollbackOperation = "rollback"

func (e Entry) asRollback(step *lake.Step) Entry {
	return Entry{Snapshot: e.Snapshot, Parent: idOf(step.From), Time: step.Time.UTC(), Operation: rollbackOperation}
}

// lineage knows how a table's snapshots and names hang together.
type lineage struct {
	table *lake.Table
	// onMain has the current snapshot and its ancestors, of which oldest is the last that is left.
	onMain map[int64]bool
	oldest *tablemeta.Snapshot
	// wasMain has the snapshots that were ever current, and their ancestors.
	wasMain        map[int64]bool
	tags, branches map[int64][]string
}

func newLineage(t *lake.Table) *lineage {
	l := &lineage{table: t, onMain: map[int64]bool{}, wasMain: map[int64]bool{}, tags: map[int64][]string{}, branches: map[int64][]string{}}
	for _, snapshot := range t.Ancestry(t.Metadata().CurrentSnapshot()) {
		l.onMain[snapshot.SnapshotID], l.oldest = true, snapshot
	}
	for _, step := range t.Timeline() {
		for s := step.To; s != nil && !l.wasMain[s.SnapshotID]; s, _ = t.Parent(s) {
			l.wasMain[s.SnapshotID] = true
		}
	}
	for name, ref := range t.Metadata().Refs() {
		if id := ref.SnapshotID; ref.SnapshotRefType == tablemeta.TagRef {
			l.tags[id] = append(l.tags[id], name)
		} else if name != tablemeta.MainBranch {
			l.branches[id] = append(l.branches[id], name)
		}
	}
	return l
}

func (l *lineage) describe(snapshot *tablemeta.Snapshot) Entry {
	id, summary := snapshot.SnapshotID, lake.SummaryOf(snapshot)
	e := Entry{
		Snapshot: id, Parent: parentID(snapshot), Time: time.UnixMilli(snapshot.TimestampMs).UTC(), Operation: string(summary.Operation),
		Engine: engineOf(summary.Properties), Job: jobOf(snapshot), State: l.stateOf(snapshot),
		Tags: slices.Sorted(slices.Values(l.tags[id])), Branches: slices.Sorted(slices.Values(l.branches[id])),
	}
	e.Sources, e.SourceCount = lake.SourcesOf(snapshot)
	return e
}

func parentID(snapshot *tablemeta.Snapshot) int64 {
	return *cmp.Or(snapshot.ParentSnapshotID, new(int64))
}

func (l *lineage) stateOf(snapshot *tablemeta.Snapshot) State {
	switch {
	case l.onMain[snapshot.SnapshotID]:
		return ""
	case l.mayBeAncestor(snapshot):
		return CutOff
	case l.wasMain[snapshot.SnapshotID]:
		return RolledBack
	}
	return OffMain
}

// mayBeAncestor is true of a tagged snapshot that expiry has cut off from main.
func (l *lineage) mayBeAncestor(snapshot *tablemeta.Snapshot) bool {
	if l.oldest == nil {
		return false
	}
	_, cutOff := l.table.Parent(l.oldest)
	isSibling := parentID(snapshot) != 0 && parentID(snapshot) == parentID(l.oldest)
	return cutOff && !isSibling && snapshot.TimestampMs <= l.oldest.TimestampMs
}

// engineMarks are the summary keys by which the engines that do not state their name are known.
var engineMarks = [][2]string{
	{"spark.app.id", "spark"}, {"flink.job-id", "flink"}, {"trino_query_id", "trino"}, {"kafka.connect.commit-id", "kafka-connect"},
}

func engineOf(summary iceberg.Properties) string {
	if name := summary["engine-name"]; name != "" {
		return name
	}
	for _, mark := range engineMarks {
		if summary[mark[0]] != "" {
			return mark[1]
		}
	}
	return summary["iceberg-version"]
}

func jobOf(snapshot *tablemeta.Snapshot) string {
	summary := lake.SummaryOf(snapshot).Properties
	switch {
	case summary[lake.CompactionIDKey] != "":
		return "compact"
	case lake.IsRollback(snapshot):
		return rollbackOperation
	}
	return summary[lake.JobKey]
}

// isFill reports whether a snapshot only filled new columns from what its rows held already.
func isFill(snapshot *tablemeta.Snapshot) bool { return jobOf(snapshot) == "alter" }

// divergence returns, newest first, the snapshots that only a descends from, and those that only b does.
func divergence(t *lake.Table, a, b *tablemeta.Snapshot) (onlyA, onlyB []*tablemeta.Snapshot) {
	onlyA, onlyB = t.Ancestry(a), t.Ancestry(b)
	for len(onlyA) > 0 && len(onlyB) > 0 && onlyA[len(onlyA)-1].SnapshotID == onlyB[len(onlyB)-1].SnapshotID {
		onlyA, onlyB = onlyA[:len(onlyA)-1], onlyB[:len(onlyB)-1]
	}
	return onlyA, onlyB
}
