package datafile

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
)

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
	file    *manifest.File
	schema  *schema.Schema
	sources []leafSource
	// identities are the file's identity partition values, by source field. Nil is null.
	identities map[int][]byte
}

// place is a node of the file, with the map from its definition levels to the table's.
type place struct {
	node    schema.Node
	defs    []byte
	mapping []iceberg.MappedField
}

func bind(tbl *lake.Table, file *manifest.File, shape *Shape, fileSchema *schema.Schema) ([]leafSource, error) {
	b := binder{file: file, schema: fileSchema, sources: make([]leafSource, len(shape.Leaves)), identities: map[int][]byte{}}
	if spec := tbl.Metadata().PartitionSpecByID(file.SpecID); spec != nil && len(file.Partition) == spec.NumFields() {
		for i, field := range spec.Fields() {
			if _, ok := field.Transform.(iceberg.IdentityTransform); ok {
				b.identities[field.SourceID()] = file.Partition[i]
			}
		}
	}
	root := place{node: fileSchema.Root(), defs: []byte{0}}
	if lacksID(root.node) {
		const key = "schema.name-mapping.default"
		err := json.Unmarshal([]byte(tbl.Metadata().Properties()[key]), &root.mapping)
		if err != nil && !slices.ContainsFunc(fieldsOf(root.node), hasID) {
			return nil, fmt.Errorf("%s has no field ids, and the table has no valid %s property to supply them; set it", file.Path, key)
		}
	}
	if err := b.bindStruct(shape.root, root); err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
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
func (b *binder) bindStruct(parent *node, at place) error {
	fields := fieldsOf(at.node)
	for _, n := range parent.children {
		i := slices.IndexFunc(fields, func(f schema.Node) bool { return hasID(f) && int(f.FieldID()) == n.field.ID })
		if _, isPartition := b.identities[n.field.ID]; i < 0 && !isPartition {
			names := at.mappingOf(n.field.ID).Names
			i = slices.IndexFunc(fields, func(f schema.Node) bool { return !hasID(f) && slices.Contains(names, f.Name()) })
		}
		var err error
		if i >= 0 {
			err = b.bindChild(n, fields[i], at)
		} else {
			err = b.bindMissing(n, at, parent.rep, parent.def)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// bindChild reads a field that simply repeats, as Protocol Buffers have them, as a list of itself.
func (b *binder) bindChild(n *node, fileNode schema.Node, parent place) error {
	if _, isList := n.field.Type.(*iceberg.ListType); isList && fileNode.RepetitionType() == parquet.Repetitions.Repeated {
		defs := append(slices.Clone(parent.defs[:len(parent.defs)-1]), n.def, n.def+1)
		return b.bindField(n.children[0], fileNode, false, place{fileNode, defs, parent.mappingOf(n.field.ID).Fields})
	}
	return b.bindField(n, fileNode, fileNode.RepetitionType() == parquet.Repetitions.Optional, parent)
}

func (b *binder) bindField(n *node, fileNode schema.Node, optional bool, parent place) error {
	at := place{fileNode, slices.Clone(parent.defs), parent.mappingOf(n.field.ID).Fields}
	if optional {
		if n.field.Required {
			at.defs[len(at.defs)-1] = unset
		}
		at.defs = append(at.defs, n.def)
	} else {
		at.defs[len(at.defs)-1] = n.def
	}
	fields := fieldsOf(fileNode)
	mismatch := fmt.Errorf("column %s is not stored as a %s", n.name, n.field.Type.Type())

	switch n.field.Type.(type) {
	case *iceberg.StructType:
		if len(fields) == 0 {
			return mismatch
		}
		return b.bindStruct(n, at)
	case iceberg.VariantType:
		if len(fields) != 2 || slices.ContainsFunc(fields, func(f schema.Node) bool { return f.Name() == "typed_value" }) {
			return fmt.Errorf("variant column %s is shredded, which geoberg cannot read", n.name)
		}
		if fields[0].Name() != "metadata" {
			slices.Reverse(fields)
		}
		return b.bindInOrder(n, fields, at)
	case *iceberg.ListType, *iceberg.MapType:
		if len(fields) != 1 || fields[0].RepetitionType() != parquet.Repetitions.Repeated {
			return mismatch
		}
		at.defs = append(at.defs, n.def+1)
		entry, parts := fields[0], fieldsOf(fields[0])
		// Old writers made the repeated node the list's element itself.
		if len(n.children) == 1 && (len(parts) != 1 || entry.Name() == "array" || strings.HasSuffix(entry.Name(), "_tuple")) {
			return b.bindField(n.children[0], entry, false, at)
		}
		if len(parts) != len(n.children) {
			return mismatch
		}
		return b.bindInOrder(n, parts, at)
	}

	column := b.columnOf(fileNode)
	if len(fields) > 0 || column < 0 || b.schema.Column(column).MaxRepetitionLevel() != int16(n.rep) {
		return mismatch
	}
	convert, ok := converterFor(b.schema.Column(column), n.leaf)
	if !ok {
		return fmt.Errorf("column %s is stored as %s, which cannot be read as %s", n.name, storedAs(b.schema.Column(column)), n.field.Type)
	}
	b.sources[n.leaf.index] = leafSource{column: column, defs: at.defs, maxRep: n.rep, convert: convert}
	return nil
}

func (b *binder) bindInOrder(n *node, fields []schema.Node, at place) error {
	for i, field := range fields {
		if err := b.bindChild(n.children[i], field, at); err != nil {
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
func (b *binder) bindMissing(n *node, parent place, rep, def byte) error {
	var constant []byte
	var err error
	identity, isPartition := b.identities[n.field.ID]
	switch {
	case n.leaf != nil && identity != nil:
		constant = n.leaf.appendStored([]byte{}, identity)
	case isPartition || n.field.InitialDefault == nil:
		if n.field.Required {
			return fmt.Errorf("required column %s is not in the file and has no default", n.name)
		}
	case n.leaf != nil:
		if constant, err = n.leaf.defaultValue(n.field.InitialDefault); err != nil {
			return err
		}
	default:
		if fields, ok := n.field.InitialDefault.(map[string]any); !ok || len(fields) > 0 || isCollection(n.field.Type) {
			return fmt.Errorf("column %s has a nested default value, which geoberg cannot fill in", n.name)
		}
		for _, child := range n.children {
			if err := b.bindMissing(child, parent, rep, n.def); err != nil {
				return err
			}
		}
		return nil
	}

	source := leafSource{column: -1, missing: true, constant: constant, maxRep: rep, defs: slices.Clone(parent.defs)}
	if constant != nil {
		def = n.def
	}
	source.defs[len(source.defs)-1] = def
	if len(parent.defs) > 1 {
		if source.column = b.columnOf(parent.node); source.column < 0 {
			return fmt.Errorf("column %s lies in a group that stores no values", n.name)
		}
		for len(source.defs) <= int(b.schema.Column(source.column).MaxDefinitionLevel()) {
			source.defs = append(source.defs, def)
		}
	}
	for _, leaf := range n.leaves() {
		b.sources[leaf.index] = source
	}
	return nil
}
