package parquetrow

import (
	"bytes"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"
)

func TestAShortValueLeavesNothingInTheAbsentListAfterIt(t *testing.T) {
	text := iceberg.StringType{}
	shape, err := NewShape(iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "name", Type: text},
		iceberg.NestedField{ID: 2, Name: "tags", Type: &iceberg.ListType{ElementID: 3, Element: text}},
	), false)
	require.NoError(t, err)
	names := columnReader{leaf: shape.Leaves[0]}
	var want []Row
	for size := range 2 * shortBytes {
		name, builder := bytes.Repeat([]byte{0xff}, size), shape.NewBuilder()
		builder.SetBytes(names.leaf, name)
		want, names.defs, names.values = append(want, builder.Draft()), append(names.defs, names.leaf.maxDef), AppendByteArray(names.values, name)
	}
	got := make([]Row, len(want))
	new(rowAssembler).assemble(got, shape, []columnReader{names, {leaf: shape.Leaves[1], blank: true}})
	require.Equal(t, want, got)
}
