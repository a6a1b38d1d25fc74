// Package alter creates tables and changes their columns and partitioning.
//
// A change first commits the new definition, and then fills the new columns of
// existing rows. A value leaves its old place only in the commit that gives it
// the new one, and a column is dropped only once its values have left, so the table
// is whole wherever the job stops.
package alter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

type alteration struct {
	env    job.Env
	opts   job.AlterOptions
	result *job.AlterResult
	// needs has the files surveyed so far, by surveyKey.
	needs map[string]need
	// misfits counts, by column, the values that the check found not to fit, and strays those that came after it.
	misfits map[string]int64
	strays  int64
	// preview holds the changes of a dry run.
	preview *tablemeta.Transaction
}

// Run changes a table, or finishes the same change after an interruption.
func Run(ctx context.Context, env job.Env, tbl *lake.Table, opts job.AlterOptions) (*job.AlterResult, error) {
	if !opts.ReadsRows() && len(opts.SetProperties) == 0 && opts.PartitionBy == "" && !opts.AddSourceColumn {
		return nil, fault.Errorf(fault.Usage, "nothing to change: give --add-column, --rename-column, --retype-column, --drop-column, "+
			"--add-source-column, --add-box, --partition-by or --set-property")
	}
	if opts.AddBox != "" && env.Columns.Box == "none" {
		return nil, fault.Errorf(fault.Usage, "the table's config sets columns.box to none; remove that to add a box")
	}
	var err error
	if opts.AddBox != "" || opts.Migrate {
		if env.Columns, err = datafile.DetectEncoding(ctx, env.Budget(), tbl, env.Columns); err != nil {
			return nil, err
		}
	}
	a := &alteration{env: env, opts: opts, result: &job.AlterResult{Changes: []string{}}, needs: map[string]need{}, misfits: map[string]int64{}}
	if tbl, err = a.redefine(ctx, tbl); err != nil {
		return nil, err
	}
	if tbl, err = a.fillRows(ctx, tbl); err == nil && opts.Migrate {
		err = a.finishMigration(ctx, tbl)
	} else if err == nil {
		err = a.finishColumns(ctx, tbl)
	}
	if slices.ContainsFunc(a.result.Changes, func(change string) bool { return strings.HasPrefix(change, "partition by") }) {
		a.advise("New rows follow the new partitioning. geoberg compact moves the old ones.")
	}
	return a.result, err
}

// advise adds a line to what is left for the operator to do.
func (a *alteration) advise(line string) {
	a.result.Next = strings.TrimPrefix(a.result.Next+"\n"+line, "\n")
}

func (a *alteration) redefine(ctx context.Context, tbl *lake.Table) (*lake.Table, error) {
	srid, err := a.nativeSRID(ctx, tbl)
	if err != nil {
		return nil, err
	}
	change := func(tx *tablemeta.Transaction) error {
		p := a.newPlanner(tx, nil)
		p.srid = srid
		// Properties come first, because a wrong one can stop the table from being described.
		if err := p.setProperties(); err != nil {
			return err
		}
		dataset, err := a.describe(tbl, tx)
		if err != nil {
			return err
		}
		p.dataset = dataset
		if err := p.stage(); err != nil {
			return err
		}
		a.result.Changes = p.changes
		after, err := a.describe(tbl, tx)
		if err != nil {
			return err
		}
		return a.checkRoles(dataset, after)
	}
	// A rehearsal finds a wrong definition before the rows are read.
	if err := change(tbl.Metadata().NewTransaction()); err != nil {
		return nil, err
	}
	if err := a.checkValues(ctx, tbl); err != nil {
		return nil, err
	}
	return a.evolve(ctx, tbl, change)
}

func (a *alteration) newPlanner(tx *tablemeta.Transaction, dataset *datafile.Dataset) *planner {
	return &planner{tx: tx, dataset: dataset, opts: a.opts, misfits: a.misfits, changes: []string{}}
}

// checkRoles refuses a table whose columns geoberg would read in other roles.
func (a *alteration) checkRoles(before, after *datafile.Dataset) error {
	if a.opts.AddBox == "" && (after.MinX == nil) != (before.MinX == nil) {
		return fault.Errorf(fault.Usage, "the new columns would be taken for the geometry's box; set columns.box to none in the table's config")
	}
	for _, name := range a.opts.RenameColumns {
		if !slices.ContainsFunc(tabledef.Promoted(after), func(c tabledef.Column) bool { return c.Name == name }) {
			return fault.Errorf(fault.Usage, "a column named %q would be taken for the id or a part of the geometry; choose another name", name)
		}
	}
	return nil
}

// evolve commits a change of definition. A dry run only stages it.
func (a *alteration) evolve(ctx context.Context, tbl *lake.Table, change func(*tablemeta.Transaction) error) (*lake.Table, error) {
	if !a.env.DryRun {
		return tbl.Evolve(ctx, change)
	}
	if a.preview == nil {
		a.preview = tbl.Metadata().NewTransaction()
	}
	return tbl, change(a.preview)
}

// describe returns the format of the table with the changes staged in tx, which may be nil.
func (a *alteration) describe(tbl *lake.Table, tx *tablemeta.Transaction) (*datafile.Dataset, error) {
	if tx == nil {
		return datafile.Describe(tbl, a.env.Columns)
	}
	return datafile.DescribeAs(tbl, tx.Metadata(), a.env.Columns)
}

