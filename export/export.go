// Package export writes a table, or a window of it, as GeoJSON.
package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// flushSize is how much text a worker gathers before it takes its turn at the output.
const flushSize = 256 << 10

// Run writes the table's current rows to env.Stdout, in no fixed order.
func Run(ctx context.Context, env job.Env, table *lake.Table, opts job.ExportOptions) (*job.ExportResult, error) {
	names, err := datafile.DetectEncoding(ctx, env.Budget(), table, env.Columns)
	if err != nil {
		return nil, err
	}
	dataset, err := datafile.Describe(table, names)
	if err != nil {
		return nil, err
	}
	files, err := table.Files(ctx)
	if err != nil {
		return nil, err
	}
	srid, choice, err := choose(ctx, env, dataset, files, opts)
	if err != nil {
		return nil, err
	}
	out := &output{env: env, sequence: opts.Format == job.SequenceFormat}
	mapping := newMapping(dataset)
	if mapping.outerSRID = geometry.WGS84; !out.sequence {
		mapping.outerSRID = srid
	}
	scan := datafile.ScanOptions{Only: mapping.leaves, Budget: env.Budget().Part(2)}
	if len(choice.windows) > 0 {
		dataset.DistrustNullBoxes = true
		scan.Skip = func(bounds geometry.Box) bool { return !choice.meets(bounds) }
	} else {
		scan.Only = slices.DeleteFunc(slices.Clone(scan.Only), func(leaf *parquetrow.Leaf) bool { return slices.Contains(dataset.BoxLeaves(), leaf) })
		out.total = datafile.RowsIn(files)
	}
	if err := out.open(mapping.outerSRID); err != nil {
		return nil, err
	}
	encoders := make([]encoder, parallel.Workers())
	stats, err := dataset.Scan(ctx, files, scan, func(worker int, b *datafile.Batch) error {
		e := &encoders[worker]
		e.mapping, e.file = mapping, dataset.ProfileOf(b)
		if e.file.Spherical && choice.region != nil {
			return errArcs
		}
		for i, row := range b.Rows {
			wanted, err := choice.wants(e.file, row)
			if err == nil && wanted {
				err = e.add(row, out.separator())
			}
			if err != nil {
				return fmt.Errorf("%s, row %d: %w; `geoberg audit` lists such rows", b.File.Path, b.Positions[i], err)
			}
			if len(e.text) >= flushSize {
				if err := out.write(e); err != nil {
					return err
				}
			}
		}
		return nil
	})
	result := &job.ExportResult{
		RowsRead: stats.RowsRead, FilesRead: stats.FilesRead, FilesSkipped: stats.FilesSkipped,
		RowGroupsRead: stats.GroupsRead, RowGroupsSkipped: stats.GroupsSkipped, ColumnsLeftOut: mapping.leftOut,
	}
	for i := 0; i < len(encoders) && err == nil; i++ {
		err = out.write(&encoders[i])
		result.MeasuresDropped += encoders[i].measuresDropped
	}
	if err != nil {
		return nil, err
	}
	result.Rows = out.rows
	return result, out.close()
}

// choose returns the SRID of the output and its filter.
func choose(ctx context.Context, env job.Env, dataset *datafile.Dataset, files []*manifest.File, opts job.ExportOptions) (srid int, f filter, err error) {
	if opts.SRID != 0 || opts.BBox == "" && opts.Intersects == "" {
		srid, err = dataset.MainSRID(ctx, env.Budget(), files)
	} else {
		var rows datafile.Tally
		if rows, err = dataset.CRSs(ctx, env.Budget(), files); err == nil {
			srid, err = windowSRID(dataset.Table.Name(), rows)
		}
	}
	if err != nil {
		return 0, f, err
	}
	mainSRID := cmp.Or(srid, dataset.TableSRID, geometry.WGS84)
	srid = cmp.Or(opts.SRID, mainSRID)
	f, err = newFilter(dataset, srid, opts)
	f.mainSRID = mainSRID
	return srid, f, err
}

// output lets workers write whole features in turn.
type output struct {
	env      job.Env
	sequence bool
	total    int64

	mu   sync.Mutex
	rows int64
}

// separator goes before each feature. The very first loses its first byte.
func (o *output) separator() string {
	if o.sequence {
		return "\n"
	}
	return ",\n"
}

func (o *output) open(srid int) error {
	if o.sequence {
		return nil
	}
	text := []byte(`{"type":"FeatureCollection",`)
	if srid != geometry.WGS84 {
		text = geojson.AppendCRS(text, srid)
	}
	_, err := o.env.Stdout.Write(append(text, `"features":[`...))
	return err
}

func (o *output) write(e *encoder) error {
	if e.features == 0 {
		return nil
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	text := e.text
	if o.rows == 0 {
		text = text[1:]
	}
	o.rows += e.features
	if e.text, e.features = e.text[:0], 0; cap(text) > 16*flushSize {
		e.text = nil
	}
	o.env.Report(job.Progress{Stage: "export", Done: o.rows, Total: o.total, Unit: job.Rows})
	_, err := o.env.Stdout.Write(text)
	return err
}

func (o *output) close() (err error) {
	if !o.sequence {
		_, err = io.WriteString(o.env.Stdout, "\n]}\n")
	} else if o.rows > 0 {
		_, err = io.WriteString(o.env.Stdout, "\n")
	}
	return err
}
