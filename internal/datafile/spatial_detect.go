package datafile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
)

// The values of columns.edges and of EdgesProperty.
const (
	PlanarEdges    = "planar"
	SphericalEdges = "spherical"
)

// ErrNoGeometry is for a table that is not spatial at all. Its text ends a sentence on the columns.
var ErrNoGeometry = errors.New("is named or typed as a geometry")

var (
	geometryName = regexp.MustCompile(`(?i)^((the_|wkb_)?geo(m|metry|g|graphy)?(_e?wkb)?|e?wkb|shape)$`)
	// boxSide splits a column's name around the side of a box that it names.
	boxSide = regexp.MustCompile(`^(|.*?(?:[^a-z]|box))(?:(min|max)_?([xyz]|lon|lng|lat)|([xyz]|lon|lng|lat)_?(min|max)|(west|south|east|north))(.*)$`)
	// boxWords is what may stand around the side in the names of columns that are surely the geometry's box.
	boxWords = regexp.MustCompile(`(?i)^(b?box|bb|[23]d|bound(s|ing)|env(elope)?|extent|mbr|geo(m|metry|g|graphy)?|[_|.])*$`)

	axes    = map[string]string{"x": "x", "lon": "x", "lng": "x", "y": "y", "lat": "y", "z": "z"}
	compass = map[string]string{"west": "minx", "south": "miny", "east": "maxx", "north": "maxy"}
)

// detectSpatial finds the spatial columns that names leaves open. It never
// guesses between candidates, because a repair would overwrite the wrong ones.
func detectSpatial(shape *Shape, props iceberg.Properties, names job.Columns) (Spatial, error) {
	mode, err := GeoParquetMode(props)
	if err != nil {
		return Spatial{}, err
	}
	s := Spatial{geoParquet: mode, TableSRID: names.StatedSRID}
	from, to := shape.Leaf(props.GetInt(MigratedFromProperty, math.MaxInt32)), shape.Leaf(props.GetInt(MigratedToProperty, math.MaxInt32))
	if migrated := cmp.Or(from, to); migrated != nil {
		names.Geometry = cmp.Or(names.Geometry, migrated.Name)
	}
	for _, detect := range []func(*Shape, job.Columns) error{s.detectGeometry, s.detectBox, s.detectLabels} {
		if err := detect(shape, names); err != nil {
			return s, err
		}
	}
	if s.Geometry == from && to != nil && to.IsNative() {
		s.Mirror = to
	}
	s.geometries = []*Leaf{s.Geometry}
	for _, l := range shape.Leaves {
		if l.IsNative() && !l.Repeated && l != s.Geometry {
			s.geometries = append(s.geometries, l)
		}
	}
	if err := s.detectEncoding(props, names); err != nil {
		return s, err
	}
	return s, s.detectSRID(props)
}

func isGeometry(l *Leaf) bool { return l.IsNative() || l.Type.Equals(iceberg.BinaryType{}) }

func isFloat(l *Leaf) bool {
	return l.Type.Equals(iceberg.Float64Type{}) || l.Type.Equals(iceberg.Float32Type{})
}

func isInteger(l *Leaf) bool {
	return l.Type.Equals(iceberg.Int32Type{}) || l.Type.Equals(iceberg.Int64Type{})
}

// configured returns the column that a config key names.
func configured(shape *Shape, key, name, kind string, fits func(*Leaf) bool) (*Leaf, error) {
	l := shape.LeafNamed(name)
	if l == nil {
		return nil, fault.Errorf(fault.Usage, "columns.%s names %q, which is not a column of the table", key, name)
	}
	if l.Repeated || !fits(l) {
		return nil, fault.Errorf(fault.Usage, "columns.%s names %s of type %s; it must be %s", key, name, l.Type, kind)
	}
	return l, nil
}

func (s *Spatial) detectGeometry(shape *Shape, names job.Columns) (err error) {
	if names.Geometry != "" {
		s.Geometry, err = configured(shape, "geometry", names.Geometry, "binary, geometry or geography", isGeometry)
		return err
	}
	var candidates []string
	for _, l := range shape.Leaves {
		if !l.Repeated && (l.IsNative() || isGeometry(l) && geometryName.MatchString(l.Name)) {
			candidates = append(candidates, l.Name)
		}
	}
	switch {
	case slices.Contains(candidates, "geom_wkb"):
		s.Geometry = shape.LeafNamed("geom_wkb")
	case len(candidates) == 1:
		s.Geometry = shape.LeafNamed(candidates[0])
	case len(candidates) > 1:
		return fmt.Errorf("the geometry could be in %s; set columns.geometry in the table's config", strings.Join(candidates, " or "))
	default:
		return fmt.Errorf("none of the table's %d columns %w; set columns.geometry in the table's config", shape.Schema.NumFields(), ErrNoGeometry)
	}
	return nil
}

// sides maps minx, miny and so on to the columns of one box.
type sides map[string]*Leaf

// findBoxes groups float columns by what surrounds the side in their names, such as "bbox_|".
func findBoxes(shape *Shape) map[string]sides {
	boxes := map[string]sides{}
	for _, l := range shape.Leaves {
		own := strings.ToLower(l.node.field.Name)
		match := boxSide.FindStringSubmatch(own)
		if match == nil || l.Repeated || !isFloat(l) {
			continue
		}
		key := strings.TrimSuffix(l.Name, l.node.field.Name) + match[1] + "|" + match[7]
		if boxes[key] == nil {
			boxes[key] = sides{}
		}
		boxes[key][cmp.Or(compass[match[6]], match[2]+match[5]+axes[match[3]+match[4]])] = l
	}
	maps.DeleteFunc(boxes, func(_ string, b sides) bool {
		return b["minx"] == nil || b["miny"] == nil || b["maxx"] == nil || b["maxy"] == nil
	})
	return boxes
}

