package history

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"time"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// RollbackOptions say where to go back to.
type RollbackOptions struct {
	To string `json:"to,omitempty"`
	// IfCurrent, if set, is the id of the snapshot that the table must still be at.
	IfCurrent string `json:"if_current,omitempty"`
	// Asked is when the user asked. A change that lands after it, as while the job waits its turn, stops the job.
	Asked time.Time `json:"asked,omitzero"`
}

// Validate implements job.Validator.
func (o RollbackOptions) Validate() error {
	if o.To == "" {
		return errors.New("say where to go back to: --to previous undoes the last change, and `geoberg history` lists the snapshots")
	}
	if _, err := strconv.ParseInt(o.IfCurrent, 10, 64); o.IfCurrent != "" && err != nil {
		return fmt.Errorf("--if-current %.80q is not a snapshot id", o.IfCurrent)
	}
	return nil
}

// RollbackResult reports a rollback.
type RollbackResult struct {
	// From is the state that was left, to which another rollback returns. To is nil for the empty table.
	From    *Point `json:"from"`
	To      *Point `json:"to"`
	Changed bool   `json:"changed"`
	// Undone and Restored have the commits that leave and that rejoin the table, newest first.
	Undone   []Entry `json:"undone"`
	Restored []Entry `json:"restored"`
	// UndoesExpired says that older commits are undone too, whose snapshots have expired.
	UndoesExpired bool `json:"undoes_expired,omitempty"`
	// Refill says that table alter has filled columns since, which the rows that return lack.
	Refill bool `json:"refill,omitempty"`
}

// Rollback makes an earlier snapshot the current one. The schema and the properties stay as they are.
func Rollback(ctx context.Context, env job.Env, t *lake.Table, opts RollbackOptions) (*RollbackResult, error) {
	view, err := t.AsOf(opts.To)
	if err != nil {
		return nil, err
	}
	current, target := t.Metadata().CurrentSnapshot(), view.Metadata().CurrentSnapshot()
	result := &RollbackResult{From: pointOf(current), To: pointOf(target), Undone: []Entry{}, Restored: []Entry{}}
	if result.Changed = idOf(current) != idOf(target); !result.Changed {
		return result, nil
	}
	undone, restored := divergence(t, current, target)
	result.Refill = target != nil && slices.ContainsFunc(undone, isFill)
	if err := errors.Join(opts.checkUnmoved(t), checkSchema(env, t, target, result.Refill)); err != nil {
		return nil, err
	}
	if err := checkFiles(ctx, env, view); err != nil {
		return nil, err
	}
	lineage, counter := newLineage(t), newCounter(env, t, false)
	result.UndoesExpired = target != nil && !lineage.onMain[target.SnapshotID] && lineage.mayBeAncestor(target)
	for i, snapshot := range slices.Concat(undone, slices.DeleteFunc(restored, lineage.mayBeAncestor)) {
		entry := lineage.describe(snapshot)
		if entry.Rows, err = counter.ofCommit(ctx, snapshot); err != nil {
			return nil, err
		}
		if entry.State = ""; i < len(undone) {
			result.Undone = append(result.Undone, entry)
		} else {
			result.Restored = append(result.Restored, entry)
		}
	}
	if !env.DryRun {
		if err := goBack(ctx, t, target); err != nil {
			return nil, err
		}
	}
	return result, nil
}

// goBack first tells filters of the columns that the rows to return may lack.
func goBack(ctx context.Context, t *lake.Table, target *tablemeta.Snapshot) (err error) {
	if unfilled := tabledef.UnfilledAt(t.Metadata().Properties(), target); len(unfilled) > 0 {
		_, err = t.Evolve(ctx, func(tx *tablemeta.Transaction) error { return tx.SetProperties(unfilled) })
	}
	if err == nil {
		_, err = t.Rollback(ctx, target)
	}
	return err
}

