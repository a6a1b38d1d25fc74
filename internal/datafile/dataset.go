// Package datafile reads and writes a table's data and delete files. It has the one
// scan, which applies deletes, and the one writer, which partitions and arranges rows.
package datafile

import (
	"fmt"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Dataset is how one version of a table is read and written.
type Dataset struct {
	Table *lake.Table
	*parquetrow.Shape
	spatial.Profile

	files *fileProfiles
}

// Describe finds a table's columns, and refuses by name what it cannot store.
func Describe(tbl *lake.Table, names spatial.Columns) (*Dataset, error) {
	return DescribeAs(tbl, tbl.Metadata(), names)
}

// DescribeAs describes a table as it would be with other metadata, for reading it in a dry run.
func DescribeAs(tbl *lake.Table, meta *tablemeta.Metadata, names spatial.Columns) (*Dataset, error) {
	shape, profile, err := spatial.Detect(meta.CurrentSchema(), meta.Version() >= 3, meta.Properties(), names)
	if err != nil {
		return nil, fmt.Errorf("table %s: %w", tbl.Name(), err)
	}
	return &Dataset{Table: tbl, Shape: shape, Profile: profile, files: new(fileProfiles)}, nil
}

// At returns the same columns over another version of the table.
func (d *Dataset) At(tbl *lake.Table) *Dataset {
	other := *d
	other.Table = tbl
	return &other
}

func (d *Dataset) specID() int { return d.Table.Metadata().DefaultPartitionSpec() }

// TableRows counts deleted rows too, and is 0 where the snapshot does not say.
func (d *Dataset) TableRows() int64 {
	if snapshot := d.Table.Metadata().CurrentSnapshot(); snapshot != nil && snapshot.Summary != nil {
		return int64(snapshot.Summary.Properties.GetInt("total-records", 0))
	}
	return 0
}
