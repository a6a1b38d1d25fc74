package alter

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// Create makes a table and describes it. A dry run fails where the real one would.
func Create(ctx context.Context, env job.Env, cat *lake.Catalog, name string, spec job.TableSpec) (*job.CreateResult, error) {
	def, err := tabledef.Define(spec)
	if err != nil {
		return nil, err
	}
	result := &job.CreateResult{
		FormatVersion: def.Properties.GetInt("format-version", 2),
		PartitionBy:   tabledef.FormatPartitioning(tabledef.PartitionTerms(def.Partitioning, def.Schema)),
		Properties:    maps.Clone(def.Properties),
	}
	delete(result.Properties, "format-version")
	for _, field := range def.Schema.Fields() {
		result.Columns = append(result.Columns, job.ColumnSpec{Name: field.Name, Type: tabledef.TypeName(field.Type), Required: field.Required})
	}
	if err := CheckAbsent(ctx, cat, name); err != nil {
		return nil, err
	}
	if env.DryRun {
		return result, nil
	}
	tbl, err := cat.Create(ctx, name, def.Schema, def.Partitioning, def.Properties)
	if err != nil {
		return nil, err
	}
	result.Location = tbl.Metadata().Location()
	return result, nil
}

// CheckAbsent fails if there is a table of that name.
func CheckAbsent(ctx context.Context, cat *lake.Catalog, name string) error {
	switch _, err := cat.Load(ctx, name); {
	case err == nil:
		return fmt.Errorf("create %s: %w; change it with geoberg table alter", name, catalog.ErrTableExists)
	case !errors.Is(err, catalog.ErrNoTable):
		return err
	}
	return nil
}
