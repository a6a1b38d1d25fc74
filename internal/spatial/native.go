package spatial

import (
	"errors"
	"fmt"
	"slices"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// Native returns the native column that holds the table's geometries, or nil.
func (s *Profile) Native() *parquetrow.Leaf {
	if s.Geometry.IsNative() {
		return s.Geometry
	}
	return s.Mirror
}

// StaleMirror returns the WKB that the row's mirror column should hold but does not, or nil.
// It fails for a geometry that the column cannot hold.
func (s *Profile) StaleMirror(row parquetrow.Row) ([]byte, error) {
	wkb, err := s.WKB(row)
	if errors.Is(err, ErrNullGeometry) {
		return nil, nil
	}
	if err == nil {
		err = s.checkMirrorHolds(row, wkb)
	}
	if err != nil {
		return nil, err
	}
	if held, ok := s.Mirror.Bytes(row); ok {
		if held, err := geometry.ISO(held); err == nil && slices.Equal(held, wkb) {
			return nil, nil
		}
	}
	return wkb, nil
}

func (s *Profile) checkMirrorHolds(row parquetrow.Row, wkb []byte) error {
	if s.FileEdges != "" && s.FileEdges != edgesOf(s.Mirror) {
		return fmt.Errorf("column %s of type %s cannot hold %s edges", s.Mirror.Name, s.Mirror.Type, s.FileEdges)
	}
	if isGeography(s.Mirror) {
		if extent, err := geometry.Bounds(wkb); err == nil && !extent.IsLonLat() {
			return s.CheckNativeRange(extent.Box)
		}
	}
	return s.checkNativeSRID(s.SRIDOf(row))
}

func (s *Profile) checkNativeSRID(srid int) error {
	if native := s.Native(); native != nil && srid != s.TableSRID && s.TableSRID != 0 {
		return fmt.Errorf("column %s of type %s cannot hold SRID %d", native.Name, native.Type, srid)
	}
	return nil
}

// CheckNativeRange refuses a planar box that a native geography may not have. Readers would look for it in the wrong place.
func (s *Profile) CheckNativeRange(box geometry.Box) error {
	if native := s.Native(); s.Spherical && native != nil && isGeography(native) && !box.IsLonLat() {
		return fmt.Errorf("column %s is a native geography, which allows only longitudes from -180 to 180 and latitudes from -90 to 90", native.Name)
	}
	return nil
}
