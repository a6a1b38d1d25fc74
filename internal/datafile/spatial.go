package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
)

// The table properties that describe spatial columns.
const (
	SRIDProperty     = "geoberg.srid"
	EncodingProperty = "geoberg.encoding"
	EdgesProperty    = "geoberg.edges"
	// GeoParquetProperty says which GeoParquet metadata data files get.
	GeoParquetProperty = "geoberg.geoparquet"
	// These two hold the field ids of a migration's old column and its native one.
	MigratedFromProperty = "geoberg.migrated-from"
	MigratedToProperty   = "geoberg.migrated-to"
)

// ErrNullGeometry is returned for a row that has no geometry.
var ErrNullGeometry = errors.New("the geometry is null")

// Spatial is the one description of a table's spatial columns. Jobs read and
// write geometries and boxes through it, and so serve every layout alike.
type Spatial struct {
	// Geometry is a binary or native column. All other leaves may be nil.
	Geometry *Leaf
	// Mirror is a native column that repeats Geometry while the table is being migrated.
	Mirror                             *Leaf
	MinX, MinY, MaxX, MaxY, MinZ, MaxZ *Leaf
	SRID, ID                           *Leaf

	Encoding geometry.Encoding
	// Spherical is set for geographies, whose edges are great-circle arcs.
	Spherical bool
	// TableSRID comes from the native type or the table's properties, and is 0 if neither states it.
	TableSRID int
	// DistrustNullBoxes gives no bounds to files and row groups with a null box, whose geometry may be anywhere.
	DistrustNullBoxes bool

	// FileCRS is the CRS that only the footer gives Geometry, in the description of a file. See Dataset.SpatialOf.
	FileCRS  string
	fileSRID int
	// fileEdges are the footer's, unless they are planar or edgesStated says that the table or the config decides.
	fileEdges   string
	edgesStated bool
	labels      []*label
	labelKey    string

	// geometries are Geometry, then every other native or labelled column.
	geometries []*Leaf
	geoParquet string
}

// IsNative reports whether the leaf has Iceberg's geometry or geography type.
func (l *Leaf) IsNative() bool {
	_, planar := l.Type.(iceberg.GeometryType)
	return planar || l.isGeography()
}

func (l *Leaf) isGeography() bool {
	_, ok := l.Type.(iceberg.GeographyType)
	return ok
}

// BoxLeaves lists the box columns: none, four, or six with heights.
func (s *Spatial) BoxLeaves() []*Leaf {
	return present(s.MinX, s.MinY, s.MaxX, s.MaxY, s.MinZ, s.MaxZ)
}

// SpatialLeaves lists the columns that the methods of Spatial read. The id is not one of them.
func (s *Spatial) SpatialLeaves() []*Leaf {
	return append(present(s.Geometry, s.Mirror, s.SRID), s.BoxLeaves()...)
}

func present(leaves ...*Leaf) []*Leaf {
	return slices.DeleteFunc(leaves, func(l *Leaf) bool { return l == nil })
}

// Box returns the stored box, or the geometry's where there are no box columns. It is empty if null.
func (s *Spatial) Box(row Row) geometry.Box {
	if s.MinX == nil {
		extent, _ := s.Extent(row)
		return extent.Unwrapped()
	}
	box, _ := s.StoredBox(row)
	if s.Spherical {
		return box.Unwrapped()
	}
	return box
}

// StoredBox reads the box columns as they are, or returns an empty box and false if one is null.
func (s *Spatial) StoredBox(row Row) (geometry.Box, bool) {
	minX, ok1 := s.MinX.Float(row)
	minY, ok2 := s.MinY.Float(row)
	maxX, ok3 := s.MaxX.Float(row)
	maxY, ok4 := s.MaxY.Float(row)
	if !ok1 || !ok2 || !ok3 || !ok4 {
		return geometry.EmptyBox(), false
	}
	return geometry.Box{MinX: minX, MinY: minY, MaxX: maxX, MaxY: maxY}, true
}

// Extent measures the row's geometry, on the sphere for a geography. With an error it is empty.
func (s *Spatial) Extent(row Row) (extent geometry.Extent, err error) {
	err = s.MeasureRow(row, &extent)
	return extent, err
}

// MeasureRow is Extent in place.
func (s *Spatial) MeasureRow(row Row, extent *geometry.Extent) error {
	stored, ok := s.Geometry.Bytes(row)
	if !ok {
		*extent = geometry.EmptyExtent()
		return ErrNullGeometry
	}
	if s.fileEdges != "" && s.fileEdges != SphericalEdges {
		*extent = geometry.EmptyExtent()
		return errEdges(s.Geometry, s.fileEdges)
	}
	wkb, srid, err := s.Encoding.Decode(stored)
	if err == nil {
		err = measure(wkb, s.Spherical, extent)
	}
	if err != nil {
		*extent = geometry.EmptyExtent()
		return s.unreadable(stored, err)
	}
	if srid != 0 {
		extent.SRID = srid
	}
	return nil
}

func errEdges(column *Leaf, edges string) error {
	return fmt.Errorf("column %s has %s edges, and geoberg can bound only spherical ones", column.Name, edges)
}

