package tabledef

import (
	"bytes"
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

	// extras has the values of geojson_extra seen lately, since few differ.
	extras   map[string]*digestedExtra
	last     *digestedExtra
	lastText []byte
	checker  geojson.Checker
	entries  parquetrow.MapReader
	// seeds are the hashes of the last row's keys.
	seeds []uint64
	parts []byte
	json  jsontext.Value
}

type digestedExtra struct {
	// parsed is nil where nothing says which values of the map are JSON.
	parsed *geojson.ParsedExtra
	hash   uint64
}

// NewDigester returns a digester of all content but some leaves.
func NewDigester(dataset *datafile.Dataset, ignore ...*parquetrow.Leaf) *Digester {
	d := &Digester{properties: dataset.StringMap(Properties), extra: ExtraLeaf(dataset), extras: map[string]*digestedExtra{}}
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
		if d.last == nil || !bytes.Equal(text, d.lastText) {
			d.last, d.lastText = d.digestExtra(text), append(d.lastText[:0], text...)
		}
		extra = d.last
	}
	sum := extra.hash
	if d.properties != nil {
		sum += d.sumEntries(row, extra)
	}
	d.parts = binary.LittleEndian.AppendUint64(d.parts, sum)
	return xxh3.Hash128(d.parts)
}

func (d *Digester) sumEntries(row parquetrow.Row, extra *digestedExtra) (sum uint64) {
	entries, sameKeys := d.entries.Read(d.properties, row)
	if !sameKeys {
		d.seeds = d.seeds[:0]
		for i := range entries {
			d.seeds = append(d.seeds, xxh3.Hash(entries[i].Key))
		}
	}
	for i, seed := range d.seeds {
		entry := &entries[i]
		value := entry.Value
		if entry.Null {
			seed++
		} else if len(value) > 0 && (value[0] == '{' || value[0] == '[') && (extra.parsed == nil || extra.parsed.IsUnquoted(entry.Key)) {
			value = d.inOrder(value)
		}
		sum += xxh3.HashSeed(value, seed)
	}
	return sum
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

func (d *Digester) digestExtra(text []byte) *digestedExtra {
	const mostExtras, longestExtra = 4096, 2048
	if known := d.extras[string(text)]; known != nil {
		return known
	}
	extra := &digestedExtra{hash: xxh3.Hash(text)}
	if parsed, err := d.checker.ParseExtra(text); err == nil {
		extra.parsed, extra.hash = parsed, xxh3.Hash(d.inOrder(parsed.AppendTo(nil)))
		for _, key := range parsed.UnquotedKeys {
			extra.hash += xxh3.HashString(key)
		}
	}
	if len(d.extras) == mostExtras {
		clear(d.extras)
	}
	if len(text) <= longestExtra {
		d.extras[string(text)] = extra
	}
	return extra
}
