package audit

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
)

// The kinds of finding. docs/audit.md explains each.
const (
	boxMisses   = "box_misses_geometry"
	boxNull     = "null_box"
	boxNaN      = "nan_box"
	boxInverted = "inverted_box"
	boxSwapped  = "swapped_axes"
	staleNative = "stale_native_column"

	badGeometry    = "unreadable_geometry"
	badSRID        = "unexpected_srid"
	badCoordinates = "bad_coordinates"
	mixedCRS       = "mixed_crs"

	badGroupStats  = "row_group_statistics"
	badFileBounds  = "manifest_bounds"
	badPartition   = "partition_value"
	badRecordCount = "record_count"
	badFileSize    = "file_size"

	listedTwice    = "file_listed_twice"
	missingFile    = "missing_file"
	corruptFile    = "corrupt_file"
	unreadableFile = "unreadable_file"
)

// isRepairable reports whether the truth can be had from the table itself.
func isRepairable(kind string) bool {
	switch kind {
	case boxMisses, boxNull, boxNaN, boxInverted, boxSwapped, staleNative, badGroupStats, badFileBounds, badPartition, badRecordCount, badFileSize:
		return true
	}
	return false
}

// Rules are what an audit expects beyond the table's layout.
type Rules struct {
	// SRID is 0 where none is known.
	SRID           int  `json:"srid"`
	AllowMixedSRID bool `json:"allow_mixed_srid"`
	// FileCRSs has, by column, the CRS that footers should state if they state one.
	FileCRSs map[string]string `json:"file_crss"`
}

// crsFault compares what a file's footer says with the rest of the table.
func (r Rules) crsFault(s *spatial.Profile) flaw {
	stated := s.FileCRSs()
	for _, column := range slices.Sorted(maps.Keys(stated)) {
		expected := r.FileCRSs[column]
		if column == s.Geometry.Name {
			expected = cmp.Or(crs.EPSG(r.SRID), expected)
		}
		if expected != "" && stated[column] != expected && !r.AllowMixedSRID {
			return flaw{mixedCRS, fmt.Sprintf("the file's footer gives %s the CRS %s, and the table's is %s; "+
				"reproject the file, or move it to a table of its own", column, stated[column], expected)}
		}
	}
	return flaw{}
}

// A flaw is a finding without its place. Its kind is empty if there is none.
type flaw struct{ kind, detail string }

// facts are what a row's spatial columns say. One value is reused from row to row.
type facts struct {
	row parquetrow.Row
	// extent is the geometry's, and empty if err is set.
	extent geometry.Extent
	err    error
	// stored is the box in the columns, and empty unless hasBox is set.
	stored geometry.Box
	hasBox bool
}

func (f *facts) load(s *spatial.Profile, row parquetrow.Row) {
	f.row = row
	f.err = s.MeasureRow(row, &f.extent)
	if s.MinX != nil {
		f.stored, f.hasBox = s.StoredBox(row)
	}
}

// isUsual spares most rows the rules: those in the table's SRID whose box is exactly their geometry's, and within the world.
func (f *facts) isUsual(s *spatial.Profile, srid int) bool {
	stated, ok := s.SRID.Int(f.row)
	return ok && int(stated) == srid && f.err == nil && f.extent.SRID == 0 && !f.extent.HasNaN &&
		f.stored == f.extent.Box && f.hasBox && f.stored.IsInWorld()
}

func (f *facts) isNull() bool { return f.err != nil && errors.Is(f.err, spatial.ErrNullGeometry) }

func (f *facts) isEmpty() bool { return !(f.extent.MinY <= f.extent.MaxY) }

// within reports whether a box, which may cross the antimeridian, holds the geometry.
func (f *facts) within(s *spatial.Profile, box geometry.Box) bool {
	if f.isEmpty() || box.Covers(f.extent.Box) {
		return true
	}
	if !s.Spherical || f.extent.HasNaN || geometry.CheckCoordinates(f.extent.Box, geometry.WGS84) != nil {
		return false
	}
	wkb, err := s.WKB(f.row)
	return err == nil && box.CoversOnSphere(wkb)
}

func (f *facts) boxFault(s *spatial.Profile) flaw {
	box := f.stored
	switch {
	case s.MinX == nil || f.isEmpty():
		return flaw{}
	case !box.IsEmpty() && f.within(s, box):
		return f.heightFault(s)
	case !f.hasBox:
		return flaw{boxNull, "the box is null, and the geometry is not empty"}
	case math.IsNaN(box.MinX) || math.IsNaN(box.MinY) || math.IsNaN(box.MaxX) || math.IsNaN(box.MaxY):
		return flaw{boxNaN, "a side of the box is NaN"}
	case box.Wraps():
		return flaw{boxInverted, "min x is above max x, which defeats the usual filter even across the antimeridian"}
	case box.IsEmpty():
		return flaw{boxInverted, "min y is above max y"}
	case isNear(box.Swapped(), f.extent.Box) && !isNear(box, f.extent.Box):
		return flaw{boxSwapped, "the box has the geometry's x as y, and its y as x"}
	}
	return flaw{boxMisses, "the box does not contain the geometry"}
}

