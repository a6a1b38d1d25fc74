package alter

import (
	"slices"
	"sync"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/tabledef"
)

type destination int

const (
	toColumn destination = iota
	toMap
	discarded
)

// move is where a column's property is to be.
type move struct {
	tabledef.Column
	property     string
	to           destination
	keepsMisfits bool
}

// movesOf says what the options ask of a table's columns as they are now. A column that is to get another type goes by way of the map.
func movesOf(dataset *datafile.Dataset, opts job.AlterOptions) (moves []move) {
	for _, column := range tabledef.Promoted(dataset) {
		column.Notation = opts.Options
		m := move{column, tabledef.PropertyIn(dataset, column.Leaf), toMap, tabledef.KeepsMisfits(dataset, column.Leaf)}
		spec, isTyped := specOf(opts, column.Name)
		switch dropped := slices.Contains(opts.DropColumns, column.Name); {
		case dropped && opts.Discard:
			m.to = discarded
		case isTyped && column.Type.Equals(typeOf(spec)):
			m.to = toColumn
		case !dropped && !isTyped:
			continue
		}
		moves = append(moves, m)
	}
	return moves
}

// mover moves properties between the map and their columns. It leaves each as ingest would have stored it there,
// so that the feature exports as before, and a sync finds the row unchanged.
type mover struct {
	moves      []move
	properties *parquetrow.StringMap
	extra      *parquetrow.Leaf
	readers    sync.Pool
}

func newMover(dataset *datafile.Dataset, moves []move) *mover {
	m := &mover{moves: moves, properties: dataset.StringMap(tabledef.Properties), extra: tabledef.ExtraLeaf(dataset)}
	mapping := rowfeature.NewMapping(dataset)
	m.readers.New = func() any { return &draft{Encoder: rowfeature.Encoder{Mapping: mapping}} }
	return m
}

func (m *mover) leaves() (leaves []*parquetrow.Leaf) {
	if len(m.moves) > 0 && m.properties != nil {
		leaves = append(leaves, m.properties.Key, m.properties.Value, m.extra)
	}
	for _, move := range m.moves {
		if m.properties != nil || move.to == discarded {
			leaves = append(leaves, move.Leaf, m.extra)
		}
	}
	return leaves
}

// draft is the properties of a row while they are moved.
type draft struct {
	rowfeature.Encoder
	row     parquetrow.Row
	entries []parquetrow.Entry
	// extra is nil where nothing can note a value's form.
	extra *geojson.ParsedExtra
	// moved has the properties whose old notes are void, and notes has their new ones.
	moved []string
	notes geojson.Extra
}

// read returns a draft, which is to go back to the readers.
func (m *mover) read(row parquetrow.Row) *draft {
	d := m.readers.Get().(*draft)
	d.row, d.extra, d.entries, d.moved = row, d.Extra(row), d.entries[:0], d.moved[:0]
	d.notes.Unquoted, d.notes.Source = d.notes.Unquoted[:0], d.notes.Source[:0]
	if m.properties != nil {
		d.entries = m.properties.Append(d.entries, row)
	}
	return d
}

// apply passes each value that does not fit its column to unfit, and leaves that value in the map.
// A survey wants only the answer, and is spared the new map and geojson_extra.
func (m *mover) apply(b *parquetrow.Builder, row parquetrow.Row, unfit func(error), isSurvey bool) (changed bool) {
	d := m.read(row)
	defer m.readers.Put(d)
	for i := range m.moves {
		switch move := &m.moves[i]; move.to {
		case toColumn:
			if err := d.promote(b, move); err != nil && move.keepsMisfits {
				unfit(err)
			} else if err != nil {
				unfit(strayError{err})
			}
		case toMap:
			d.demote(b, move)
		case discarded:
			if d.remove(move.property) || d.source(move.property).Kind != feature.Absent {
				d.moved = append(d.moved, move.property)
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

// strayError is a misfit that nobody has agreed to leave in the map.
type strayError struct{ error }

func (d *draft) source(property string) feature.Value {
	if d.extra == nil {
		return feature.Value{}
	}
	return d.extra.SourceOf(property)
}

func (d *draft) inColumn(m *move) feature.Value {
	return d.InColumn(d.row, &m.Column, d.source(m.property))
}

func (d *draft) inMap(property string) feature.Value {
	for i := range d.entries {
		if string(d.entries[i].Key) == property {
			return d.InMap(&d.entries[i], d.extra)
		}
	}
	return feature.Value{}
}

func (d *draft) remove(property string) (found bool) {
	before := len(d.entries)
	d.entries = slices.DeleteFunc(d.entries, func(e parquetrow.Entry) bool { return string(e.Key) == property })
	return len(d.entries) < before
}

func (d *draft) promote(b *parquetrow.Builder, m *move) (err error) {
	if _, filled := m.Bytes(d.row); filled {
		return nil
	}
	v, exact := d.inMap(m.property), false
	if v.Kind > feature.Null {
		exact, err = m.SetValue(b, v)
	}
	// Without notes, the map keeps what the column cannot give back.
	if err != nil || v.Kind == feature.Absent || d.extra == nil && !exact && (v.Kind == feature.Null || notation.IsMissing(v.Text)) {
		return err
	}
	if d.moved = append(d.moved, m.property); exact || d.extra != nil {
		d.remove(m.property)
	}
	if !exact || m.Quoted != v.IsText() {
		d.notes.KeepSource(geojson.AppendString(nil, []byte(m.property)), v)
	}
	return nil
}

func (d *draft) demote(b *parquetrow.Builder, m *move) {
	v := d.inColumn(m)
	if v.Kind == feature.Absent {
		return
	}
	b.SetNull(m.Leaf)
	d.moved = append(d.moved, m.property)
	if kept := d.inMap(m.property); d.extra == nil && kept.Kind == feature.String && m.Holds(d.row, kept.Text) {
		return
	}
	d.remove(m.property)
	d.entries = append(d.entries, parquetrow.Entry{Key: []byte(m.property), Value: v.Text, Null: v.Kind == feature.Null})
	if v.Kind >= feature.Number {
		d.notes.Unquoted = append(geojson.AppendString(d.notes.Unquoted, []byte(m.property)), ',')
	}
}
