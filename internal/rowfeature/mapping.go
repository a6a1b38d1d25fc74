// Package rowfeature turns a table's rows back into the features that they came from.
package rowfeature

import (
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// Mapping says which part of a feature each of a table's columns becomes.
type Mapping struct {
	*datafile.Dataset
	id         *tabledef.Column
	properties *parquetrow.StringMap
	extra      *parquetrow.Leaf
	columns    []column
	isColumn   map[string]bool
	// only has the chosen properties, and is nil for all.
	only map[string]bool
	// Needs lists the leaves to read, and LeftOut names the columns that JSON cannot hold.
	Needs   []*parquetrow.Leaf
	LeftOut []string
	// OuterSRID is the one that a feature need not state.
	OuterSRID int
}

// column becomes a property.
type column struct {
	name    string
	opening []byte
	// typed is nil for a struct, list or map.
	typed *tabledef.Column
}

// NewMapping maps a table's columns. With names, features have only those properties,
// which may then also be columns that otherwise give none, such as the source's.
func NewMapping(dataset *datafile.Dataset, only ...string) *Mapping {
	m := &Mapping{
		Dataset: dataset, properties: dataset.StringMap(tabledef.Properties), extra: tabledef.ExtraLeaf(dataset),
		isColumn: map[string]bool{}, Needs: dataset.SpatialLeaves(), OuterSRID: geometry.WGS84,
	}
	if dataset.ID != nil {
		if id, ok := tabledef.NewColumn(dataset.ID); ok {
			m.id, m.Needs = &id, append(m.Needs, dataset.ID)
		}
	}
	if m.properties != nil {
		m.Needs = append(m.Needs, m.properties.Key, m.properties.Value)
	}
	if m.extra != nil {
		m.Needs = append(m.Needs, m.extra)
	}
	if len(only) > 0 {
		m.only = map[string]bool{}
	}
	for _, name := range only {
		m.only[name] = true
	}
	taken := append(slices.Clone(m.Needs), tabledef.SourceLeaf(dataset))
	for _, field := range dataset.Schema.Fields() {
		leaves := leavesOf(dataset, field)
		name := field.Name
		if leaf := dataset.Leaf(field.ID); leaf != nil {
			name = tabledef.PropertyIn(dataset, leaf)
		}
		wanted := m.only[name]
		if m.only == nil {
			wanted = field.Name != tabledef.IngestionTime && field.Name != tabledef.PartitionDate &&
				!slices.ContainsFunc(leaves, func(leaf *parquetrow.Leaf) bool { return slices.Contains(taken, leaf) })
		}
		if !wanted || len(leaves) == 0 || leaves[0] == dataset.Geometry {
			continue
		}
		if slices.ContainsFunc(leaves, lacksText) {
			m.LeftOut = append(m.LeftOut, field.Name)
			continue
		}
		c := column{name: name, opening: append(geojson.AppendString(nil, []byte(name)), ':')}
		if leaves[0].ID == field.ID {
			typed, _ := tabledef.NewColumn(leaves[0])
			c.typed = &typed
		}
		m.columns, m.Needs, m.isColumn[c.name] = append(m.columns, c), append(m.Needs, leaves...), true
	}
	return m
}

// Field is a column that gives a property. Type is nil for a struct, list or map.
type Field struct {
	Name string
	Type iceberg.Type
}

// Fields lists the columns that give properties, in the table's order.
func (m *Mapping) Fields() []Field {
	fields := make([]Field, len(m.columns))
	for i, c := range m.columns {
		if fields[i].Name = c.name; c.typed != nil {
			fields[i].Type = c.typed.Type
		}
	}
	return fields
}

// HasColumn tells the name of a top-level column from a key of the map.
func (m *Mapping) HasColumn(name string) bool {
	return m.isColumn[name] || slices.ContainsFunc(m.Root.Children, func(column *parquetrow.Node) bool { return column.Name == name })
}

func lacksText(leaf *parquetrow.Leaf) bool {
	_, ok := tabledef.NewColumn(leaf)
	return !ok
}

func leavesOf(dataset *datafile.Dataset, field iceberg.NestedField) (leaves []*parquetrow.Leaf) {
	if nested, ok := field.Type.(iceberg.NestedType); ok {
		for _, child := range nested.Fields() {
			leaves = append(leaves, leavesOf(dataset, child)...)
		}
		return leaves
	}
	if leaf := dataset.Leaf(field.ID); leaf != nil {
		return []*parquetrow.Leaf{leaf}
	}
	// A variant's parts have no ids, and the unknown type has no parts.
	return slices.DeleteFunc(slices.Clone(dataset.Leaves), func(leaf *parquetrow.Leaf) bool {
		return leaf.ID >= 0 || !strings.Contains(leaf.Name, field.Name+".")
	})
}

// appendNested appends what Shape.Value returns.
func appendNested(text []byte, value any) []byte {
	switch v := value.(type) {
	case []any:
		text = append(text, '[')
		for _, element := range v {
			text = append(appendNested(text, element), ',')
		}
		return geojson.CloseList(text, ']')
	case []parquetrow.Pair:
		text = append(text, '{')
		for _, pair := range v {
			key := appendNested(nil, pair.Key)
			if key[0] != '"' {
				key = geojson.AppendString(nil, key)
			}
			text = append(appendNested(append(append(text, key...), ':'), pair.Value), ',')
		}
		return geojson.CloseList(text, '}')
	case string:
		return geojson.AppendString(text, []byte(v))
	case iceberg.Literal:
		if literal, quoted, ok := tabledef.LiteralText(v); ok && quoted {
			return geojson.AppendString(text, literal)
		} else if ok {
			return append(text, literal...)
		}
	}
	return append(text, "null"...)
}
