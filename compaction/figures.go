package compaction

import (
	"context"
	"math"
	"slices"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/layout"
	"github.com/geoberg/geoberg/internal/manifest"
)

// score measures the layout that a round starts from, and what the earlier rounds' groups came to.
func (c *compaction) score(ctx context.Context, files []datafile.FileLayout) (err error) {
	if len(c.windows) == 0 {
		if c.windows, err = layout.TypicalWindows(ctx, c.dataset, c.env.Budget(), files, c.faults.Note); err != nil {
			return err
		}
	}
	c.result.LayoutScore = c.windows.Score(datafile.Tiles(files...))
	if len(c.result.Groups) == 0 {
		c.result.LayoutScoreBefore = c.result.LayoutScore
	}
	for i, outputs := range c.outputs {
		if outputs != nil {
			c.result.Groups[i].RowsReadAfter, c.outputs[i] = c.rowsRead(outputs), nil
		}
	}
	return nil
}

func (c *compaction) layoutsOf(files []*manifest.File) []datafile.FileLayout {
	layouts := make([]datafile.FileLayout, len(files))
	for i, file := range files {
		layouts[i] = c.layouts[file.Path]
	}
	return layouts
}

func (c *compaction) rowsRead(files []*manifest.File) int64 {
	return int64(math.Round(c.windows.RowsRead(datafile.Tiles(c.layoutsOf(files)...))))
}

// predict fills in the result of a dry run, by arranging the boxes as the rewrites would.
func (c *compaction) predict(ctx context.Context, files []datafile.FileLayout, groups []group) error {
	trials := make([]layout.Trial, len(groups))
	for i, g := range groups {
		if !c.goals.sorted[g.Inputs[0].Path] && !c.goals.cannotPrune {
			trials[i] = layout.Trial{Files: c.layoutsOf(g.Inputs), Within: g.Within}
		}
	}
	forecasts, err := layout.Forecast(ctx, c.dataset, c.env.Budget(), c.order, c.dataset.Table.Metadata().PartitionSpec(), trials, c.windows, c.faults.Note)
	if err != nil {
		return err
	}
	read, rows := c.windows.RowsRead(datafile.Tiles(files...)), int64(0)
	for _, file := range files {
		rows += file.File.Rows
	}
	for i, g := range groups {
		c.record(g, nil)
		recorded := &c.result.Groups[i]
		if recorded.RowsReadAfter = recorded.RowsRead; trials[i].Files != nil {
			read += forecasts[i].RowsRead - c.windows.RowsRead(datafile.Tiles(trials[i].Files...))
			recorded.RowsReadAfter, rows = int64(math.Round(forecasts[i].RowsRead)), rows+forecasts[i].Rows-g.Rows
		}
	}
	c.result.LayoutScore = min(max(read, 0)/float64(max(rows, 1)), 1)
	return nil
}

func (c *compaction) record(g group, outputs []*manifest.File) {
	g.Partition, g.RowsRead = c.dataset.Table.PartitionName(g.Inputs[0]), c.rowsRead(g.Inputs)
	if slices.ContainsFunc(g.Inputs, func(f *manifest.File) bool { return f.PartitionKey() != g.Inputs[0].PartitionKey() }) {
		g.Partition += " and others"
	}
	c.result.Groups, c.outputs = append(c.result.Groups, g.CompactGroup), append(c.outputs, outputs)
	c.result.FilesRewritten += g.Files
	c.result.BytesRewritten += g.Bytes
}
