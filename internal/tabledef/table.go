// Package tabledef defines geoberg's tables: their columns, their partitioning,
// and how a property's text becomes the value of a typed column.
package tabledef

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/spatial"
)

// The columns that ingest fills besides the spatial ones. A table may lack any of them.
const (
	Properties    = "properties"
	IngestionTime = "ingestion_ts"
	PartitionDate = "partition_date"
	Extra         = "geojson_extra"
)

// NativeColumn is the name of a geometry column that does not hold plain WKB bytes.
const NativeColumn = "geom"

// ReferencePartitioning suits queries that name a day and no place. Every partition covers the whole map, so it is not the default.
const ReferencePartitioning = "partition_date, bucket(16, asset_id)"

// BloomFilterProperty returns the property that gives a column Bloom filters, with which a look-up skips row groups as it would buckets.
func BloomFilterProperty(column string) string {
	return "write.parquet.bloom-filter-enabled.column." + column
}

// Definition is everything that creating a table needs.
type Definition struct {
	Schema       *iceberg.Schema
	Partitioning iceberg.PartitionSpec
	Properties   iceberg.Properties
}

// Create makes a table. It fails with catalog.ErrTableExists if there is one.
func Create(ctx context.Context, cat *lake.Catalog, name string, spec job.TableSpec) (*lake.Table, error) {
	def, err := Define(spec)
	if err != nil {
		return nil, err
	}
	return cat.Create(ctx, name, def.Schema, def.Partitioning, def.Properties)
}

// Define works out the table that a spec asks for. Its errors are usage errors.
func Define(spec job.TableSpec) (Definition, error) {
	def, err := define(spec)
	if err != nil {
		return def, fault.Errorf(fault.Usage, "%w", err)
	}
	return def, nil
}

func define(spec job.TableSpec) (def Definition, err error) {
	if err := cmp.Or(spec.Validate(), crs.CheckKnown(spec.SRID)); err != nil {
		return def, err
	}
	def.Properties = iceberg.Properties{
		"format-version":                             strconv.Itoa(cmp.Or(spec.FormatVersion, 2)),
		"write.parquet.compression-codec":            "zstd",
		"write.parquet.page-size-bytes":              "1048576",
		"write.metadata.delete-after-commit.enabled": "true",
		"write.metadata.previous-versions-max":       "10",
	}
	geometryField, err := defineGeometry(spec, def.Properties)
	if err != nil {
		return def, err
	}
	types := iceberg.PrimitiveTypes
	fields := slices.Concat(
		[]iceberg.NestedField{{Name: "asset_id", Type: types.String, Required: true}, geometryField},
		BoxFields(cmp.Or(spec.Box, "flat")),
		[]iceberg.NestedField{
			{Name: "srid", Type: types.Int32},
			{Name: Properties, Type: &iceberg.MapType{KeyType: types.String, ValueType: types.String}},
			{Name: IngestionTime, Type: types.Timestamp, Required: true},
			{Name: PartitionDate, Type: types.Date},
			{Name: Extra, Type: types.String},
		})
	for _, column := range spec.Columns {
		field, err := Field(column)
		if err != nil {
			return def, err
		}
		if err := CheckNameIsFree(fields, column.Name); err != nil {
			return def, err
		}
		fields = append(fields, field)
	}
	source := SourceField(fields)
	fields, def.Properties[SourceColumnProperty] = append(fields, source), source.Name
	for _, name := range []string{Extra, source.Name} {
		// Their bounds rule nothing out, and are long enough to slow every reader of a footer.
		def.Properties["write.parquet.stats-enabled.column."+name] = "false"
	}
	if def.Schema, err = numbered(fields); err != nil {
		return def, err
	}
	for key := range spec.Properties {
		if key == "format-version" || strings.HasPrefix(key, "geoberg.") && key != spatial.GeoParquetProperty {
			return def, fmt.Errorf("table property %s is geoberg's to set; use the option for it", key)
		}
	}
	if err := CheckProperties(spec.Properties, def.Schema); err != nil {
		return def, err
	}
	maps.Copy(def.Properties, spec.Properties)
	maps.DeleteFunc(def.Properties, func(_, value string) bool { return value == "" })
	if _, err := spatial.GeoParquetMode(def.Properties); err != nil {
		return def, err
	}
	def.Partitioning, err = newPartitionSpec(cmp.Or(spec.PartitionBy, "none"), def.Schema)
	id := def.Schema.Field(0)
	if _, chosen := spec.Properties[BloomFilterProperty(id.Name)]; !chosen && len(def.Partitioning.FieldsBySourceID(id.ID)) == 0 {
		def.Properties[BloomFilterProperty(id.Name)] = "true"
	}
	return def, err
}

