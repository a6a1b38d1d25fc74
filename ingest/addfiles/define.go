package addfiles

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// definition is a table that holds some files.
type definition struct {
	schema *iceberg.Schema
	spec   iceberg.PartitionSpec
	props  iceberg.Properties
}

func indexOf(fields []iceberg.NestedField, name string) int {
	return slices.IndexFunc(fields, func(f iceberg.NestedField) bool { return f.Name == name })
}

// define gives a table the columns of all the files, and the first one's coordinate system.
func define(files []*file, names spatial.Columns) (*definition, error) {
	fields, inFolders := allColumns(files)
	var n numbering
	fields = n.fields(fields)
	_, profile, err := spatial.Detect(iceberg.NewSchema(0, fields...), false, nil, names)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", files[0].Path, err)
	}
	stated := files[0].stated[profile.Geometry.Name]
	def := &definition{props: iceberg.Properties{"format-version": "2", spatial.EncodingProperty: cmp.Or(names.Encoding, string(geometry.WKB))}}
	if stated.Typed && stated.SRID != 0 {
		// Only a native column has bounds of its own.
		spec := job.TableSpec{Geometry: "geometry", SRID: stated.SRID}
		if stated.Edges != spatial.PlanarEdges {
			spec.Geometry = "geography"
		}
		usual, err := tabledef.Define(spec)
		if err != nil {
			return nil, err
		}
		if i := indexOf(fields, profile.Geometry.Name); i >= 0 {
			native, _ := usual.Schema.FindFieldByName(tabledef.NativeColumn)
			fields[i].Type, n.needsFormat3 = native.Type, true
		}
	} else if stated.Edges == spatial.SphericalEdges {
		def.props[spatial.EdgesProperty] = stated.Edges
	}
	if stated.SRID != 0 {
		def.props[spatial.SRIDProperty] = strconv.Itoa(stated.SRID)
		maps.Copy(def.props, crs.Properties(crs.Custom(stated.SRID)))
	}
	if n.needsFormat3 {
		def.props["format-version"] = "3"
	}
	def.schema = iceberg.NewSchema(0, fields...)
	var partition []iceberg.PartitionField
	for i, name := range inFolders {
		source := fields[indexOf(fields, name)].ID
		partition = append(partition, iceberg.PartitionField{SourceIDs: []int{source}, FieldID: iceberg.PartitionDataIDStart + i, Name: name, Transform: iceberg.IdentityTransform{}})
	}
	def.spec = iceberg.NewPartitionSpec(partition...)
	return def, nil
}

// allColumns takes the widest type of each. It also names those that are in the names of folders.
func allColumns(files []*file) (fields []iceberg.NestedField, inFolders []string) {
	for _, f := range files {
		for _, field := range f.fields {
			if i := indexOf(fields, field.Name); i < 0 {
				fields = append(fields, field)
			} else if widens(fields[i].Type, field.Type) {
				fields[i] = field
			}
		}
	}
	for _, f := range files {
		for _, value := range f.folderValues() {
			if indexOf(fields, value.Name) < 0 {
				fields = append(fields, iceberg.NestedField{Name: value.Name, Type: iceberg.PrimitiveTypes.String})
			}
			if !slices.Contains(inFolders, value.Name) {
				inFolders = append(inFolders, value.Name)
			}
		}
	}
	return fields, inFolders
}

// numbering copies fields with ids of their own, and makes text of a column that has only nulls.
type numbering struct {
	last         int
	needsFormat3 bool
}

func (n *numbering) next() int {
	n.last++
	return n.last
}

func (n *numbering) fields(fields []iceberg.NestedField) []iceberg.NestedField {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].ID, fields[i].Type = n.next(), n.typ(fields[i].Type)
	}
	return fields
}

func (n *numbering) typ(typ iceberg.Type) iceberg.Type {
	switch t := typ.(type) {
	case *iceberg.StructType:
		return &iceberg.StructType{FieldList: n.fields(t.FieldList)}
	case *iceberg.ListType:
		return &iceberg.ListType{ElementID: n.next(), Element: n.typ(t.Element)}
	case *iceberg.MapType:
		return &iceberg.MapType{KeyID: n.next(), ValueID: n.next(), KeyType: n.typ(t.KeyType), ValueType: n.typ(t.ValueType)}
	case iceberg.UnknownType:
		return iceberg.PrimitiveTypes.String
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		n.needsFormat3 = true
	}
	return typ
}
