package compaction

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// commitInterval lets small groups that finish together share a snapshot.
const commitInterval = time.Second

// commitPause is how many times the length of a commit passes before the next.
const commitPause = 4

// rewritten is a group with its new files, or with the faults of those that could not be read.
type rewritten struct {
	group
	outputs []*manifest.File
	faults  datafile.Faults
}

// finish passes on a group's outcome, or returns its error if that is not about the group's own files.
func (g group) finish(outputs []*manifest.File, err error, finished chan<- rewritten) error {
	faults := datafile.FaultsIn(err)
	if err != nil && !slices.ContainsFunc(g.Inputs, func(file *manifest.File) bool { return faults.Has(file.Path) }) {
		return err
	}
	finished <- rewritten{g, outputs, faults}
	return nil
}

// execute rewrites groups side by side, and commits them as they finish.
func (c *compaction) execute(ctx context.Context, groups []group) error {
	c.bytesPlanned = c.bytesDone.Load()
	for _, g := range groups {
		c.bytesPlanned += g.Bytes
	}
	rewrite := c.rewriteAll
	if c.spark != nil {
		rewrite = c.rewriteOnSpark
	}
	rewriting, stop := context.WithCancel(ctx)
	defer stop()
	// Rewriting goes on while a commit waits for the catalog.
	finished := make(chan rewritten, len(groups))
	var rewriteErr, commitErr error
	// Both sides always run to their end, so that no finished file is forgotten.
	_ = parallel.Each(context.WithoutCancel(ctx), 2, 2, func(_ context.Context, _, side int) error {
		if side == 0 {
			defer close(finished)
			rewriteErr = rewrite(rewriting, groups, finished)
			return nil
		}
		defer func() {
			stop()
			for r := range finished {
				c.dataset.Table.Discard(ctx, r.outputs)
			}
		}()
		commitErr = c.commitAll(ctx, finished)
		return nil
	})
	if commitErr != nil {
		return commitErr
	}
	return rewriteErr
}

// rewriteAll runs as many groups at once as the cores and the memory allow. Each also uses every idle core.
func (c *compaction) rewriteAll(ctx context.Context, groups []group, finished chan<- rewritten) error {
	memory := semaphore.NewWeighted(c.env.Memory)
	// One more than the cores, as a group also waits for storage.
	return parallel.Each(ctx, len(groups), parallel.Workers()+1, func(ctx context.Context, _, i int) error {
		g, env := groups[i], c.env
		// Dictionaries hide how large rows are, so this is a guess. A wrong one costs a spill.
		env.Memory = min(datafile.MemoryToSort(g.Rows, 2*g.PlainBytes+g.Rows*256), env.Memory)
		if err := memory.Acquire(ctx, env.Memory); err != nil {
			return err
		}
		defer memory.Release(env.Memory)
		// The first group always runs, so that any time budget makes progress.
		if i > 0 && c.outOfTime() {
			return nil
		}
		env.Progress = c.progressOf(g)
		outputs, err := c.dataset.Rewrite(ctx, g.Inputs, datafile.WriteOptions{Budget: env.Budget(), Progress: env.ReportRows, Order: c.goals.order, Within: g.Within}, nil)
		return g.finish(outputs, err, finished)
	})
}

// progressOf turns a group's rows read and written into its share of the job's bytes.
func (c *compaction) progressOf(g group) func(job.Progress) {
	var counted atomic.Int64
	return func(p job.Progress) {
		share := float64(p.Done) / float64(max(p.Total, 1)) / 2
		if p.Stage == "write" {
			share += 0.5
		}
		bytes := int64(share * float64(g.Bytes))
		c.advance(bytes - counted.Swap(bytes))
	}
}

func (c *compaction) commitAll(ctx context.Context, finished <-chan rewritten) error {
	due := time.NewTicker(commitInterval)
	defer due.Stop()
	var pending []rewritten
	for more := true; more; {
		var r rewritten
		select {
		case r, more = <-finished:
			if more && r.faults == nil {
				pending = append(pending, r)
				continue
			}
		case <-due.C:
		}
		started := time.Now()
		if err := errors.Join(c.commit(ctx, pending), c.leaveOut(ctx, r)); err != nil {
			return err
		}
		// A commit takes longer on a larger table or a slower catalog. At a fixed pace, commits would be all the work.
		due.Reset(max(commitInterval, commitPause*time.Since(started)))
		pending = nil
	}
	return nil
}

// commit lands groups in one snapshot. After a conflict it halves them, so that only the touched ones are lost.
func (c *compaction) commit(ctx context.Context, groups []rewritten) error {
	if len(groups) == 0 {
		return nil
	}
	change := lake.Change{Operation: tablemeta.OpReplace, Summary: map[string]string{"geoberg.sort": string(c.order), lake.CompactionIDKey: c.id}}
	for _, g := range groups {
		change.Remove, change.Add = append(change.Remove, g.Inputs...), append(change.Add, g.outputs...)
	}
	after, err := c.dataset.Table.Commit(ctx, change)
	switch {
	case err == nil:
		c.countCommit(after)
		c.committed(groups)
		return nil
	case errors.Is(err, catalog.ErrUnknownOutcome):
		return err
	case len(groups) > 1 && errors.Is(err, lake.ErrConflict):
		first := c.commit(ctx, groups[:len(groups)/2])
		return errors.Join(first, c.commit(ctx, groups[len(groups)/2:]))
	}
	c.dataset.Table.Discard(ctx, change.Add)
	if !errors.Is(err, lake.ErrConflict) {
		return err
	}
	c.lostRace(groups[0].group)
	return nil
}

// leaveOut keeps a group's unreadable files out of the next plan, which takes up the others again.
func (c *compaction) leaveOut(ctx context.Context, r rewritten) error {
	if errors.Is(r.faults, fs.ErrNotExist) {
		live, err := c.livePaths(ctx)
		if err != nil {
			return err
		}
		for path := range pathsOf(r.Inputs) {
			if !live[path] {
				c.lostRace(r.group)
				return nil
			}
		}
	}
	c.faults.Add(r.faults...)
	return nil
}

func (c *compaction) lostRace(g group) {
	// Smaller groups take less time, and so lose fewer races.
	key := c.goals.partitionKey(g.Inputs[0])
	if _, again := c.goals.groupBytes[key]; again {
		c.goals.groupBytes[key] = max(g.Bytes/3, 1)
	} else {
		c.goals.groupBytes[key] = maxGroupBytes
	}
	c.contested[key] = true
	c.result.Conflicts++
	c.env.Log.Info("another writer changed files that were being rewritten; planning them again",
		"partition", c.dataset.Table.PartitionName(g.Inputs[0]))
}

func (c *compaction) countCommit(after *lake.Table) {
	c.result.Commits++
	if summary := after.Metadata().CurrentSnapshot().Summary; summary != nil {
		c.result.DeleteFilesRemoved += summary.Properties.GetInt("removed-delete-files", 0)
	}
}

func (c *compaction) committed(groups []rewritten) {
	for _, g := range groups {
		c.record(g.group, g.outputs)
		c.goals.budget -= g.Bytes
		rows := datafile.RowsIn(g.outputs)
		c.result.FilesWritten += len(g.outputs)
		c.result.RowsWritten += rows
		c.result.RowsDropped += g.Rows - rows
		for _, file := range g.outputs {
			c.inScope[file.Path] = true
			c.result.BytesWritten += file.Size
		}
	}
}
