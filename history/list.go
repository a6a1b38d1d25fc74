// Package history lists a table's snapshots, compares two of them, tags one, and goes back to one.
package history

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// DefaultLimit is how many entries are listed unless more are asked for.
const DefaultLimit = 50

// ListOptions say how much to list.
type ListOptions struct {
	Limit int `json:"limit,omitempty"`
	// Exact counts the rows of every listed entry, however many must be read for it.
	Exact bool `json:"exact,omitempty"`
}

// Validate implements job.Validator.
func (o ListOptions) Validate() error {
	if o.Limit < 0 {
		return errors.New("--limit must not be negative")
	}
	return nil
}

// ListResult is a table's history, newest first.
type ListResult struct {
	Entries []Entry `json:"entries"`
	// Total counts the entries beyond the limit too.
	Total int `json:"total"`
}

// event is a commit of a snapshot, or a rollback to one.
type event struct {
	time     time.Time
	snapshot *tablemeta.Snapshot
	rollback *lake.Step
}

// List returns a table's snapshots, and the rollbacks between them.
func List(ctx context.Context, env job.Env, t *lake.Table, opts ListOptions) (*ListResult, error) {
	events := eventsOf(t)
	result := &ListResult{Entries: []Entry{}, Total: len(events)}
	lineage, counter := newLineage(t), newCounter(env, t, opts.Exact)
	currentShown := false
	for _, e := range events[:min(len(events), cmp.Or(opts.Limit, DefaultLimit))] {
		var err error
		entry := lineage.describe(e.snapshot)
		if e.rollback != nil {
			entry = entry.asRollback(e.rollback)
			entry.Rows, err = counter.ofRollback(ctx, e.rollback)
		} else {
			entry.Rows, err = counter.ofCommit(ctx, e.snapshot)
		}
		if err != nil {
			return nil, err
		}
		if !currentShown && e.snapshot.SnapshotID == idOf(t.Metadata().CurrentSnapshot()) {
			entry.State, currentShown = Current, true
		}
		result.Entries = append(result.Entries, entry)
	}
	return result, nil
}

// eventsOf returns the newest first.
func eventsOf(t *lake.Table) (events []event) {
	steps := t.Timeline()
	place, shownAsRollback := map[int64]int{}, map[int64]bool{}
	order := map[*lake.Step]int{}
	for i := range steps {
		switch step := &steps[i]; {
		case step.To == nil:
		case step.Rollback:
			events, order[step] = append(events, event{step.Time, step.To, step}), i
			shownAsRollback[step.To.SnapshotID] = lake.IsRollback(step.To)
		default:
			place[step.To.SnapshotID] = i
		}
	}
	for _, snapshot := range t.Metadata().Snapshots() {
		if !shownAsRollback[snapshot.SnapshotID] {
			events = append(events, event{time: time.UnixMilli(snapshot.TimestampMs), snapshot: &snapshot})
		}
	}
	// The log decides between events of one millisecond.
	placeOf := func(e event) int { return cmp.Or(order[e.rollback], place[e.snapshot.SnapshotID]) }
	slices.SortStableFunc(events, func(a, b event) int { return cmp.Or(a.time.Compare(b.time), placeOf(a)-placeOf(b)) })
	slices.Reverse(events)
	return events
}

// idOf is 0 for the empty table.
func idOf(snapshot *tablemeta.Snapshot) int64 {
	if snapshot == nil {
		return 0
	}
	return snapshot.SnapshotID
}
