// Package export writes a table, or the rows of it that a place and a filter choose, in one of several formats.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/filter"
	"github.com/geoberg/geoberg/internal/filter/syntax"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/reproject"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// export is one run.
type export struct {
	env     job.Env
	opts    job.ExportOptions
	dataset *datafile.Dataset
	files   []*manifest.File
	where   *filter.Filter
	place   *place
	mapping *rowfeature.Mapping
	limit   int64
	// taken counts the rows that were chosen, those beyond the limit included.
	taken atomic.Int64
}

// worker is what one goroutine of the scan keeps.
type worker struct {
	number    int
	encoder   rowfeature.Encoder
	projector *reproject.Worker
	// operation reprojected the row in hand.
	operation  *reproject.Operation
	report     reproject.Report
	otherSRIDs int64
	err        error
}

// Run writes rows to env.Stdout.
func Run(ctx context.Context, env job.Env, table *lake.Table, opts job.ExportOptions) (*job.ExportResult, error) {
	x, err := prepare(ctx, env, table, opts)
	if err != nil {
		return nil, err
	}
	out, err := x.newOutput(ctx)
	if err != nil {
		return nil, err
	}
	defer out.Close()
	result, err := x.scan(ctx, out)
	if err == nil {
		err = out.Finish(ctx, result)
	}
	if err != nil {
		return nil, err
	}
	return result, nil
}

// prepare finds every mistake in the options before any output is written.
func prepare(ctx context.Context, env job.Env, table *lake.Table, opts job.ExportOptions) (*export, error) {
	table, err := table.AsOf(opts.AsOf)
	if err != nil {
		return nil, err
	}
	// The list of files is that of the chosen snapshot.
	if env, err = env.Holding(table.ListMemory(ctx, jobspec.ScanBytes)); err != nil {
		return nil, err
	}
	names, err := datafile.DetectEncoding(ctx, env.Budget(), table, env.Columns)
	if err != nil {
		return nil, err
	}
	x := &export{env: env, opts: opts, limit: math.MaxInt64}
	if opts.Limit != nil {
		x.limit = *opts.Limit
	}
	if x.dataset, err = datafile.Describe(table, names); err != nil {
		return nil, err
	}
	if x.files, err = table.Files(ctx); err != nil {
		return nil, err
	}
	if err := x.bindFilter(ctx); err != nil {
		return nil, err
	}
	if x.place, err = x.newPlace(ctx); err != nil {
		return nil, err
	}
	x.opts.Columns = tabledef.PropertiesNamed(x.dataset, opts.Columns)
	x.mapping = rowfeature.NewMapping(x.dataset, x.opts.Columns...)
	keys := slices.DeleteFunc(slices.Clone(x.opts.Columns), x.mapping.HasColumn)
	return x, filter.CheckKeys(ctx, x.dataset, x.files, env.Budget().Part(2), keys)
}

func (x *export) bindFilter(ctx context.Context) error {
	expr, err := syntax.Parse(x.opts.Where)
	if err != nil {
		return err
	}
	if len(x.opts.IDs) > 0 {
		if x.dataset.ID == nil {
			return fault.Errorf(fault.Usage, "table %s has no id column for --id; name one as columns.id in the config, or use --where", x.dataset.Table.Name())
		}
		expr = syntax.And(syntax.In(x.dataset.ID.Name, x.opts.IDs...), expr)
	}
	x.where, err = filter.Bind(ctx, expr, x.dataset, x.files, x.env.Budget().Part(2))
	return err
}

// onlyCounts reports whether nothing needs to look at the rows that the scan gives.
func (x *export) onlyCounts() bool { return x.opts.Count && !x.opts.HasWindow() && !x.place.picks }

