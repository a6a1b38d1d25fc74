package catalog

import (
	"maps"
	"strings"

	"github.com/apache/iceberg-go"
)

// The entry that Glue or Hive keeps for a table. Only its pointer counts: the rest is a copy, for those who browse the catalog.

const (
	// PointerParameter holds the location of the current metadata file.
	PointerParameter = "metadata_location"
	// PreviousParameter holds that of the one before it.
	PreviousParameter = "previous_metadata_location"
	// TypeParameter marks an entry as an Iceberg table's.
	TypeParameter = "table_type"
	// maxParameterKey and maxParameter are what older Hive schemas have room for.
	maxParameterKey, maxParameter = 255, 4000
)

// IsIceberg reports whether an entry's parameters are those of an Iceberg table.
func IsIceberg(parameters map[string]string) bool {
	return strings.EqualFold(parameters[TypeParameter], "iceberg") && parameters[PointerParameter] != ""
}

// IsAt reports whether an entry's parameters point to the version.
func (v *Version) IsAt(parameters map[string]string) bool {
	return IsIceberg(parameters) && parameters[PointerParameter] == v.Location
}

// Follows checks that an entry is at base, and so may move on to the version. Landed says that an earlier try has moved it.
func (v *Version) Follows(base *Version, parameters map[string]string) (landed bool, err error) {
	if landed = v.IsAt(parameters); !landed && !base.IsAt(parameters) {
		return false, ErrStale
	}
	return landed, nil
}

// Parameters returns an entry's parameters once the version has followed base. For a new entry, old and base are nil.
func (v *Version) Parameters(old map[string]string, base *Version) map[string]string {
	parameters := map[string]string{}
	maps.Copy(parameters, old)
	if base != nil {
		for key := range base.Metadata.Properties() {
			delete(parameters, key)
		}
	}
	for key, value := range v.Metadata.Properties() {
		if key != "" && len(key) <= maxParameterKey && len(value) <= maxParameter {
			parameters[key] = value
		}
	}
	parameters[TypeParameter], parameters[PointerParameter] = "ICEBERG", v.Location
	if delete(parameters, PreviousParameter); base != nil {
		parameters[PreviousParameter] = base.Location
	}
	return parameters
}

// HiveType returns the nearest type that Hive and Glue have.
func HiveType(typ iceberg.Type) string {
	switch typ := typ.(type) {
	case iceberg.BooleanType, iceberg.Int32Type, iceberg.Float32Type, iceberg.Float64Type, iceberg.DateType, iceberg.DecimalType:
		return strings.ReplaceAll(typ.String(), " ", "")
	case iceberg.Int64Type:
		return "bigint"
	case iceberg.TimestampType, iceberg.TimestampTzType, iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return "timestamp"
	case iceberg.BinaryType, iceberg.FixedType, iceberg.GeometryType, iceberg.GeographyType:
		return "binary"
	case *iceberg.ListType:
		return "array<" + HiveType(typ.Element) + ">"
	case *iceberg.MapType:
		return "map<" + HiveType(typ.KeyType) + "," + HiveType(typ.ValueType) + ">"
	case *iceberg.StructType:
		fields := make([]string, len(typ.FieldList))
		for i, field := range typ.FieldList {
			fields[i] = field.Name + ":" + HiveType(field.Type)
		}
		return "struct<" + strings.Join(fields, ",") + ">"
	}
	return "string"
}

// Comment returns a column's description as one line of at most so many bytes.
func Comment(field iceberg.NestedField, limit int) string {
	line := strings.Join(strings.Fields(field.Doc), " ")
	return strings.ToValidUTF8(line[:min(len(line), limit)], "")
}
