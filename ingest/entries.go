package ingest

import (
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// mapEntries gathers the properties that go to a row's map. Most features have the keys
// of the one before, so what follows from the keys is worked out only when they change.
type mapEntries struct {
	// The first count of entries and keys are the current feature's. The rest are left from earlier ones.
	entries []parquetrow.Entry
	keys    []mapKey
	count   int
	// settled is the count for which the builder has the keys, and unquoted lists those whose values are no strings.
	// It is 0 once a key differs.
	settled  int
	unquoted []byte
	// takesAll says that the last feature's properties all went to the map, and nowhere else.
	takesAll bool
}

type mapKey struct {
	key      *feature.Key
	unquoted bool
}

func keyOf(p *feature.Property) mapKey { return mapKey{p.Key, p.Kind >= feature.Number} }

// repeat adds the properties of a feature that is like the last in its keys, or else returns false.
func (e *mapEntries) repeat(properties []feature.Property) bool {
	if !e.takesAll || len(properties) != e.settled {
		return false
	}
	keys, entries := e.keys[:len(properties)], e.entries[:len(properties)]
	for i := range properties {
		p := &properties[i]
		if keys[i] != keyOf(p) {
			return false
		}
		entries[i].Value, entries[i].Null = p.Text, p.Kind == feature.Null
	}
	e.count = len(properties)
	return true
}

func (e *mapEntries) add(p *feature.Property) {
	i, key := e.count, keyOf(p)
	if i == len(e.keys) {
		e.keys, e.entries = append(e.keys, mapKey{}), append(e.entries, parquetrow.Entry{})
	}
	entry := &e.entries[i]
	if e.keys[i] != key {
		e.keys[i], entry.Key, e.settled = key, p.Key.Name, 0
	}
	entry.Value, entry.Null, e.count = p.Text, p.Kind == feature.Null, i+1
}

// setMap gives the row its map, and notes the keys.
func (m *rowMaker) setMap() {
	e := &m.entries
	entries := e.entries[:e.count]
	if e.count > 0 && e.count == e.settled {
		m.builder.SetMapAgain(m.target.properties, entries)
	} else {
		m.builder.SetMap(m.target.properties, entries)
		e.settled, e.unquoted = e.count, e.unquoted[:0]
		for i, key := range e.keys[:e.count] {
			use := m.useOf(key.key)
			if key.unquoted {
				e.unquoted = append(append(e.unquoted, use.quoted...), ',')
			}
			if use.notedIn != m.chunks {
				use.notedIn, m.keys = m.chunks, append(m.keys, entries[i].Key)
			}
		}
	}
	m.extra.Unquoted = append(m.extra.Unquoted, e.unquoted...)
}
