package alter

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// specOf returns the type that a column is to be added with, or changed to.
func specOf(opts job.AlterOptions, name string) (job.ColumnSpec, bool) {
	for _, spec := range slices.Concat(opts.AddColumns, opts.RetypeColumns) {
		if spec.Name == name {
			return spec, true
		}
	}
	return job.ColumnSpec{}, false
}

// typeOf is for a spec that has been validated.
func typeOf(spec job.ColumnSpec) iceberg.Type {
	field, _ := tabledef.Field(spec)
	return field.Type
}

// widens reports whether a column can take a type with no change to its files or to the text of its values.
// Iceberg lets a float become a double too, but its 0.1 then reads as 0.10000000149011612.
func widens(from, to iceberg.Type) bool {
	narrow, wasDecimal := from.(iceberg.DecimalType)
	if wide, isDecimal := to.(iceberg.DecimalType); wasDecimal && isDecimal {
		return narrow.Scale() == wide.Scale() && narrow.Precision() <= wide.Precision()
	}
	return from.Equals(to) || from.Equals(iceberg.PrimitiveTypes.Int32) && to.Equals(iceberg.PrimitiveTypes.Int64)
}

// promoted returns the column of a name, which must hold a property.
func (p *planner) promoted(name string) (tabledef.Column, error) {
	var names []string
	for _, column := range tabledef.Promoted(p.dataset) {
		if names = append(names, column.Name); column.Name == name {
			return column, nil
		}
	}
	if holder := tabledef.LeafFor(p.dataset, name); holder != nil && holder.Name != name {
		return tabledef.Column{}, fault.Errorf(fault.Usage, "the column of property %q was renamed to %q; give that name", name, holder.Name)
	}
	return tabledef.Column{}, fault.Errorf(fault.Usage, "the table has no typed column %q for a property; those that it has are %q", name, names)
}

// isGone tells a column that an earlier run has renamed or dropped from a slip of the pen.
func (p *planner) isGone(name string) bool {
	has := func(schema *iceberg.Schema) bool { _, found := schema.FindFieldByName(name); return found }
	return !has(p.dataset.Schema) && slices.ContainsFunc(p.dataset.Table.Metadata().Schemas(), has)
}

func checkNotReserved(name string) error {
	if slices.Contains([]string{tabledef.Properties, tabledef.IngestionTime, tabledef.PartitionDate, tabledef.Extra}, name) {
		return fault.Errorf(fault.Usage, "column %q has a name that ingest reserves; leave that property in the map", name)
	}
	return nil
}

