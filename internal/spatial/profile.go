// Package spatial describes where rows keep their geometry and box: binary or native, flat or in a
// struct. It reads and writes what Parquet footers and manifests say of them, GeoParquet included.
package spatial

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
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

// Profile is the one description of a table's spatial columns. Jobs read and
// write geometries and boxes through it, and so serve every form of them alike.
type Profile struct {
	// Geometry is a binary or native column. All other leaves may be nil.
	Geometry *parquetrow.Leaf
	// Mirror is a native column that repeats Geometry while the table is being migrated.
	Mirror                             *parquetrow.Leaf
	MinX, MinY, MaxX, MaxY, MinZ, MaxZ *parquetrow.Leaf
	SRID, ID                           *parquetrow.Leaf

	Encoding geometry.Encoding
	// Spherical is set for geographies, whose edges are great-circle arcs.
	Spherical bool
	// TableSRID comes from the native type or the table's properties, and is 0 if neither states it.
	TableSRID int
	// DistrustNullBoxes gives no bounds to files and row groups with a null box, whose geometry may be anywhere.
	DistrustNullBoxes bool

	// FileCRS is the CRS that only the footer gives Geometry, in the description of a file. See OfFile.
	FileCRS  string
	fileSRID int
	// FileEdges are the footer's, unless they are planar or edgesStated says that the table or the config decides.
	FileEdges   string
	edgesStated bool
	labels      []*label
	// LabelKey is equal for files whose footers say the same of their geometries.
	LabelKey string

	// geometries are Geometry, then every other native or labelled column.
	geometries []*parquetrow.Leaf
	geoParquet string
}

func isGeography(l *parquetrow.Leaf) bool {
	_, ok := l.Type.(iceberg.GeographyType)
	return ok
}

// BoxLeaves lists the box columns: none, four, or six with heights.
func (s *Profile) BoxLeaves() []*parquetrow.Leaf {
	return present(s.MinX, s.MinY, s.MaxX, s.MaxY, s.MinZ, s.MaxZ)
}

// SpatialLeaves lists the columns that the methods of Profile read. The id is not one of them.
func (s *Profile) SpatialLeaves() []*parquetrow.Leaf {
	return append(present(s.Geometry, s.Mirror, s.SRID), s.BoxLeaves()...)
}

// PlaceLeaves returns the leaves that Box reads: the box columns, or the geometry where there are none.
func (s *Profile) PlaceLeaves() []*parquetrow.Leaf {
	if s.MinX == nil {
		return []*parquetrow.Leaf{s.Geometry}
	}
	return []*parquetrow.Leaf{s.MinX, s.MinY, s.MaxX, s.MaxY}
}

func present(leaves ...*parquetrow.Leaf) []*parquetrow.Leaf {
	return slices.DeleteFunc(leaves, func(l *parquetrow.Leaf) bool { return l == nil })
}

// Box returns the stored box, or the geometry's where there are no box columns. It is empty if null.
func (s *Profile) Box(row parquetrow.Row) geometry.Box {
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
func (s *Profile) StoredBox(row parquetrow.Row) (geometry.Box, bool) {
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
func (s *Profile) Extent(row parquetrow.Row) (extent geometry.Extent, err error) {
	err = s.MeasureRow(row, &extent)
	return extent, err
}

// MeasureRow is Extent in place.
func (s *Profile) MeasureRow(row parquetrow.Row, extent *geometry.Extent) error {
	stored, ok := s.Geometry.Bytes(row)
	if !ok {
		*extent = geometry.EmptyExtent()
		return ErrNullGeometry
	}
	if s.FileEdges != "" && s.FileEdges != SphericalEdges {
		*extent = geometry.EmptyExtent()
		return EdgesError(s.Geometry, s.FileEdges)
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

// EdgesError refuses a column whose edges are neither planar nor spherical.
func EdgesError(column *parquetrow.Leaf, edges string) error {
	return fmt.Errorf("column %s has %s edges, and geoberg can bound only spherical ones", column.Name, edges)
}

func measure(wkb []byte, spherical bool, extent *geometry.Extent) (err error) {
	if !spherical {
		return extent.Measure(wkb)
	}
	*extent, err = geometry.SphericalBounds(wkb)
	return err
}

func (s *Profile) unreadable(stored []byte, err error) error {
	if other := geometry.EncodingOf(stored); other != "" {
		return fmt.Errorf("the geometry is encoded as %s, not %s; if all are, set columns.encoding to %[1]s", other, s.Encoding)
	}
	return err
}

// WKB returns the row's geometry as little-endian ISO WKB, which may point into the row.
func (s *Profile) WKB(row parquetrow.Row) ([]byte, error) {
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
func (s *Profile) SRIDOf(row parquetrow.Row) int {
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
func (s *Profile) CRSName(srid int) string { return cmp.Or(crs.EPSG(srid), s.FileCRS) }

// SetGeometry fills every spatial column from little-endian ISO WKB and its planar box.
func (s *Profile) SetGeometry(b *parquetrow.Builder, wkb []byte, box geometry.Box, srid int) error {
	if srid != s.TableSRID || s.Spherical {
		if err := s.checkHolds(box, srid); err != nil {
			return err
		}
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

func (s *Profile) checkHolds(box geometry.Box, srid int) error {
	if err := s.checkNativeSRID(srid); err != nil {
		return err
	}
	if s.Spherical && !geometry.InDegrees(srid) {
		return fmt.Errorf("column %s holds geographies, and SRID %d is not in degrees", s.Geometry.Name, srid)
	}
	if err := s.CheckNativeRange(box); err != nil {
		return fmt.Errorf("%w. Shift such longitudes by 360", err)
	}
	return nil
}

// SetBox fills the box columns, rounding outward where they are floats.
// A geography that crosses the antimeridian gets all longitudes, so that the usual filter finds it.
func (s *Profile) SetBox(b *parquetrow.Builder, extent *geometry.Extent) {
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

func setRange(b *parquetrow.Builder, lower, upper *parquetrow.Leaf, low, high float64) {
	if lower.Width() == 4 && float64(float32(low)) > low {
		low = float64(math.Nextafter32(float32(low), float32(math.Inf(-1))))
	}
	if upper.Width() == 4 && float64(float32(high)) < high {
		high = float64(math.Nextafter32(float32(high), float32(math.Inf(1))))
	}
	b.SetFloat(lower, low)
	b.SetFloat(upper, high)
}

// String describes the columns in a line.
func (s *Profile) String() string {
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
