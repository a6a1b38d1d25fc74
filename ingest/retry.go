package ingest

import (
	"cmp"
	"context"
	"io"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
)

// reading is the options that say what a source means. Its quarantined features are tried again under the same.
type reading struct {
	Mode                  string `json:"mode,omitempty"`
	SwapAxes              bool   `json:"swap_axes,omitempty"`
	IDProperty            string `json:"id_property,omitempty"`
	PartitionDate         string `json:"partition_date,omitempty"`
	PartitionDateProperty string `json:"partition_date_property,omitempty"`
}

func readingOf(o job.IngestOptions) reading {
	return reading{o.Mode, o.SwapAxes, o.IDProperty, o.PartitionDate, o.PartitionDateProperty}
}

// under fills in the options that were not given.
func (first reading) under(given job.IngestOptions) job.IngestOptions {
	given.SwapAxes, given.IDProperty = given.SwapAxes || first.SwapAxes, cmp.Or(given.IDProperty, first.IDProperty)
	if given.PartitionDate+given.PartitionDateProperty == "" {
		given.PartitionDate, given.PartitionDateProperty = first.PartitionDate, first.PartitionDateProperty
	}
	return given
}

// retry loads quarantined features in their order. Neighbours that were first read alike share commits.
func (r *run) retry(ctx context.Context, files []*file) error {
	given := r.opts
	for len(files) > 0 {
		first, alike := files[0].retried.reading, 1
		for alike < len(files) && files[alike].retried.reading == first {
			alike++
		}
		r.opts = first.under(given)
		if err := r.loadAll(ctx, files[:alike]); err != nil {
			return err
		}
		files = files[alike:]
	}
	return nil
}

// origin is where a retried feature first came from.
type origin struct{ feature, line, offset int64 }

// atOrigin gives a feature that fails again its first place.
func (c *content) atOrigin(feature job.QuarantinedFeature) job.QuarantinedFeature {
	if feature.Line <= int64(len(c.origins)) {
		first := c.origins[feature.Line-1]
		feature.Feature, feature.Line, feature.Offset = first.feature, first.line, first.offset
	}
	return feature
}

func (r *run) quarantinedFiles(ctx context.Context) ([]*file, error) {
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
	var files []*file
	for _, held := range r.quarantine.Held {
		q := &quarantined{Held: held, table: r.name}
		if err := q.read(ctx, "", nil); err != nil {
			return nil, err
		}
		if q.reading.Mode == job.Upsert && r.opts.Mode == "" {
			return nil, fault.Errorf(fault.Usage, "%s was an upsert, and its ids may have newer rows by now; "+
				"pass --mode upsert to replace those, or --mode append to keep both", q.source)
		}
		files = append(files, &file{path: q.source, size: q.Size, retried: q})
	}
	return files, nil
}

func (r *run) openRetried(ctx context.Context, f *file) error {
	text, c := f.newSpool(r.env), &content{file: f, hash: f.retried.ID}
	err := f.retried.read(ctx, "", func(feature job.QuarantinedFeature, source io.Reader) error {
		c.origins = append(c.origins, origin{feature.Feature, feature.Line, feature.Offset})
		return writeLine(text, feature, source)
	})
	c.name, c.text, f.contents = f.path, text.section(0), []*content{c}
	return err
}
