package alter

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/amend"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// prepareToLeave refuses a column that the table cannot do without, and otherwise lets its values move to the map.
func (p *planner) prepareToLeave(column tabledef.Column, to rowfeature.Destination) error {
	err := checkUnused(p.tx.Metadata(), column.ID, column.Name)
	switch {
	case err != nil || to == rowfeature.Discarded:
		return err
	case p.dataset.StringMap(tabledef.Properties) == nil:
		return fault.Errorf(fault.Usage, "column %q stays, because the table has no properties map to take its values; only --drop-column with --discard can do without one", column.Name)
	case column.Required:
		p.changes = append(p.changes, "make column "+column.Name+" optional")
		err = p.tx.SetRequired(column.Name, false)
	}
	return errors.Join(err, p.tx.SetProperties(iceberg.Properties{tabledef.InMapKey(column.ID): tabledef.Leaving}))
}

func checkUnused(meta *tablemeta.Metadata, id int, name string) error {
	refuse := func(cause string) error { return fault.Errorf(fault.Usage, "column %q stays, because %s", name, cause) }
	for _, spec := range meta.PartitionSpecs() {
		if len(spec.FieldsBySourceID(id)) > 0 {
			return refuse("the table is or was partitioned by it, and other engines fail on a partitioning without its column; export the rows to a new table")
		}
	}
	for _, field := range meta.SortOrder().Fields {
		if slices.Contains(field.SourceIDs, id) {
			return refuse("the table's sort order uses it; change that first, with the engine that set it")
		}
	}
	if slices.Contains(meta.CurrentSchema().IdentifierFieldIDs, id) {
		return refuse("it is one of the table's identifier fields; change those first, with the engine that set them")
	}
	return checkNoBranch(meta, name)
}

// checkNoBranch is needed because branches share the table's schema, while a tag keeps its snapshot's.
func checkNoBranch(meta *tablemeta.Metadata, column string) error {
	for name, ref := range meta.Refs() {
		if ref.SnapshotRefType == tablemeta.BranchRef && name != tablemeta.MainBranch {
			return fmt.Errorf("%s stays, because branch %s would lose its values; merge and drop the branch first", column, name)
		}
	}
	return nil
}

var errTableMoved = errors.New("the table has new commits")

// evolveFilled commits a change on the very snapshot in which every row was seen to be ready for it. The table must be such a one.
func (a *alteration) evolveFilled(ctx context.Context, tbl *lake.Table, change func(*planner) error) (*lake.Table, error) {
	for range amend.Rounds {
		dataset, err := a.describe(tbl, a.preview)
		if err != nil {
			return nil, err
		}
		var p *planner
		changed, err := a.evolve(ctx, tbl, func(tx *tablemeta.Transaction) error {
			if meta := tx.Metadata(); snapshotID(meta) != snapshotID(dataset.Table.Metadata()) || !meta.CurrentSchema().Equals(dataset.Schema) {
				return errTableMoved
			}
			p = a.newPlanner(tx, dataset)
			return change(p)
		})
		if err == nil {
			a.result.Changes = append(a.result.Changes, p.changes...)
		}
		if !errors.Is(err, errTableMoved) {
			return changed, err
		}
		if tbl, err = tbl.Reload(ctx); err != nil {
			return nil, err
		}
		if tbl, err = a.fillRows(ctx, tbl); err != nil {
			return nil, err
		}
	}
	return nil, fault.Errorf(fault.Transient, "other writers keep committing; run the command again to drop the old column")
}

func snapshotID(meta *tablemeta.Metadata) int64 {
	if snapshot := meta.CurrentSnapshot(); snapshot != nil {
		return snapshot.SnapshotID
	}
	return 0
}

// drop takes a column away, with the settings that name it.
func (p *planner) drop(name string) error {
	meta := p.tx.Metadata()
	if err := checkNoBranch(meta, name); err != nil {
		return err
	}
	if err := p.tx.DropColumn(name); err != nil {
		return fmt.Errorf("drop column %s: %w", name, err)
	}
	p.changes = append(p.changes, "drop column "+name)
	return p.tx.RemoveProperties(tabledef.PropertiesOfColumn(meta.Properties(), name))
}

// dropLeaving drops the columns whose values have left, or replaces them with empty ones of their new type.
func (p *planner) dropLeaving() error {
	for _, m := range movesOf(p.dataset, p.opts) {
		var err error
		if spec, isTyped := specOf(p.opts, m.Name); !isTyped {
			err = p.drop(m.Name)
		} else if m.To == rowfeature.ToMap {
			err = p.replace(&m, typeOf(spec))
		}
		if err == nil && m.To == rowfeature.ToMap {
			err = p.tx.SetProperties(iceberg.Properties{tabledef.InMapKey(m.ID): tabledef.LeftAt(snapshotID(p.dataset.Table.Metadata()))})
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// replace gives a new column the name, the place and the comment of an old one, as Iceberg changes no other type in place.
func (p *planner) replace(m *rowfeature.Move, typ iceberg.Type) error {
	meta := p.tx.Metadata()
	if err := checkNoBranch(meta, m.Name); err != nil {
		return err
	}
	id := meta.LastColumnID() + 1
	err := p.tx.ReplaceColumn(m.Name, typ)
	if err == nil && m.Property != m.Name {
		err = p.tx.SetProperties(iceberg.Properties{tabledef.PropertyKey(id): m.Property})
	}
	if err != nil {
		return fmt.Errorf("retype column %s: %w", m.Name, err)
	}
	p.changes = append(p.changes, fmt.Sprintf("retype column %s from %s to %s", m.Name, m.Type, typ))
	return p.markFilling(m.Name, id, true)
}
