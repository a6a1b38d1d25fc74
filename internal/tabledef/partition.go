package tabledef

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/fault"
)

// PartitionTerm is one part of a partitioning, such as bucket(16, asset_id).
type PartitionTerm struct {
	Column    string
	Transform iceberg.Transform
	// Name is the field's, in a spec that has the term.
	Name string
}

// partitionTerm matches a column, or a transform of one, up to the next comma.
var partitionTerm = regexp.MustCompile(`^\s*(?:(\w+)\s*\(\s*(?:(\d+)\s*,\s*)?([^(),]+?)\s*\)|([^(),]+?))\s*(?:,|$)`)

// ParsePartitioning reads "none", or terms in Spark's notation with commas between them.
func ParsePartitioning(text string, schema *iceberg.Schema) ([]PartitionTerm, error) {
	var terms []PartitionTerm
	for rest := text; strings.TrimSpace(text) != "none" && (rest != "" || terms == nil); {
		match := partitionTerm.FindStringSubmatch(rest)
		if match == nil {
			return nil, fault.Errorf(fault.Usage, "partitioning %q: cannot read %q; write it like %q, or none", text, rest, ReferencePartitioning)
		}
		term, err := newPartitionTerm(strings.ToLower(match[1]), match[2], match[3]+match[4], schema)
		if err != nil {
			return nil, fault.Errorf(fault.Usage, "partitioning %q: %w", text, err)
		}
		terms, rest = append(terms, term), rest[len(match[0]):]
	}
	return terms, nil
}

func newPartitionTerm(transform, width, column string, schema *iceberg.Schema) (PartitionTerm, error) {
	term := PartitionTerm{Column: column}
	n, err := strconv.ParseInt(width, 10, 32)
	switch name := strings.TrimSuffix(transform, "s"); {
	case width == "" && (transform == "" || name == "identity"):
		term.Transform = iceberg.IdentityTransform{}
	case width == "" && (name == "year" || name == "month" || name == "day" || name == "hour"):
		if term.Transform, err = iceberg.ParseTransform(name); err != nil {
			return term, err
		}
	case err == nil && n > 0 && transform == "bucket":
		term.Transform = iceberg.BucketTransform{NumBuckets: int(n)}
	case err == nil && n > 0 && transform == "truncate":
		term.Transform = iceberg.TruncateTransform{Width: int(n)}
	default:
		return term, fmt.Errorf("use bucket(N, %[1]s) or truncate(N, %[1]s) with N above 0, or year, month, day or hour(%[1]s)", column)
	}
	field, ok := schema.FindFieldByName(column)
	if !ok {
		return term, fmt.Errorf("the table has no column %q; a property needs a column of its own to partition by", column)
	}
	if !inStructs(schema.Fields(), field.ID) {
		return term, fmt.Errorf("%s lies in a list or a map, and a row has many of it; a property needs a column of its own to partition by", column)
	}
	if _, primitive := field.Type.(iceberg.PrimitiveType); !primitive || !term.Transform.CanTransform(field.Type) {
		return term, fmt.Errorf("%s does not apply to a column of type %s", term, TypeName(field.Type))
	}
	return term, nil
}

// inStructs reports whether a field is one of these, or lies in one with no list or map between.
func inStructs(fields []iceberg.NestedField, id int) bool {
	return slices.ContainsFunc(fields, func(field iceberg.NestedField) bool {
		nested, isStruct := field.Type.(*iceberg.StructType)
		return field.ID == id || isStruct && inStructs(nested.FieldList, id)
	})
}

func (t PartitionTerm) String() string {
	switch transform := t.Transform.(type) {
	case iceberg.IdentityTransform:
		return t.Column
	case iceberg.BucketTransform:
		return fmt.Sprintf("bucket(%d, %s)", transform.NumBuckets, t.Column)
	case iceberg.TruncateTransform:
		return fmt.Sprintf("truncate(%d, %s)", transform.Width, t.Column)
	}
	return fmt.Sprintf("%s(%s)", t.Transform, t.Column)
}

// fieldName is the name that Spark gives the term in a new table.
func (t PartitionTerm) fieldName() string {
	switch t.Transform.(type) {
	case iceberg.IdentityTransform:
		return t.Column
	case iceberg.BucketTransform:
		return t.Column + "_bucket"
	case iceberg.TruncateTransform:
		return t.Column + "_trunc"
	}
	return t.Column + "_" + t.Transform.String()
}

func newPartitionSpec(text string, schema *iceberg.Schema) (iceberg.PartitionSpec, error) {
	terms, err := ParsePartitioning(text, schema)
	if err != nil {
		return iceberg.PartitionSpec{}, err
	}
	var options []iceberg.PartitionOption
	for _, term := range terms {
		options = append(options, iceberg.AddPartitionFieldByName(term.Column, term.fieldName(), term.Transform, schema, nil))
	}
	spec, err := iceberg.NewPartitionSpecOpts(options...)
	if err != nil {
		return spec, fmt.Errorf("partitioning %q: %w", text, err)
	}
	return spec, CheckPartitionNames(schema, spec)
}

// CheckPartitionNames refuses a column that has the name of another column's partition field,
// in the current spec or an old one. Java cannot load such a table.
func CheckPartitionNames(schema *iceberg.Schema, specs ...iceberg.PartitionSpec) error {
	for _, spec := range specs {
		for _, field := range spec.Fields() {
			column, found := schema.FindFieldByName(field.Name)
			if found && column.ID != field.SourceID() {
				source, _ := schema.FindColumnName(field.SourceID())
				return fault.Errorf(fault.Usage, "column %q has the name that the partitioning %s takes, and Spark and Trino could not load the table; "+
					"leave that property in the map", field.Name, PartitionTerm{Column: source, Transform: field.Transform})
			}
		}
	}
	return nil
}

// PartitionTerms returns a spec's terms, without the placeholders that format 1 keeps for dropped ones.
func PartitionTerms(spec iceberg.PartitionSpec, schema *iceberg.Schema) []PartitionTerm {
	var terms []PartitionTerm
	for _, field := range spec.Fields() {
		if _, dropped := field.Transform.(iceberg.VoidTransform); !dropped {
			column, _ := schema.FindColumnName(field.SourceID())
			terms = append(terms, PartitionTerm{column, field.Transform, field.Name})
		}
	}
	return terms
}

// FormatPartitioning writes terms as ParsePartitioning reads them.
func FormatPartitioning(terms []PartitionTerm) string {
	if len(terms) == 0 {
		return "none"
	}
	texts := make([]string, len(terms))
	for i, term := range terms {
		texts[i] = term.String()
	}
	return strings.Join(texts, ", ")
}