// leaves lists what the output and the place need. The scan adds the filter's.
func (x *export) leaves() []*parquetrow.Leaf {
	switch {
	case x.onlyCounts():
		return []*parquetrow.Leaf{}
	case x.opts.Count:
		return x.dataset.SpatialLeaves()
	case x.opts.HasWindow() || len(x.opts.Columns) > 0:
		return x.mapping.Needs
	}
	return slices.DeleteFunc(slices.Clone(x.mapping.Needs), func(leaf *parquetrow.Leaf) bool { return slices.Contains(x.dataset.BoxLeaves(), leaf) })
}

var errEnough = errors.New("the limit is reached")

func (x *export) scan(ctx context.Context, out output) (*job.ExportResult, error) {
	opts := datafile.ScanOptions{Only: x.leaves(), Budget: x.env.Budget().Part(4)}
	var total int64
	if x.opts.HasWindow() {
		x.dataset.DistrustNullBoxes, opts.Skip = true, x.place.rulesOut
	} else if x.where == nil {
		total = min(datafile.RowsIn(x.files), x.limit)
	}
	if x.where != nil {
		opts.Where = x.where
	}
	workers := make([]worker, parallel.Workers())
	for i := range workers {
		workers[i] = worker{number: i, encoder: rowfeature.Encoder{Mapping: x.mapping}}
		if x.place.moving != nil {
			workers[i].projector = x.place.moving.newWorker()
		}
	}
	stats, err := x.dataset.Scan(ctx, x.files, opts, func(number int, b *datafile.Batch) error {
		w := &workers[number]
		if w.err = x.addBatch(w, out, b); w.err == nil && x.taken.Load() >= x.limit {
			return errEnough
		}
		x.env.ReportRows("export", x.taken.Load(), total)
		return w.err
	})
	if errors.Is(err, errEnough) {
		err = nil
	}
	result := &job.ExportResult{
		Rows: min(x.taken.Load(), x.limit), RowsRead: stats.RowsRead, FilesRead: stats.FilesRead, FilesSkipped: stats.FilesSkipped,
		RowGroupsRead: stats.GroupsRead, RowGroupsSkipped: stats.GroupsSkipped,
	}
	if !x.opts.Count {
		result.ColumnsLeftOut = x.mapping.LeftOut
	}
	for i := range workers {
		// The scan tells only its first error, which may be that another worker had enough.
		err = cmp.Or(err, workers[i].err)
		result.MeasuresDropped += workers[i].encoder.MeasuresDropped
		result.OtherSRIDs += workers[i].otherSRIDs
		result.Merge(workers[i].report)
	}
	return result, err
}

func (x *export) addBatch(w *worker, out output, b *datafile.Batch) error {
	if x.onlyCounts() {
		x.taken.Add(int64(len(b.Rows)))
		return nil
	}
	file := x.dataset.ProfileOf(b)
	if file.Spherical && x.place.region != nil {
		return errArcs
	}
	// Workers share their count once a batch, unless a limit needs it for each row.
	var unshared int64
	defer func() { x.taken.Add(unshared) }()
	for i, row := range b.Rows {
		wanted, err := x.place.admit(w, file, row)
		if err == nil && !wanted {
			continue
		}
		if x.opts.Limit == nil {
			unshared++
		} else if x.taken.Add(1) > x.limit {
			return nil
		}
		if err == nil {
			w.report.Count(w.operation)
			err = out.Add(w.number, &w.encoder, file, row)
		}
		if err != nil {
			return rowError(b, i, err)
		}
		if err := out.Drain(w.number); err != nil {
			return err
		}
	}
	return nil
}

func rowError(b *datafile.Batch, i int, err error) error {
	if fault.ClassOf(err) == fault.Usage {
		return err
	}
	if errors.Is(err, reproject.ErrUnfit) {
		return fmt.Errorf("%s, row %d: %w", b.File.Path, b.Positions[i], err)
	}
	if _, unmoved := errors.AsType[reprojectionError](err); unmoved {
		return fmt.Errorf("%s, row %d: %w. Leave such rows out with --where, or choose another --srid", b.File.Path, b.Positions[i], err)
	}
	return fmt.Errorf("%s, row %d: %w; `geoberg audit` lists such rows", b.File.Path, b.Positions[i], err)
}
