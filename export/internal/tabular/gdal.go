package tabular

import (
	"archive/zip"
	"context"
	"io"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/gdal"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// GDAL's names of formats.
const (
	geoPackageDriver = "GPKG"
	flatGeobufDriver = "FlatGeobuf"
	shapefileDriver  = "ESRI Shapefile"
)

// convert has GDAL turn the sheet's GeoPackage into a file with a suffix, and passes on that file's path.
func convert(ctx context.Context, s *Sheet, suffix string, options []string, deliver func(path string) error) error {
	folder, err := scratch.NewFolder(s.env.SpillDir)
	if err != nil {
		return err
	}
	defer folder.Close()
	to := filepath.Join(folder.Path, "export"+suffix)
	err = withGeoPackage(ctx, s, func(from string) (err error) {
		s.Close() // GDAL needs the memory.
		s.result.Warnings, err = gdal.Convert(ctx, gdal.Conversion{
			From: from, FromDriver: geoPackageDriver, To: to, ToDriver: s.format.driver, Options: options, Memory: s.env.Memory,
		})
		return err
	})
	if err != nil {
		return err
	}
	return deliver(to)
}

func writeFlatGeobuf(ctx context.Context, s *Sheet) error {
	if s.unplaced > 0 { // GDAL would leave them out without a word.
		return fault.Errorf(fault.Usage, "FlatGeobuf's index cannot hold a null or empty geometry, which %d of the features have; "+
			"export GeoPackage, or leave them out with a --bbox around all others", s.unplaced)
	}
	var options []string
	if slices.ContainsFunc(s.types, geometry.Type.HasZ) { // A file has one set of ordinates.
		options = []string{"-dim", "XYZ"}
	}
	return convert(ctx, s, ".fgb", options, func(path string) error { return s.copyFile(path, ".fgb") })
}

// maxDigits is the widest field of a Shapefile that readers take for an integer. They would round a wider one.
const maxDigits = 18

// maxReal is the least size of a number whose whole part and sign may not fit in GDAL's field. GDAL would cut off its last digits.
const maxReal = 1e22

func isHuge(text []byte) bool {
	f, ok := tabledef.ParseFloat(text, 64)
	return ok && math.Abs(f) >= maxReal && !math.IsInf(f, 0)
}

func writeShapefile(ctx context.Context, s *Sheet) error {
	shapeType, err := shapeTypeOf(s.types)
	if err != nil {
		return err
	}
	for i, c := range s.columns {
		if typeNamesOf(c.typ).geoPackage == "DATETIME" { // dBASE has only dates.
			s.columns[i].typ = textType
		}
	}
	for _, in := range s.inputs {
		for slot := range in.wide {
			if c := &s.columns[s.slots.all[slot].column]; typeNamesOf(c.typ).geoPackage == "INTEGER" {
				c.typ = textType
			}
		}
		for slot := range in.huge {
			s.columns[s.slots.all[slot].column].typ = textType
		}
	}
	options := []string{"-lco", "ENCODING=UTF-8", "-lco", "2GB_LIMIT=YES", "-lco", "RESIZE=YES", "-lco", "SHPT=" + shapeType}
	if strings.HasPrefix(shapeType, "MULTIPOINT") {
		options = append(options, "-nlt", "PROMOTE_TO_MULTI")
	}
	return convert(ctx, s, ".shp", options, func(path string) error {
		var archive *zip.Writer
		if s.parts == nil {
			archive = zip.NewWriter(s.env.Stdout)
			name := strings.NewReplacer("/", "_", `\`, "_").Replace(layerName(s.mapping.Table.Name()))
			s.create = func(suffix string) (io.Writer, error) {
				return archive.CreateHeader(&zip.FileHeader{Name: name + suffix, Method: zip.Deflate, Modified: time.Now()})
			}
		}
		for _, suffix := range []string{".shp", ".shx", ".dbf", ".prj", ".cpg"} {
			if err := s.copyFile(strings.TrimSuffix(path, ".shp")+suffix, suffix); err != nil {
				return err
			}
		}
		if archive == nil {
			return nil
		}
		return archive.Close()
	})
}

// shapeTypeOf returns the one type of shape that holds all these geometries.
func shapeTypeOf(types []geometry.Type) (string, error) {
	shapes := map[geometry.Type]string{
		geometry.Point: "POINT", geometry.MultiPoint: "POINT", geometry.LineString: "ARC", geometry.MultiLineString: "ARC",
		geometry.Polygon: "POLYGON", geometry.MultiPolygon: "POLYGON",
	}
	slices.Sort(types)
	shape := "POINT"
	for i, t := range types {
		if shapes[t.Kind()] == "" || i > 0 && shapes[t.Kind()] != shape {
			return "", fault.Errorf(fault.Usage, "a Shapefile holds only points, only lines or only polygons, and the features have the types %v; "+
				"export GeoPackage, or choose fewer with --where", types)
		}
		shape = shapes[t.Kind()]
	}
	if slices.ContainsFunc(types, func(t geometry.Type) bool { return t.Kind() == geometry.MultiPoint }) {
		shape = "MULTIPOINT"
	}
	if slices.ContainsFunc(types, geometry.Type.HasZ) {
		shape += "Z"
	}
	return shape, nil
}