func (a *alteration) nativeSRID(ctx context.Context, tbl *lake.Table) (int, error) {
	if !a.opts.Migrate {
		return 0, nil
	}
	dataset, err := datafile.Describe(tbl, a.env.Columns)
	if err != nil || dataset.Native() != nil {
		return 0, err
	}
	files, err := tbl.Files(ctx)
	if err != nil {
		return 0, err
	}
	if !dataset.Spherical && len(files) > 0 {
		profiles, err := dataset.FileProfiles(ctx, files)
		if err != nil {
			return 0, err
		}
		// Only the footers may know that the table holds geographies.
		if !slices.ContainsFunc(profiles, func(s *spatial.Profile) bool { return !s.Spherical }) {
			dataset.Spherical, a.env.Columns.Edges = true, spatial.SphericalEdges
		}
	}
	common, err := dataset.MainSRID(ctx, a.env.Budget(), files)
	switch srid := cmp.Or(common, a.opts.SRID); {
	case err != nil:
		return 0, err
	case srid == 0:
		return 0, fault.Errorf(fault.Usage, "table %s states no SRID, and a native column needs one; give --srid", tbl.Name())
	case a.opts.SRID != 0 && a.opts.SRID != srid:
		return 0, fault.Errorf(fault.Usage, "table %s has SRID %d, not %d, and a migration does not reproject; leave out --srid", tbl.Name(), srid, a.opts.SRID)
	case dataset.Spherical && !geometry.InDegrees(srid):
		return 0, fault.Errorf(fault.Usage, "geographies are in longitude and latitude, and SRID %d is not; set columns.edges to planar", srid)
	case common == 0 && crs.CheckKnown(srid) != nil:
		return 0, fault.Errorf(fault.Usage, "%w", crs.CheckKnown(srid))
	default:
		return srid, nil
	}
}

// finishMigration drops the old column, if asked.
func (a *alteration) finishMigration(ctx context.Context, tbl *lake.Table) error {
	dataset, err := a.describe(tbl, a.preview)
	if err != nil || dataset.Mirror == nil {
		return err
	}
	old, native := dataset.Geometry.Name, dataset.Mirror.Name
	if strings.Contains(dataset.Mirror.Type.String(), "(") {
		a.advise(fmt.Sprintf("PyIceberg 0.12 cannot read %s, nor even load a table with a column of type %s.", native, dataset.Mirror.Type))
	} else {
		a.advise(fmt.Sprintf("PyIceberg 0.12 cannot read %s, so its scans must leave that column out.", native))
	}
	if !a.opts.DropWKB {
		a.advise(fmt.Sprintf("geoberg fills both %s and %s. Once no other reader or writer needs %[1]s, run this again with --drop-wkb.", old, native))
		return nil
	}
	_, err = a.evolveFilled(ctx, tbl, func(p *planner) error {
		if a.result.Unfilled > 0 {
			return fmt.Errorf("%s stays, because %d of its geometries do not fit %s; geoberg audit lists them", old, a.result.Unfilled, native)
		}
		return errors.Join(p.drop(old), p.tx.RemoveProperties([]string{spatial.MigratedFromProperty, spatial.EncodingProperty, spatial.EdgesProperty}))
	})
	if err != nil {
		return err
	}
	if a.advise(freeSpace); a.env.Columns.Geometry != "" {
		a.result.Next += fmt.Sprintf(" First set columns.geometry to %s in the table's config.", native)
	}
	return nil
}

const freeSpace = "geoberg compact --force frees the space that the old column still takes in data files."

// finishColumns drops and replaces the columns whose values have left, and records which are full.
func (a *alteration) finishColumns(ctx context.Context, tbl *lake.Table) error {
	dataset, err := a.describe(tbl, a.preview)
	if err != nil {
		return err
	}
	moves := movesOf(dataset, a.opts)
	if slices.ContainsFunc(moves, func(m rowfeature.Move) bool { return m.To != rowfeature.ToColumn }) {
		if tbl, err = a.evolveFilled(ctx, tbl, (*planner).dropLeaving); err != nil {
			return err
		}
		if a.opts.Discard {
			a.advise(freeSpace)
		}
		if len(a.opts.RetypeColumns) > 0 && !a.env.DryRun {
			clear(a.needs)
			filled := a.result.RowsFilled
			if tbl, err = a.fillRows(ctx, tbl); err != nil {
				return err
			}
			a.result.RowsFilled = max(filled, a.result.RowsFilled-filled) // They are the same rows.
			return a.finishColumns(ctx, tbl)
		}
	}
	switch {
	case a.env.DryRun:
		a.result.Unfilled = max(a.result.Unfilled, a.countMisfits())
	case a.strays > 0:
		return fmt.Errorf("the columns were changed, but %s that they cannot hold arrived meanwhile, and stayed in the map; run the command again to see which", display.Count(a.strays, "value"))
	case len(moves) > 0:
		_, err = tbl.Evolve(ctx, func(tx *tablemeta.Transaction) error {
			return settle(tx, moves, tbl.Metadata(), a.result.FilesRewritten > 0)
		})
	}
	return err
}

func (a *alteration) countMisfits() (sum int64) {
	for _, count := range a.misfits {
		sum += count
	}
	return sum
}
