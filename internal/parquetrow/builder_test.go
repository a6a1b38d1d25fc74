package parquetrow

import (
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func builderShape(t *testing.T) *Shape {
	t.Helper()
	text := iceberg.StringType{}
	shape, err := NewShape(iceberg.NewSchema(0,
		iceberg.NestedField{ID: 1, Name: "id", Type: text, Required: true},
		iceberg.NestedField{ID: 2, Name: "tags", Type: &iceberg.MapType{KeyID: 10, KeyType: text, ValueID: 11, ValueType: text}},
		iceberg.NestedField{ID: 3, Name: "at", Type: &iceberg.StructType{FieldList: []iceberg.NestedField{
			{ID: 12, Name: "x", Type: iceberg.Float32Type{}}, {ID: 13, Name: "note", Type: text},
		}}},
		iceberg.NestedField{ID: 4, Name: "price", Type: iceberg.DecimalTypeOf(20, 2), WriteDefault: "-1.50"},
		iceberg.NestedField{ID: 5, Name: "since", Type: iceberg.DateType{}, WriteDefault: "2027-01-02"},
	), false)
	require.NoError(t, err)
	return shape
}

func TestBuilderRoundTrip(t *testing.T) {
	shape := builderShape(t)
	b, tags := shape.NewBuilder(), shape.StringMap("tags")
	_, err := b.AppendTo(nil)
	require.EqualError(t, err, "required column id has no value")

	entries := []Entry{{Key: []byte("a"), Value: []byte("1")}, {Key: []byte("b"), Null: true}, {Key: []byte("c"), Value: []byte{}}}
	b.SetBytes(shape.Leaf(1), []byte("pump"))
	b.SetMap(tags, entries)
	b.SetFloat(shape.LeafNamed("at.x"), 1.5)
	row, err := b.AppendTo(nil)
	require.NoError(t, err)
	assert.Equal(t, entries, tags.Append(nil, row))
	assert.Equal(t, []Pair{{"x", iceberg.Float32Literal(1.5)}, {"note", nil}}, shape.Value("at", row))
	assert.Equal(t, Pair{iceberg.StringLiteral("b"), nil}, shape.Value("tags", row).([]Pair)[1])
	assert.Equal(t, "-1.50", shape.Leaf(4).Literal(row).String())
	assert.Equal(t, iceberg.DateLiteral(20820), shape.Leaf(5).Literal(row))

	b.Reset()
	b.SetBytes(shape.Leaf(1), []byte("bare"))
	bare, err := b.AppendTo(nil)
	require.NoError(t, err)
	assert.Nil(t, shape.Value("tags", bare))
	assert.Nil(t, shape.Value("at", bare))

	b.Load(row)
	b.SetMap(tags, nil)
	edited, err := b.AppendTo(nil)
	require.NoError(t, err)
	assert.Equal(t, []Pair{}, shape.Value("tags", edited))
	assert.Equal(t, iceberg.StringLiteral("pump"), shape.Value("id", edited))
}
