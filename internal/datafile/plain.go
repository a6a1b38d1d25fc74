package datafile

import (
	"context"
	"fmt"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// DescribePlain describes a table without its spatial columns, of which it need have none.
// The result serves Scan, with no Skip, and WriteInOrder.
func DescribePlain(tbl *lake.Table) (*Dataset, error) {
	shape, err := parquetrow.NewShape(tbl.Metadata().CurrentSchema(), tbl.Metadata().Version() >= 3)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", tbl.Name(), err)
	}
	return &Dataset{Table: tbl, Shape: shape, Geometry: &parquetrow.Leaf{ID: -1}}, nil
}

// WriteInOrder writes the rows that produce adds, one at a time, to an unpartitioned table.
// They keep their order, and add keeps each row. After an error no file is left.
func (d *Dataset) WriteInOrder(ctx context.Context, produce func(add func(parquetrow.Row) error) error) ([]*manifest.File, error) {
	settings, err := d.Settings()
	if err != nil {
		return nil, err
	}
	var created fileLog
	out := &fileSeries{
		table: d.Table, shape: d.Shape, settings: settings.parquet, created: &created,
		template: manifest.File{Content: iceberg.EntryContentData, SpecID: d.specID()},
	}
	var group []parquetrow.Row
	size := 0
	flush := func() error {
		err := out.appendRows(ctx, group)
		if group, size = nil, 0; err != nil || out.size() < settings.TargetFileSize {
			return err
		}
		return out.finish()
	}
	err = produce(func(row parquetrow.Row) error {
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
		d.Table.Discard(ctx, created.files)
		return nil, err
	}
	return created.files, nil
}
