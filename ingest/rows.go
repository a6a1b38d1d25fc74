package ingest

import (
	"bytes"
	"fmt"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/spillsort"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// keyUse is what a batch has worked out about a property's name.
type keyUse struct {
	// quoted is the name as JSON.
	quoted       []byte
	column       *tabledef.Column
	isID, isDate bool
	// namesID marks the id column's own name. Such a property gives the id if there is no map to take it.
	namesID      bool
	keepsMisfits bool
	// notedIn is the last chunk that noted the key as going to the map.
	notedIn int
}

func (m *rowMaker) useOf(key *feature.Key) *keyUse {
	if use, ok := key.Memo.(*keyUse); ok {
		return use
	}
	name := string(key.Name)
	use := &keyUse{
		quoted: geojson.AppendString(nil, key.Name),
		column: m.target.promoted[name],
		isID:   name != "" && name == m.opts.IDProperty,
		isDate: name != "" && name == m.opts.PartitionDateProperty,
	}
	use.keepsMisfits = use.column != nil && tabledef.KeepsMisfits(m.target.Dataset, use.column.Leaf)
	use.namesID = m.target.id != nil && name == m.target.ID.Name && m.opts.IDProperty == ""
	key.Memo = use
	return use
}

// build appends a feature's row to m.rows, or says why it cannot be stored.
func (m *rowMaker) build(f *feature.Feature, srid int) (problem string) {
	t, b := m.target, m.builder
	b.Reset()
	for _, c := range t.constants {
		b.SetInt(c.leaf, c.value)
	}
	if t.source != nil {
		b.SetBytes(t.source, m.pass.sourceName)
	}
	if err := t.SetGeometry(b, f.WKB, f.Box, srid); err != nil {
		return err.Error()
	}
	if m.extra.Reset(f); f == &m.moved {
		m.checker.RenewBBoxes(&m.extra)
	}
	idProperty, problem := m.setProperties(f)
	if problem == "" {
		problem = m.setID(f, idProperty)
	}
	if problem != "" {
		return problem
	}
	if t.extra != nil {
		if m.extraText = m.extra.AppendTo(m.extraText[:0]); len(m.extraText) > 0 {
			b.SetBytes(t.extra, m.extraText)
		}
	}
	start := len(m.rows)
	rows, err := b.AppendTo(m.rows)
	if err != nil {
		return err.Error()
	}
	if len(rows)-start > spillsort.MaxRowSize {
		return "its row is larger than the limit of 1 GiB; split it"
	}
	if m.sieve != nil && !m.sieve.scope.Matches(rows[start:]) {
		return fmt.Sprintf("it lies outside the extract's scope, %.200s", m.opts.Scope())
	}
	m.rows = rows
	return ""
}

func (m *rowMaker) setProperties(f *feature.Feature) (id feature.Value, problem string) {
	t := m.target
	var date []byte
	if !m.entries.repeat(f.Properties) {
		if id, date, problem = m.sortProperties(f); problem != "" {
			return id, problem
		}
	}
	if t.properties != nil {
		m.setMap()
	}
	if name := m.opts.PartitionDateProperty; name != "" && m.opts.PartitionDate == "" {
		day, problem := t.dayOfProperty(name, date)
		if problem != "" {
			return id, problem
		}
		m.builder.SetInt(t.date, day)
	}
	return id, ""
}

// sortProperties gives each property to its column or to the map's entries, and finds those of the id and the date.
func (m *rowMaker) sortProperties(f *feature.Feature) (id feature.Value, date []byte, problem string) {
	hasMap := m.target.properties != nil
	m.entries.count, m.entries.takesAll = 0, hasMap
	for i := range f.Properties {
		p := &f.Properties[i]
		use := m.useOf(p.Key)
		if use.isID {
			id, m.entries.takesAll = p.Value, false
		}
		if use.isDate {
			date, m.entries.takesAll = p.Text, false
		}
		if use.column != nil {
			m.entries.takesAll = false
			if err := m.promote(use, p); err == nil {
				continue
			} else if !use.keepsMisfits {
				return id, date, err.Error()
			}
		}
		switch {
		case hasMap:
			m.entries.add(p)
		case use.namesID && p.CanIdentify() && (f.ID.Kind == feature.Absent || bytes.Equal(f.ID.Text, p.Text)):
			id = p.Value
		case p.Kind != feature.Null && !use.isID && !use.isDate:
			return id, date, fmt.Sprintf("the table has neither a column for property %.60q nor a properties map; add one", p.Key.Name)
		}
	}
	return id, date, ""
}

func (m *rowMaker) promote(use *keyUse, p *feature.Property) (err error) {
	column, exact := use.column, false
	if p.Kind == feature.Null {
		m.builder.SetNull(column.Leaf)
	} else if exact, err = column.SetValue(m.builder, p.Value); err != nil {
		return err
	}
	if !exact || column.Quoted != p.IsText() {
		m.extra.KeepSource(use.quoted, p.Value)
	}
	return nil
}

// note counts what is odd about a stored feature.
func (m *rowMaker) note(f *feature.Feature, srid int) {
	add := func(counter *int64, happened bool) {
		if happened {
			*counter++
		}
	}
	notes := &m.tally.notes
	add(&notes.RingsClosed, f.Repairs&feature.RingClosed != 0)
	add(&notes.ZFilled, f.Repairs&feature.ZFilled != 0)
	add(&notes.QuotedNumbers, f.Repairs&feature.QuotedNumber != 0)
	add(&notes.NullOrdinates, f.Repairs&feature.NullOrdinate != 0)
	add(&notes.StaleBBoxes, f.StaleBBox)
	add(&notes.MembersDropped, m.target.extra == nil && len(m.extra.Members)+len(f.GeometryMembers) > 0)
	// World data sets overshoot 180 by rounding.
	const edge = 180 + 1e-6
	add(&notes.Beyond180, (f.Box.MaxX > edge || f.Box.MinX < -edge) && geometry.InDegrees(srid))
}
