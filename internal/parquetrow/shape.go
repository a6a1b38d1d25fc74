// Package parquetrow reads and writes Parquet files as rows. It knows Iceberg's
// schemas and its rules for reading a file in a later one, but no table or storage.
//
// Rows travel as byte strings that hold Parquet's own leaf columns, levels
// included. Sorting and spilling then move bytes, and any schema passes through
// without being understood.
package parquetrow

import (
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
)

// maxNesting keeps a definition level below sharedMark.
const maxNesting = 100

// Shape is an Iceberg schema flattened to Parquet leaf columns.
type Shape struct {
	Schema *iceberg.Schema
	// Leaves are in Parquet order. On format 3 they end with the two row
	// lineage columns, which Schema does not have.
	Leaves []*Leaf
	// Root has the top-level columns as its children.
	Root *Node

	parquet  *schema.Schema
	variable []*Leaf
	headSize int
	// loosened, if set, stands for a required column that files store as optional.
	loosened *Leaf
}

// Leaf is one primitive column.
type Leaf struct {
	// ID is the Iceberg field id, or -1 for the parts of a variant.
	ID int
	// Name is dotted, as in bbox.xmin or properties.key.
	Name     string
	Type     iceberg.Type
	Required bool
	// Repeated leaves lie inside a list or map and have no single value.
	Repeated bool
	// Index is the leaf's place in Shape.Leaves.
	Index int
	Node  *Node

	physical       physicalType
	maxDef, maxRep byte
	// slot is where the leaf's part of a row's head begins; previous is the slot
	// of the variable leaf before it, or -1.
	slot, previous int
	headSize       int
	// cellIndex is a variable leaf's place among those.
	cellIndex int
}

// Node is a field of the schema tree.
type Node struct {
	Field iceberg.NestedField
	// Name is dotted, and empty for the root.
	Name     string
	Parent   *Node
	Children []*Node
	// Leaf is nil for a struct, list, map or variant.
	Leaf *Leaf
	// Def and rep are the levels at which the field is present.
	Def, rep byte
}

// NewShape flattens a schema, and refuses by name a type that it cannot store.
func NewShape(tableSchema *iceberg.Schema, rowLineage bool) (*Shape, error) {
	return newShape(tableSchema, rowLineage, nil)
}

func newShape(tableSchema *iceberg.Schema, rowLineage bool, loosened *Leaf) (*Shape, error) {
	s := &Shape{Schema: tableSchema, Root: &Node{}, loosened: loosened}
	fields := tableSchema.Fields()
	if rowLineage {
		fields = iceberg.SchemaWithRowLineage(tableSchema).Fields()
	}
	columns, err := s.addFields(s.Root, fields, 0, 0)
	if err != nil {
		return nil, err
	}
	root, err := schema.NewGroupNode("table", parquet.Repetitions.Required, columns, -1)
	if err != nil {
		return nil, err
	}
	s.parquet = schema.NewSchema(root)
	s.placeLeaves()
	return s, nil
}

func (s *Shape) addFields(parent *Node, fields []iceberg.NestedField, def, rep byte) (schema.FieldList, error) {
	var columns schema.FieldList
	for _, field := range fields {
		if _, unknown := field.Type.(iceberg.UnknownType); unknown && !isCollection(parent.Field.Type) {
			continue // Always null, and never stored.
		}
		column, err := s.addField(parent, field, def, rep)
		if err != nil {
			return nil, err
		}
		columns = append(columns, column)
	}
	if len(columns) == 0 {
		return nil, fmt.Errorf("struct %q has no field that Parquet can store; drop it or add a field", parent.Name)
	}
	return columns, nil
}

