package compaction

import (
	"context"
	"errors"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

const (
	// A file is rewritten for its deletes when they hit deletedShare of its rows,
	// or when it is so small that a delete file costs a reader about as much as it does.
	deletedShare     = 0.1
	deleteSizedBytes = 32 << 10
)

// isWorthPurging counts only the deletes that name this file alone. The others count once they are merged.
func isWorthPurging(file *manifest.File) bool {
	var deleted int64
	for _, deletes := range file.Deletes {
		if deletes.OnlyTarget() != "" {
			deleted += deletes.Rows
		}
	}
	return len(file.Deletes) > 0 && (file.Size <= deleteSizedBytes || float64(deleted) >= deletedShare*float64(file.Rows))
}

// deletesOutside lists the delete files that apply to a file of all which is not among some.
func deletesOutside(all, some []*manifest.File) map[string]bool {
	inside, paths := map[*manifest.File]bool{}, map[string]bool{}
	for _, file := range some {
		if len(file.Deletes) > 0 {
			inside[file] = true
		}
	}
	for _, file := range all {
		for _, deletes := range file.Deletes {
			if !inside[file] && deletes.OnlyTarget() == "" {
				paths[deletes.Path] = true
			}
		}
	}
	return paths
}

// planMerges returns the files that no group rewrites, and whose deletes are not yet in one file of their own.
// A delete file that would stay anyway is no reason to merge.
func planMerges(files []datafile.FileLayout, groups []group, staying map[string]bool) (merges []*manifest.File) {
	rewritten := map[string]bool{}
	for _, g := range groups {
		for _, file := range g.Inputs {
			rewritten[file.Path] = true
		}
	}
	for _, layout := range files {
		if isWorthPurging(layout.File) && !rewritten[layout.File.Path] { // It waits for a run with more budget.
			for _, deletes := range layout.File.Deletes {
				staying[deletes.Path] = true
			}
		}
	}
	for _, layout := range files {
		going := slices.DeleteFunc(slices.Clone(layout.File.Deletes), func(deletes *manifest.File) bool { return staying[deletes.Path] })
		if !rewritten[layout.File.Path] && (len(going) > 1 || len(going) == 1 && going[0].OnlyTarget() == "") {
			merges = append(merges, layout.File)
		}
	}
	return merges
}

// mergeDeletes leaves each of the files one delete file at most, in one commit, and rewrites none of them.
func (c *compaction) mergeDeletes(ctx context.Context, files []*manifest.File) error {
	if len(files) == 0 {
		return nil
	}
	merged, err := c.dataset.MergeDeletes(ctx, c.env.Budget(), files)
	if faults := datafile.FaultsIn(err); faults != nil {
		return c.leaveOut(ctx, rewritten{Inputs: files, faults: faults})
	}
	if err != nil {
		return err
	}
	change := lake.Change{Operation: tablemeta.OpReplace, Add: merged, Merge: files, Summary: map[string]string{lake.CompactionIDKey: c.id}}
	if slices.ContainsFunc(files, hasEqualityDeletes) {
		// Java's compaction relies on newer equality deletes to apply to its output, and looks for no conflict in a replace.
		change.Operation = tablemeta.OpDelete
	}
	after, err := c.dataset.Table.Commit(ctx, change)
	switch {
	case err == nil:
		c.countCommit(after)
		c.result.DeletesMerged += len(files)
		return nil
	case errors.Is(err, catalog.ErrUnknownOutcome):
		return err
	}
	c.dataset.Table.Discard(ctx, merged)
	if !errors.Is(err, lake.ErrConflict) {
		return err
	}
	c.result.Conflicts++
	return nil
}

func hasEqualityDeletes(file *manifest.File) bool {
	return slices.ContainsFunc(file.Deletes, func(deletes *manifest.File) bool { return deletes.Content == iceberg.EntryContentEqDeletes })
}
