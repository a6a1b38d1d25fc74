package deletion

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/amend"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
)

// GiveUp expires some of a table's snapshots, and deletes the files that only they need.
type GiveUp func(ctx context.Context, tbl *lake.Table, snapshots []int64) (*job.ExpireResult, error)

// erasure is a deletion that leaves no copy. It keeps no record: each step is
// worked out from the table as it is, so a run that was killed is simply made again.
type erasure struct {
	*deletion
	traces
	ids    map[string]bool
	report *job.Erasure
	// own are the snapshots that this run has committed.
	own map[int64]bool
}

// IsAbsent reports whether a job was refused for a source or a property that no row has.
func IsAbsent(err error) bool {
	_, is := errors.AsType[absent](err)
	return is
}

// Erase removes the matching features from the quarantine, writes again the files that
// have matching rows, deleted or not, and gives up the snapshots with a trace of them.
func Erase(ctx context.Context, env job.Env, tbl *lake.Table, opts job.DeleteOptions, quarantine Quarantine, giveUp GiveUp) (*job.DeleteResult, error) {
	d, err := newDeletion(env, tbl, opts, quarantine)
	if err != nil {
		return nil, err
	}
	e := &erasure{deletion: d, ids: map[string]bool{}, own: map[int64]bool{}, report: &job.Erasure{}}
	e.traces, d.result.Erasure = traces{copies: map[string]int64{}, repeatsRows: map[string]bool{}, sources: newSourceSet(d.dataset)}, e.report
	for _, id := range opts.IDs {
		e.ids[id] = true
	}
	if err := d.replanning(ctx, e.plan); err != nil {
		return nil, err
	}
	if given := e.report.Snapshots; len(given) > 0 && !env.DryRun {
		env.Log.Warn("giving up the history that holds the rows", "snapshots", len(given),
			"first", display.Time(given[0].Time), "last", display.Time(given[len(given)-1].Time))
	}
	if err := e.eraseQuarantined(ctx); err != nil {
		return nil, err
	}
	if !env.DryRun {
		if err = d.replanning(ctx, e.cleanHead); err == nil {
			err = e.giveUpHistory(ctx, giveUp)
		}
	}
	sources := e.sources.sorted()
	d.result.Sources = sources[:min(len(sources), listedSources)]
	return &d.result, err
}

// plan fills in the result of a dry run.
func (e *erasure) plan(ctx context.Context) error {
	if err := e.surveyOrRefuse(ctx); err != nil {
		return err
	}
	holding, _, err := e.filesToChange(ctx)
	if e.report.Snapshots = e.tainted(); err != nil || !e.env.DryRun {
		return err
	}
	e.report.FilesRewritten = len(holding)
	e.result.Deleted, err = e.countRows(ctx, holding)
	return err
}

func (e *erasure) surveyOrRefuse(ctx context.Context) error {
	if err := e.survey(ctx); err != nil {
		return err
	}
	e.report.Copies, e.report.DoubtfulRefs = 0, e.refsWith(possible)
	for _, copies := range e.copies {
		e.report.Copies += copies
	}
	if holding := e.refsWith(certain); len(holding) > 0 {
		return fmt.Errorf("cannot erase the rows while tags or branches of %s hold them: %s; remove those first, as with `geoberg table tag %[1]s %[3]s --remove`",
			e.dataset.Table.Name(), strings.Join(holding, ", "), holding[0])
	}
	return nil
}

// filesToChange picks the current data files that hold matching rows, and the others that a delete file with a trace applies to.
func (e *erasure) filesToChange(ctx context.Context) (holding, merging []*manifest.File, err error) {
	files, err := e.dataset.Table.Files(ctx)
	for _, file := range files {
		switch {
		case e.copies[file.Path] > 0:
			holding = append(holding, file)
		case slices.ContainsFunc(file.Deletes, func(f *manifest.File) bool { return e.traceIn(f) != noTrace }):
			merging = append(merging, file)
		}
	}
	return holding, merging, err
}

// cleanHead commits until the current snapshot has no trace. That mostly takes two
// commits, since the manifests of the one that removes the files must name them.
func (e *erasure) cleanHead(ctx context.Context) error {
	for range amend.Rounds {
		if e.condition.Filter == nil || len(e.own) > 0 {
			if err := e.surveyOrRefuse(ctx); err != nil {
				return err
			}
		}
		if head := e.dataset.Table.Metadata().CurrentSnapshot(); head == nil || e.inSnapshot[head.SnapshotID] == noTrace {
			return nil
		}
		if err := e.scrub(ctx); err != nil {
			return err
		}
	}
	return fmt.Errorf("%w: matching rows keep arriving; stop their writer, and erase again", lake.ErrConflict)
}

// scrub changes all files at once. Then no manifest that it writes has bounds of the rows, even one that a kill leaves behind.
func (e *erasure) scrub(ctx context.Context) error {
	holding, merging, err := e.filesToChange(ctx)
	if err != nil {
		return err
	}
	merged, err := e.dataset.MergeDeletes(ctx, e.env.Budget(), merging)
	if err != nil {
		return err
	}
	if err := e.commit(ctx, &change{Change: lake.Change{Scrub: true, Merge: merging, Add: merged}}, holding); err != nil {
		return err
	}
	e.own[e.dataset.Table.Metadata().CurrentSnapshot().SnapshotID] = true
	e.report.FilesRewritten += len(holding)
	return nil
}

func (e *erasure) giveUpHistory(ctx context.Context, giveUp GiveUp) error {
	tainted := e.tainted()
	ids := make([]int64, len(tainted))
	for i, snapshot := range tainted {
		ids[i] = snapshot.ID
	}
	e.report.Snapshots = nil
	expired, err := giveUp(ctx, e.dataset.Table, ids)
	if err != nil {
		return fmt.Errorf("the rows are deleted, and old files still have them: %w; then erase again", err)
	}
	e.report.FilesDeleted, e.report.Kept = expired.FilesDeleted, expired.Kept
	after, err := e.dataset.Table.Reload(ctx)
	if err != nil {
		return err
	}
	e.report.Snapshots = slices.DeleteFunc(tainted, func(s job.ExpiredSnapshot) bool { return e.own[s.ID] || after.Metadata().SnapshotByID(s.ID) != nil })
	e.dataset = e.dataset.At(after)
	switch err := e.surveyOrRefuse(ctx); {
	case err != nil, len(e.tainted()) == 0:
		return err
	case len(expired.Writers) > 0:
		return fmt.Errorf("the rows are deleted, and the %s writer %s needs snapshots that still have them; erase again after its next commit, "+
			"or if it is retired, list it under expire.release_writers in the config", expired.Writers[0].Engine, expired.Writers[0].ID)
	}
	return errors.New("the rows are deleted, and another writer has brought some back meanwhile; erase again")
}
