package parquetrow

import (
	"bytes"
	"slices"

	"github.com/apache/iceberg-go"
)

// StringMap is a top-level map<string, string> column.
type StringMap struct {
	Key, Value *Leaf
}

// Entry is one entry of a StringMap.
type Entry struct {
	Key, Value []byte
	Null       bool
}

// StringMap returns the map column of this name, or nil.
func (s *Shape) StringMap(name string) *StringMap {
	n := s.column(name)
	if n == nil {
		return nil
	}
	text := iceberg.StringType{}
	if t, ok := n.Field.Type.(*iceberg.MapType); !ok || !t.KeyType.Equals(text) || !t.ValueType.Equals(text) {
		return nil
	}
	return &StringMap{n.Children[0].Leaf, n.Children[1].Leaf}
}

// Append adds the row's entries to dst. They point into the row.
func (m *StringMap) Append(dst []Entry, row Row) []Entry {
	start := len(dst)
	dst = m.appendKeys(dst, m.Key.cell(row))
	m.setValues(dst[start:], row)
	return dst
}

func (m *StringMap) appendKeys(dst []Entry, cell []byte) []Entry {
	_, defs, keys := splitRepeated(cell)
	if defs[0] != m.Key.maxDef {
		return dst
	}
	start := len(dst)
	dst = slices.Grow(dst, len(defs))[:start+len(defs)]
	for i := range defs {
		dst[start+i].Key, keys = cutPlain(keys, 0)
	}
	return dst
}

func (m *StringMap) setValues(entries []Entry, row Row) {
	_, defs, values := splitRepeated(m.Value.cell(row))
	present := m.Value.maxDef
	for i := range entries {
		entry := &entries[i]
		if entry.Null = i >= len(defs) || defs[i] != present; entry.Null {
			entry.Value = nil
		} else {
			entry.Value, values = cutPlain(values, 0)
		}
	}
}

// MapReader reads one map of successive rows, which mostly have the same keys.
type MapReader struct {
	keys    []byte
	entries []Entry
}

// Read returns entries that last until the next call, and whether their keys are those of the last.
func (r *MapReader) Read(m *StringMap, row Row) (_ []Entry, sameKeys bool) {
	keys := m.Key.cell(row)
	if sameKeys = bytes.Equal(keys, r.keys); !sameKeys {
		r.keys = append(r.keys[:0], keys...)
		r.entries = m.appendKeys(r.entries[:0], r.keys)
	}
	m.setValues(r.entries, row)
	return r.entries, sameKeys
}
