package gdal

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/lazy"
)

// layer is what ogrinfo says of one. Debian's GDAL cannot say it in JSON.
type layer struct {
	name string
	// features is -1 if they were not counted.
	features   int64
	geometries []geometryColumn
	// idColumn is where a geodatabase keeps the numbers of its rows.
	idColumn string
	// description is the whole text, with a line for each column.
	description string
}

// geometryColumn has no name if it is the layer's only one, and no crs if that is not known.
type geometryColumn struct{ name, crs string }

var (
	countLine    = lazy.Regexp(`(?m)^Feature Count: (\d+)$`)
	idColumnLine = lazy.Regexp(`(?m)^FID Column = (.+)$`)
	// A definition goes on in indented lines.
	crsLines = lazy.Regexp(`(?m)^(?:Layer SRS WKT|SRS WKT \((.*)\)):\n(.*(?:\n .*)*)`)
)

func parseLayers(listing string) (layers []layer) {
	for _, description := range strings.Split(listing, "\nLayer name: ")[1:] {
		l := layer{features: -1, description: description}
		l.name, _, _ = strings.Cut(description, "\n")
		if match := countLine().FindStringSubmatch(description); match != nil {
			l.features, _ = strconv.ParseInt(match[1], 10, 64)
		}
		if match := idColumnLine().FindStringSubmatch(description); match != nil {
			l.idColumn = match[1]
		}
		if !strings.Contains(description, "\nGeometry: None\n") {
			for _, match := range crsLines().FindAllStringSubmatch(description, -1) {
				l.geometries = append(l.geometries, geometryColumn{match[1], strings.TrimPrefix(match[2], "(unknown)")})
			}
		}
		layers = append(layers, l)
	}
	return layers
}

// hasType reports whether a column has one of GDAL's types, such as "String(JSON)".
func (l layer) hasType(column, kind string) bool {
	return strings.Contains(l.description, "\n"+column+": "+kind)
}

// choose returns the wanted one of the layers that have geometry, and whether there are others.
func choose(layers []layer, wanted string) (_ layer, several bool, err error) {
	layers = slices.DeleteFunc(slices.Clone(layers), func(l layer) bool { return len(l.geometries) == 0 })
	names := make([]string, len(layers))
	for i, l := range layers {
		names[i] = l.name
	}
	i, err := feature.Choose(names, wanted)
	if err != nil {
		return layer{}, false, err
	}
	return layers[i], len(layers) > 1, nil
}

// geometry returns the index of the geometry column that is the feature's.
func (l layer) geometry(wanted string) (int, error) {
	if len(l.geometries) == 1 {
		return 0, nil
	}
	names := make([]string, len(l.geometries))
	for i, column := range l.geometries {
		names[i] = column.name
	}
	if i := feature.IndexOfName(names, wanted); i >= 0 {
		return i, nil
	}
	return 0, &feature.Refusal{Reason: fmt.Sprintf("its features have %d geometries: %s. Pick one with --geometry-column", len(names), feature.ListNames(names))}
}