func (s *Shape) addField(parent *Node, field iceberg.NestedField, def, rep byte) (schema.Node, error) {
	n := &Node{Field: field, Name: field.Name, Parent: parent, Def: def, rep: rep}
	if parent.Name != "" {
		n.Name = parent.Name + "." + field.Name
	}
	repetition := parquet.Repetitions.Required
	if !field.Required || s.loosened != nil && s.loosened.ID == field.ID {
		repetition = parquet.Repetitions.Optional
		n.Def++
	}
	if n.Def > maxNesting {
		return nil, fmt.Errorf("column %s is nested more than %d levels deep", n.Name, maxNesting)
	}
	parent.Children = append(parent.Children, n)
	id := int32(min(field.ID, math.MaxInt32))

	group := func(logical schema.LogicalType, fields ...iceberg.NestedField) (schema.Node, error) {
		columns, err := s.addFields(n, fields, n.Def, n.rep)
		if err != nil {
			return nil, err
		}
		return schema.NewGroupNodeLogical(field.Name, repetition, columns, logical, id)
	}
	collection := func(logical schema.LogicalType, entry string, fields ...iceberg.NestedField) (schema.Node, error) {
		columns, err := s.addFields(n, fields, n.Def+1, n.rep+1)
		if err != nil {
			return nil, err
		}
		entries, err := schema.NewGroupNode(entry, parquet.Repetitions.Repeated, columns, -1)
		if err != nil {
			return nil, err
		}
		return schema.NewGroupNodeLogical(field.Name, repetition, schema.FieldList{entries}, logical, id)
	}
	switch t := field.Type.(type) {
	case *iceberg.StructType:
		return group(nil, t.FieldList...)
	case iceberg.VariantType:
		return group(schema.VariantLogicalType{},
			iceberg.NestedField{ID: -1, Name: "metadata", Type: iceberg.BinaryType{}, Required: true},
			iceberg.NestedField{ID: -1, Name: "value", Type: iceberg.BinaryType{}, Required: true})
	case *iceberg.ListType:
		return collection(schema.ListLogicalType{}, "list", t.ElementField())
	case *iceberg.MapType:
		return collection(schema.MapLogicalType{}, "key_value", t.KeyField(), t.ValueField())
	}

	physical, ok := physicalTypeOf(field.Type)
	if !ok {
		return nil, fmt.Errorf("column %s has type %s, which geoberg cannot store", n.Name, field.Type)
	}
	n.Leaf = &Leaf{
		ID: field.ID, Name: n.Name, Type: field.Type, Required: field.Required, Repeated: n.rep > 0,
		Index: len(s.Leaves), Node: n, physical: physical, maxDef: n.Def, maxRep: n.rep,
	}
	s.Leaves = append(s.Leaves, n.Leaf)
	length := -1
	if physical.kind == parquet.Types.FixedLenByteArray {
		length = physical.width
	}
	return schema.NewPrimitiveNodeLogical(field.Name, repetition, physical.logical, physical.kind, length, id)
}

func isCollection(t iceberg.Type) bool {
	switch t.(type) {
	case *iceberg.ListType, *iceberg.MapType:
		return true
	}
	return false
}

// placeLeaves lays out the head of a row, as Row describes it.
func (s *Shape) placeLeaves() {
	previous := -1
	for _, l := range s.Leaves {
		l.slot = s.headSize
		if l.isFixed() {
			s.headSize += 1 + l.physical.width
			continue
		}
		s.headSize += 1 + 4
		l.previous, previous, l.cellIndex = previous, l.slot, len(s.variable)
		s.variable = append(s.variable, l)
	}
	for _, l := range s.Leaves {
		l.headSize = s.headSize
	}
}

// isMandatory reports whether every row must have a value.
func (l *Leaf) isMandatory() bool { return l.Required && l.Node.Parent.Def == 0 && !l.Repeated }

func (l *Leaf) isFixed() bool { return !l.Repeated && l.physical.width > 0 }

// Leaf returns the primitive field with this id, or nil.
func (s *Shape) Leaf(fieldID int) *Leaf {
	for _, l := range s.Leaves {
		if l.ID == fieldID {
			return l
		}
	}
	return nil
}

// LeafNamed returns the primitive field with this dotted name, or nil.
func (s *Shape) LeafNamed(name string) *Leaf {
	for _, l := range s.Leaves {
		if l.Name == name {
			return l
		}
	}
	return nil
}

// Leaves lists the leaves at and below a node.
func (n *Node) Leaves() []*Leaf {
	if n.Leaf != nil {
		return []*Leaf{n.Leaf}
	}
	var all []*Leaf
	for _, child := range n.Children {
		all = append(all, child.Leaves()...)
	}
	return all
}

func (s *Shape) column(name string) *Node {
	for _, n := range s.Root.Children {
		if n.Name == name {
			return n
		}
	}
	return nil
}

// WithOptional returns the shape in which files store a required leaf as optional.
func (s *Shape) WithOptional(leaf *Leaf) (*Shape, error) {
	rowID, _ := s.Lineage()
	return newShape(s.Schema, rowID != nil, leaf)
}

// Lineage returns the row lineage leaves, which are nil before format 3.
func (s *Shape) Lineage() (rowID, sequence *Leaf) {
	if n := len(s.Leaves); s.Leaves[n-1].ID == iceberg.LastUpdatedSequenceNumberFieldID {
		return s.Leaves[n-2], s.Leaves[n-1]
	}
	return nil, nil
}
