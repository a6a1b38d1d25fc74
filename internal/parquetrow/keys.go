package parquetrow

import (
	"bytes"
	"iter"
)

// Get returns the value of a key, or false if it is null or the row lacks it.
func (m *StringMap) Get(row Row, key string) ([]byte, bool) {
	start, end := m.Key.cellSpan(row)
	entry, at := 0, start+4+2*sizeAt(row, start)
	for ; at < end; entry++ {
		size := sizeAt(row, at)
		if at += 4 + size; size == len(key) && string(row[at-size:at]) == key {
			return m.valueOf(row, entry)
		}
	}
	return nil, false
}

func (m *StringMap) valueOf(row Row, entry int) ([]byte, bool) {
	start, _ := m.Value.cellSpan(row)
	levels := sizeAt(row, start)
	defs, at := start+4+levels, start+4+2*levels
	if entry >= levels || row[defs+entry] != m.Value.maxDef {
		return nil, false
	}
	for _, def := range row[defs : defs+entry] {
		if def == m.Value.maxDef {
			at += 4 + sizeAt(row, at)
		}
	}
	return row[at+4 : at+4+sizeAt(row, at)], true
}

// Keys yields every key of some rows at least once. It passes over a row that has the keys of the one before.
func (m *StringMap) Keys(rows []Row) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var last []byte
		for _, row := range rows {
			_, _, keys := splitRepeated(m.Key.cell(row))
			if bytes.Equal(keys, last) {
				continue
			}
			for last = keys; len(keys) > 0; {
				var key []byte
				if key, keys = cutPlain(keys, 0); !yield(key) {
					return
				}
			}
		}
	}
}
