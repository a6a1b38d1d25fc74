package datafile

import (
	"fmt"

	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// Format is how one version of a table is read and written.
type Format struct {
	Table *lake.Table
	*Shape
	Spatial
}

// Describe finds a table's columns, and refuses by name what it cannot store.
func Describe(tbl *lake.Table, names job.Columns) (*Format, error) {
	return DescribeAs(tbl, tbl.Metadata(), names)
}

// DescribeAs describes a table as it would be with other metadata, for reading it in a dry run.
func DescribeAs(tbl *lake.Table, meta table.Metadata, names job.Columns) (*Format, error) {
	shape, err := NewShape(meta.CurrentSchema(), meta.Version() >= 3)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", tbl.Name(), err)
	}
	spatial, err := detectSpatial(shape, meta.Properties(), names)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", tbl.Name(), err)
	}
	return &Format{Table: tbl, Shape: shape, Spatial: spatial}, nil
}