func (s *Spatial) detectBox(shape *Shape, names job.Columns) error {
	flat := map[string]string{"min_x": names.MinX, "min_y": names.MinY, "max_x": names.MaxX, "max_y": names.MaxY}
	if names.MinX+names.MinY+names.MaxX+names.MaxY != "" {
		if names.Box != "" {
			return fault.Errorf(fault.Usage, "give columns.box or the four flat columns, not both")
		}
		return s.useFlatBox(shape, flat)
	}
	if names.Box == "none" {
		return nil
	}
	boxes := findBoxes(shape)
	if names.Box != "" {
		box := boxes[names.Box+".|"]
		if box == nil {
			return fault.Errorf(fault.Usage, "columns.box names %q, which is not a struct of xmin, ymin, xmax and ymax", names.Box)
		}
		s.useBox(box)
		return nil
	}
	var likely, all []string
	for _, key := range slices.Sorted(maps.Keys(boxes)) {
		all = append(all, boxes[key]["minx"].Name)
		if boxWords.MatchString(key) {
			likely = append(likely, key)
		}
	}
	switch {
	case slices.Contains(all, "bbox_min_x"):
		s.useBox(boxes["bbox_|"])
	case len(likely) == 1:
		s.useBox(boxes[likely[0]])
	case len(all) > 0:
		return fmt.Errorf("the geometry's box could be the one with %s; in the table's config set columns.box "+
			"(to a struct or none), or columns.min_x, min_y, max_x and max_y", strings.Join(all, " or "))
	}
	return nil
}

func (s *Spatial) useFlatBox(shape *Shape, names map[string]string) error {
	box, seen := sides{}, map[string]bool{}
	for _, key := range slices.Sorted(maps.Keys(names)) {
		if names[key] == "" || seen[names[key]] {
			return fault.Errorf(fault.Usage, "columns.%s needs a column of its own: min_x, min_y, max_x and max_y go together", key)
		}
		l, err := configured(shape, key, names[key], "double or float", isFloat)
		if err != nil {
			return err
		}
		box[strings.ReplaceAll(key, "_", "")], seen[l.Name] = l, true
	}
	s.useBox(box)
	return nil
}

func (s *Spatial) useBox(box sides) {
	s.MinX, s.MinY, s.MaxX, s.MaxY = box["minx"], box["miny"], box["maxx"], box["maxy"]
	if box["minz"] != nil && box["maxz"] != nil {
		s.MinZ, s.MaxZ = box["minz"], box["maxz"]
	}
}

// detectLabels finds the id and SRID columns.
func (s *Spatial) detectLabels(shape *Shape, names job.Columns) (err error) {
	if names.SRID != "" {
		if s.SRID, err = configured(shape, "srid", names.SRID, "int or long", isInteger); err != nil {
			return err
		}
	} else if l := shape.LeafNamed("srid"); l != nil && isInteger(l) {
		s.SRID = l
	}
	if names.ID != "" {
		s.ID, err = configured(shape, "id", names.ID, "a single value", func(l *Leaf) bool { return !isGeometry(l) })
		return err
	}
	s.ID = shape.LeafNamed("asset_id")
	if identifiers := shape.Schema.IdentifierFieldIDs; s.ID == nil && len(identifiers) == 1 {
		s.ID = shape.Leaf(identifiers[0])
	}
	s.ID = cmp.Or(s.ID, shape.LeafNamed("id"))
	return nil
}

func (s *Spatial) detectEncoding(props iceberg.Properties, names job.Columns) (err error) {
	if s.Geometry.IsNative() {
		s.Encoding, s.Spherical, s.edgesStated = geometry.WKB, s.Geometry.isGeography(), true
		if edges := s.Geometry.edges(); s.Spherical && edges != SphericalEdges {
			return errEdges(s.Geometry, edges)
		}
		return nil
	}
	if s.Encoding, err = geometry.ParseEncoding(cmp.Or(names.Encoding, props[EncodingProperty], string(geometry.WKB))); err != nil {
		return fault.Errorf(fault.Usage, "columns.encoding: %w", err)
	}
	switch edges := cmp.Or(names.Edges, props[EdgesProperty]); edges {
	case "":
		s.Spherical = s.Encoding == geometry.SedonaGeography || s.Mirror != nil && s.Mirror.isGeography()
	case PlanarEdges, SphericalEdges:
		s.Spherical, s.edgesStated = edges == SphericalEdges, true
	default:
		return fault.Errorf(fault.Usage, "columns.edges is %q; use %s or %s", edges, PlanarEdges, SphericalEdges)
	}
	return nil
}

func (s *Spatial) detectSRID(props iceberg.Properties) error {
	if text, ok := props[SRIDProperty]; ok {
		srid, err := strconv.Atoi(text)
		if err != nil {
			return fmt.Errorf("table property %s is %q; set it to an EPSG code", SRIDProperty, text)
		}
		s.TableSRID = srid
	}
	native := s.Native()
	if native == nil {
		return nil
	}
	srid, known := native.srid()
	if !known && s.TableSRID == 0 {
		return fmt.Errorf("column %s of type %s names no EPSG code; set the table property %s to one", native.Name, native.Type, SRIDProperty)
	}
	s.TableSRID = cmp.Or(srid, s.TableSRID)
	return nil
}

// srid returns the EPSG code of a native column.
func (l *Leaf) srid() (int, bool) {
	if t, ok := l.Type.(interface{ CRS() string }); ok {
		return crs.SRID(t.CRS())
	}
	return 0, false
}
