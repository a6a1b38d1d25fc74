package tabledef

import (
	"bytes"
	"encoding/binary"
	"encoding/json/jsontext"
	"math"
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
	entries parquetrow.MapReader[digestedKeys]
	checker geojson.Checker
	parts   []byte
	json    jsontext.Value
}

// digestedKeys stands for the keys of a map, whatever their order.
type digestedKeys struct {
	// sorted has the indexes of the entries, in the order of their keys.
	sorted []int
	hash   uint64
}

type digestedExtra struct {
	// parsed is nil where nothing says which values of the map are JSON.
	parsed *geojson.ParsedExtra
	hash   uint64
}

// NewDigester returns a digester of all content but some leaves.
func NewDigester(dataset *datafile.Dataset, ignore ...*parquetrow.Leaf) *Digester {
	d := &Digester{properties: dataset.StringMap(Properties), extra: ExtraLeaf(dataset)}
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
	d.parts = parquetrow.AppendToDigest(d.parts[:0], row, d.plain)
	extra := &noExtra
	if d.extra != nil {
		text, _ := d.extra.Bytes(row)
		var known bool
		if extra, known = d.extras.Of(text); !known {
			*extra = d.digestExtra(text)
		}
	}
	parts := binary.LittleEndian.AppendUint64(d.parts, extra.hash)
	if d.properties != nil {
		parts = d.appendEntries(parts, row, extra)
	}
	d.parts = parts
	return xxh3.Hash128(parts)
}

func (d *Digester) appendEntries(parts []byte, row parquetrow.Row, extra *digestedExtra) []byte {
	entries, keys, known := d.entries.Read(d.properties, row)
	if !known {
		for i := range entries {
			keys.sorted, keys.hash = append(keys.sorted, i), keys.hash+xxh3.Hash(entries[i].Key)
		}
		slices.SortStableFunc(keys.sorted, func(a, b int) int { return bytes.Compare(entries[a].Key, entries[b].Key) })
	}
	parts = binary.LittleEndian.AppendUint64(parts, keys.hash)
	for _, i := range keys.sorted {
		entry := &entries[i]
		value := entry.Value
		if entry.Null {
			parts = binary.LittleEndian.AppendUint32(parts, math.MaxUint32) // No value has this length.
			continue
		}
		if len(value) > 0 && (value[0] == '{' || value[0] == '[') && (extra.parsed == nil || extra.parsed.IsUnquoted(entry.Key)) {
			value = d.inOrder(value)
		}
		parts = parquetrow.AppendValueToDigest(parts, value)
	}
	return parts
}

var noExtra digestedExtra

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
