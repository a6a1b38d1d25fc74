package tablemeta

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"
)

// visitFields reaches the fields of structs at any depth, and may change them.
func visitFields(typ iceberg.Type, visit func(*iceberg.NestedField)) {
	switch typ := typ.(type) {
	case *iceberg.StructType:
		for i := range typ.FieldList {
			visit(&typ.FieldList[i])
			visitFields(typ.FieldList[i].Type, visit)
		}
	case *iceberg.ListType:
		visitFields(typ.Element, visit)
	case *iceberg.MapType:
		visitFields(typ.KeyType, visit)
		visitFields(typ.ValueType, visit)
	}
}

func hasDefault(f *iceberg.NestedField) bool { return f.InitialDefault != nil || f.WriteDefault != nil }

// withExactDefaults takes numeric defaults from the schema's text, as json.Number. iceberg-go
// reads them as float64, which changes large longs and writes 0.0 as 0, a double that Java refuses.
func withExactDefaults(parsed *iceberg.Schema, text []byte) (*iceberg.Schema, error) {
	root, found := parsed.AsStruct(), false
	if visitFields(&root, func(f *iceberg.NestedField) { found = found || hasDefault(f) }); !found {
		return parsed, nil
	}
	var stored any
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&stored); err != nil {
		return nil, err
	}
	fields := map[json.Number]map[string]any{}
	indexFields(stored, fields)
	visitFields(&root, func(f *iceberg.NestedField) {
		if field := fields[json.Number(strconv.Itoa(f.ID))]; field != nil {
			f.InitialDefault, f.WriteDefault = field["initial-default"], field["write-default"]
		}
	})
	return iceberg.NewSchemaWithIdentifiers(parsed.ID, parsed.IdentifierFieldIDs, root.FieldList...), nil
}

// indexFields collects the fields under a type's JSON by their ids.
func indexFields(node any, byID map[json.Number]map[string]any) {
	typ, _ := node.(map[string]any)
	if typ == nil {
		return
	}
	fields, _ := typ["fields"].([]any)
	for _, field := range fields {
		if field, ok := field.(map[string]any); ok {
			id, _ := field["id"].(json.Number)
			byID[id] = field
			indexFields(field["type"], byID)
		}
	}
	for _, child := range []string{"element", "key", "value"} {
		indexFields(typ[child], byID)
	}
}

// checkSchema refuses a new schema that a table of some format may not have.
func checkSchema(schema *iceberg.Schema, format int) error {
	if _, err := iceberg.IndexByName(schema); err != nil {
		return err
	}
	fields, err := schema.FlatFields()
	if err != nil {
		return err
	}
	for _, field := range slices.SortedFunc(fields, func(a, b iceberg.NestedField) int { return cmp.Compare(a.ID, b.ID) }) {
		name, _ := schema.FindColumnName(field.ID)
		switch field.Type.(type) {
		case iceberg.TimestampNsType, iceberg.TimestampTzNsType, iceberg.UnknownType, iceberg.VariantType, iceberg.GeometryType, iceberg.GeographyType:
			if format < 3 {
				return fmt.Errorf("column %q has type %s, which needs format version 3, and the table has %d", name, field.Type, format)
			}
		}
		if hasDefault(&field) && format < 3 {
			return fmt.Errorf("column %q has a default, which needs format version 3, and the table has %d", name, format)
		}
		if iceberg.IsReservedFieldID(field.ID) {
			return fmt.Errorf("column %q has the reserved field id %d", name, field.ID)
		}
	}
	return nil
}

// restate returns the text of a struct, or of a schema, whose fields were changed. What did not change keeps its text.
func restate(text []byte, was, is []iceberg.NestedField) (object, error) {
	var before, after list[struct{}]
	stored, err := parseObject(text)
	if err := cmp.Or(err, before.read(stored, "fields")); err != nil {
		return nil, err
	}
	for _, field := range is {
		if at := slices.IndexFunc(was, func(f iceberg.NestedField) bool { return f.ID == field.ID }); at >= 0 {
			text, err = restateField(before.texts[at], was[at], field)
		} else {
			text, err = json.Marshal(field)
		}
		if err != nil {
			return nil, err
		}
		after.texts = append(after.texts, text)
	}
	return stored.with("fields", after.text()), nil
}

func restateField(text []byte, was, is iceberg.NestedField) ([]byte, error) {
	if was.Equals(is) {
		return text, nil
	}
	stored, err := parseObject(text)
	if err != nil {
		return nil, err
	}
	if nested, isStruct := is.Type.(*iceberg.StructType); isStruct {
		typ, err := restate(stored.get("type"), was.Type.(*iceberg.StructType).FieldList, nested.FieldList)
		if err != nil {
			return nil, err
		}
		stored = stored.with("type", typ.text())
	} else if !was.Type.Equals(is.Type) {
		stored = stored.with("type", is.Type.Type())
	}
	return stored.with("name", is.Name).with("required", is.Required).text(), nil
}