func (p *planner) addColumns() error {
	for _, spec := range p.opts.AddColumns {
		column, err := p.promoted(spec.Name)
		switch holder := tabledef.LeafFor(p.dataset, spec.Name); {
		case err == nil && column.Type.Equals(typeOf(spec)):
			err = p.markFilling(spec.Name, column.ID, false)
		case err == nil:
			err = fault.Errorf(fault.Usage, "column %q exists, with type %s; change that with --retype-column", spec.Name, column.Type)
		case holder != nil && holder.Name != spec.Name:
			err = fault.Errorf(fault.Usage, "property %q has a column already, which was renamed to %q", spec.Name, holder.Name)
		case spec.Required:
			err = fault.Errorf(fault.Usage, "column %q cannot be added as required, because files written before it lack it; leave out :required", spec.Name)
		default:
			err = p.addColumn(spec)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) addColumn(spec job.ColumnSpec) error {
	if err := checkNotReserved(spec.Name); err != nil {
		return err
	}
	id, err := p.add(spec.Name, typeOf(spec))
	if err != nil {
		return err
	}
	return p.markFilling(spec.Name, id, true)
}

// markFilling sends filters to the map for the values that a column lacks. Unless the column
// or its type is new, it stays as it is marked: an ingest under way may rely on that, and notices only a change of schema.
func (p *planner) markFilling(name string, id int, isNew bool) error {
	key := tabledef.InMapKey(id)
	switch state := p.dataset.Table.Metadata().Properties()[key]; {
	case p.dataset.StringMap(tabledef.Properties) == nil:
	case p.misfits[name] > 0:
		return p.tx.SetProperties(iceberg.Properties{key: tabledef.Misfits})
	case isNew || state == tabledef.Leaving:
		return p.tx.SetProperties(iceberg.Properties{key: tabledef.Filling})
	}
	return nil
}

// renameColumns leaves each column its property, so that the sources still fill it and no row changes.
func (p *planner) renameColumns() error {
	for _, old := range slices.Sorted(maps.Keys(p.opts.RenameColumns)) {
		name := p.opts.RenameColumns[old]
		if p.isGone(old) && p.dataset.LeafNamed(name) != nil {
			continue
		}
		column, err := p.promoted(old)
		if err == nil {
			err = p.rename(column, name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) rename(column tabledef.Column, name string) error {
	meta := p.tx.Metadata()
	others := slices.DeleteFunc(meta.CurrentSchema().Fields(), func(f iceberg.NestedField) bool { return f.ID == column.ID })
	if tabledef.CheckNameIsFree(others, name) != nil || checkNotReserved(name) != nil {
		return fault.Errorf(fault.Usage, "the name %q is taken or reserved; choose another for column %q", name, column.Name)
	}
	if err := p.tx.RenameColumn(column.Name, name); err != nil {
		return fmt.Errorf("rename column %q: %w", column.Name, err)
	}
	property := tabledef.PropertyIn(p.dataset, column.Leaf)
	settings, stale := iceberg.Properties{tabledef.PropertyKey(column.ID): property}, tabledef.PropertiesOfColumn(meta.Properties(), column.Name)
	for _, key := range stale {
		settings[strings.TrimSuffix(key, column.Name)+name] = meta.Properties()[key]
	}
	p.changes = append(p.changes, fmt.Sprintf("rename column %s to %s, which still holds the property %s", column.Name, name, property))
	return errors.Join(p.tx.RemoveProperties(stale), p.tx.SetProperties(settings))
}

func (p *planner) retypeColumns() error {
	for _, spec := range p.opts.RetypeColumns {
		column, err := p.promoted(spec.Name)
		switch typ := typeOf(spec); {
		case err != nil:
		case !widens(column.Type, typ):
			err = p.prepareToLeave(column, rowfeature.ToMap)
		case column.Type.Equals(typ):
			err = p.markFilling(spec.Name, column.ID, false)
		default:
			p.changes = append(p.changes, fmt.Sprintf("retype column %s from %s to %s", spec.Name, column.Type, typ))
			err = errors.Join(p.markFilling(spec.Name, column.ID, true), p.tx.WidenColumn(spec.Name, typ))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (p *planner) dropColumns() error {
	to := rowfeature.ToMap
	if p.opts.Discard {
		to = rowfeature.Discarded
	}
	for _, name := range p.opts.DropColumns {
		if p.isGone(name) && tabledef.LeafFor(p.dataset, name) == nil {
			continue
		}
		column, err := p.promoted(name)
		if err == nil {
			err = p.prepareToLeave(column, to)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// settle records, for filters, that the columns just filled have all their values as of a snapshot.
func settle(tx *tablemeta.Transaction, moves []rowfeature.Move, filled *tablemeta.Metadata, rewrote bool) error {
	meta := tx.Metadata()
	var millis int64
	if snapshot := filled.CurrentSnapshot(); snapshot != nil {
		millis = snapshot.TimestampMs
	}
	settled := iceberg.Properties{}
	for _, m := range moves {
		key := tabledef.InMapKey(m.ID)
		if state := meta.Properties()[key]; m.To == rowfeature.ToColumn && (state == tabledef.Filling || rewrote && state != tabledef.Misfits && state != tabledef.Leaving) {
			settled[key] = strconv.FormatInt(millis, 10)
		}
	}
	return tx.SetProperties(settled)
}
