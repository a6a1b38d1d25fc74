package manifest

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Spec is a partition spec with the current type of each field.
type Spec struct {
	id     int
	fields []partitionField
}

type partitionField struct {
	iceberg.PartitionField
	typ iceberg.Type
}

// SpecByID returns nil if the table has no such spec.
func SpecByID(metadata *tablemeta.Metadata, id int) *Spec {
	stored := metadata.PartitionSpecByID(id)
	if stored == nil {
		return nil
	}
	spec := &Spec{id: id}
	for _, field := range stored.Fields() {
		spec.fields = append(spec.fields, partitionField{field, field.Transform.ResultType(sourceType(metadata, field.SourceID()))})
	}
	return spec
}

// sourceType also finds a column that was dropped after an old spec used it.
// Once no schema has it, its values only tell partitions apart, and are kept as bytes.
func sourceType(metadata *tablemeta.Metadata, id int) iceberg.Type {
	if typ, ok := metadata.CurrentSchema().FindTypeByID(id); ok {
		return typ
	}
	for _, schema := range slices.Backward(metadata.Schemas()) {
		if typ, ok := schema.FindTypeByID(id); ok {
			return typ
		}
	}
	return iceberg.PrimitiveTypes.Binary
}

// literals parses a partition's values. Nil is null.
func (s *Spec) literals(partition [][]byte) ([]iceberg.Literal, error) {
	if len(partition) != len(s.fields) {
		return nil, fmt.Errorf("a file has %d partition values, and spec %d has %d fields", len(partition), s.id, len(s.fields))
	}
	literals := make([]iceberg.Literal, len(partition))
	for i, value := range partition {
		if value == nil {
			continue
		}
		var err error
		if literals[i], err = iceberg.LiteralFromBytes(s.fields[i].typ, s.fields[i].normalize(value)); err != nil {
			return nil, fmt.Errorf("partition field %s: %w", s.fields[i].Name, err)
		}
	}
	return literals, nil
}

// Path spells a partition as folders, like "day=2027-01-02/id_bucket=3".
func (s *Spec) Path(partition [][]byte) (string, error) {
	literals, err := s.literals(partition)
	if err != nil {
		return "", err
	}
	parts := make([]string, len(literals))
	for i, field := range s.fields {
		text := "null"
		if literals[i] != nil {
			text = field.Transform.ToHumanStrType(field.typ, literals[i].Any())
		}
		parts[i] = url.QueryEscape(field.Name) + "=" + url.QueryEscape(text)
	}
	return strings.Join(parts, "/"), nil
}

// normalize gives equal values equal bytes: it widens a value written before
// its column was promoted, and strips a decimal's padding.
func (f partitionField) normalize(value []byte) []byte {
	switch f.typ.(type) {
	case iceberg.Int64Type:
		if len(value) == 4 {
			return binary.LittleEndian.AppendUint64(nil, uint64(int32(binary.LittleEndian.Uint32(value))))
		}
	case iceberg.Float64Type:
		if len(value) == 4 {
			return binary.LittleEndian.AppendUint64(nil, math.Float64bits(float64(math.Float32frombits(binary.LittleEndian.Uint32(value)))))
		}
	case iceberg.DecimalType:
		for len(value) > 1 && value[0] == signByte(value[1]) {
			value = value[1:]
		}
	}
	return value
}

func signByte(first byte) byte { return byte(int8(first) >> 7) }

// fromAvro converts a value that was decoded without logical types.
func (f partitionField) fromAvro(value any) ([]byte, error) {
	switch value := value.(type) {
	case nil:
		return nil, nil
	case string:
		return []byte(value), nil
	case []byte:
		return f.normalize(append([]byte{}, value...)), nil
	}
	encoded, err := binary.Append(nil, binary.LittleEndian, value)
	return f.normalize(encoded), err
}

// toAvro converts a value that literals has accepted.
func (f partitionField) toAvro(value []byte, literal iceberg.Literal) any {
	switch literal := literal.(type) {
	case nil:
		return nil
	case iceberg.DateLiteral:
		return int32(literal)
	case iceberg.TimeLiteral, iceberg.TimestampLiteral, iceberg.TimestampNsLiteral:
		return int64(binary.LittleEndian.Uint64(value))
	case iceberg.UUIDLiteral:
		return value
	case iceberg.DecimalLiteral:
		value = f.normalize(value)
		padding := max(0, decimalSize(f.typ.(iceberg.DecimalType))-len(value))
		return append(bytes.Repeat([]byte{signByte(value[0])}, padding), value...)
	}
	return literal.Any()
}

// decimalSize is the number of bytes for the digits and a sign. pqarrow knows it too, but would load Arrow Flight.
func decimalSize(typ iceberg.DecimalType) int {
	return int(math.Ceil((float64(typ.Precision())*math.Log2(10) + 1) / 8))
}

// avroType is the field's type in a manifest, as JSON.
func (f partitionField) avroType() (string, error) {
	const timestamp = `{"type":"long","logicalType":"timestamp-%s","adjust-to-utc":%t}`
	if _, unknown := f.Transform.(iceberg.UnknownTransform); unknown {
		return "", fmt.Errorf("partition field %s has the transform %s, which geoberg cannot write", f.Name, f.Transform)
	}
	switch typ := f.typ.(type) {
	case iceberg.BooleanType, iceberg.Int32Type, iceberg.Int64Type, iceberg.Float32Type, iceberg.Float64Type, iceberg.StringType:
		return `"` + typ.String() + `"`, nil
	case iceberg.BinaryType, iceberg.UnknownType:
		return `"bytes"`, nil
	case iceberg.DateType:
		return `{"type":"int","logicalType":"date"}`, nil
	case iceberg.TimeType:
		return `{"type":"long","logicalType":"time-micros"}`, nil
	case iceberg.TimestampType, iceberg.TimestampTzType:
		return fmt.Sprintf(timestamp, "micros", typ == iceberg.TimestampTzType{}), nil
	case iceberg.TimestampNsType, iceberg.TimestampTzNsType:
		return fmt.Sprintf(timestamp, "nanos", typ == iceberg.TimestampTzNsType{}), nil
	case iceberg.UUIDType:
		return fmt.Sprintf(`{"type":"fixed","name":"uuid_%d","size":16,"logicalType":"uuid"}`, f.FieldID), nil
	case iceberg.FixedType:
		return fmt.Sprintf(`{"type":"fixed","name":"fixed_%d","size":%d}`, f.FieldID, typ.Len()), nil
	case iceberg.DecimalType:
		return fmt.Sprintf(`{"type":"fixed","name":"decimal_%d","size":%d,"logicalType":"decimal","precision":%d,"scale":%d}`,
			f.FieldID, decimalSize(typ), typ.Precision(), typ.Scale()), nil
	}
	return "", fmt.Errorf("partition field %s has the type %s, which cannot partition a table", f.Name, f.typ)
}
