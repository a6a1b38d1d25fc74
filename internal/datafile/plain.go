package datafile

import (
	"cmp"
	"context"
	"fmt"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
)

// DescribePlain describes a table without its spatial columns, of which it need have none.
// The result serves Scan, with no Skip, and WriteInOrder.
func DescribePlain(tbl *lake.Table) (*Dataset, error) {
	shape, err := NewShape(tbl.Metadata().CurrentSchema(), tbl.Metadata().Version() >= 3)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", tbl.Name(), err)
	}
	return &Dataset{Table: tbl, Shape: shape, Spatial: Spatial{Geometry: &Leaf{ID: -1}}}, nil
}

// WriteInOrder writes the rows that produce adds, one at a time, to an unpartitioned table.
// They keep their order, and add keeps each row. After an error no file is left.
func (f *Dataset) WriteInOrder(ctx context.Context, produce func(add func(Row) error) error) (files []*manifest.File, err error) {
	settings, err := f.Settings()
	if err != nil {
		return nil, err
	}
	out := &fileWriter{
		table: f.Table, shape: f.Shape, settings: settings, created: func(file *manifest.File) { files = append(files, file) },
		template: manifest.File{Content: iceberg.EntryContentData, SpecID: f.specID()},
	}
	var group []Row
	size := 0
	flush := func() error {
		encoder := newEncoder(f.Shape, settings)
		defer encoder.release()
		if err := cmp.Or(encoder.add(group), encoder.finish()); err != nil {
			return err
		}
		group, size = nil, 0
		if err := out.append(ctx, encoder, true); err != nil || out.size < settings.TargetFileSize {
			return err
		}
		return out.finish()
	}
	err = produce(func(row Row) error {
		if group, size = append(group, row), size+len(row); size >= maxGroupBytes {
			return flush()
		}
		return nil
	})
	if err == nil && len(group) > 0 {
		err = flush()
	}
	if err == nil {
		err = out.finish()
	}
	if err != nil {
		out.abandon()
		f.Table.Discard(ctx, files)
		return nil, err
	}
	return files, nil
}
