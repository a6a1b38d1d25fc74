package catalog

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// exactDefaults is metadata whose numeric column defaults are json.Number. iceberg-go
// reads them as float64, which changes large longs and writes 0.0 as 0, a double that Java refuses.
type exactDefaults struct {
	table.Metadata
	schemas []*iceberg.Schema
	current *iceberg.Schema
}

func (m exactDefaults) Schemas() []*iceberg.Schema { return slices.Clone(m.schemas) }

func (m exactDefaults) CurrentSchema() *iceberg.Schema { return m.current }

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

func hasDefaults(metadata table.Metadata) (found bool) {
	if metadata.Version() < 3 {
		return false
	}
	for _, schema := range metadata.Schemas() {
		visitFields(new(schema.AsStruct()), func(f *iceberg.NestedField) { found = found || f.InitialDefault != nil || f.WriteDefault != nil })
	}
	return found
}

// withExactDefaults takes the defaults from the text that metadata was parsed from.
func withExactDefaults(metadata table.Metadata, text []byte) (table.Metadata, error) {
	if !hasDefaults(metadata) {
		return metadata, nil
	}
	var stored struct{ Schemas []map[string]any }
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&stored); err != nil {
		return nil, err
	}
	byID := map[any]map[string]any{}
	for _, schema := range stored.Schemas {
		byID[schema["schema-id"]] = schema
	}
	exact, current := exactDefaults{Metadata: metadata}, metadata.CurrentSchema().ID
	for _, parsed := range metadata.Schemas() {
		fields := map[any]map[string]any{}
		indexFields(byID[number(parsed.ID)], fields)
		root := iceberg.StructType{FieldList: parsed.Fields()}
		visitFields(&root, func(f *iceberg.NestedField) {
			if field := fields[number(f.ID)]; field != nil {
				f.InitialDefault, f.WriteDefault = field["initial-default"], field["write-default"]
			}
		})
		schema := iceberg.NewSchemaWithIdentifiers(parsed.ID, parsed.IdentifierFieldIDs, root.FieldList...)
		if exact.schemas = append(exact.schemas, schema); schema.ID == current {
			exact.current = schema
		}
	}
	return exact, nil
}

func number(id int) json.Number { return json.Number(strconv.Itoa(id)) }

// indexFields collects the fields under a type's JSON by their ids.
func indexFields(node any, byID map[any]map[string]any) {
	typ, _ := node.(map[string]any)
	if typ == nil {
		return
	}
	fields, _ := typ["fields"].([]any)
	for _, field := range fields {
		if field, ok := field.(map[string]any); ok {
			byID[field["id"]] = field
			indexFields(field["type"], byID)
		}
	}
	for _, child := range []string{"element", "key", "value"} {
		indexFields(typ[child], byID)
	}
}
