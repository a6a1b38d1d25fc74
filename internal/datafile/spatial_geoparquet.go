package datafile

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// The values of GeoParquetProperty.
const (
	// geoParquetGuarded is the default. See geoParquet.Guard.
	geoParquetGuarded = "guarded"
	geoParquetPlain   = "plain"
	geoParquetNone    = "none"
)

// GeoParquetMode reads and checks GeoParquetProperty.
func GeoParquetMode(props iceberg.Properties) (string, error) {
	mode := props.Get(GeoParquetProperty, geoParquetGuarded)
	if mode != geoParquetGuarded && mode != geoParquetPlain && mode != geoParquetNone {
		return "", fmt.Errorf("table property %s is %q; set it to guarded, plain or none", GeoParquetProperty, mode)
	}
	return mode, nil
}

type geoParquet struct {
	Version       string                      `json:"version"`
	PrimaryColumn string                      `json:"primary_column"`
	Columns       map[string]geoParquetColumn `json:"columns"`
	// Guard keeps a binary column readable through DuckDB's Iceberg extension. DuckDB 1.5
	// turns a GeoParquet column into GEOMETRY, and then fails to cast it back to the
	// table's BLOB. It ignores metadata that holds a number beyond the range of a double,
	// which JSON allows, and GeoParquet tells other readers to pass over unknown keys.
	Guard json.Number `json:"geoberg:hidden_from_duckdb,omitempty"`
}

type geoParquetColumn struct {
	Encoding string   `json:"encoding"`
	Types    []string `json:"geometry_types"`
	// CRS is absent for longitude and latitude on WGS 84, and null if unknown.
	CRS      json.RawMessage                `json:"crs,omitempty"`
	Edges    string                         `json:"edges,omitempty"`
	BBox     []float64                      `json:"bbox,omitempty"`
	Covering map[string]map[string][]string `json:"covering,omitempty"`
}

// addGeoParquet adds GeoParquet 1.1 metadata, unless the geometries are of a kind that it does not allow.
func (s *Spatial) addGeoParquet(footer *metadata.FileMetaData, file *geoStats) error {
	geo := geoParquet{Version: "1.1.0", PrimaryColumn: s.Geometry.Name, Columns: map[string]geoParquetColumn{}}
	if s.geoParquet == geoParquetGuarded && !s.Geometry.IsNative() {
		geo.Guard = "1e999"
	}
	for i := range file.columns {
		c := &file.columns[i]
		if c.unreadable || c.extended || c.leaf.node.parent.name != "" || slices.ContainsFunc(c.types, geometry.Type.HasM) {
			continue
		}
		column := c.geoParquet()
		if c.leaf == s.Geometry {
			column.Covering = s.covering()
		}
		geo.Columns[c.leaf.Name] = column
	}
	if _, ok := geo.Columns[geo.PrimaryColumn]; !ok || s.geoParquet == geoParquetNone {
		return nil
	}
	text, err := json.Marshal(geo)
	if err != nil {
		return err
	}
	return (*metadata.KeyValueMetadata)(&footer.FileMetaData.KeyValueMetadata).Append("geo", string(text))
}

func (c *geoColumn) geoParquet() geoParquetColumn {
	column := geoParquetColumn{Encoding: "WKB", Types: []string{}}
	for _, t := range c.types {
		column.Types = append(column.Types, t.String())
	}
	srid, _ := c.leaf.srid()
	srid = cmp.Or(srid, c.rowSRID)
	if srid != geometry.WGS84 {
		column.CRS = json.RawMessage("null")
	}
	if srid != geometry.WGS84 && srid != 0 && crs.PROJJSON(srid) != nil {
		column.CRS = crs.PROJJSON(srid)
	}
	if c.spherical {
		column.Edges = SphericalEdges
	}
	// JSON has no infinity.
	if box, ok := c.box(); ok && geometry.CheckCoordinates(box, 0) == nil {
		column.BBox = []float64{box.MinX, box.MinY, box.MaxX, box.MaxY}
	}
	return column
}

// covering names the box for readers that filter by it. The spec allows only a
// top-level struct with these field names, all of one type.
func (s *Spatial) covering() map[string]map[string][]string {
	if s.MinX == nil {
		return nil
	}
	parent, paths := s.MinX.node.parent, map[string][]string{}
	if parent.name == "" || parent.parent.name != "" {
		return nil
	}
	for i, l := range s.BoxLeaves() {
		side := []string{"xmin", "ymin", "xmax", "ymax", "zmin", "zmax"}[i]
		if l.node.parent != parent || l.node.field.Name != side || !l.Type.Equals(s.MinX.Type) {
			return nil
		}
		paths[side] = []string{parent.name, side}
	}
	return map[string]map[string][]string{"bbox": paths}
}

// adoptGeoParquet fills in what only a file's metadata says of the geometry column.
// A file that cannot be read says nothing: the job itself reports it.
func (f *Format) adoptGeoParquet(ctx context.Context, file *lake.File, names job.Columns) job.Columns {
	p, err := openParquet(ctx, f.Table, file, f.Shape)
	if err != nil {
		return names
	}
	defer p.close()
	var geo geoParquet
	text, source := p.meta.KeyValueMetadata().FindValue("geo"), p.sources[f.Geometry.index]
	if text == nil || source.missing || json.Unmarshal([]byte(*text), &geo) != nil {
		return names
	}
	column, described := geo.Columns[p.meta.Schema.Column(source.column).Name()]
	if column.Edges == SphericalEdges && f.Table.Metadata().Properties()[EdgesProperty] == "" {
		names.Edges = cmp.Or(names.Edges, SphericalEdges)
	}
	if described && f.SRID == nil {
		names.StatedSRID = crs.OfGeoParquet(column.CRS)
	}
	return names
}
