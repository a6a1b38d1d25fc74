package geometry

import (
	"errors"
	"fmt"
	"strings"

	"github.com/peterstace/simplefeatures/geom"
)

// Region is a shape to test geometries against exactly, in the plane. It is safe for concurrent use.
type Region struct {
	shape geom.Geometry
	// Box bounds the shape, for the filter that comes before the exact test.
	Box Box
}

// ParseRegion reads WKT. Like stored geometries, it need not be valid: real polygons cross themselves.
func ParseRegion(wkt string) (*Region, error) {
	if strings.Count(strings.ToUpper(wkt), "GEOMETRYCOLLECTION") > MaxNesting {
		return nil, fmt.Errorf("the WKT has more than %d collections", MaxNesting)
	}
	shape, err := geom.UnmarshalWKT(wkt, geom.NoValidate{})
	if err != nil {
		return nil, err
	}
	extent, err := Bounds(shape.AsBinary())
	if err != nil {
		return nil, err
	}
	if extent.IsEmpty() {
		return nil, errors.New("the geometry is empty, so it meets nothing")
	}
	return &Region{shape, extent.Box}, nil
}

// Intersects reports whether the geometry shares a point with the region.
func (r *Region) Intersects(wkb []byte) (bool, error) {
	iso, err := ISO(wkb)
	if err != nil {
		return false, err
	}
	other, err := geom.UnmarshalWKB(iso, geom.NoValidate{})
	if err != nil {
		return false, err
	}
	return geom.Intersects(r.shape, other), nil
}
