package history

import (
	"context"
	"math"
	"slices"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Rows is what a change did to a table's rows. One that it altered counts as added and as removed.
type Rows struct {
	Added   int64 `json:"rows_added"`
	Removed int64 `json:"rows_removed"`
	// Estimated counts are those of files and deletes, and may include rows that were only copied.
	Estimated bool `json:"estimated,omitempty"`
}

const (
	// rowsToRead bounds the work of one listing, to about a second. Listing a file takes as long as reading rowsAFile.
	rowsToRead = 500_000
	rowsAFile  = 50
)

// counter counts rows by summaries, and by comparing snapshots where those leave doubt.
type counter struct {
	env   job.Env
	table *lake.Table
	// exact makes a failed comparison an error. Otherwise a damaged table still has a history to choose from.
	exact     bool
	allowance int64
}

func newCounter(env job.Env, t *lake.Table, exact bool) *counter {
	c := &counter{env: env, table: t, exact: exact, allowance: rowsToRead}
	if exact {
		c.allowance = math.MaxInt64
	}
	return c
}

func (c *counter) ofCommit(ctx context.Context, snapshot *tablemeta.Snapshot) (*Rows, error) {
	rows := statedRows(snapshot)
	if parent, expired := c.table.Parent(snapshot); !expired && (rows == nil || rows.Estimated) {
		return c.measure(ctx, parent, snapshot, rows)
	}
	return rows, nil
}

func (c *counter) ofRollback(ctx context.Context, step *lake.Step) (*Rows, error) {
	if step.FromExpired {
		return nil, nil
	}
	undone, restored := divergence(c.table, step.From, step.To)
	sum, changes := &Rows{}, 0
	for i, snapshot := range slices.Concat(undone, restored) {
		rows := statedRows(snapshot)
		if _, expired := c.table.Parent(snapshot); expired || rows == nil {
			return c.measure(ctx, step.From, step.To, nil)
		}
		if i < len(undone) {
			rows.Added, rows.Removed = rows.Removed, rows.Added
		}
		if *rows != (Rows{}) {
			changes++
		}
		sum = &Rows{sum.Added + rows.Added, sum.Removed + rows.Removed, sum.Estimated || rows.Estimated}
	}
	// One commit may have removed what another added.
	if sum.Estimated = sum.Estimated || changes > 1 && sum.Added > 0 && sum.Removed > 0; !sum.Estimated {
		return sum, nil
	}
	return c.measure(ctx, step.From, step.To, sum)
}

// measure compares two snapshots if that is within the allowance, and otherwise returns the estimate.
func (c *counter) measure(ctx context.Context, from, to *tablemeta.Snapshot, estimate *Rows) (*Rows, error) {
	if !c.spend(2 * rowsAFile * stated(to, "total-data-files")) {
		return estimate, nil
	}
	comparison, err := newComparison(ctx, c.env, c.table.AtSnapshot(from), c.table.AtSnapshot(to))
	if err == nil && !c.spend(comparison.rowsInFiles()) {
		return estimate, nil
	}
	var counts Counts
	if err == nil {
		counts, err = comparison.match(ctx)
	}
	switch {
	case err == nil:
		return &Rows{Added: counts.Added + counts.Changed, Removed: counts.Removed + counts.Changed}, nil
	case c.exact || ctx.Err() != nil:
		return nil, err
	}
	c.env.Log.Debug("cannot count the rows of a snapshot", "snapshot", to.SnapshotID, "error", err)
	return estimate, nil
}

func (c *counter) spend(rows int64) bool {
	if rows > c.allowance {
		return false
	}
	c.allowance -= rows
	return true
}

func stated(snapshot *tablemeta.Snapshot, key string) int64 {
	return int64(lake.SummaryOf(snapshot).Properties.GetInt(key, 0))
}

// statedRows returns what a snapshot's summary says, or nil if it says nothing.
func statedRows(snapshot *tablemeta.Snapshot) *Rows {
	summary := lake.SummaryOf(snapshot)
	has := func(key string) bool { return summary.Properties[key] != "" }
	n := func(key string) int64 { return stated(snapshot, key) }
	switch {
	case lake.KeepsFeatures(snapshot):
		return &Rows{}
	case has(lake.AddedKey) || has(lake.RemovedKey):
		return &Rows{Added: n(lake.AddedKey) + n(lake.ChangedKey), Removed: n(lake.RemovedKey) + n(lake.ChangedKey)}
	case !has("total-records") && !has("added-records") && !has("deleted-records"):
		return nil
	}
	// A file that goes takes its deleted rows along, and a new deletion vector repeats the one that it replaces.
	rows := &Rows{
		Added:   n("added-records"),
		Removed: max(0, n("deleted-records")+n("added-position-deletes")-n("removed-position-deletes")) + n("added-equality-deletes"),
	}
	mayHaveCopied := n("deleted-records") > 0 && (rows.Added > 0 || n("total-delete-files")+n("removed-delete-files") > 0)
	rows.Estimated = mayHaveCopied || n("added-equality-deletes") > 0
	return rows
}
