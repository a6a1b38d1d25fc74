package datafile

import (
	"fmt"

	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/sortkeys"
)

// Dataset is how one version of a table is read and written.
type Dataset struct {
	Table *lake.Table
	*Shape
	Spatial

	files        *fileSpatials
	surroundings sortkeys.Surroundings
}

// Describe finds a table's columns, and refuses by name what it cannot store.
func Describe(tbl *lake.Table, names job.Columns) (*Dataset, error) {
	return DescribeAs(tbl, tbl.Metadata(), names)
}

// tableRows counts deleted rows too, and is 0 where the snapshot does not say.
func (f *Dataset) tableRows() int64 {
	if snapshot := f.Table.Metadata().CurrentSnapshot(); snapshot != nil && snapshot.Summary != nil {
		return int64(snapshot.Summary.Properties.GetInt("total-records", 0))
	}
	return 0
}

// DescribeAs describes a table as it would be with other metadata, for reading it in a dry run.
func DescribeAs(tbl *lake.Table, meta table.Metadata, names job.Columns) (*Dataset, error) {
	f := &Dataset{Table: tbl, files: new(fileSpatials)}
	describe := func(loosened *Leaf) (err error) {
		if f.Shape, err = newShape(meta.CurrentSchema(), meta.Version() >= 3, loosened); err == nil {
			f.Spatial, err = detectSpatial(f.Shape, meta.Properties(), names)
		}
		return err
	}
	err := describe(nil)
	if box := f.coveringStruct(); err == nil && box != nil && box.def > f.Geometry.node.def {
		// GeoParquet's covering needs the geometry to be optional in the file if the box is.
		err = describe(f.Geometry)
	}
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", tbl.Name(), err)
	}
	return f, nil
}
