package tablemeta

import (
	"encoding/json/jsontext"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"
)

// lastAdded stands for the id that a catalog gave to the schema or spec that the commit added last.
const lastAdded = -1

// AddColumn appends an optional column. It takes the id after LastColumnID, and the fields within it those after that.
func (tx *Transaction) AddColumn(name string, typ iceberg.Type) error {
	column, err := tx.newColumn(iceberg.NestedField{Name: name, Type: typ})
	if err != nil {
		return err
	}
	return tx.setColumns(append(tx.staged.CurrentSchema().Fields(), column), &column)
}

// DropColumn takes a column away, or with a dotted name, a field of a struct.
func (tx *Transaction) DropColumn(name string) error {
	schema := tx.staged.CurrentSchema()
	column, found := schema.FindFieldByName(name)
	if !found {
		return fmt.Errorf("the table has no column %q", name)
	}
	columns := withoutField(schema.Fields(), column.ID)
	if _, stays := iceberg.NewSchema(0, columns...).FindFieldByID(column.ID); stays {
		return fmt.Errorf("%q lies within a list or a map", name)
	}
	return tx.setColumns(columns, nil)
}

func withoutField(fields []iceberg.NestedField, id int) []iceberg.NestedField {
	for _, field := range fields {
		if nested, isStruct := field.Type.(*iceberg.StructType); isStruct {
			nested.FieldList = withoutField(nested.FieldList, id)
		}
	}
	return slices.DeleteFunc(fields, func(f iceberg.NestedField) bool { return f.ID == id })
}

// ReplaceColumn gives a new, optional column the name, the place and the comment of a top-level one.
func (tx *Transaction) ReplaceColumn(name string, typ iceberg.Type) error {
	columns, at, err := tx.findColumn(name)
	if err == nil {
		columns[at], err = tx.newColumn(iceberg.NestedField{Name: name, Type: typ, Doc: columns[at].Doc})
	}
	if err != nil {
		return err
	}
	return tx.setColumns(columns, &columns[at])
}

// RenameColumn renames a top-level column.
func (tx *Transaction) RenameColumn(name, to string) error {
	return tx.changeColumn(name, func(column *iceberg.NestedField) { column.Name = to })
}

// SetRequired makes a top-level column required or optional. The caller judges whether the rows allow it.
func (tx *Transaction) SetRequired(name string, required bool) error {
	return tx.changeColumn(name, func(column *iceberg.NestedField) { column.Required = required })
}

// WidenColumn changes the primitive type of a top-level column. The caller judges whether its files can be read so.
func (tx *Transaction) WidenColumn(name string, typ iceberg.Type) error {
	return tx.changeColumn(name, func(column *iceberg.NestedField) { column.Type = typ })
}

func (tx *Transaction) changeColumn(name string, change func(*iceberg.NestedField)) error {
	columns, at, err := tx.findColumn(name)
	if err != nil {
		return err
	}
	change(&columns[at])
	return tx.setColumns(columns, &columns[at])
}

func (tx *Transaction) findColumn(name string) (columns []iceberg.NestedField, at int, err error) {
	columns = tx.staged.CurrentSchema().Fields()
	if at = slices.IndexFunc(columns, func(f iceberg.NestedField) bool { return f.Name == name }); at < 0 {
		err = fmt.Errorf("the table has no top-level column %q", name)
	}
	return columns, at, err
}

func (tx *Transaction) newColumn(column iceberg.NestedField) (iceberg.NestedField, error) {
	if err := tx.staged.checkLastColumnID(); err != nil {
		return column, err
	}
	last := tx.staged.lastColumnID
	fresh, err := iceberg.AssignFreshSchemaIDs(iceberg.NewSchema(0, column), func() int { last++; return last })
	if err != nil {
		return column, err
	}
	return fresh.Field(0), nil
}

// setColumns makes a schema current, and an earlier one if that is equal. At most one column is new or changed.
func (tx *Transaction) setColumns(columns []iceberg.NestedField, changed *iceberg.NestedField) error {
	m := tx.staged
	current := m.CurrentSchema()
	schema := iceberg.NewSchema(0, columns...)
	schema.IdentifierFieldIDs = slices.DeleteFunc(slices.Clone(current.IdentifierFieldIDs), func(id int) bool {
		_, stays := schema.FindFieldByID(id)
		return !stays
	})
	if schema.Equals(current) {
		return nil
	}
	var updates []Update
	if at := slices.IndexFunc(m.schemas.items, schema.Equals); at >= 0 {
		updates = []Update{setCurrentSchema(m.schemas.items[at].ID)}
	} else {
		for _, other := range m.schemas.items {
			schema.ID = max(schema.ID, other.ID+1)
		}
		stored, err := restate(m.schemas.texts[m.indexOfSchema(current.ID)], current.Fields(), columns)
		if err != nil {
			return err
		}
		if len(current.IdentifierFieldIDs) > 0 {
			stored = stored.with("identifier-field-ids", schema.IdentifierFieldIDs)
		}
		updates = []Update{addSchema(schema, stored.with("schema-id", schema.ID).text()), setCurrentSchema(lastAdded)}
	}
	// Files without field ids are read by the mapping, so it learns each new name.
	if mapping := m.NameMapping(); mapping != nil && changed != nil {
		mapping, err := mapName(mapping, *changed, changed.ID > m.lastColumnID)
		if err != nil {
			return err
		}
		updates = append(updates, SetProperties(map[string]string{DefaultNameMappingKey: string(encode(mapping))}))
	}
	tx.usesSchema = true
	return tx.stage(updates...)
}

func mapName(mapping iceberg.NameMapping, column iceberg.NestedField, isNew bool) (iceberg.NameMapping, error) {
	if isNew {
		const topLevel = -1
		return iceberg.UpdateNameMapping(mapping, nil, map[int][]iceberg.NestedField{topLevel: {column}})
	}
	return iceberg.UpdateNameMapping(mapping, map[int]iceberg.NestedField{column.ID: column}, nil)
}

func addSchema(schema *iceberg.Schema, text jsontext.Value) Update {
	return Update{action("add-schema").with("schema", text), func(m *Metadata) error {
		if err := checkSchema(schema, m.format); err != nil {
			return err
		}
		err := m.spellOut()
		m.schemas, m.lastColumnID = m.schemas.with(schema, text), max(m.lastColumnID, schema.HighestFieldID())
		m.set("schemas", m.schemas.text())
		m.set("last-column-id", m.lastColumnID)
		return err
	}}
}

func setCurrentSchema(id int) Update {
	return Update{action("set-current-schema").with("schema-id", id), func(m *Metadata) error {
		at := len(m.schemas.items) - 1
		if id != lastAdded {
			at = m.indexOfSchema(id)
		}
		err := m.spellOut()
		m.schemaID = m.schemas.items[at].ID
		m.set("current-schema-id", m.schemaID)
		if m.format == 1 {
			m.set("schema", jsontext.Value(m.schemas.texts[at]))
		}
		return err
	}}
}