// checkUnmoved refuses to undo a change that the user cannot have seen.
func (o RollbackOptions) checkUnmoved(t *lake.Table) error {
	const remedy = "so nothing was undone; look at `geoberg history`, and run the rollback again"
	if id := idOf(t.Metadata().CurrentSnapshot()); o.IfCurrent != "" && o.IfCurrent != strconv.FormatInt(id, 10) {
		return fmt.Errorf("%s is at snapshot %d and not at %s, %s", t.Name(), id, o.IfCurrent, remedy)
	}
	if o.Asked.IsZero() {
		return nil
	}
	for _, step := range t.Timeline() {
		// A time that is yet to come is that of a writer whose clock is ahead.
		if step.Time.After(o.Asked) && !step.Time.After(time.Now()) && (step.Rollback || step.To == nil || !lake.IsCompaction(step.To)) {
			return fmt.Errorf("%s was changed at %s, while the rollback waited for its turn, %s", t.Name(), display.Time(step.Time), remedy)
		}
	}
	return nil
}

// checkSchema refuses a snapshot whose rows would lack their geometry or a required value in today's schema.
func checkSchema(env job.Env, t *lake.Table, target *tablemeta.Snapshot, undoesFill bool) error {
	then, today := t.AtSnapshot(target).Metadata().CurrentSchema(), t.Metadata().CurrentSchema()
	refuse := func(column string) error {
		return fault.Errorf(fault.Failed, "the rows of snapshot %d have no value for %s, which %s now needs, and a rollback keeps today's columns; "+
			"choose a later point, or take the rows out with `geoberg export --as-of %[1]d` and load them again", target.SnapshotID, column, t.Name())
	}
	for _, column := range tabledef.MovedOut(then, t.Metadata()) {
		if t.Metadata().Properties()[tabledef.InMapKey(column.ID)] == tabledef.LeftAt(target.SnapshotID) {
			continue
		}
		return fault.Errorf(fault.Failed, "the rows of snapshot %d have values in the column %s, which has been dropped or retyped since, and a rollback keeps today's columns; "+
			"choose a later point, or take the rows out with `geoberg export --as-of %[1]d` and load them again", target.SnapshotID, column.Name)
	}
	for _, column := range today.Fields() {
		if earlier, existed := then.FindFieldByID(column.ID); column.Required && !earlier.Required && (existed || column.InitialDefault == nil) {
			return refuse(column.Name)
		}
	}
	dataset, err := datafile.Describe(t, env.Columns)
	if err != nil {
		return nil //nolint:nilerr // A table that has no geometry loses none.
	}
	_, existed := then.FindFieldByID(dataset.Geometry.ID)
	lostColumn := slices.ContainsFunc(then.Fields(), func(f iceberg.NestedField) bool { _, kept := today.FindFieldByID(f.ID); return !kept })
	migrated := t.Metadata().Properties().GetInt(spatial.MigratedToProperty, -1) == dataset.Geometry.ID
	if lostColumn && (!existed || migrated && undoesFill) {
		return refuse(dataset.Geometry.Name)
	}
	return nil
}

// checkFiles refuses a snapshot that has lost a file. It asks nothing of the current one, which may be the damaged one.
func checkFiles(ctx context.Context, env job.Env, view *lake.Table) error {
	if _, err := env.Holding(view.ListMemory(ctx, 0)); err != nil {
		return err
	}
	files, err := view.Files(ctx)
	if err == nil {
		var paths []string
		for _, file := range files {
			paths = append(paths, file.Path)
			for _, deletes := range file.Deletes {
				paths = append(paths, deletes.Path)
			}
		}
		slices.Sort(paths)
		err = view.RequireFiles(ctx, slices.Compact(paths))
	}
	if fault.ClassOf(err) == fault.Corrupt {
		// The table itself may be sound, and must not be halted.
		if cause, isMissing := errors.AsType[*fs.PathError](err); isMissing {
			err = cause
		}
		return fault.Errorf(fault.Failed, "snapshot %d cannot be read, so nothing was undone; choose another point: %w", idOf(view.Metadata().CurrentSnapshot()), err)
	}
	return err
}
