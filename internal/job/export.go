package job

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/geoberg/geoberg/internal/filter/syntax"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/lazy"
	"github.com/geoberg/geoberg/internal/reproject"
)

// The formats of an export.
const (
	GeoJSONFormat = "geojson"
	// SequenceFormat is one feature a line, with no collection around them.
	SequenceFormat   = "seq"
	GeoParquetFormat = "geoparquet"
	GeoPackageFormat = "gpkg"
	CSVFormat        = "csv"
	FlatGeobufFormat = "fgb"
	ShapefileFormat  = "shp"
)

// ExportOptions say what to export. A row must meet all the conditions that are given.
type ExportOptions struct {
	BBox Window `json:"bbox,omitempty"`
	// Intersects is WKT that a geometry must share a point with. IntersectsFile has such geometries.
	Intersects     string `json:"intersects,omitempty"`
	IntersectsFile string `json:"intersects_file,omitempty" path:"true"`
	// Where is a condition in the filter language.
	Where string   `json:"where,omitempty"`
	IDs   []string `json:"ids,omitempty"`
	// SRID is that of the output and of the window. If some rows have it, only those are taken, unless Reproject is set.
	SRID      int  `json:"srid,omitempty"`
	Reproject bool `json:"reproject,omitempty"`
	// Accuracy is the error in metres that reprojecting may have.
	Accuracy float64 `json:"accuracy,omitempty"`
	// AsOf is a point in the table's history.
	AsOf string `json:"as_of,omitempty"`

	// Columns are the properties to keep, or none for all.
	Columns []string `json:"columns,omitempty"`
	Limit   *int64   `json:"limit,omitempty"`
	// Count writes the number of features in their place.
	Count  bool   `json:"count,omitempty"`
	Format string `json:"format,omitempty"`
	// SideFiles asks for a MIME multipart document: the output and the files that belong beside it, each named by its suffix.
	SideFiles bool `json:"side_files,omitempty"`
}

// MixedSRIDRemedy ends the refusal of an export that needs one CRS.
const MixedSRIDRemedy = "take the rows of one with --srid, and add --reproject to bring all the others into it"

// HasWindow reports whether rows are chosen by their place.
func (o ExportOptions) HasWindow() bool {
	return o.BBox != "" || o.Intersects != "" || o.IntersectsFile != ""
}

// Validate checks what can be checked without a table.
func (o ExportOptions) Validate() error {
	switch {
	case o.Intersects != "" && o.IntersectsFile != "":
		return errors.New("intersects and intersects_file are both given; give one")
	case o.IntersectsFile == StdinPath:
		return errors.New("--intersects does not read standard input; give WKT or a file")
	case o.Reproject && o.SRID == 0:
		return errors.New("--reproject needs --srid, to say into which system")
	case o.Limit != nil && *o.Limit < 0:
		return fmt.Errorf("--limit is %d; give a number of features from 0", *o.Limit)
	case o.Count && o.Format != "":
		return fmt.Errorf("--count writes a number, and not %s; leave out --format and -o", o.Format)
	case o.SideFiles && o.Format != CSVFormat && o.Format != ShapefileFormat:
		return errors.New("side_files is set for a format that has none; leave it out")
	case o.Intersects != "":
		if _, err := geometry.ParseRegion(o.Intersects); err != nil {
			return fmt.Errorf("--intersects %.40q: %w; write it like 'POLYGON ((0 0, 1 0, 1 1, 0 0))'", o.Intersects, err)
		}
	}
	_, err := syntax.Parse(o.Where)
	return cmp.Or(err, reproject.CheckAccuracy(o.Accuracy), o.BBox.Validate(), TableSpec{SRID: o.SRID}.Validate(),
		validateChoice("format", o.Format, GeoJSONFormat, SequenceFormat, GeoParquetFormat, GeoPackageFormat, CSVFormat, FlatGeobufFormat, ShapefileFormat))
}

// ExportResult reports an export.
type ExportResult struct {
	Rows int64 `json:"rows"`
	// RowsRead counts the rows of the row groups that were read, deleted ones included.
	RowsRead         int64 `json:"rows_read"`
	FilesRead        int64 `json:"files_read"`
	FilesSkipped     int64 `json:"files_skipped"`
	RowGroupsRead    int64 `json:"row_groups_read"`
	RowGroupsSkipped int64 `json:"row_groups_skipped"`
	// OtherSRIDs counts the rows that were read, and left out for their SRID.
	OtherSRIDs int64 `json:"other_srids,omitempty"`
	// MeasuresDropped counts the geometries with an M that the format cannot express.
	MeasuresDropped int64 `json:"measures_dropped"`
	// ColumnsLeftOut have no faithful form in JSON.
	ColumnsLeftOut []string `json:"columns_left_out,omitempty"`
	// ColumnsRenamed has the new name of each property whose own the format cannot take.
	ColumnsRenamed map[string]string `json:"columns_renamed,omitempty"`
	// FormulasEscaped counts the texts in a CSV that got an apostrophe, so that a spreadsheet does not run them.
	FormulasEscaped int64 `json:"formulas_escaped,omitempty"`
	// Warnings are GDAL's, of a format that it wrote.
	Warnings []string `json:"warnings,omitempty"`
	reproject.Report
}

// Window is a box written MINX,MINY,MAXX,MAXY. If MINX is greater than MAXX, it crosses the antimeridian.
type Window string

var errWindow = errors.New("write it as MINX,MINY,MAXX,MAXY, like 8.5,47.3,8.6,47.4")

// Box parses a window that is not empty.
func (w Window) Box() (geometry.Box, error) {
	parts := strings.Split(string(w), ",")
	var edges [4]float64
	if len(parts) != len(edges) {
		return geometry.Box{}, fmt.Errorf("window %q does not have four numbers; %w", w, errWindow)
	}
	for i, part := range parts {
		edge, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if edges[i] = edge; err != nil || math.IsNaN(edge) {
			return geometry.Box{}, fmt.Errorf("window %q has %q for a number; %w", w, part, errWindow)
		}
	}
	box := geometry.Box{MinX: edges[0], MinY: edges[1], MaxX: edges[2], MaxY: edges[3]}
	if box.MinY > box.MaxY || box.Wraps() && (box.MinX > 180 || box.MaxX < -180 || geometry.CheckCoordinates(box.Unwrapped(), geometry.WGS84) != nil) {
		return box, fmt.Errorf("window %q has a minimum above its maximum; %w", w, errWindow)
	}
	return box, nil
}

// Validate accepts the empty window, which is none.
func (w Window) Validate() error {
	if w == "" {
		return nil
	}
	_, err := w.Box()
	return err
}

var wktOpening = lazy.Regexp(`(?i)^\s*((multi)?(point|linestring|polygon)|geometrycollection)\s*(zm?|m)?\s*(\(|empty\s*$)`)

// IsWKT tells WKT, right or wrong, from a file's name and from other formats.
func IsWKT(text []byte) bool { return wktOpening().Match(text) }
