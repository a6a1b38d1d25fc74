package status

import (
	"context"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/layout"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// compaction is the last one in a table's history.
type compaction struct {
	At           time.Time `json:"at"`
	FilesRemoved int       `json:"files_removed"`
	FilesWritten int       `json:"files_written"`
	// Score is that of the table as the compaction left it.
	Score float64 `json:"score"`
	// These count the commits that changed rows, between the compaction's own and after them.
	ChangesDuring int `json:"changes_during"`
	ChangesSince  int `json:"changes_since"`

	before, after *tablemeta.Snapshot
}

// lastCompaction returns nil if there was none, or if the snapshot before it has expired.
// A rewrite that carries no id, such as another engine's, counts as a compaction of its own.
func lastCompaction(history []*tablemeta.Snapshot) *compaction {
	last := slices.IndexFunc(history, rewritesData)
	if last < 0 {
		return nil
	}
	c := &compaction{after: history[last], At: timeOf(history[last]), ChangesSince: countChanges(history[:last])}
	id, first := c.after.Summary.Properties[lake.CompactionIDKey], last
	for i, snapshot := range history {
		if i == last || id != "" && rewritesData(snapshot) && snapshot.Summary.Properties[lake.CompactionIDKey] == id {
			first = i
			c.FilesRemoved += snapshot.Summary.Properties.GetInt("deleted-data-files", 0)
			c.FilesWritten += snapshot.Summary.Properties.GetInt("added-data-files", 0)
		}
	}
	if first+1 == len(history) {
		return nil
	}
	c.before, c.ChangesDuring = history[first+1], countChanges(history[last:first])
	return c
}

// rewritesData is false of a rewrite of manifests or delete files alone.
func rewritesData(snapshot *tablemeta.Snapshot) bool {
	return operation(snapshot) == tablemeta.OpReplace && snapshot.Summary.Properties.GetInt("deleted-data-files", 0) > 0
}

func countChanges(snapshots []*tablemeta.Snapshot) (changes int) {
	for _, snapshot := range snapshots {
		if operation(snapshot) != tablemeta.OpReplace {
			changes++
		}
	}
	return changes
}

// addLastCompaction adds the layout before it, and marks the files that came after it. On an error it adds nothing.
func (p *page) addLastCompaction(ctx context.Context, env job.Env, dataset *datafile.Dataset) error {
	last := lastCompaction(dataset.Table.Ancestry(dataset.Table.Metadata().CurrentSnapshot()))
	if last == nil {
		return nil
	}
	files, err := dataset.Table.FilesAt(ctx, last.before)
	if err != nil {
		return err
	}
	before, err := newPanel(ctx, env, dataset, last.before, files)
	if err != nil {
		return err
	}
	if last.Score = p.Now.Score; last.ChangesSince > 0 {
		if files, err = dataset.Table.FilesAt(ctx, last.after); err != nil {
			return err
		}
		after, err := layout.Measure(ctx, dataset, env.Budget(), files)
		if err != nil {
			return err
		}
		last.Score = after.Score
		p.Now.markAddedTo(files)
	}
	p.Before, p.Compaction = before, last
	return nil
}

func (p *panel) markAddedTo(earlier []*manifest.File) {
	known := map[string]bool{}
	for _, file := range earlier {
		known[file.Path] = true
	}
	for i := range p.Files {
		p.Files[i].Added = !known[p.Files[i].path]
	}
}
