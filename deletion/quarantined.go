package deletion

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// eraseQuarantined tests each quarantined feature as the row that it would have become.
func (e *erasure) eraseQuarantined(ctx context.Context) (err error) {
	load, loadErr := e.filterOf(ctx, e.condition.load)
	ids, idsErr := e.filterOf(ctx, e.condition.ids)
	where, whereErr := e.filterOf(ctx, e.condition.where)
	if err := errors.Join(loadErr, idsErr, whereErr); err != nil {
		return err
	}
	// A quarantined feature's geometry is mostly what is wrong with it.
	needsGeometry := slices.ContainsFunc(where.Leaves(), func(l *parquetrow.Leaf) bool { return slices.Contains(e.dataset.SpatialLeaves(), l) })
	drafter := newDrafter(e.deletion)
	matches := func(f job.HeldFeature) bool {
		row, whole := drafter.draft(f)
		switch {
		case !load.Matches(row):
			return false
		case ids != nil && !ids.Matches(row) && (whole || !slices.ContainsFunc(e.opts.IDs, func(id string) bool { return hasWord(f.Text, id) })):
			return false
		case whole && !needsGeometry:
			return where.Matches(row)
		case where != nil && ids == nil:
			e.report.Unjudged++
			return false
		}
		return true
	}
	e.result.QuarantineDeleted, err = e.quarantine.Remove(ctx, func(f job.HeldFeature) bool {
		if !matches(f) {
			return false
		}
		e.sources.names[f.Source] = true
		return true
	})
	return err
}

// hasWord reports whether a word stands in a text, and not as a part of a longer word or number.
func hasWord(text []byte, word string) bool {
	continues := func(at int) bool {
		if at < 0 || at >= len(text) {
			return false
		}
		c := text[at]
		return c >= 0x80 || c == '.' || c == '-' || c == '_' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	for from := 0; ; from++ {
		at := bytes.Index(text[from:], []byte(word))
		if at < 0 {
			return false
		}
		if from += at; !continues(from-1) && !continues(from+len(word)) {
			return true
		}
	}
}

// drafter makes rows without a geometry of quarantined features. A value that does not fit its column stays null.
type drafter struct {
	*deletion
	builder    *parquetrow.Builder
	promoted   []tabledef.Column
	properties *parquetrow.StringMap
}

func newDrafter(d *deletion) *drafter {
	return &drafter{d, d.dataset.NewBuilder(), tabledef.Promoted(d.dataset), d.dataset.StringMap(tabledef.Properties)}
}

// draft is not whole if the feature's text cannot be parsed. The row then has only what its load gives it.
func (d *drafter) draft(f job.HeldFeature) (_ parquetrow.Row, whole bool) {
	var members, properties map[string]json.RawMessage
	whole = json.Unmarshal(f.Text, &members) == nil && members["source_record"] == nil
	if members["properties"] != nil && json.Unmarshal(members["properties"], &properties) != nil {
		whole = false
	}
	property := func(name string) []byte { return textOf(properties[name]) }

	b := d.builder
	b.Reset()
	var entries []parquetrow.Entry
	for name := range properties {
		entries = append(entries, parquetrow.Entry{Key: []byte(name), Value: property(name), Null: property(name) == nil})
	}
	if d.properties != nil {
		b.SetMap(d.properties, entries)
	}
	for _, column := range d.promoted {
		d.set(column.Leaf, property(tabledef.PropertyIn(d.dataset, column.Leaf)))
	}
	id := members["id"]
	if f.IDProperty != "" {
		id = properties[f.IDProperty]
	}
	if spelled, isNumber := feature.AppendNumberID(nil, id); isNumber {
		id = spelled
	}
	d.set(d.dataset.ID, textOf(id))
	d.set(tabledef.SourceLeaf(d.dataset), []byte(f.Source))
	d.set(d.dataset.LeafNamed(tabledef.IngestionTime), f.Time.AppendFormat(nil, "2006-01-02T15:04:05.999999Z07:00"))
	d.set(d.dataset.LeafNamed(tabledef.PartitionDate), f.DayOf(property).AppendFormat(nil, time.DateOnly))
	return b.Draft(), whole
}

func (d *drafter) set(leaf *parquetrow.Leaf, text []byte) {
	if leaf == nil || text == nil {
		return
	}
	if column, ok := tabledef.NewColumn(leaf); ok {
		_, _ = column.Set(d.builder, text)
	}
}

// textOf returns a JSON value as the table stores it, or nil for null.
func textOf(value json.RawMessage) []byte {
	var text string
	switch {
	case len(value) == 0 || string(value) == "null":
		return nil
	case json.Unmarshal(value, &text) == nil:
		return append([]byte{}, text...)
	}
	return value
}
