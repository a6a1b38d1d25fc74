package ingest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

func (m *rowMaker) setID(f *feature.Feature, property feature.Value) (problem string) {
	column, id := m.target.id, f.ID
	if id.Kind == feature.Absent {
		id = property
	}
	switch {
	case m.opts.IDProperty != "" || column == nil:
		if id, m.extra.ID = property, geojson.NoID; f.ID.Kind != feature.Absent {
			m.members = append(geojson.AppendValue(append(append(m.members[:0], f.Members...), `"id":`...), f.ID), ',')
			m.extra.Members = m.members
		}
		if column == nil {
			return ""
		}
		if !id.CanIdentify() {
			return fmt.Sprintf("property %q gives the id, and is missing, empty, or neither a string nor a finite number", m.opts.IDProperty)
		}
	case id.Kind == feature.Absent && m.opts.Mode == job.Upsert:
		return "it has no id, and an upsert cannot match a derived one. Name the property that holds it with --id-property"
	case id.Kind == feature.Absent && m.opts.Mode == job.Sync:
		return "it has no id, and a sync matches rows by id. Name the property that holds it with --id-property, or use --mode replace"
	case id.Kind == feature.Absent:
		m.idText = strconv.AppendInt(append(m.idText[:0], m.pass.idPrefix()...), f.Offset, 10)
		id.Text, m.extra.ID = m.idText, geojson.NoID
	}
	if id.Kind == feature.Number || id.Kind == feature.LooseNumber {
		id.Text = m.spellNumber(id)
	}
	if _, err := column.Set(m.builder, id.Text); err != nil {
		if id.Kind == feature.Absent {
			return fmt.Sprintf("it has no id, and column %s of type %s cannot hold a derived one; pass --id-property", column.Name, column.Type)
		}
		return fmt.Sprintf("its id %.60q does not fit column %s of type %s", id.Text, column.Name, column.Type)
	}
	return ""
}

// spellNumber gives equal whole numbers one id, and keeps the source's spelling for export.
func (m *rowMaker) spellNumber(id feature.Value) []byte {
	var ok bool
	if m.idText, ok = feature.AppendNumberID(m.idText[:0], id.Text); !ok {
		return id.Text
	}
	if m.numberIDs = true; m.extra.ID != geojson.NoID {
		if m.extra.ID = geojson.NumberID; id.Kind == feature.Number && !bytes.Equal(m.idText, id.Text) {
			m.extra.IDText = id.Text
		}
	}
	return m.idText
}

// oldIDs lets an upsert find the rows of a table in which numbers were once stored
// as their source spelled them, such as 17.0. It is nil for any other upsert.
type oldIDs struct {
	target   *target
	property []byte
}

func newOldIDs(b *batch, contents []*content, tableIsOld bool) *oldIDs {
	if !tableIsOld || !b.target.id.Quoted || !slices.ContainsFunc(contents, func(c *content) bool { return c.pass.numberIDs }) {
		return nil
	}
	return &oldIDs{b.target, []byte(b.opts.IDProperty)}
}

// leaves are the columns that a search for ids must read.
func (o *oldIDs) leaves(id *parquetrow.Leaf) []*parquetrow.Leaf {
	if o == nil || o.target.extra == nil {
		return []*parquetrow.Leaf{id}
	}
	return []*parquetrow.Leaf{id, o.target.extra}
}

// respell returns the id that a row would get today, if that is another than it has.
func (o *oldIDs) respell(row parquetrow.Row) []byte {
	if o == nil {
		return nil
	}
	stored, _ := o.target.ID.Bytes(row)
	var buffer [48]byte
	today, isNumber := feature.AppendNumberID(buffer[:0], stored)
	if !isNumber || bytes.Equal(today, stored) || json.Valid(stored) && o.cameInQuotes(row) {
		return nil
	}
	return bytes.Clone(today)
}

// cameInQuotes tells the string "17.0" from the number 17, where the table has kept the difference.
func (o *oldIDs) cameInQuotes(row parquetrow.Row) bool {
	if o.target.extra == nil {
		return false
	}
	text, _ := o.target.extra.Bytes(row)
	extra, err := new(geojson.Checker).ParseExtra(text)
	if err != nil {
		return true
	}
	if extra.ID != geojson.NoID || len(o.property) == 0 {
		return extra.ID == geojson.StringID
	}
	if source := extra.SourceOf(string(o.property)); source.Kind != feature.Absent {
		return source.IsText()
	}
	if column := o.target.promoted[string(o.property)]; column != nil {
		return column.Quoted
	}
	return o.target.properties != nil && !extra.IsUnquoted(o.property)
}
