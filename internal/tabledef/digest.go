package tabledef

import (
	"encoding/binary"
	"encoding/json/jsontext"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// Digester hashes the content of rows. The order of properties and of JSON members does not count, nor
// does what follows from the geometry or describes the load: the box, the time, the date and the source.
// It serves one goroutine.
type Digester struct {
	plain      []*parquetrow.Leaf
	properties *parquetrow.StringMap
	extra      *parquetrow.Leaf

	extras  parquetrow.Memo[digestedExtra]
	entries parquetrow.MapDigester
	// current is the geojson_extra of the row in hand.
	current *digestedExtra
	checker geojson.Checker
	parts   []byte
	json    jsontext.Value
}

type digestedExtra struct {
	// parsed is nil where nothing says which values of the map are JSON.
	parsed *geojson.ParsedExtra
	hash   uint64
}

// NewDigester returns a digester of all content but some leaves. Those whose digests are compared must share their orders.
func NewDigester(dataset *datafile.Dataset, orders *parquetrow.KeyOrders, ignore ...*parquetrow.Leaf) *Digester {
	d := &Digester{properties: dataset.StringMap(Properties), extra: ExtraLeaf(dataset)}
	d.entries, d.current = parquetrow.MapDigester{Map: d.properties, Orders: orders, Respell: d.respell}, &digestedExtra{}
	ignore = slices.Concat(ignore, dataset.BoxLeaves(), d.unordered(),
		[]*parquetrow.Leaf{dataset.LeafNamed(IngestionTime), dataset.LeafNamed(PartitionDate), SourceLeaf(dataset)})
	d.plain = slices.DeleteFunc(slices.Clone(dataset.Leaves), func(l *parquetrow.Leaf) bool {
		return slices.Contains(ignore, l) || iceberg.IsMetadataColumn(l.ID)
	})
	return d
}

// Also makes a leaf count that would not.
func (d *Digester) Also(leaf *parquetrow.Leaf) { d.plain = append(d.plain, leaf) }

// Leaves are those that a row must be read with.
func (d *Digester) Leaves() []*parquetrow.Leaf { return slices.Concat(d.plain, d.unordered()) }

func (d *Digester) unordered() (leaves []*parquetrow.Leaf) {
	if d.properties != nil {
		leaves = append(leaves, d.properties.Key, d.properties.Value)
	}
	if d.extra != nil {
		leaves = append(leaves, d.extra)
	}
	return leaves
}

// Of is the same for a row as built and as read back.
func (d *Digester) Of(row parquetrow.Row) xxh3.Uint128 {
	parts := parquetrow.AppendToDigest(d.parts[:0], row, d.plain)
	if d.extra != nil {
		text, _ := d.extra.Bytes(row)
		var known bool
		if d.current, known = d.extras.Of(text); !known {
			*d.current = d.digestExtra(text)
		}
		parts = binary.LittleEndian.AppendUint64(parts, d.current.hash)
	}
	if d.properties != nil {
		parts = d.entries.Append(parts, row)
	}
	d.parts = parts
	return xxh3.Hash128(parts)
}

// respell leaves a string alone, however much it looks like JSON.
func (d *Digester) respell(key, value []byte) []byte {
	if parsed := d.current.parsed; parsed != nil && !parsed.IsUnquoted(key) {
		return value
	}
	return d.inOrder(value)
}

// inOrder sorts the members of JSON objects, at any depth. What is no JSON stays as it is.
func (d *Digester) inOrder(text []byte) []byte {
	d.json = append(d.json[:0], text...)
	if d.json.Format(jsontext.ReorderRawObjects(true)) != nil {
		return text
	}
	return d.json
}

func (d *Digester) digestExtra(text []byte) digestedExtra {
	parsed, err := d.checker.ParseExtra(text)
	if err != nil {
		return digestedExtra{hash: xxh3.Hash(text)}
	}
	hash := xxh3.Hash(d.inOrder(parsed.AppendTo(nil)))
	for _, key := range parsed.UnquotedKeys {
		hash += xxh3.HashString(key)
	}
	return digestedExtra{parsed, hash}
}
