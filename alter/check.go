package alter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// trial holds a property's values against a type, before the table changes.
type trial struct {
	spec     job.ColumnSpec
	property string
	// present is the property's column, if it has one. Its own values fit if it stays.
	present *rowfeature.Move
	stays   bool
	// wanted is a column of the type, in a shape of its own.
	wanted tabledef.Column
	shape  *parquetrow.Shape
	// tallies has one for each worker.
	tallies []tally
}

type tally struct {
	builder  *parquetrow.Builder
	fit      tabledef.Fit
	misfits  int64
	examples tabledef.Examples
	cause    error
}

func newTrial(dataset *datafile.Dataset, spec job.ColumnSpec, opts job.AlterOptions) (_ *trial, err error) {
	t := &trial{spec: spec, property: spec.Name, tallies: make([]tally, parallel.Workers())}
	for _, m := range movesOf(dataset, opts) {
		if m.Name == spec.Name {
			t.present, t.property, t.stays = &m, m.Property, widens(m.Type, typeOf(spec))
		}
	}
	if t.shape, err = parquetrow.NewShape(iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: t.property, Type: typeOf(spec)}), false); err != nil {
		return nil, err
	}
	t.wanted, _ = tabledef.NewColumn(t.shape.Leaves[0])
	t.wanted.Notation = opts.Options
	for i := range t.tallies {
		t.tallies[i].builder = t.shape.NewBuilder()
	}
	return t, nil
}

func (t *trial) add(worker int, d *rowfeature.Draft) {
	var v feature.Value
	if t.present != nil {
		v = d.FromColumn(t.present)
	}
	fits := v.Kind != feature.Absent && t.stays
	if v.Kind == feature.Absent {
		v = d.FromMap(t.property)
	}
	tally := &t.tallies[worker]
	if tally.fit.Add(&v, &t.wanted.Notation); fits || v.Kind <= feature.Null {
		return
	}
	if _, err := t.wanted.SetValue(tally.builder, v); err != nil {
		tally.misfits, tally.cause = tally.misfits+1, cmp.Or(tally.cause, err)
		tally.examples.Add(v.Text)
	}
}

func (t *trial) total() (sum tally) {
	for i := range t.tallies {
		part := &t.tallies[i]
		sum.misfits, sum.cause = sum.misfits+part.misfits, cmp.Or(sum.cause, part.cause)
		sum.fit.Merge(&part.fit)
		sum.examples.Merge(part.examples)
	}
	return sum
}

func (t *trial) refusal(sum *tally) string {
	advice := fmt.Sprintf("%s:%s would hold every value", t.spec.Name, cmp.Or(sum.fit.Type(), "string"))
	if doubt, isDoubt := errors.AsType[*notation.Doubt](sum.cause); isDoubt {
		advice = fmt.Sprintf("%v; %s", doubt, advice)
	}
	return fmt.Sprintf("%s:%s cannot hold %s, such as %q: %s", t.spec.Name, t.spec.Type, display.Count(sum.misfits, "value"), []string(sum.examples), advice)
}

// checkValues reads the table before anything is changed. It refuses values that do not fit their new
// column, unless they may stay in the map, and a new name that a key of the map has.
func (a *alteration) checkValues(ctx context.Context, tbl *lake.Table) error {
	specs := slices.Concat(a.opts.AddColumns, a.opts.RetypeColumns)
	if len(specs)+len(a.opts.RenameColumns) == 0 {
		return nil
	}
	dataset, err := a.describe(tbl, nil)
	if err != nil || dataset.StringMap(tabledef.Properties) == nil {
		return err
	}
	trials := make([]*trial, len(specs))
	for i, spec := range specs {
		if trials[i], err = newTrial(dataset, spec, a.opts); err != nil {
			return err
		}
	}
	if err := a.runTrials(ctx, dataset, trials); err != nil {
		return err
	}
	var refusals []string
	for _, t := range trials {
		sum := t.total()
		if t.present == nil && sum.fit.Type() == "" {
			a.advise(fmt.Sprintf("No row has a value for %q yet. Names match by case, and geoberg inspect %s lists those in the map.", t.property, tbl.Name()))
		}
		if a.misfits[t.spec.Name] = sum.misfits; sum.misfits > 0 && !a.opts.KeepMisfits && (!t.stays || !t.present.KeepsMisfits) {
			refusals = append(refusals, t.refusal(&sum))
		}
	}
	if len(refusals) > 0 {
		return fault.Errorf(fault.Failed, "%s. Nothing was changed. Choose such a type, or add --keep-misfits to leave those values in the map", strings.Join(refusals, ". "))
	}
	if len(specs) > 0 && a.opts.Options != (notation.Options{}) {
		a.advise("Give ingest the same --date-order, --decimal-mark or --epoch-unit, or set it in the table's config. Otherwise it quarantines such values.")
	}
	return nil
}

func (a *alteration) runTrials(ctx context.Context, dataset *datafile.Dataset, trials []*trial) error {
	files, err := dataset.Table.Files(ctx)
	if err != nil {
		return err
	}
	newNames := slices.DeleteFunc(slices.Collect(maps.Values(a.opts.RenameColumns)), func(name string) bool { return tabledef.LeafFor(dataset, name) != nil })
	m, properties := rowfeature.NewMover(dataset, movesOf(dataset, a.opts)), dataset.StringMap(tabledef.Properties)
	var done atomic.Int64
	total := datafile.RowsIn(files)
	// The fill names the files that cannot be read.
	opts := datafile.ScanOptions{
		Only: append(m.Leaves(), properties.Key, properties.Value, tabledef.ExtraLeaf(dataset)), Budget: a.env.Budget().Part(2), OnFileError: new(datafile.FaultLog).Note,
	}
	_, err = dataset.Scan(ctx, files, opts, func(worker int, b *datafile.Batch) error {
		a.env.ReportRows("check", done.Add(int64(len(b.Rows))), total)
		for _, row := range b.Rows {
			d := m.Read(row)
			if taken := slices.IndexFunc(newNames, func(name string) bool { return d.FromMap(name).Kind != feature.Absent }); taken >= 0 {
				return fault.Errorf(fault.Usage, "the map has a property %q, which a column of that name would hide from filters; choose another name", newNames[taken])
			}
			for _, t := range trials {
				t.add(worker, d)
			}
			m.Release(d)
		}
		return nil
	})
	return err
}
