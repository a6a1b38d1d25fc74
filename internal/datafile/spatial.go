package datafile

import (
	"cmp"
	"fmt"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// Spatial is the one description of a table's spatial columns.
// The box, SRID and ID leaves may be nil.
type Spatial struct {
	Geometry, MinX, MinY, MaxX, MaxY, SRID, ID *Leaf

	tableSRID int
}

func detectSpatial(shape *Shape, props iceberg.Properties, names job.Columns) (Spatial, error) {
	leaf := func(name, usual string) *Leaf { return shape.LeafNamed(cmp.Or(name, usual)) }
	s := Spatial{
		Geometry: leaf(names.Geometry, "geom_wkb"), SRID: leaf(names.SRID, "srid"), ID: leaf(names.ID, "asset_id"),
		MinX: leaf(names.MinX, "bbox_min_x"), MinY: leaf(names.MinY, "bbox_min_y"),
		MaxX: leaf(names.MaxX, "bbox_max_x"), MaxY: leaf(names.MaxY, "bbox_max_y"),
		tableSRID: props.GetInt("geoberg.srid", geometry.WGS84),
	}
	if s.Geometry == nil || s.MinX == nil || s.MinY == nil || s.MaxX == nil || s.MaxY == nil {
		return s, fmt.Errorf("found no geometry and box columns; name them under columns in the config")
	}
	return s, nil
}

// Box returns the stored box, which is empty if null.
func (s *Spatial) Box(row Row) geometry.Box {
	minX, a := s.MinX.Float(row)
	minY, b := s.MinY.Float(row)
	maxX, c := s.MaxX.Float(row)
	maxY, d := s.MaxY.Float(row)
	if !a || !b || !c || !d {
		return geometry.EmptyBox()
	}
	return geometry.Box{MinX: minX, MinY: minY, MaxX: maxX, MaxY: maxY}
}

// SRIDOf returns the row's SRID, or else the table's.
func (s *Spatial) SRIDOf(row Row) int {
	if s.SRID != nil {
		if srid, ok := s.SRID.Int(row); ok {
			return int(srid)
		}
	}
	return s.tableSRID
}

// WKB returns the row's geometry, or nil for null.
func (s *Spatial) WKB(row Row) ([]byte, error) {
	wkb, _ := s.Geometry.Bytes(row)
	return wkb, nil
}

// SetGeometry sets the geometry, box and SRID columns.
func (s *Spatial) SetGeometry(b *Builder, wkb []byte, box geometry.Box, srid int) {
	b.SetBytes(s.Geometry, wkb)
	if s.SRID != nil {
		b.SetInt(s.SRID, int64(srid))
	}
	edges := [4]float64{box.MinX, box.MinY, box.MaxX, box.MaxY}
	for i, leaf := range [4]*Leaf{s.MinX, s.MinY, s.MaxX, s.MaxY} {
		if box.IsEmpty() {
			b.SetNull(leaf)
		} else {
			b.SetFloat(leaf, edges[i])
		}
	}
}

// FileBox returns the bounds that a manifest gives a file's boxes.
func (s *Spatial) FileBox(file *lake.File) (geometry.Box, bool) {
	return s.boxFrom(file.Rows, func(l *Leaf) lake.ColumnStats { return file.Columns[l.ID] })
}

// groupBox returns the bounds that a footer gives a row group's boxes.
func (s *Spatial) groupBox(file *parquetFile, group int) (geometry.Box, bool) {
	return s.boxFrom(file.meta.RowGroups[group].NumRows, func(l *Leaf) lake.ColumnStats { return file.stats(group, l) })
}

func (s *Spatial) boxFrom(rows int64, statsOf func(*Leaf) lake.ColumnStats) (geometry.Box, bool) {
	var edges [4]float64
	for i, leaf := range [4]*Leaf{s.MinX, s.MinY, s.MaxX, s.MaxY} {
		stats := statsOf(leaf)
		bound := stats.Lower
		if i >= 2 {
			bound = stats.Upper
		}
		if len(bound) != 4 && len(bound) != 8 {
			return geometry.EmptyBox(), stats.Nulls != nil && *stats.Nulls == rows
		}
		edges[i] = storedFloat(bound, len(bound))
	}
	box := geometry.Box{MinX: edges[0], MinY: edges[1], MaxX: edges[2], MaxY: edges[3]}
	return box, !box.IsEmpty()
}
