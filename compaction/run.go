package compaction

import (
	"cmp"
	"context"
	"errors"
	"math"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/sortkeys"
)

// maxRounds bounds how often a job plans: once more after its own rewrites, and again after each lost race.
const maxRounds = 8

// compaction is one run of the job.
type compaction struct {
	id       string
	env      job.Env
	opts     job.CompactOptions
	order    sortkeys.Order
	filter   partitionFilter
	deadline time.Time
	goals    goals
	result   job.CompactResult

	// spark is nil for the local engine.
	spark   *cluster.App
	dataset *datafile.Dataset
	// layouts are by path. A file's footer never changes, so each is read once.
	layouts map[string]datafile.FileLayout
	// inScope are the files that were there at the start, and those written since.
	// Chasing other writers' appends would never end.
	inScope map[string]bool
	// contested are the partitions, by key, where a race was lost in the last round.
	contested map[string]bool
	// faults and listedTwice are the files that are left out of every plan.
	faults      datafile.FaultLog
	listedTwice map[string]bool
	// sharedOutside are the delete files, by path, that a file outside this round's plan needs.
	sharedOutside map[string]bool
	// windows are the same for the whole job, so that its figures compare.
	windows sortkeys.Windows
	// outputs has the new files of each group in the result.
	outputs [][]*manifest.File
	// bytesPlanned and bytesDone are for progress.
	bytesPlanned int64
	bytesDone    atomic.Int64
}

// Run compacts a table. The result counts what was committed, also after an error.
func Run(ctx context.Context, env job.Env, tbl *lake.Table, opts job.CompactOptions) (*job.CompactResult, error) {
	if err := opts.Validate(); err != nil {
		return nil, fault.Errorf(fault.Usage, "%w", err)
	}
	c := &compaction{
		id: uuid.NewString(), env: env, opts: opts, order: cmp.Or(sortkeys.Order(opts.Sort), sortkeys.Packed), deadline: time.Now().Add(time.Duration(opts.MaxTime)),
		layouts: map[string]datafile.FileLayout{}, inScope: map[string]bool{}, contested: map[string]bool{}, listedTwice: map[string]bool{},
		goals: goals{
			order: sortkeys.Order(opts.Sort), budget: cmp.Or(int64(opts.MaxBytes), math.MaxInt64),
			forced: map[string]bool{}, sorted: map[string]bool{}, groupBytes: map[string]int64{},
		},
	}
	c.result = job.CompactResult{Sort: string(c.order), Groups: []job.CompactGroup{}, LeftOut: []job.LeftOutFile{}}
	var err error
	if c.filter, err = parseFilter(tbl, opts.Partitions); err != nil {
		return nil, err
	}
	if c.env.Columns, err = datafile.DetectEncoding(ctx, env.Budget(), tbl, env.Columns); err != nil {
		return nil, err
	}
	if c.spark, err = cluster.For(env, opts.Engine); err != nil {
		return nil, err
	}
	defer c.spark.Close(ctx)
	if opts.Engine == job.Spark {
		c.goals.oldSpecBytes = int64(env.Spark.TaskSize)
	}
	if err = c.run(ctx, tbl); err != nil && c.result.Commits == 0 {
		return nil, err
	}
	if leftOut := c.reportLeftOut(ctx); leftOut != nil && ctx.Err() == nil {
		err = errors.Join(err, leftOut)
	}
	return &c.result, err
}

func (c *compaction) run(ctx context.Context, tbl *lake.Table) (err error) {
	if !c.env.DryRun {
		if tbl, err = tbl.AssignRowIDs(ctx); err != nil {
			return err
		}
	}
	for round := 1; ; round++ {
		files, err := c.survey(ctx, tbl, round == 1)
		if err != nil {
			if tbl, err = c.overtaken(ctx, err, round); err != nil {
				return err
			}
			continue
		}
		if err := c.score(ctx, files); err != nil {
			return err
		}
		groups, left := c.goals.plan(files)
		c.result.GroupsLeft, c.result.FilesInSortOrder = left, c.goals.countSorted(files)
		merges := planMerges(files, groups, c.sharedOutside)
		if c.env.DryRun {
			c.result.DeletesMerged = len(merges)
			if err := c.predict(ctx, files, groups); err != nil {
				return err
			}
			break
		}
		if round >= maxRounds || round > 1 && c.outOfTime() {
			c.result.GroupsLeft += len(groups)
			break
		}
		if len(groups)+len(merges) == 0 {
			break
		}
		clear(c.contested)
		if err := c.execute(ctx, groups); err != nil {
			return err
		}
		if err := c.mergeDeletes(ctx, merges); err != nil {
			return err
		}
		if tbl, err = tbl.Reload(ctx); err != nil {
			return err
		}
	}
	if !c.env.DryRun && c.result.Commits == 0 && len(c.faults.Faults()) > 0 {
		return nil // A job that only fails leaves no snapshot.
	}
	tidied, err := tbl.Tidy(ctx, c.env.DryRun)
	c.result.DeleteFilesRemoved += tidied.DeleteFilesRemoved
	c.result.ManifestsRewritten = tidied.ManifestsRewritten
	return err
}

func (c *compaction) outOfTime() bool { return c.opts.MaxTime > 0 && time.Now().After(c.deadline) }

// overtaken returns a fresh table if a manifest could not be read because another
// process rewrote and expired it meanwhile, and otherwise the error.
func (c *compaction) overtaken(ctx context.Context, cause error, round int) (*lake.Table, error) {
	if fault.ClassOf(cause) != fault.Corrupt || c.dataset == nil || round >= maxRounds {
		return nil, cause
	}
	fresh, err := c.dataset.Table.Reload(ctx)
	if err != nil || fresh.MetadataLocation() == c.dataset.Table.MetadataLocation() {
		return nil, cause
	}
	return fresh, nil
}
