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
	cell := m.Value.cell(row)
	n, present := int(le.Uint32(cell)), m.Value.maxDef
	defs, at := cell[4+n:4+2*n], 4+2*n
	for i := range entries {
		entry := &entries[i]
		if entry.Null = i >= len(defs) || defs[i] != present; entry.Null {
			entry.Value = nil
		} else {
			end := at + 4 + sizeAt(cell, at)
			entry.Value, at = cell[at+4:end], end
		}
	}
}

// MapReader reads one map of successive rows, among which few lists of keys differ. It keeps a T for each list.
type MapReader[T any] struct {
	lists Memo[keyList[T]]
	last  *keyList[T]
}

type keyList[T any] struct {
	entries []Entry
	about   T
}

// Read returns entries that last until the next call, and the T of their keys. That is zero unless known.
func (r *MapReader[T]) Read(m *StringMap, row Row) (_ []Entry, about *T, known bool) {
	keys := m.Key.cell(row)
	list, known := r.lists.Of(keys)
	if !known {
		list.entries = m.appendKeys(nil, bytes.Clone(keys))
	}
	if list != r.last && r.last != nil {
		for i := range r.last.entries {
			r.last.entries[i].Value = nil // It would keep its row's buffer alive.
		}
	}
	r.last = list
	m.setValues(list.entries, row)
	return list.entries, &list.about, known
}
