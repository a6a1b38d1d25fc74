package csv

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
)

// GDAL and QGIS write these beside a CSV file.
const systemPart, typesPart = ".prj", ".csvt"

// maxSide is room for the longest type in each of the most columns.
const maxSide = 1 << 20

func readSide(source *feature.Source, part string) (string, error) {
	side := source.Sides[part]
	if side == nil {
		return "", nil
	} else if side.Size() > maxSide {
		return "", &feature.Refusal{Reason: fmt.Sprintf("its %s file is larger than the limit of 1 MiB; correct or remove that", part)}
	}
	text, err := io.ReadAll(io.NewSectionReader(side, 0, side.Size()))
	return strings.Trim(string(text), "\ufeff\x00 \t\r\n"), err
}

// statedTypes returns those in the .csvt, in lower case.
func statedTypes(source *feature.Source) (types []string, err error) {
	text, err := readSide(source, typesPart)
	all, _ := dialects([]byte(text))
	if rows := all[0].sample([]byte(strings.ToLower(text)), 0); len(rows) > 0 {
		types = rows[0].names()
	}
	return types, err
}

// withStatedPlace has the options name the columns that a .csvt marks as the geometry, unless they name some already.
func withStatedPlace(opts feature.Options, head []byte, types []string) feature.Options {
	if len(types) == 0 || opts.NamesColumns() {
		return opts
	}
	l, names := findLayout(head, opts)
	if l != nil {
		names = l.names
	}
	nameOf := func(marks ...string) string {
		if i := slices.IndexFunc(types, func(t string) bool { return slices.Contains(marks, t) }); i >= 0 && i < len(names) {
			return names[i]
		}
		return ""
	}
	if x, y := nameOf("coordx", "point(x)"), nameOf("coordy", "point(y)"); x != "" && y != "" {
		opts.XColumn, opts.YColumn = x, y
	} else {
		opts.GeometryColumn = nameOf("wkt")
	}
	return opts
}

// applyTypes settles the type of each column that a .csvt has.
func (s *scan) applyTypes(types []string) error {
	if len(types) > len(s.names) || len(types) > 0 && len(types) < s.width {
		return &feature.Refusal{Reason: fmt.Sprintf("it has %d columns, and its .csvt file has %d types; correct or remove that file", s.width, len(types))}
	}
	for i, stated := range types {
		switch name, _, _ := strings.Cut(stated, "("); {
		case stated == "integer(boolean)":
			s.types[i] = booleans | digitCell | settled
		case slices.Contains([]string{"integer", "integer64", "real", "coordx", "coordy", "point"}, strings.TrimSpace(name)):
			s.types[i] = numbers | settled
		case strings.HasPrefix(name, "json") || stated == "string(json)":
			s.types[i] = jsonCell | settled
		default:
			s.types[i] = settled
		}
	}
	return nil
}

// settleSystem finds the SRID of the geometries that state none themselves.
func (s *scan) settleSystem(source *feature.Source) error {
	stated, err := readSide(source, systemPart)
	if err == nil && stated != "" {
		s.srid, err = source.SRIDOf(stated)
	}
	// The .prj of a grid beside longitudes and latitudes is that of a Shapefile with the same name.
	if s.degrees && (s.srid == 0 || isGrid(s.srid)) {
		s.srid = cmp.Or(source.SRID, geometry.WGS84)
	}
	// A grid in the options is meant for other files, as in a drop folder, unless these columns are misnamed.
	if s.holdsDegrees && isGrid(s.srid) {
		s.srid = geometry.WGS84
	}
	return err
}

func isGrid(srid int) bool { return crs.UnitOf(srid).Metres > 0 }
