package gdal

import (
	"bytes"
	"io"
	"strings"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/lazy"
)

// The formats that GDAL reads.
var (
	Shapefile = newFormat(&kind{driver: "ESRI Shapefile", namedByFile: true, skipsDeleted: true, check: checkShapefile}, feature.Format{
		Name: "Shapefile", Extensions: []string{".shp"}, Sniff: isShapefile, Bundle: shapefileParts(),
		IsLayer: func(*io.SectionReader) bool { return true },
	})
	FlatGeobuf = newFormat(&kind{driver: "FlatGeobuf"}, feature.Format{
		Name: "FlatGeobuf", Extensions: []string{".fgb"}, Sniff: flatGeobufHead().Match,
	})
	Geodatabase = newFormat(&kind{driver: "OpenFileGDB", isFolder: true}, feature.Format{
		Name: "File Geodatabase", Sniff: func([]byte) bool { return false }, Bundle: geodatabaseParts,
	})
	KML = newFormat(&kind{driver: "LIBKML", isXML: true, heldWhole: true, check: checkKML}, feature.Format{
		Name: "KML", Extensions: []string{".kml"}, Sniff: isKML, IsLayer: hasPlacemark,
	})
	GML = newFormat(&kind{driver: "GML", isXML: true, hasSchema: true}, feature.Format{
		Name: "GML", Extensions: []string{".gml"}, Sniff: isGML,
		// GDAL leaves a .gfs beside what it reads, which must not make that a new source.
		Bundle: feature.SideFiles(".gml", []string{".xsd"}, []string{".gfs"}).Expecting(".xsd"),
	})
)

// kind is how the reading of one format differs from the others.
type kind struct {
	name, driver string
	// namedByFile means that the only layer has the name of the source's file.
	namedByFile bool
	// skipsDeleted means that GDAL's count includes records that it does not read.
	skipsDeleted bool
	isFolder     bool
	// isXML means that a missing value is absent rather than null.
	isXML bool
	// heldWhole means that GDAL keeps all of a source in memory.
	heldWhole bool
	// hasSchema means that GDAL reads a schema, which can refer to others, or else writes one.
	hasSchema bool
	// check refuses, without GDAL, what GDAL would let pass. It may be nil.
	check func(*feature.Source, string) error
}

func newFormat(k *kind, format feature.Format) *feature.Format {
	k.name = format.Name
	format.Binary, format.NewScanner, format.Layer = true, k.newScanner, k.pickLayer
	if format.ProgramShare = 0.5; k.heldWhole {
		format.ProgramShare = 0.85 // A document takes GDAL some twenty times the memory of its rows.
	}
	return &format
}

var (
	flatGeobufHead = lazy.Regexp(`^fgb[\x00-\x08]fgb`)
	// rootElement finds the name of the first element, without its prefix.
	rootElement = lazy.Regexp(`(?s)^\x{feff}?(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>]*>)*<(?:[\w.-]+:)?([\w.-]+)`)
)

func rootOf(head []byte) string {
	if match := rootElement().FindSubmatch(head); match != nil {
		return string(match[1])
	}
	return ""
}

func isKML(head []byte) bool { return rootOf(head) == "kml" }

// isGML does not go by the namespace, which schemas and metadata also declare.
func isGML(head []byte) bool {
	root := rootOf(head)
	return strings.HasSuffix(root, "FeatureCollection") || root == "CityModel" || root != "" && bytes.Contains(head, []byte(":featureMember"))
}
