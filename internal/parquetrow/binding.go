package parquetrow

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"
)

// ErrNoFieldIDs is for a file that needs a valid Binding.NameMapping.
var ErrNoFieldIDs = errors.New("has no field ids")

// Binding is what a reader must be told of a file that the file does not say.
type Binding struct {
	// NameMapping is JSON that gives field ids to the columns that have none.
	NameMapping string
	// Identities are the file's identity partition values, by source field. Nil is null.
	Identities map[int][]byte
	// FirstRowID, if set, and Sequence are the row lineage of the rows that store none.
	FirstRowID *int64
	Sequence   int64
}

// leafSource says where in a file a leaf of the table comes from.
type leafSource struct {
	// column indexes the file's leaves. For a missing leaf it is a sibling, whose
	// levels show where the leaf's parent exists, or -1 at the top of the schema.
	column  int
	missing bool
	// constant is the value of a missing leaf, or nil for null.
	constant []byte
	// defs maps the column's definition levels to the leaf's. unset marks a null that the table forbids.
	defs []byte
	// maxRep is the deepest repetition that a missing leaf shares with its sibling.
	maxRep  byte
	convert converter
}

// binder matches a file's schema to the table's, by the Iceberg spec's rules of column projection.
type binder struct {
	schema     *schema.Schema
	sources    []leafSource
	identities map[int][]byte
}

// place is a node of the file, with the map from its definition levels to the table's.
type place struct {
	node    schema.Node
	defs    []byte
	mapping []iceberg.MappedField
}

func bind(name string, shape *Shape, fileSchema *schema.Schema, binding Binding) ([]leafSource, error) {
	b := binder{schema: fileSchema, sources: make([]leafSource, len(shape.Leaves)), identities: binding.Identities}
	root := place{node: fileSchema.Root(), defs: []byte{0}}
	if lacksID(root.node) {
		err := json.Unmarshal([]byte(binding.NameMapping), &root.mapping)
		if err != nil && !slices.ContainsFunc(fieldsOf(root.node), hasID) {
			return nil, fmt.Errorf("%s %w", name, ErrNoFieldIDs)
		}
	}
	if err := b.bindStruct(shape.Root, root); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return b.sources, nil
}

func hasID(n schema.Node) bool { return n.FieldID() >= 0 }

// lacksID looks at the fields below a node, but for the groups that only make a list or map repeat.
func lacksID(parent schema.Node) bool {
	return slices.ContainsFunc(fieldsOf(parent), func(n schema.Node) bool {
		return !hasID(n) && (n.RepetitionType() != parquet.Repetitions.Repeated || !hasID(parent)) || lacksID(n)
	})
}

func fieldsOf(n schema.Node) []schema.Node {
	group, ok := n.(*schema.GroupNode)
	if !ok {
		return nil
	}
	fields := make([]schema.Node, group.NumFields())
	for i := range fields {
		fields[i] = group.Field(i)
	}
	return fields
}

// mappingOf returns the name mapping of a field, which is empty if there is none.
func (p place) mappingOf(id int) iceberg.MappedField {
	for _, m := range p.mapping {
		if m.FieldID != nil && *m.FieldID == id {
			return m
		}
	}
	return iceberg.MappedField{}
}

