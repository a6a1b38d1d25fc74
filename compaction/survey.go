package compaction

import (
	"context"
	"encoding/binary"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
)

// survey reads the layout of the files to plan on. It leaves out those that cannot be rewritten faithfully.
func (c *compaction) survey(ctx context.Context, tbl *lake.Table, first bool) ([]datafile.FileLayout, error) {
	var err error
	if c.dataset, err = datafile.Describe(tbl, c.env.Columns); err != nil {
		return nil, err
	}
	settings, err := c.dataset.Settings()
	if err != nil {
		return nil, err
	}
	c.goals.specID, c.goals.targetFileSize, c.goals.limits = tbl.Metadata().DefaultPartitionSpec(), settings.TargetFileSize, settings.Limits
	if _, err := c.dataset.PartitionOf(c.goals.specID); err != nil {
		return nil, err
	}
	c.goals.unpartitioned, c.goals.arrivals = tbl.Metadata().PartitionSpec().IsUnpartitioned(), arrivalColumns(c.dataset)
	files, err := c.filesInScope(ctx, tbl, first)
	if err != nil {
		return nil, err
	}
	layouts := make([]datafile.FileLayout, len(files))
	var done atomic.Int64
	err = parallel.Each(ctx, len(files), datafile.FooterReaders(), func(ctx context.Context, _, i int) error {
		layout, err := c.layoutOf(ctx, files[i])
		if first {
			c.env.Report(job.Progress{Stage: "plan", Done: done.Add(1), Total: int64(len(files)), Unit: job.Files})
		}
		if err == nil {
			layouts[i] = layout
		}
		return c.faults.Note(files[i], err)
	})
	if err != nil {
		return nil, err
	}
	layouts = slices.DeleteFunc(layouts, func(layout datafile.FileLayout) bool { return layout.File == nil })
	for _, layout := range layouts {
		c.layouts[layout.File.Path] = layout
	}
	c.goals.cannotPrune = c.dataset.CannotPrune(layouts)
	return layouts, nil
}

func (c *compaction) filesInScope(ctx context.Context, tbl *lake.Table, first bool) ([]*manifest.File, error) {
	all, err := tbl.Files(ctx)
	if err != nil {
		return nil, err
	}
	c.goals.limits.TableRows = datafile.RowsIn(all)
	files := slices.DeleteFunc(slices.Clone(all), func(file *manifest.File) bool {
		if c.inScope[file.Path] {
			return false
		}
		isNew := !first && !c.contested[c.goals.partitionKey(file)]
		return isNew || len(c.filter) > 0 && !c.filter.matches(tbl.PartitionName(file))
	})
	if first && len(files) == 0 && len(c.filter) > 0 {
		c.env.Log.Warn("no partition matches the filter", "filter", c.opts.Partitions)
	}
	repeated, faulty := datafile.ListedTwice(all), map[string]bool{}
	for _, fault := range c.faults.Faults() {
		faulty[fault.Path] = true
	}
	for _, file := range files {
		c.inScope[file.Path] = true
		c.goals.sorted[file.Path] = c.opts.Sort == "" && c.dataset.IsSorted(file)
		if first && c.opts.Force {
			c.goals.forced[file.Path] = true
		}
		if repeated[file.Path] {
			c.listedTwice[file.Path] = true
		}
		if err := c.checkOrderFits(file); err != nil {
			return nil, err
		}
	}
	files = slices.DeleteFunc(files, func(file *manifest.File) bool { return repeated[file.Path] || faulty[file.Path] })
	c.sharedOutside = deletesOutside(all, files)
	return files, nil
}

func (c *compaction) layoutOf(ctx context.Context, file *manifest.File) (layout datafile.FileLayout, err error) {
	for _, deletes := range file.Deletes {
		if err := datafile.Readable(deletes); err != nil {
			return layout, err
		}
	}
	layout, known := c.layouts[file.Path]
	if !known {
		layout, err = c.dataset.LayoutOf(ctx, file)
	}
	layout.File = file
	return layout, err
}

// checkOrderFits finds in the manifests what would otherwise stop the job after some groups were committed.
func (c *compaction) checkOrderFits(file *manifest.File) error {
	if c.dataset.SRID == nil {
		return nil
	}
	stats := file.Columns.Of(c.dataset.SRID.ID)
	for _, bound := range [][]byte{stats.Lower, stats.Upper} {
		if len(bound) >= 4 {
			if err := c.order.Accepts(int(binary.LittleEndian.Uint32(bound))); err != nil {
				return err
			}
		}
	}
	return nil
}

// reportLeftOut lists the files that the survey left out, and returns the error for those that could not be read.
func (c *compaction) reportLeftOut(ctx context.Context) error {
	faults := slices.Clone(c.faults.Faults())
	if slices.ContainsFunc(faults, func(fault datafile.Fault) bool { return fault.Missing }) {
		// A file that another process rewrote and expired meanwhile is rightly missing.
		live, err := c.livePaths(ctx)
		if err != nil {
			return err
		}
		faults = slices.DeleteFunc(faults, func(fault datafile.Fault) bool { return !live[fault.Path] })
	}
	for _, fault := range faults {
		c.result.LeftOut = append(c.result.LeftOut, job.LeftOutFile{File: fault.Path, Reason: fault.Reason})
	}
	for path := range c.listedTwice {
		c.result.LeftOut = append(c.result.LeftOut, job.LeftOutFile{File: path, Reason: datafile.ListedTwiceReason})
	}
	slices.SortFunc(c.result.LeftOut, func(a, b job.LeftOutFile) int { return strings.Compare(a.File, b.File) })
	return faults.Err()
}

// livePaths lists the data and delete files of the table as it is now.
func (c *compaction) livePaths(ctx context.Context) (map[string]bool, error) {
	fresh, err := c.dataset.Table.Reload(ctx)
	if err != nil {
		return nil, err
	}
	files, err := fresh.Files(ctx)
	return pathsOf(files), err
}

// pathsOf lists data files and their delete files.
func pathsOf(files []*manifest.File) map[string]bool {
	paths := map[string]bool{}
	for _, file := range files {
		for _, f := range slices.Concat(file.Deletes, []*manifest.File{file}) {
			paths[f.Path] = true
		}
	}
	return paths
}
