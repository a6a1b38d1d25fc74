package tablemeta

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// New returns the first version of a table. It renumbers the columns and the partition fields.
// The property format-version chooses the format, which is 2 by default.
func New(schema *iceberg.Schema, spec iceberg.PartitionSpec, location string, properties iceberg.Properties) (*Metadata, error) {
	format, err := strconv.Atoi(properties.Get(FormatVersionKey, "2"))
	if err != nil || format < 1 || format > NewestFormat {
		return nil, fmt.Errorf("%s is %q; use 1 to %d", FormatVersionKey, properties[FormatVersionKey], NewestFormat)
	}
	properties = maps.Clone(properties)
	delete(properties, FormatVersionKey)
	if schema, spec, err = renumber(schema, spec); err != nil {
		return nil, err
	}
	schemaText, schemaErr := json.Marshal(schema, options)
	specText, specErr := json.Marshal(spec, options)
	if err := cmp.Or(checkSchema(schema, format), checkNotReserved(slices.Collect(maps.Keys(properties))), schemaErr, specErr); err != nil {
		return nil, err
	}

	stored := object{}.with("format-version", format).with("table-uuid", uuid.New()).with("location", location).
		with("last-updated-ms", time.Now().UnixMilli()).with("last-column-id", schema.HighestFieldID())
	if format == 1 {
		stored = stored.with("schema", jsontext.Value(schemaText)).with("partition-spec", fieldsOf(spec))
	} else {
		stored = stored.with("last-sequence-number", 0)
	}
	if format >= 3 {
		stored = stored.with("next-row-id", 0)
	}
	stored = stored.with("current-schema-id", 0).with("schemas", []jsontext.Value{schemaText}).
		with("default-spec-id", 0).with("partition-specs", []jsontext.Value{specText}).with("last-partition-id", spec.LastAssignedFieldID()).
		with("default-sort-order-id", 0).with("sort-orders", jsontext.Value(unsortedOrders)).
		with("properties", properties).with("refs", struct{}{})
	for _, name := range []string{"snapshots", "statistics", "partition-statistics", "snapshot-log", "metadata-log"} {
		stored = stored.with(name, []int{})
	}
	return Parse(stored.text())
}

func renumber(schema *iceberg.Schema, spec iceberg.PartitionSpec) (*iceberg.Schema, iceberg.PartitionSpec, error) {
	fresh, err := iceberg.AssignFreshSchemaIDs(schema, nil)
	if err != nil {
		return nil, spec, err
	}
	var fields []iceberg.PartitionOption
	for i, field := range spec.Fields() {
		column, found := schema.FindColumnName(field.SourceID())
		if !found {
			return nil, spec, fmt.Errorf("partition field %s has no column", field.Name)
		}
		fields = append(fields, iceberg.AddPartitionFieldByName(column, field.Name, field.Transform, fresh, new(iceberg.PartitionDataIDStart+i)))
	}
	spec, err = iceberg.NewPartitionSpecOpts(fields...)
	return fresh, spec, err
}
