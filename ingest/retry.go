package ingest

import (
	"cmp"
	"context"
	"io"

	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/parallel"
)

// readOptions say what a source means. Its quarantined features are tried again under the same.
type readOptions struct {
	Mode                  string  `json:"mode,omitempty"`
	SwapAxes              bool    `json:"swap_axes,omitempty"`
	IDProperty            string  `json:"id_property,omitempty"`
	PartitionDate         string  `json:"partition_date,omitempty"`
	PartitionDateProperty string  `json:"partition_date_property,omitempty"`
	Accuracy              float64 `json:"accuracy,omitempty"`
	notation.Options
}

func readOptionsOf(o job.IngestOptions) readOptions {
	return readOptions{o.Mode, o.SwapAxes, o.IDProperty, o.PartitionDate, o.PartitionDateProperty, o.Accuracy, o.Notation()}
}

// under fills in the options that were not given.
func (first readOptions) under(given job.IngestOptions) job.IngestOptions {
	given.SwapAxes, given.IDProperty = given.SwapAxes || first.SwapAxes, cmp.Or(given.IDProperty, first.IDProperty)
	given.Accuracy, given.DateOrder = cmp.Or(given.Accuracy, first.Accuracy), cmp.Or(given.DateOrder, first.DateOrder)
	given.DecimalMark, given.EpochUnit = cmp.Or(given.DecimalMark, first.DecimalMark), cmp.Or(given.EpochUnit, first.EpochUnit)
	if given.PartitionDate+given.PartitionDateProperty == "" {
		given.PartitionDate, given.PartitionDateProperty = first.PartitionDate, first.PartitionDateProperty
	}
	return given
}

// retryModeOf keeps quarantined features from being taken for a whole extract, which would remove every other row.
func retryModeOf(opts job.IngestOptions) job.IngestOptions {
	if opts.FromQuarantine && opts.TakesExtracts() {
		opts.Mode = map[string]string{job.Sync: job.Upsert, job.Replace: job.Append}[opts.Mode]
	}
	return opts
}

// retry loads quarantined features in their order. Neighbours that were first read alike share commits.
func (r *run) retry(ctx context.Context, files []*source.File) error {
	given := r.opts
	for len(files) > 0 {
		first, alike := r.retried[files[0]].options, 1
		for alike < len(files) && r.retried[files[alike]].options == first {
			alike++
		}
		r.opts = first.under(given)
		if err := r.loadAll(ctx, files[:alike], r.openQuarantined); err != nil {
			return err
		}
		files = files[alike:]
	}
	return nil
}

// origin is where a retried feature first came from.
type origin struct{ feature, line, offset int64 }

func (r *run) listQuarantined(ctx context.Context) ([]*source.File, error) {
	t, err := r.catalog.Load(ctx, r.name)
	if err != nil {
		return nil, err
	}
	l, err := openLedger(ctx, r.env, t)
	if err == nil {
		r.quarantine, err = l.Quarantine(ctx)
	}
	if err != nil {
		return nil, err
	}
	var files []*source.File
	r.retried = map[*source.File]*quarantined{}
	for _, held := range r.quarantine.Held {
		q := &quarantined{Held: held, table: r.name}
		if err := q.read(ctx, "", nil); err != nil {
			return nil, err
		}
		if (q.options.Mode == job.Upsert || q.options.Mode == job.Sync) && r.opts.Mode == "" {
			return nil, fault.Errorf(fault.Usage, "%s was loaded by id, and its ids may have newer rows by now; "+
				"pass --mode upsert to replace those, or --mode append to keep both", q.source)
		}
		f := &source.File{Path: q.source, Size: q.Size}
		files, r.retried[f] = append(files, f), q
	}
	return files, nil
}

// openQuarantined writes the features of each file as GeoJSON, one a line.
func (r *run) openQuarantined(ctx context.Context, files []*source.File) error {
	return parallel.Each(ctx, len(files), 2*parallel.Workers(), func(ctx context.Context, _, i int) error {
		f := files[i]
		q, lines := r.retried[f], f.NewSpool(r.env.SpillDir)
		err := q.read(ctx, "", func(first job.QuarantinedFeature, text io.Reader) error {
			q.origins = append(q.origins, origin{first.Feature, first.Line, first.Offset})
			return writeLine(lines, first, text)
		})
		f.Contents = []*source.Content{{Name: f.Path, Format: geojson.Format, Data: lines.Section(0), Hash: q.ID}}
		return err
	})
}
