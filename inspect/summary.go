package inspect

import (
	"cmp"
	"maps"
	"slices"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// A summary describes so many keys, with names of so many bytes in all.
const maxKeys, maxKeyBytes = 10_000, 2 << 20

// place orders what was seen, so that the result does not depend on which worker saw it.
type place struct {
	source string
	offset int64
	// index is that of a property in its feature.
	index int
}

func (p place) compare(other place) int {
	return cmp.Or(cmp.Compare(p.source, other.source), cmp.Compare(p.offset, other.offset), cmp.Compare(p.index, other.index))
}

// column sums up the values of one key, or the features' own ids.
type column struct {
	name string
	// seed keeps the hashes of its values apart from those of other columns.
	seed     uint64
	first    place
	fit      tabledef.Fit
	examples tabledef.Examples
	// identifying counts the values that were hashed as possible ids, and repeats says that two of them are equal.
	identifying int64
	repeats     bool
}

func (c *column) merge(other *column) {
	c.fit.Merge(&other.fit)
	c.identifying, c.repeats = c.identifying+other.identifying, c.repeats || other.repeats
	later := other.examples
	if other.first.compare(c.first) < 0 {
		c.first, c.examples, later = other.first, slices.Clone(other.examples), c.examples
	}
	c.examples.Merge(later)
}

// system sums up the geometries of one SRID.
type system struct {
	srid  int
	count int64
	box   geometry.Box
}

// shapes sums up all of some features but their ids and properties.
type shapes struct {
	features, unusable int64
	problem            string
	problemAt          place
	// types counts geometries by their dimensions and kind.
	types   [4][geometry.GeometryCollection + 1]int64
	systems []system
}

// maxSystems is far above what any real set of sources has.
const maxSystems = 100

// systemOf returns nil once there are too many.
func (s *shapes) systemOf(srid int) *system {
	for i := range s.systems {
		if s.systems[i].srid == srid {
			return &s.systems[i]
		}
	}
	if len(s.systems) == maxSystems {
		return nil
	}
	s.systems = append(s.systems, system{srid: srid, box: geometry.EmptyBox()})
	return &s.systems[len(s.systems)-1]
}

func (s *shapes) merge(other *shapes) {
	if other.unusable > 0 && (s.unusable == 0 || other.problemAt.compare(s.problemAt) < 0) {
		s.problem, s.problemAt = other.problem, other.problemAt
	}
	s.features, s.unusable = s.features+other.features, s.unusable+other.unusable
	for dimensions, kinds := range other.types {
		for kind, count := range kinds {
			s.types[dimensions][kind] += count
		}
	}
	for _, theirs := range other.systems {
		if ours := s.systemOf(theirs.srid); ours != nil {
			ours.count, ours.box = ours.count+theirs.count, ours.box.Union(theirs.box)
		}
	}
}

// summary sums up some features.
type summary struct {
	shapes
	id       column
	columns  map[string]*column
	keyBytes int
	moreKeys bool
}

// addColumn returns the summary's own column of that name, or nil if there is no room for it.
func (s *summary) addColumn(other *column) *column {
	own := s.columns[other.name]
	if own == nil {
		if len(s.columns) == maxKeys || s.keyBytes+len(other.name) > maxKeyBytes {
			s.moreKeys = true
			return nil
		}
		if s.columns == nil {
			s.columns = map[string]*column{}
		}
		own = &column{name: other.name, seed: other.seed, first: other.first}
		s.columns[own.name], s.keyBytes = own, s.keyBytes+len(own.name)
	}
	own.merge(other)
	return own
}

func (s *summary) merge(other *summary) {
	s.shapes.merge(&other.shapes)
	s.id.merge(&other.id)
	s.moreKeys = s.moreKeys || other.moreKeys
	for _, c := range other.list() {
		s.addColumn(c)
	}
}

// list has the columns in the order in which they first came.
func (s *summary) list() []*column {
	return slices.SortedFunc(maps.Values(s.columns), func(a, b *column) int { return a.first.compare(b.first) })
}
