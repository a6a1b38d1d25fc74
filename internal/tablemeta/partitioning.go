package tablemeta

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
)

// Repartition drops partition fields by name, and adds others, of which it takes only the source and the transform.
func (tx *Transaction) Repartition(drop []string, add []iceberg.PartitionField) error {
	m := tx.staged
	fields, err := m.partitionFieldsAfter(drop, add)
	if err != nil {
		return err
	}
	if err := m.checkPartitionFields(fields); err != nil {
		return err
	}
	tx.usesSchema, tx.usesSpec = true, true
	spec, id := iceberg.NewPartitionSpec(fields...), 0
	for _, other := range m.specs.items {
		if spec.CompatibleWith(&other) {
			return tx.stage(setDefaultSpec(other.ID()))
		}
		id = max(id, other.ID()+1)
	}
	spec = iceberg.NewPartitionSpecID(id, fields...)
	text, err := json.Marshal(spec)
	if err != nil {
		return err
	}
	return tx.stage(addSpec(spec, text), setDefaultSpec(lastAdded))
}

func fieldsOf(spec iceberg.PartitionSpec) []iceberg.PartitionField {
	fields := []iceberg.PartitionField{}
	for _, field := range spec.Fields() {
		fields = append(fields, field)
	}
	return fields
}

func isVoid(field iceberg.PartitionField) bool {
	return field.Transform.Equals(iceberg.VoidTransform{})
}

func (m *Metadata) partitionFieldsAfter(drop []string, add []iceberg.PartitionField) (fields []iceberg.PartitionField, err error) {
	for _, field := range fieldsOf(m.PartitionSpec()) {
		if _, unknown := field.Transform.(iceberg.UnknownTransform); unknown {
			return nil, fmt.Errorf("the table is partitioned by %s, which geoberg does not know", field.Transform)
		}
		if !slices.Contains(drop, field.Name) {
			fields = append(fields, field)
		} else if m.format == 1 {
			// Format 1 knows a field by its place, so a dropped one stays, always null.
			field.Transform = iceberg.VoidTransform{}
			fields = append(fields, field)
		}
	}
	var past []iceberg.PartitionField
	lastID := m.lastPartitionID
	for _, spec := range m.specs.items {
		past, lastID = append(past, fieldsOf(spec)...), max(lastID, spec.LastAssignedFieldID())
	}
	for _, field := range add {
		same := func(f iceberg.PartitionField) bool {
			return slices.Equal(f.SourceIDs, field.SourceIDs) && f.Transform.Equals(field.Transform)
		}
		if at := slices.IndexFunc(past, same); at >= 0 && m.format > 1 {
			field = past[at]
		} else {
			lastID++
			field = iceberg.PartitionField{SourceIDs: field.SourceIDs, FieldID: lastID, Transform: field.Transform}
			if field.Name, err = iceberg.GeneratePartitionFieldName(m.CurrentSchema(), field); err != nil {
				return nil, err
			}
		}
		if at := slices.IndexFunc(fields, func(f iceberg.PartitionField) bool { return f.Name == field.Name && isVoid(f) }); at >= 0 {
			old := fields[at]
			fields[at] = iceberg.PartitionField{SourceIDs: old.SourceIDs, FieldID: old.FieldID, Name: fmt.Sprintf("%s_%d", old.Name, old.FieldID), Transform: old.Transform}
		}
		fields = append(fields, field)
	}
	return fields, nil
}

func (m *Metadata) checkPartitionFields(fields []iceberg.PartitionField) error {
	schema, byTime := m.CurrentSchema(), map[int]string{}
	for i, field := range fields {
		if typ, found := schema.FindTypeByID(field.SourceID()); found && !field.Transform.CanTransform(typ) {
			return fmt.Errorf("%s cannot take %s of a column of type %s", field.Name, field.Transform, typ)
		}
		if m.format == 1 && field.FieldID != iceberg.PartitionDataIDStart+i {
			return fmt.Errorf("format 1 needs partition field ids in a row, and %s would have %d", field.Name, field.FieldID)
		}
		if _, isTime := field.Transform.(iceberg.TimeTransform); isTime {
			if other, found := byTime[field.SourceID()]; found {
				return fmt.Errorf("%s is redundant beside %s; keep one of them", field.Name, other)
			}
			byTime[field.SourceID()] = field.Name
		}
	}
	// Binding checks the sources and the names.
	_, err := new(iceberg.NewPartitionSpec(fields...)).BindToSchema(schema, nil, nil)
	return err
}

func addSpec(spec iceberg.PartitionSpec, text jsontext.Value) Update {
	return Update{action("add-spec").with("spec", text), func(m *Metadata) error {
		err := m.spellOut()
		m.specs = m.specs.with(spec, text)
		for _, spec := range m.specs.items {
			m.lastPartitionID = max(m.lastPartitionID, spec.LastAssignedFieldID())
		}
		m.set("partition-specs", m.specs.text())
		m.set("last-partition-id", m.lastPartitionID)
		return err
	}}
}

func setDefaultSpec(id int) Update {
	return Update{action("set-default-spec").with("spec-id", id), func(m *Metadata) error {
		at := len(m.specs.items) - 1
		if id != lastAdded {
			at = slices.IndexFunc(m.specs.items, func(spec iceberg.PartitionSpec) bool { return spec.ID() == id })
		}
		spec, err := parseObject(m.specs.texts[at])
		err = cmp.Or(err, m.spellOut())
		m.specID = m.specs.items[at].ID()
		m.set("default-spec-id", m.specID)
		if m.format == 1 {
			m.set("partition-spec", spec.get("fields"))
		}
		return err
	}}
}
