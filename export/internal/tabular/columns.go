package tabular

import (
	"cmp"
	"math"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/fault"
)

// slot is a property while features are gathered.
type slot struct {
	number int
	name   string
	// declared is the type of the table's column, or nil for a key of the map.
	declared iceberg.Type
	// column is its place among the sheet's columns, once they are settled.
	column int
}

// The id has the first slot, and the table's columns have the next.
const idSlot, firstFieldSlot = 0, 1

type slotTable struct {
	mu     sync.Mutex
	all    []*slot
	byName map[string]*slot
}

func (t *slotTable) nameOf(number int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.all[number].name
}

// column is one of the output's, other than those of the geometry.
type column struct {
	name string
	typ  iceberg.Type
}

// declareSlots makes those that the output has whatever its rows.
func (s *Sheet) declareSlots() error {
	s.slots.all, s.slots.byName = []*slot{{name: "id"}}, map[string]*slot{}
	for _, field := range s.mapping.Fields() {
		slot, err := s.slotNamed(field.Name)
		if err != nil {
			return err
		}
		slot.declared = cmp.Or(field.Type, textType)
	}
	for _, name := range s.opts.Columns {
		if !s.mapping.HasColumn(name) {
			if _, err := s.slotNamed(name); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *Sheet) slotNamed(name string) (*slot, error) {
	t := &s.slots
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.byName[name] == nil {
		if len(t.byName) == s.format.maxColumns {
			return nil, fault.Errorf(fault.Usage, "the features have more than %d different properties, which is the limit of this format; "+
				"choose some with --columns, or export GeoJSON", s.format.maxColumns)
		}
		t.byName[name] = &slot{number: len(t.all), name: name}
		t.all = append(t.all, t.byName[name])
	}
	return t.byName[name], nil
}

// settleColumns gives each slot a type, a name and a place. The order is that of --columns,
// or else the table's columns and then the map's keys as the features have them.
func (s *Sheet) settleColumns() {
	seen := make([]usage, len(s.slots.all))
	for i, slot := range s.slots.all {
		seen[i] = usage{slot: slot, place: math.MaxInt}
	}
	for _, in := range s.inputs {
		seen[idSlot].kinds |= in.id.kinds
		for _, u := range in.byKey {
			seen[u.number].kinds, seen[u.number].place = seen[u.number].kinds|u.kinds, min(seen[u.number].place, u.place)
		}
	}
	id, properties := seen[idSlot], seen[firstFieldSlot:]
	for i := range properties {
		if u := &properties[i]; len(s.opts.Columns) > 0 {
			u.place = slices.Index(s.opts.Columns, u.name)
		} else if u.declared != nil {
			u.place = math.MinInt + u.number
		}
	}
	slices.SortFunc(properties, func(a, b usage) int { return cmp.Or(cmp.Compare(a.place, b.place), cmp.Compare(a.name, b.name)) })
	names := s.nameProperties(properties)
	if id.kinds != 0 || s.result.Rows == 0 && s.mapping.ID != nil {
		s.columns = append(s.columns, column{s.names.claim("id", s.mapping.ID.Name), id.kinds.narrowest()})
	}
	for i, u := range properties {
		typ := u.declared
		if typ == nil || u.kinds&textKind != 0 {
			typ = u.kinds.narrowest()
		}
		u.column, s.columns = len(s.columns), append(s.columns, column{names[i], typ})
	}
}

// nameProperties lets every property that can keep its name do so, before the others get new ones.
func (s *Sheet) nameProperties(properties []usage) []string {
	s.names = &nameSet{anyCase: s.format.anyCase, maxBytes: cmp.Or(s.format.maxName, math.MaxInt), taken: map[string]bool{}}
	s.names.take(s.format.reserved)
	names := make([]string, len(properties))
	for i, u := range properties {
		if s.format.columnName(u.name) == u.name && s.names.take(u.name) {
			names[i] = u.name
		}
	}
	for i, u := range properties {
		if names[i] != "" {
			continue
		}
		if names[i] = s.names.claim(s.format.columnName(u.name)); s.result.ColumnsRenamed == nil {
			s.result.ColumnsRenamed = map[string]string{}
		}
		s.result.ColumnsRenamed[u.name] = names[i]
	}
	return names
}
