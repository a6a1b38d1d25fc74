package ingest

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// openTarget loads the table, or drafts it in memory so that a refused file creates nothing.
func (r *run) openTarget(ctx context.Context, started time.Time) (*target, error) {
	table, err := r.catalog.Load(ctx, r.name)
	isDraft := errors.Is(err, catalog.ErrNoTable)
	if isDraft {
		var def tabledef.Definition
		if def, err = tabledef.Define(r.create); err == nil {
			table, err = r.catalog.Draft(r.name, def.Schema, def.Partitioning, def.Properties)
		}
	} else if err == nil && r.create.PartitionBy != "" && !r.sources.IsDrop() {
		err = r.checkPartitioning(table)
	}
	if err == nil {
		err = r.reserveList(ctx, table)
	}
	if err != nil {
		return nil, err
	}
	l, err := openLedger(ctx, r.env, table)
	if err != nil {
		return nil, err
	}
	t, err := newTarget(ctx, r.env, l, r.opts, started)
	if err != nil {
		return nil, err
	}
	if r.opts.SRID != t.existingSRID { // Another engine may have given its table any number.
		if err := crs.CheckKnown(r.opts.SRID); err != nil {
			return nil, fault.Errorf(fault.Usage, "%w", err)
		}
	}
	t.isDraft = isDraft
	return t, nil
}

// reserveList leaves room for the table's files where they are listed: to find rows, and to find an SRID that the table does not state.
func (r *run) reserveList(ctx context.Context, table *lake.Table) (err error) {
	const besidesEachFile = 300
	if !r.listReserved && (r.opts.Mode == job.Upsert || r.opts.TakesExtracts() || table.Metadata().Properties()[spatial.SRIDProperty] == "") {
		r.env, err = r.env.Holding(table.ListMemory(ctx, besidesEachFile))
		r.sources.Env, r.listReserved = r.env, err == nil
	}
	return err
}

// checkPartitioning says so when the partitioning asked for is not the one that the rows get.
func (r *run) checkPartitioning(table *lake.Table) error {
	schema := table.Metadata().CurrentSchema()
	asked, err := tabledef.ParsePartitioning(r.create.PartitionBy, schema)
	if err != nil {
		return fault.Errorf(fault.Usage, "%w", err)
	}
	if actual := tabledef.FormatPartitioning(tabledef.PartitionTerms(table.Metadata().PartitionSpec(), schema)); actual != tabledef.FormatPartitioning(asked) {
		r.env.Log.Warn("the table exists and keeps its partitioning; `geoberg table alter` changes it", "partitioning", actual)
	}
	return nil
}

// createTable makes a draft real.
func (r *run) createTable(ctx context.Context, draft *target) error {
	if r.env.DryRun {
		r.result.TableCreated = true
		return nil
	}
	created, err := tabledef.Create(ctx, r.catalog, r.name, r.create)
	if errors.Is(err, catalog.ErrTableExists) {
		return ledger.ErrOvertaken
	} else if err != nil {
		return err
	}
	r.result.TableCreated = true
	if !created.Metadata().CurrentSchema().Equals(draft.Schema) {
		// The catalog numbered the fields its own way.
		return ledger.ErrOvertaken
	}
	draft.Dataset = draft.At(created)
	return nil
}

// tableFolders loads every table of the catalog, for the folders of its data and metadata.
func (r *run) tableFolders(ctx context.Context) ([]string, error) {
	names, err := r.catalog.List(ctx)
	if err != nil {
		return nil, ifTemporary(err)
	}
	folders := make([][]string, len(names))
	err = parallel.IO(ctx, names, func(ctx context.Context, i int, name string) error {
		table, err := r.catalog.Load(ctx, name)
		if err != nil {
			return ifTemporary(err)
		}
		folders[i] = []string{table.DataFolder(), table.MetadataFolder()}
		return nil
	})
	return slices.Concat(folders...), err
}

// ifTemporary keeps only the errors that a later run may not meet, so that one forbidden table does not block the drops for good.
func ifTemporary(err error) error {
	if class := fault.ClassOf(err); class == fault.Transient || class == fault.Interrupted {
		return err
	}
	return nil
}