func (f *facts) heightFault(s *spatial.Profile) flaw {
	if s.MinZ == nil || f.extent.MinZ > f.extent.MaxZ {
		return flaw{}
	}
	low, hasLow := s.MinZ.Float(f.row)
	high, hasHigh := s.MaxZ.Float(f.row)
	switch {
	case !hasLow || !hasHigh:
		return flaw{boxNull, "the box has no heights, and the geometry has"}
	case math.IsNaN(low) || math.IsNaN(high):
		return flaw{boxNaN, "a height of the box is NaN"}
	case low > high:
		return flaw{boxInverted, "min z is above max z"}
	case low > f.extent.MinZ || high < f.extent.MaxZ:
		return flaw{boxMisses, "the box does not contain the geometry's heights"}
	}
	return flaw{}
}

// isLoose is for a box without a fault.
func (f *facts) isLoose() bool {
	return f.stored != f.extent.Box && !f.stored.IsEmpty() && (f.isEmpty() || !isNear(f.stored, f.extent.Unwrapped()))
}

// isNear allows for the two steps of single precision by which writers round a box outward.
func isNear(a, b geometry.Box) bool {
	near := func(p, q float64) bool { return math.Abs(p-q) <= math.Abs(q)*0x1p-22+1e-9 }
	return near(a.MinX, b.MinX) && near(a.MinY, b.MinY) && near(a.MaxX, b.MaxX) && near(a.MaxY, b.MaxY)
}

// srid returns the row's SRID, and any flaw in it.
func (f *facts) srid(s *spatial.Profile, rules Rules) (int, flaw) {
	var stated int64
	if s.SRID != nil {
		stated, _ = s.SRID.Int(f.row)
	}
	srid := cmp.Or(int(stated), f.extent.SRID, rules.SRID)
	switch {
	case f.extent.SRID != 0 && f.extent.SRID != srid:
		return srid, flaw{badSRID, fmt.Sprintf("column %s says SRID %d, and the geometry says %d", s.SRID.Name, srid, f.extent.SRID)}
	case s.FileCRS != "" && stated == 0 && f.extent.SRID == 0:
		return s.SRIDOf(f.row), flaw{} // The file has one finding for all its rows.
	case srid != rules.SRID && rules.SRID != 0 && !rules.AllowMixedSRID:
		return srid, flaw{badSRID, fmt.Sprintf("the row has SRID %d, and the table %d", srid, rules.SRID)}
	}
	return srid, flaw{}
}

func (f *facts) geometryFault(s *spatial.Profile, srid int) flaw {
	if f.err != nil {
		return flaw{badGeometry, f.err.Error()}
	}
	if s.Spherical {
		srid = geometry.WGS84
	}
	err := geometry.CheckCoordinates(f.extent.Box, srid)
	switch {
	case f.extent.HasNaN:
		return flaw{badCoordinates, geometry.ErrNotFinite.Error()}
	case err == nil:
		return f.nativeRangeFault(s)
	case geometry.CheckCoordinates(f.extent.Swapped(), srid) == nil:
		return flaw{badCoordinates, err.Error() + "; the geometry may have latitude first"}
	}
	return flaw{badCoordinates, err.Error()}
}

func (f *facts) nativeRangeFault(s *spatial.Profile) flaw {
	if !s.Spherical || s.Native() == nil {
		return flaw{}
	}
	// The extent is on the sphere, where longitude 200 has become -160.
	wkb, _ := s.WKB(f.row)
	planar, _ := geometry.Bounds(wkb)
	if err := s.CheckNativeRange(planar.Box); err != nil {
		return flaw{badCoordinates, err.Error()}
	}
	return flaw{}
}

// repair mends every repairable flaw of a row, and leaves all other values alone.
func repair(s *spatial.Profile, b *parquetrow.Builder, row parquetrow.Row) (changed bool, _ error) {
	var f facts
	f.load(s, row)
	if f.boxFault(s).kind != "" {
		s.SetBox(b, &f.extent)
		changed = true
	}
	if wkb := staleMirror(s, row); wkb != nil {
		b.SetBytes(s.Mirror, wkb)
		changed = true
	}
	return changed, nil
}

func staleMirror(s *spatial.Profile, row parquetrow.Row) []byte {
	if s.Mirror == nil {
		return nil
	}
	wkb, _ := s.StaleMirror(row) // Such an error is a finding of its own.
	return wkb
}
