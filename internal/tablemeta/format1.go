package tablemeta

import (
	"cmp"
	"encoding/json/jsontext"
	"slices"

	"github.com/apache/iceberg-go"
)

// withImplied adds to metadata of format 1 the members that later formats require.
func withImplied(stored object) (object, error) {
	stored, err := withImpliedSchemas(stored)
	if err == nil {
		stored, err = withImpliedSpecs(stored)
	}
	var orders []jsontext.Value
	if err := cmp.Or(err, stored.read("sort-orders", &orders)); err != nil {
		return nil, err
	}
	if len(orders) == 0 {
		stored = stored.with("sort-orders", jsontext.Value(unsortedOrders))
	}
	return stored.withDefault("default-sort-order-id", 0), nil
}

const unsortedOrders = `[{"order-id":0,"fields":[]}]`

func (o object) withDefault(name string, value any) object {
	if o.get(name) != nil {
		return o
	}
	return o.with(name, value)
}

func withImpliedSchemas(stored object) (object, error) {
	var sole *iceberg.Schema
	var schemas list[*iceberg.Schema]
	if err := cmp.Or(stored.read("schema", &sole), schemas.read(stored, "schemas")); err != nil || sole == nil {
		return stored, err
	}
	listed := slices.ContainsFunc(schemas.items, func(s *iceberg.Schema) bool { return s.ID == sole.ID && s.Equals(sole) })
	if len(schemas.items) == 0 || !listed && stored.get("current-schema-id") == nil {
		text, err := parseObject(stored.get("schema"))
		if err != nil {
			return nil, err
		}
		stored = stored.with("schemas", schemas.with(sole, text.withDefault("schema-id", sole.ID).text()).text())
	}
	return stored.withDefault("current-schema-id", sole.ID), nil
}

func withImpliedSpecs(stored object) (object, error) {
	var specs list[iceberg.PartitionSpec]
	var sole iceberg.PartitionSpec
	soleText := object{}.with("spec-id", 0).with("fields", stored.withDefault("partition-spec", []int{}).get("partition-spec")).text()
	if err := cmp.Or(within("partition-spec", decode(soleText, &sole)), specs.read(stored, "partition-specs")); err != nil {
		return nil, err
	}
	if len(specs.items) == 0 {
		specs = specs.with(sole, soleText)
		stored = stored.with("partition-specs", specs.text()).with("default-spec-id", 0)
	}
	newest, lastField := 0, 0
	for _, spec := range specs.items {
		newest, lastField = max(newest, spec.ID()), max(lastField, spec.LastAssignedFieldID())
	}
	// The first writers stored no field ids, and counted from 1000 in each spec.
	var fieldErr error
	stored, err := stored.editItems("partition-specs", func(i int, spec object) object {
		spec, err := spec.editItems("fields", func(j int, field object) object {
			return field.withDefault("field-id", specs.items[i].Field(j).FieldID)
		})
		fieldErr = cmp.Or(fieldErr, err)
		return spec
	})
	return stored.withDefault("default-spec-id", newest).withDefault("last-partition-id", lastField), cmp.Or(err, fieldErr)
}

// spellOut stores what format 1 only implied, before a change builds on it.
func (m *Metadata) spellOut() (err error) {
	if m.format == 1 {
		m.stored, err = withImplied(m.stored)
	}
	return err
}
