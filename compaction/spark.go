package compaction

import (
	"context"
	"maps"
	"slices"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
)

const (
	// maxRegions bounds the temporary files of a group, which number about its square.
	maxRegions = 256
	// samplesPerRegion makes regions equal to within a few percent.
	samplesPerRegion = 1024
	// splitAtOnce bounds the groups whose temporary files exist at one time.
	splitAtOnce = 16
)

// rewriteOnSpark gives each group a task, or several if it is too large for one.
func (c *compaction) rewriteOnSpark(ctx context.Context, groups []group, finished chan<- rewritten) error {
	var whole, large []group
	var inputs []rewriteInput
	// The first group always runs, so that any time budget makes progress.
	firstIsLarge := false
	for i, g := range groups {
		if g.Bytes > c.spark.TaskSize() && c.goals.partitionKey(g.Inputs[0]) != "" && !c.goals.sorted[g.Inputs[0].Path] {
			large, firstIsLarge = append(large, g), firstIsLarge || i == 0
			continue
		}
		input := rewriteInput{Files: g.Inputs, Order: c.goals.order, Within: g.Within}
		if i > 0 && c.opts.MaxTime > 0 {
			input.NotAfter = c.deadline
		}
		whole, inputs = append(whole, g), append(inputs, input)
	}
	both, ctx := errgroup.WithContext(ctx)
	both.Go(func() error {
		return rewriteTask.Each(ctx, c.spark, c.dataset.Table, inputs, func(i int, out rewriteOutput, err error) error {
			if out.TooLate {
				return nil
			}
			c.advance(whole[i].Bytes)
			return whole[i].finish(out.Files, err, finished)
		})
	})
	both.Go(func() error {
		return parallel.Each(ctx, len(large), splitAtOnce, func(ctx context.Context, _, i int) error {
			if (i > 0 || !firstIsLarge) && c.outOfTime() {
				return nil
			}
			outputs, err := c.rewriteByRegion(ctx, large[i])
			return large[i].finish(outputs, err, finished)
		})
	})
	return both.Wait()
}

func (c *compaction) advance(bytes int64) {
	c.env.Report(job.Progress{Stage: "rewrite", Done: c.bytesDone.Add(bytes), Total: c.bytesPlanned, Unit: job.Bytes})
}

// rewriteByRegion shares a group among tasks. Each row is read and written twice, however many tasks there are.
func (c *compaction) rewriteByRegion(ctx context.Context, g group) ([]*manifest.File, error) {
	tbl, count := c.dataset.Table, min((g.Bytes+c.spark.TaskSize()-1)/c.spark.TaskSize(), maxRegions)
	parts := cluster.Pack(g.Inputs, g.Bytes/count+g.Bytes/count/8, func(file *manifest.File) int64 { return file.Size })

	toSample := make([]sampleInput, len(parts))
	for i, files := range parts {
		toSample[i] = sampleInput{files, max(g.Rows/(count*samplesPerRegion), 1)}
	}
	samples, err := sampleTask.All(ctx, c.spark, tbl, toSample, func(int) {})
	if err != nil {
		return nil, err
	}
	regions := c.order.Divide(slices.Concat(samples...), int(count))

	toScatter := make([]scatterInput, len(parts))
	for i, files := range parts {
		toScatter[i] = scatterInput{files, regions}
	}
	scattered, err := scatterTask.All(ctx, c.spark, tbl, toScatter, func(int) { c.advance(g.Bytes / 2 / int64(len(parts))) })
	if err != nil {
		return nil, err
	}
	byRegion := map[int][]*manifest.File{}
	for _, part := range scattered {
		for region, files := range part {
			byRegion[region] = append(byRegion[region], files...)
		}
	}
	temporary := slices.Concat(slices.Collect(maps.Values(byRegion))...)
	defer tbl.Discard(ctx, temporary)

	var toGather []gatherInput
	run := uuid.NewString()
	for _, region := range slices.Sorted(maps.Keys(byRegion)) {
		toGather = append(toGather, gatherInput{byRegion[region], c.order, run})
	}
	gathered, err := gatherTask.All(ctx, c.spark, tbl, toGather, func(int) { c.advance(g.Bytes / 2 / int64(len(toGather))) })
	outputs := slices.Concat(gathered...)
	if rows := datafile.RowsIn(outputs); err == nil && rows != datafile.RowsIn(temporary) {
		err = fault.Errorf(fault.Corrupt, "table %s: dealt out %d rows but wrote %d, so nothing was committed; please report this",
			tbl.Name(), datafile.RowsIn(temporary), rows)
	}
	if err != nil {
		tbl.Discard(ctx, outputs)
		return nil, err
	}
	return outputs, nil
}