// numbered gives the fields their ids, top-level ones first, as catalogs do.
func numbered(fields []iceberg.NestedField) (*iceberg.Schema, error) {
	last := 0
	next := func() int { last++; return last }
	for i := range fields {
		fields[i].ID = next()
	}
	for _, field := range fields {
		switch t := field.Type.(type) {
		case *iceberg.MapType:
			t.KeyID, t.ValueID = next(), next()
		case *iceberg.StructType:
			for i := range t.FieldList {
				t.FieldList[i].ID = next()
			}
		}
	}
	schema := iceberg.NewSchema(0, fields...)
	_, err := iceberg.IndexByName(schema)
	return schema, err
}

func defineGeometry(spec job.TableSpec, props iceberg.Properties) (field iceberg.NestedField, err error) {
	kind := cmp.Or(spec.Geometry, string(geometry.WKB))
	field = iceberg.NestedField{Name: NativeColumn, Type: iceberg.PrimitiveTypes.Binary, Required: true}
	spherical := strings.HasSuffix(kind, "geography") || spec.Edges == spatial.SphericalEdges
	if spherical && (kind == "geometry" || spec.Edges == spatial.PlanarEdges) {
		return field, fmt.Errorf("a %s column cannot have %s edges", kind, spec.Edges)
	}
	native := kind == "geometry" || kind == "geography"
	if native || spherical {
		spec.SRID = cmp.Or(spec.SRID, geometry.WGS84)
	}
	if spherical && !geometry.InDegrees(spec.SRID) {
		return field, fmt.Errorf("geographies are in longitude and latitude, and SRID %d is not; store geometries instead", spec.SRID)
	}
	if spec.SRID != 0 {
		props[spatial.SRIDProperty] = strconv.Itoa(spec.SRID)
	}
	if native {
		if spec.FormatVersion == 2 {
			return field, fmt.Errorf("the %s type needs format version 3", kind)
		}
		props["format-version"] = "3"
		field.Type, err = NativeType(spherical, spec.SRID)
		return field, err
	}
	if strings.HasSuffix(kind, "wkb") {
		field.Name = "geom_wkb"
	}
	if spherical {
		props[spatial.EdgesProperty] = spatial.SphericalEdges
	}
	props[spatial.EncodingProperty] = kind
	// The least and greatest bytes say nothing of place, and writers get them wrong for large values.
	props["write.metadata.metrics.column."+field.Name] = "counts"
	return field, nil
}

// NativeType returns Iceberg's geometry or geography type for an EPSG code.
func NativeType(spherical bool, srid int) (iceberg.Type, error) {
	if spherical {
		return iceberg.GeographyTypeOf(crs.Name(srid), spatial.SphericalEdges)
	}
	return iceberg.GeometryTypeOf(crs.Name(srid))
}

// BoxFields returns the columns of a form of box, without ids.
func BoxFields(form string) []iceberg.NestedField {
	columns := func(t iceberg.Type, required bool, names ...string) (fields []iceberg.NestedField) {
		for _, name := range names {
			fields = append(fields, iceberg.NestedField{Name: name, Type: t, Required: required})
		}
		return fields
	}
	flat := []string{"bbox_min_x", "bbox_max_x", "bbox_min_y", "bbox_max_y"}
	nested := func(names ...string) []iceberg.NestedField {
		return columns(&iceberg.StructType{FieldList: columns(iceberg.PrimitiveTypes.Float64, false, names...)}, false, "bbox")
	}
	switch form {
	case "flat":
		return columns(iceberg.PrimitiveTypes.Float64, false, flat...)
	case "float":
		return columns(iceberg.PrimitiveTypes.Float32, false, flat...)
	case "box2d":
		return nested("xmin", "ymin", "xmax", "ymax")
	case "box3d":
		return nested("xmin", "ymin", "zmin", "xmax", "ymax", "zmax")
	}
	return nil
}

// Field returns a declared column as a field without an id.
func Field(column job.ColumnSpec) (field iceberg.NestedField, err error) {
	// A field's JSON is the only way that iceberg-go offers to parse a type.
	text, err := json.Marshal(map[string]any{"id": 1, "name": column.Name, "type": column.Type, "required": column.Required})
	if err == nil {
		err = json.Unmarshal(text, &field)
	}
	return field, err
}

// CheckNameIsFree refuses a name that Spark and Trino, which ignore case, could not tell from another.
func CheckNameIsFree(fields []iceberg.NestedField, name string) error {
	for _, field := range fields {
		if strings.EqualFold(field.Name, name) {
			return fault.Errorf(fault.Usage, "column %q clashes with column %s (%s); leave that property in the map", name, field.Name, TypeName(field.Type))
		}
	}
	if slices.Contains([]string{"_file", "_pos", "_deleted", "_spec_id", "_partition", "_row_id", "_last_updated_sequence_number"}, name) {
		return fault.Errorf(fault.Usage, "column %q has a name that Iceberg reserves; leave that property in the map", name)
	}
	return nil
}

// TypeName writes a type without field ids.
func TypeName(t iceberg.Type) string {
	nested, ok := t.(*iceberg.StructType)
	if !ok {
		return t.String()
	}
	var fields []string
	for _, field := range nested.FieldList {
		fields = append(fields, field.Name+": "+TypeName(field.Type))
	}
	return "struct<" + strings.Join(fields, ", ") + ">"
}
