package rowfeature

import (
	"slices"
	"sync"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// Destination is a place for a property.
type Destination int

// The destinations.
const (
	ToColumn Destination = iota
	ToMap
	Discarded
)

// Move is where a column's property is to be.
type Move struct {
	tabledef.Column
	Property     string
	To           Destination
	KeepsMisfits bool
}

// Fills are the moves that give columns the values that may still be in the map, as after a rollback or an interrupted alter.
func Fills(dataset *datafile.Dataset, options notation.Options) (fills []Move) {
	for _, column := range tabledef.PartlyInMap(dataset) {
		column.Notation = options
		fills = append(fills, Move{Column: column, Property: tabledef.PropertyIn(dataset, column.Leaf), KeepsMisfits: true})
	}
	return fills
}

// Mover moves properties between the map and their columns. It leaves each as ingest would have stored it there,
// so that the feature exports as before, and a sync finds the row unchanged.
type Mover struct {
	moves      []Move
	properties *parquetrow.StringMap
	extra      *parquetrow.Leaf
	readers    sync.Pool
}

// NewMover returns a mover that goroutines may share.
func NewMover(dataset *datafile.Dataset, moves []Move) *Mover {
	m := &Mover{moves: moves, properties: dataset.StringMap(tabledef.Properties), extra: tabledef.ExtraLeaf(dataset)}
	mapping := NewMapping(dataset)
	m.readers.New = func() any { return &Draft{Encoder: Encoder{Mapping: mapping}} }
	return m
}

// Leaves are those that a row must be read with.
func (m *Mover) Leaves() (leaves []*parquetrow.Leaf) {
	if len(m.moves) > 0 && m.properties != nil {
		leaves = append(leaves, m.properties.Key, m.properties.Value, m.extra)
	}
	for _, move := range m.moves {
		if m.properties != nil || move.To == Discarded {
			leaves = append(leaves, move.Leaf, m.extra)
		}
	}
	return leaves
}

// Draft is the properties of a row while they are moved.
type Draft struct {
	Encoder
	row     parquetrow.Row
	entries []parquetrow.Entry
	// extra is nil where nothing can note a value's form.
	extra *geojson.ParsedExtra
	// moved has the properties whose old notes are void, and notes has their new ones.
	moved []string
	notes geojson.Extra
}

// Read returns a draft, which is to be released.
func (m *Mover) Read(row parquetrow.Row) *Draft {
	d := m.readers.Get().(*Draft)
	d.row, d.extra, d.entries, d.moved = row, d.Extra(row), d.entries[:0], d.moved[:0]
	d.notes.Unquoted, d.notes.Source = d.notes.Unquoted[:0], d.notes.Source[:0]
	if m.properties != nil {
		d.entries = m.properties.Append(d.entries, row)
	}
	return d
}

// Release ends the use of a draft.
func (m *Mover) Release(d *Draft) { m.readers.Put(d) }

// Apply passes each value that does not fit its column to unfit, and leaves that value in the map.
// A survey wants only the answer, and is spared the new map and geojson_extra.
func (m *Mover) Apply(b *parquetrow.Builder, row parquetrow.Row, unfit func(error), isSurvey bool) (changed bool) {
	d := m.Read(row)
	defer m.Release(d)
	for i := range m.moves {
		switch move := &m.moves[i]; move.To {
		case ToColumn:
			if err := d.promote(b, move); err != nil && move.KeepsMisfits {
				unfit(err)
			} else if err != nil {
				unfit(StrayError{err})
			}
		case ToMap:
			d.demote(b, move)
		case Discarded:
			if d.remove(move.Property) || d.source(move.Property).Kind != feature.Absent {
				d.moved = append(d.moved, move.Property)
			}
		}
	}
	if len(d.moved) == 0 || isSurvey {
		return len(d.moved) > 0
	}
	if m.properties != nil {
		b.SetMap(m.properties, d.entries)
	}
	if d.extra == nil {
		return true
	}
	if text := d.extra.Revised(d.moved, &d.notes); len(text) > 0 {
		b.SetBytes(m.extra, text)
	} else {
		b.SetNull(m.extra)
	}
	return true
}

// StrayError is a misfit that nobody has agreed to leave in the map.
type StrayError struct{ error }

func (d *Draft) source(property string) feature.Value {
	if d.extra == nil {
		return feature.Value{}
	}
	return d.extra.SourceOf(property)
}

// FromColumn returns the property in a column, which may be Absent.
func (d *Draft) FromColumn(m *Move) feature.Value {
	return d.InColumn(d.row, &m.Column, d.source(m.Property))
}

// FromMap returns a property in the map, which may be Absent.
func (d *Draft) FromMap(property string) feature.Value {
	for i := range d.entries {
		if string(d.entries[i].Key) == property {
			return d.InMap(&d.entries[i], d.extra)
		}
	}
	return feature.Value{}
}

func (d *Draft) remove(property string) (found bool) {
	before := len(d.entries)
	d.entries = slices.DeleteFunc(d.entries, func(e parquetrow.Entry) bool { return string(e.Key) == property })
	return len(d.entries) < before
}

func (d *Draft) promote(b *parquetrow.Builder, m *Move) (err error) {
	if _, filled := m.Bytes(d.row); filled {
		return nil
	}
	v, exact := d.FromMap(m.Property), false
	if v.Kind > feature.Null {
		exact, err = m.SetValue(b, v)
	}
	// Without notes, the map keeps what the column cannot give back.
	if err != nil || v.Kind == feature.Absent || d.extra == nil && !exact && (v.Kind == feature.Null || notation.IsMissing(v.Text)) {
		return err
	}
	if d.moved = append(d.moved, m.Property); exact || d.extra != nil {
		d.remove(m.Property)
	}
	if !exact || m.Quoted != v.IsText() {
		d.notes.KeepSource(geojson.AppendString(nil, []byte(m.Property)), v)
	}
	return nil
}

func (d *Draft) demote(b *parquetrow.Builder, m *Move) {
	v := d.FromColumn(m)
	if v.Kind == feature.Absent {
		return
	}
	b.SetNull(m.Leaf)
	d.moved = append(d.moved, m.Property)
	if kept := d.FromMap(m.Property); d.extra == nil && kept.Kind == feature.String && m.Holds(d.row, kept.Text) {
		return
	}
	d.remove(m.Property)
	d.entries = append(d.entries, parquetrow.Entry{Key: []byte(m.Property), Value: v.Text, Null: v.Kind == feature.Null})
	if v.Kind >= feature.Number {
		d.notes.Unquoted = append(geojson.AppendString(d.notes.Unquoted, []byte(m.Property)), ',')
	}
}