func measure(wkb []byte, spherical bool, extent *geometry.Extent) (err error) {
	if !spherical {
		return extent.Measure(wkb)
	}
	*extent, err = geometry.SphericalBounds(wkb)
	return err
}

func (s *Spatial) unreadable(stored []byte, err error) error {
	if other := geometry.EncodingOf(stored); other != "" {
		return fmt.Errorf("the geometry is encoded as %s, not %s; if all are, set columns.encoding to %[1]s", other, s.Encoding)
	}
	return err
}

// WKB returns the row's geometry as little-endian ISO WKB, which may point into the row.
func (s *Spatial) WKB(row Row) ([]byte, error) {
	stored, ok := s.Geometry.Bytes(row)
	if !ok {
		return nil, ErrNullGeometry
	}
	wkb, _, err := s.Encoding.Decode(stored)
	if err == nil {
		wkb, err = geometry.ISO(wkb)
	}
	if err != nil {
		return nil, s.unreadable(stored, err)
	}
	return wkb, nil
}

// SRIDOf returns the SRID that the row states, or else its file's, or else the table's, or else 0.
func (s *Spatial) SRIDOf(row Row) int {
	if s.SRID != nil {
		if srid, ok := s.SRID.Int(row); ok {
			return int(srid)
		}
	}
	usual := s.TableSRID
	if s.FileCRS != "" {
		usual = s.fileSRID
	}
	if s.Encoding == geometry.WKB {
		return usual
	}
	extent, _ := s.Extent(row)
	return cmp.Or(extent.SRID, usual)
}

// CRSName names the CRS of a row with this result of SRIDOf. It is empty if that is unknown.
func (s *Spatial) CRSName(srid int) string { return cmp.Or(crs.EPSG(srid), s.FileCRS) }

// SetGeometry fills every spatial column from little-endian ISO WKB and its planar box.
func (s *Spatial) SetGeometry(b *Builder, wkb []byte, box geometry.Box, srid int) error {
	if err := s.checkNativeSRID(srid); err != nil {
		return err
	}
	if s.Spherical && !geometry.InDegrees(srid) {
		return fmt.Errorf("column %s holds geographies, and SRID %d is not in degrees", s.Geometry.Name, srid)
	}
	if err := s.CheckNativeRange(box); err != nil {
		return fmt.Errorf("%w. Shift such longitudes by 360", err)
	}
	stored, err := s.Encoding.Encode(wkb, srid)
	if err != nil {
		return err
	}
	b.SetBytes(s.Geometry, stored)
	if s.Mirror != nil {
		b.SetBytes(s.Mirror, wkb)
	}
	if s.SRID != nil {
		b.SetInt(s.SRID, int64(srid))
	}
	if s.MinX == nil {
		return nil
	}
	extent := geometry.Extent{Box: box}
	if s.Spherical || s.MinZ != nil {
		if err := measure(wkb, s.Spherical, &extent); err != nil {
			return err
		}
	}
	s.SetBox(b, &extent)
	return nil
}

// SetBox fills the box columns, rounding outward where they are floats.
// A geography that crosses the antimeridian gets all longitudes, so that the usual filter finds it.
func (s *Spatial) SetBox(b *Builder, extent *geometry.Extent) {
	box := extent.Unwrapped()
	if box.IsEmpty() {
		for _, l := range s.BoxLeaves() {
			b.SetNull(l)
		}
		return
	}
	setRange(b, s.MinX, s.MaxX, box.MinX, box.MaxX)
	setRange(b, s.MinY, s.MaxY, box.MinY, box.MaxY)
	switch {
	case s.MinZ == nil:
	case extent.MinZ <= extent.MaxZ:
		setRange(b, s.MinZ, s.MaxZ, extent.MinZ, extent.MaxZ)
	default: // As in PostGIS and Sedona, a flat geometry lies at height 0.
		setRange(b, s.MinZ, s.MaxZ, 0, 0)
	}
}

func setRange(b *Builder, lower, upper *Leaf, low, high float64) {
	if lower.physical.width == 4 && float64(float32(low)) > low {
		low = float64(math.Nextafter32(float32(low), float32(math.Inf(-1))))
	}
	if upper.physical.width == 4 && float64(float32(high)) < high {
		high = float64(math.Nextafter32(float32(high), float32(math.Inf(1))))
	}
	b.SetFloat(lower, low)
	b.SetFloat(upper, high)
}

// String describes the layout in a line.
func (s *Spatial) String() string {
	text := fmt.Sprintf("%s (%s)", s.Geometry.Name, s.Encoding)
	if s.Geometry.IsNative() {
		text = fmt.Sprintf("%s (%s)", s.Geometry.Name, s.Geometry.Type)
	} else if s.Spherical {
		text += " with spherical edges"
	}
	if s.Mirror != nil {
		text += fmt.Sprintf(", repeated in %s (%s)", s.Mirror.Name, s.Mirror.Type)
	}
	if s.MinX == nil {
		return text + ", no box columns"
	}
	text += ", box"
	for _, l := range s.BoxLeaves() {
		text += " " + l.Name
	}
	return text
}