// bindStruct takes each field from the first that there is of: the column with its id,
// its identity partition value, a column without an id that the name mapping gives, its default, and null.
func (b *binder) bindStruct(parent *Node, at place) error {
	fields := fieldsOf(at.node)
	for _, n := range parent.Children {
		i := slices.IndexFunc(fields, func(f schema.Node) bool { return hasID(f) && int(f.FieldID()) == n.Field.ID })
		if _, isPartition := b.identities[n.Field.ID]; i < 0 && !isPartition {
			names := at.mappingOf(n.Field.ID).Names
			i = slices.IndexFunc(fields, func(f schema.Node) bool { return !hasID(f) && slices.Contains(names, f.Name()) })
		}
		var err error
		if i >= 0 {
			err = b.bindChild(n, fields[i], at)
		} else {
			err = b.bindMissing(n, at, parent.rep, parent.Def)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bindChild reads a field that simply repeats, as Protocol Buffers have them, as a list of itself.
func (b *binder) bindChild(n *Node, fileNode schema.Node, parent place) error {
	if _, isList := n.Field.Type.(*iceberg.ListType); isList && fileNode.RepetitionType() == parquet.Repetitions.Repeated {
		defs := append(slices.Clone(parent.defs[:len(parent.defs)-1]), n.Def, n.Def+1)
		return b.bindField(n.Children[0], fileNode, false, place{fileNode, defs, parent.mappingOf(n.Field.ID).Fields})
	}
	return b.bindField(n, fileNode, fileNode.RepetitionType() == parquet.Repetitions.Optional, parent)
}

func (b *binder) bindField(n *Node, fileNode schema.Node, optional bool, parent place) error {
	at := place{fileNode, slices.Clone(parent.defs), parent.mappingOf(n.Field.ID).Fields}
	if optional {
		if n.Field.Required {
			at.defs[len(at.defs)-1] = unset
		}
		at.defs = append(at.defs, n.Def)
	} else {
		at.defs[len(at.defs)-1] = n.Def
	}
	fields := fieldsOf(fileNode)
	mismatch := fmt.Errorf("column %s is not stored as a %s", n.Name, n.Field.Type.Type())

	switch n.Field.Type.(type) {
	case *iceberg.StructType:
		if len(fields) == 0 {
			return mismatch
		}
		return b.bindStruct(n, at)
	case iceberg.VariantType:
		if len(fields) != 2 || slices.ContainsFunc(fields, func(f schema.Node) bool { return f.Name() == "typed_value" }) {
			return fmt.Errorf("variant column %s is shredded, which geoberg cannot read", n.Name)
		}
		if fields[0].Name() != "metadata" {
			slices.Reverse(fields)
		}
		return b.bindInOrder(n, fields, at)
	case *iceberg.ListType, *iceberg.MapType:
		if len(fields) != 1 || fields[0].RepetitionType() != parquet.Repetitions.Repeated {
			return mismatch
		}
		at.defs = append(at.defs, n.Def+1)
		entry, parts := fields[0], fieldsOf(fields[0])
		// Old writers made the repeated node the list's element itself.
		if len(n.Children) == 1 && (len(parts) != 1 || entry.Name() == "array" || strings.HasSuffix(entry.Name(), "_tuple")) {
			return b.bindField(n.Children[0], entry, false, at)
		}
		if len(parts) != len(n.Children) {
			return mismatch
		}
		return b.bindInOrder(n, parts, at)
	}

	column := b.columnOf(fileNode)
	if len(fields) > 0 || column < 0 || b.schema.Column(column).MaxRepetitionLevel() != int16(n.rep) {
		return mismatch
	}
	convert, ok := converterFor(b.schema.Column(column), n.Leaf)
	if !ok {
		return fmt.Errorf("column %s is stored as %s, which cannot be read as %s", n.Name, storedAs(b.schema.Column(column)), n.Field.Type)
	}
	b.sources[n.Leaf.Index] = leafSource{column: column, defs: at.defs, maxRep: n.rep, convert: convert}
	return nil
}

func (b *binder) bindInOrder(n *Node, fields []schema.Node, at place) error {
	for i, field := range fields {
		if err := b.bindChild(n.Children[i], field, at); err != nil {
			return err
		}
	}
	return nil
}

// columnOf returns the file's first leaf at or below a node.
func (b *binder) columnOf(n schema.Node) int {
	for fields := fieldsOf(n); len(fields) > 0; fields = fieldsOf(n) {
		n = fields[0]
	}
	for i := range b.schema.NumColumns() {
		if b.schema.Column(i).SchemaNode() == n {
			return i
		}
	}
	return -1
}

// bindMissing fills in a field that was added after the file was written. def is its level when null.
func (b *binder) bindMissing(n *Node, parent place, rep, def byte) error {
	var constant []byte
	var err error
	identity, isPartition := b.identities[n.Field.ID]
	switch {
	case n.Leaf != nil && identity != nil:
		constant = n.Leaf.appendStored([]byte{}, identity)
	case isPartition || n.Field.InitialDefault == nil:
		if n.Field.Required {
			return fmt.Errorf("required column %s is not in the file and has no default", n.Name)
		}
	case n.Leaf != nil:
		if constant, err = n.Leaf.defaultValue(n.Field.InitialDefault); err != nil {
			return err
		}
	default:
		if fields, ok := n.Field.InitialDefault.(map[string]any); !ok || len(fields) > 0 || isCollection(n.Field.Type) {
			return fmt.Errorf("column %s has a nested default value, which geoberg cannot fill in", n.Name)
		}
		for _, child := range n.Children {
			if err := b.bindMissing(child, parent, rep, n.Def); err != nil {
				return err
			}
		}
		return nil
	}

	source := leafSource{column: -1, missing: true, constant: constant, maxRep: rep, defs: slices.Clone(parent.defs)}
	if constant != nil {
		def = n.Def
	}
	source.defs[len(source.defs)-1] = def
	if len(parent.defs) > 1 {
		if source.column = b.columnOf(parent.node); source.column < 0 {
			return fmt.Errorf("column %s lies in a group that stores no values", n.Name)
		}
		for len(source.defs) <= int(b.schema.Column(source.column).MaxDefinitionLevel()) {
			source.defs = append(source.defs, def)
		}
	}
	for _, leaf := range n.Leaves() {
		b.sources[leaf.Index] = source
	}
	return nil
}
