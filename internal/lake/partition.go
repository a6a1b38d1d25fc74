package lake

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math"
	"net/url"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
)

// partitioning is a partition spec with the current type of each field.
type partitioning struct {
	spec   *iceberg.PartitionSpec
	fields []partitionField
}

type partitionField struct {
	iceberg.PartitionField
	typ iceberg.Type
}

func (t *Table) partitioning(specID int) (*partitioning, error) {
	spec := t.Metadata().PartitionSpecByID(specID)
	if spec == nil {
		return nil, fmt.Errorf("%s has no partition spec %d", t.name, specID)
	}
	p := &partitioning{spec: spec}
	for _, field := range spec.Fields() {
		p.fields = append(p.fields, partitionField{field, field.Transform.ResultType(t.sourceType(field.SourceID()))})
	}
	return p, nil
}

// sourceType also finds a column that was dropped after an old spec used it.
// Once no schema has it, its values only tell partitions apart, and are kept as bytes.
func (t *Table) sourceType(id int) iceberg.Type {
	if typ, ok := t.Metadata().CurrentSchema().FindTypeByID(id); ok {
		return typ
	}
	for _, schema := range slices.Backward(t.Metadata().Schemas()) {
		if typ, ok := schema.FindTypeByID(id); ok {
			return typ
		}
	}
	return iceberg.PrimitiveTypes.Binary
}

// literals parses a partition's values. Nil is null.
func (p *partitioning) literals(partition [][]byte) ([]iceberg.Literal, error) {
	if len(partition) != len(p.fields) {
		return nil, fmt.Errorf("a file has %d partition values, and spec %d has %d fields", len(partition), p.spec.ID(), len(p.fields))
	}
	literals := make([]iceberg.Literal, len(partition))
	for i, value := range partition {
		if value == nil {
			continue
		}
		var err error
		if literals[i], err = iceberg.LiteralFromBytes(p.fields[i].typ, p.fields[i].normalize(value)); err != nil {
			return nil, fmt.Errorf("partition field %s: %w", p.fields[i].Name, err)
		}
	}
	return literals, nil
}

func (p *partitioning) path(partition [][]byte) (string, error) {
	literals, err := p.literals(partition)
	if err != nil {
		return "", err
	}
	parts := make([]string, len(literals))
	for i, field := range p.fields {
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

func decimalSize(typ iceberg.DecimalType) int {
	return int(pqarrow.DecimalSize(int32(typ.Precision())))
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

// fieldSummary bounds one partition field over a manifest.
type fieldSummary struct {
	ContainsNull bool    `avro:"contains_null"`
	ContainsNaN  *bool   `avro:"contains_nan"`
	Lower        *[]byte `avro:"lower_bound"`
	Upper        *[]byte `avro:"upper_bound"`

	least, most iceberg.Literal
	// orderDisputed is set for UUIDs that no bounds fit: the specification orders them as bytes, and Java as two signed longs.
	orderDisputed bool
}

func (s *fieldSummary) add(value []byte, literal iceberg.Literal) {
	if literal == nil {
		s.ContainsNull = true
		return
	}
	if isNaN(literal) {
		s.ContainsNaN = new(true)
		return
	}
	if id, isUUID := literal.(iceberg.UUIDLiteral); isUUID && s.least != nil {
		other := s.least.(iceberg.UUIDLiteral)
		s.orderDisputed = s.orderDisputed || ((id[0]^other[0])|(id[8]^other[8]))&0x80 != 0
	}
	if s.least == nil || compareLiterals(literal, s.least) < 0 {
		s.least, s.Lower = literal, &value
	}
	if s.most == nil || compareLiterals(literal, s.most) > 0 {
		s.most, s.Upper = literal, &value
	}
}

func isNaN(literal iceberg.Literal) bool {
	number, ok := asFloat(literal)
	return ok && math.IsNaN(number)
}

func asFloat(literal iceberg.Literal) (float64, bool) {
	switch literal := literal.(type) {
	case iceberg.Float32Literal:
		return float64(literal), true
	case iceberg.Float64Literal:
		return float64(literal), true
	}
	return 0, false
}

// compareLiterals orders two values of one type as the Iceberg spec does.
func compareLiterals(a, b iceberg.Literal) int {
	if x, ok := asFloat(a); ok {
		y, _ := asFloat(b)
		// Negative zero comes before zero.
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(math.Copysign(1, x), math.Copysign(1, y)))
	}
	switch a := a.(type) {
	case iceberg.Int32Literal:
		return compareAs(a, b)
	case iceberg.Int64Literal:
		return compareAs(a, b)
	case iceberg.DateLiteral:
		return compareAs(a, b)
	case iceberg.TimeLiteral:
		return compareAs(a, b)
	case iceberg.TimestampLiteral:
		return compareAs(a, b)
	case iceberg.TimestampNsLiteral:
		return compareAs(a, b)
	case iceberg.DecimalLiteral:
		return a.Val.Cmp(b.(iceberg.DecimalLiteral).Val)
	}
	x, _ := a.MarshalBinary()
	y, _ := b.MarshalBinary()
	return bytes.Compare(x, y)
}

func compareAs[T cmp.Ordered](a T, b any) int { return cmp.Compare(a, b.(T)) }
