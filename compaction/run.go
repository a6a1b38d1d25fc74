package compaction

import (
	"cmp"
	"context"
	"encoding/binary"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/sortkeys"
)

// maxRounds bounds how often a job plans: once more after its own rewrites, and again after each lost race.
const maxRounds = 8

// compaction is one run of the job.
type compaction struct {
	env      job.Env
	opts     job.CompactOptions
	order    sortkeys.Order
	filter   partitionFilter
	deadline time.Time
	goals    goals
	result   job.CompactResult

	// spark is nil for the local engine.
	spark  *cluster.App
	format *datafile.Format
	// layouts are by path. A file's footer never changes, so each is read once.
	layouts map[string]datafile.FileLayout
	// inScope are the files that were there at the start, and those written since.
	// Chasing other writers' appends would never end.
	inScope map[string]bool
	// contested are the partitions, by key, where a race was lost in the last round.
	contested map[string]bool
	// bytesPlanned and bytesDone are for progress.
	bytesPlanned int64
	bytesDone    atomic.Int64
}

// Run compacts a table. The result counts what was committed, also after an error.
func Run(ctx context.Context, env job.Env, tbl *lake.Table, opts job.CompactOptions) (*job.CompactResult, error) {
	if err := opts.Validate(); err != nil {
		return nil, job.Errorf(job.Usage, "%w", err)
	}
	c := &compaction{
		env: env, opts: opts, order: cmp.Or(sortkeys.Order(opts.Sort), sortkeys.Packed), deadline: time.Now().Add(time.Duration(opts.MaxTime)),
		layouts: map[string]datafile.FileLayout{}, inScope: map[string]bool{}, contested: map[string]bool{},
		goals: goals{
			order: sortkeys.Order(opts.Sort), budget: cmp.Or(int64(opts.MaxBytes), math.MaxInt64),
			forced: map[string]bool{}, groupBytes: map[string]int64{},
		},
	}
	c.result = job.CompactResult{Sort: string(c.order), Groups: []job.CompactGroup{}}
	var err error
	if c.filter, err = parseFilter(tbl, opts.Partitions); err != nil {
		return nil, err
	}
	if c.env.Columns, err = datafile.DetectStorage(ctx, tbl, env.Columns); err != nil {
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
	return &c.result, err
}

func (c *compaction) run(ctx context.Context, tbl *lake.Table) error {
	for round := 1; ; round++ {
		files, err := c.survey(ctx, tbl, round == 1)
		if err != nil {
			if tbl, err = c.overtaken(ctx, err, round); err != nil {
				return err
			}
			continue
		}
		tiles := datafile.Tiles(files...)
		c.result.LayoutScore = sortkeys.Score(tiles)
		if len(c.result.Groups) == 0 {
			c.result.LayoutScoreBefore = c.result.LayoutScore
		}
		groups, left := c.goals.plan(files)
		c.result.GroupsLeft = left
		if c.env.DryRun {
			c.predict(groups)
			break
		}
		if round >= maxRounds || round > 1 && c.outOfTime() {
			c.result.GroupsLeft += len(groups)
			break
		}
		if len(groups) == 0 {
			break
		}
		clear(c.contested)
		if err := c.execute(ctx, groups); err != nil {
			return err
		}
		if tbl, err = tbl.Reload(ctx); err != nil {
			return err
		}
	}
	tidied, err := tbl.Tidy(ctx, c.env.DryRun)
	c.result.DeleteFilesRemoved += tidied.DeleteFilesRemoved
	c.result.ManifestsRewritten = tidied.ManifestsRewritten
	return err
}

func (c *compaction) outOfTime() bool { return c.opts.MaxTime > 0 && time.Now().After(c.deadline) }

// overtaken returns a fresh table if a file could not be read because another
// process rewrote and expired it meanwhile, and otherwise the error.
func (c *compaction) overtaken(ctx context.Context, cause error, round int) (*lake.Table, error) {
	if job.ClassOf(cause) != job.Corrupt || c.format == nil || round >= maxRounds {
		return nil, cause
	}
	fresh, err := c.format.Table.Reload(ctx)
	if err != nil || fresh.MetadataLocation() == c.format.Table.MetadataLocation() {
		return nil, cause
	}
	return fresh, nil
}

// survey reads the layout of the files to plan on, and refuses any that cannot be rewritten faithfully.
func (c *compaction) survey(ctx context.Context, tbl *lake.Table, first bool) ([]datafile.FileLayout, error) {
	var err error
	if c.format, err = datafile.Describe(tbl, c.env.Columns); err != nil {
		return nil, err
	}
	settings, err := c.format.Settings()
	if err != nil {
		return nil, err
	}
	c.goals.specID, c.goals.targetFileSize, c.goals.limits = tbl.Metadata().DefaultPartitionSpec(), settings.TargetFileSize, settings.Limits
	if _, err := c.format.PartitionOf(c.goals.specID); err != nil {
		return nil, err
	}
	files, err := tbl.Files(ctx)
	if err != nil {
		return nil, err
	}
	files = slices.DeleteFunc(slices.Clone(files), func(file *lake.File) bool {
		if c.inScope[file.Path] {
			return false
		}
		isNew := !first && !c.contested[c.goals.partitionKey(file)]
		return isNew || len(c.filter) > 0 && !c.filter.matches(tbl.PartitionName(file))
	})
	if first && len(files) == 0 && len(c.filter) > 0 {
		c.env.Log.Warn("no partition matches the filter", "filter", c.opts.Partitions)
	}
	for _, file := range files {
		c.inScope[file.Path] = true
		if first && c.opts.Force {
			c.goals.forced[file.Path] = true
		}
		if err := c.refusal(file); err != nil {
			return nil, err
		}
	}

	layouts := make([]datafile.FileLayout, len(files))
	var done atomic.Int64
	err = parallel.Each(ctx, len(files), datafile.FooterReaders(), func(ctx context.Context, _, i int) (err error) {
		var known bool
		if layouts[i], known = c.layouts[files[i].Path]; !known {
			layouts[i], err = c.format.LayoutOf(ctx, files[i])
		}
		layouts[i].File = files[i]
		if first {
			c.env.Report(job.Progress{Stage: "plan", Done: done.Add(1), Total: int64(len(files)), Unit: job.Files})
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	for _, layout := range layouts {
		c.layouts[layout.File.Path] = layout
	}
	return layouts, nil
}

// refusal finds in the manifests what would otherwise stop the job after some groups were committed.
func (c *compaction) refusal(file *lake.File) error {
	for _, deletes := range file.Deletes {
		if err := datafile.Readable(deletes); err != nil {
			return err
		}
	}
	if c.format.SRID == nil {
		return nil
	}
	stats := file.Columns[c.format.SRID.ID]
	for _, bound := range [][]byte{stats.Lower, stats.Upper} {
		if len(bound) >= 4 {
			if err := c.order.Accepts(int(binary.LittleEndian.Uint32(bound))); err != nil {
				return err
			}
		}
	}
	return nil
}

// predict fills in the result of a dry run.
func (c *compaction) predict(groups []group) {
	var before, saved float64
	for _, layout := range c.layouts {
		before += float64(layout.File.Rows) * c.result.LayoutScoreBefore
	}
	for _, g := range groups {
		c.record(g)
		saved += float64(g.RowsRead - g.RowsReadAfter)
	}
	if before > 0 {
		c.result.LayoutScore *= max(1-saved/before, 0)
	}
}

func (c *compaction) record(g group) {
	g.Partition = c.format.Table.PartitionName(g.Inputs[0])
	if slices.ContainsFunc(g.Inputs, func(f *lake.File) bool { return f.PartitionKey() != g.Inputs[0].PartitionKey() }) {
		g.Partition += " and others"
	}
	c.result.Groups = append(c.result.Groups, g.CompactGroup)
	c.result.FilesRewritten += g.Files
	c.result.BytesRewritten += g.Bytes
}
