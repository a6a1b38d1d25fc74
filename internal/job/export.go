package job

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/geoberg/geoberg/internal/geometry"
)

// SequenceFormat is one feature a line, with no collection around them.
const SequenceFormat = "seq"

// ExportOptions say what to export.
type ExportOptions struct {
	BBox Window `json:"bbox,omitempty"`
	// Intersects is WKT that a geometry must share a point with.
	Intersects string `json:"intersects,omitempty"`
	// SRID keeps only the rows that have it. A window is then in its coordinates.
	SRID   int    `json:"srid,omitempty"`
	Format string `json:"format,omitempty"`
}

// Validate checks what can be checked without a table.
func (o ExportOptions) Validate() error {
	if o.Intersects != "" {
		if _, err := geometry.ParseRegion(o.Intersects); err != nil {
			return fmt.Errorf("--intersects %.40q: %w; write it like 'POLYGON ((0 0, 1 0, 1 1, 0 0))'", o.Intersects, err)
		}
	}
	return cmp.Or(o.BBox.Validate(), TableSpec{SRID: o.SRID}.Validate(), validateChoice("format", o.Format, "geojson", SequenceFormat))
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
	// MeasuresDropped counts geometries with an M and no Z, which GeoJSON cannot express.
	MeasuresDropped int64 `json:"measures_dropped"`
	// ColumnsLeftOut have no faithful form in JSON.
	ColumnsLeftOut []string `json:"columns_left_out,omitempty"`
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
