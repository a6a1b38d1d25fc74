package jobs

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/alter"
	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/lake"
)

var alterJob = jobspec.Spec[job.AlterOptions, job.AlterResult]{
	Kind: job.Alter, Group: "table", Lane: jobspec.MaintenanceLane, Lock: jobspec.MaintenanceLock,
	Command: alterCommand,
	Variant: migrateCommand,
	Run:     jobspec.OnTable(runAlter),
	Show:    showAlter,
}

func runAlter(ctx context.Context, env job.Env, t *lake.Table, opts job.AlterOptions) (*job.AlterResult, error) {
	if opts.ReadsRows() {
		return jobspec.Listing(jobspec.AuditBytes, alter.Run)(ctx, env, t, opts)
	}
	return alter.Run(ctx, env, t, opts)
}

const (
	columnUsage    = "typed column for a property, as `NAME:TYPE`, such as height:double or 'price:decimal(9,2)'; repeatable"
	partitionUsage = "partition by `SPEC`, such as 'day(ingestion_ts), bucket(4, asset_id)', or none"
)

// columnsFlag collects columns. It does not split at commas, which decimal types have.
type columnsFlag struct{ columns *[]job.ColumnSpec }

func (f columnsFlag) Set(text string) error {
	column, err := job.ParseColumnSpec(text)
	*f.columns = append(*f.columns, column)
	return err
}

func (f columnsFlag) String() string {
	var names []string
	for _, column := range *f.columns {
		names = append(names, column.Name+":"+column.Type)
	}
	return strings.Join(names, " ")
}

func (columnsFlag) Type() string { return "NAME:TYPE" }

func alterCommand(opts *job.AlterOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "alter TABLE",
		Short: "Add, rename, retype or drop columns, or change the partitioning",
		Long: "Alter adds a typed column and moves that property out of the map, or adds a box and computes it from the geometry.\n" +
			"It first checks that every value fits. Features export as before. If it is interrupted, the same command finishes the work.",
		Example: "  geoberg table alter gis.buildings --add-column floors:int\n  geoberg table alter gis.buildings --retype-column floors:double\n" +
			"  geoberg table alter gis.buildings --partition-by none",
	}
	flags := cmd.Flags()
	flags.Var(columnsFlag{&opts.AddColumns}, "add-column", columnUsage)
	flags.StringToStringVar(&opts.RenameColumns, "rename-column", nil, "rename a typed column, as `OLD=NEW`; it holds the same property; repeatable")
	flags.Var(columnsFlag{&opts.RetypeColumns}, "retype-column", "change a typed column's type, as `NAME:TYPE`; repeatable")
	flags.StringArrayVar(&opts.DropColumns, "drop-column", nil, "drop the typed column `NAME`, and move its values back to the map; repeatable")
	flags.BoolVar(&opts.Discard, "discard", false, "with --drop-column, lose the values instead")
	flags.BoolVar(&opts.KeepMisfits, "keep-misfits", false, "leave in the map the values that a new type cannot hold, instead of refusing")
	addNotationFlags(cmd, &opts.DateOrder, &opts.DecimalMark, &opts.EpochUnit)
	flags.BoolVar(&opts.AddSourceColumn, "add-source-column", false, "add the column that names the source file of each row loaded from now on")
	flags.StringVar(&opts.AddBox, "add-box", "", "add box columns in this `LAYOUT`: flat, float, box2d or box3d")
	flags.StringVar(&opts.PartitionBy, "partition-by", "", partitionUsage)
	flags.StringToStringVar(&opts.SetProperties, "set-property", nil, "set a table property, as `KEY=VALUE`, or remove it with KEY=; repeatable")
	return cmd
}

func migrateCommand(opts *job.AlterOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "migrate TABLE",
		Short: "Move a table's geometries to a native column of format version 3",
		Long: "Migrate upgrades the table to format version 3, which cannot be undone and which not every engine reads.\n" +
			"It adds a native column and fills it. The box columns and the history stay, and so does the old column\n" +
			"until --drop-wkb is given. If it is interrupted, the same command finishes the work.",
		Example: "  geoberg table migrate gis.assets --dry-run\n  geoberg table migrate gis.assets --drop-wkb",
		PreRun:  func(*cobra.Command, []string) { opts.Migrate = true },
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Column, "column", "", "`NAME` of the native column (default geom)")
	flags.Var((*crs.Code)(&opts.SRID), "srid", "EPSG `CODE` of the coordinates, for a table that states none")
	flags.BoolVar(&opts.DropWKB, "drop-wkb", false, "drop the old column once every row has the new one")
	return cmd
}

func showAlter(w io.Writer, call jobspec.Call[job.AlterOptions], r *job.AlterResult) {
	changed, filled := "Changed", "Updated"
	if call.DryRun {
		changed, filled = "Would change", "Would update"
	}
	if len(r.Changes) == 0 {
		fmt.Fprintf(w, "%s has that definition already.\n", call.Table)
	} else {
		fmt.Fprintf(w, "%s %s:\n  %s\n", changed, call.Table, strings.Join(r.Changes, "\n  "))
	}
	if r.FilesRewritten > 0 {
		fmt.Fprintf(w, "%s %s by rewriting %s (%s).\n", filled, display.Count(r.RowsFilled, "row"), display.Count(r.FilesRewritten, "file"), job.Size(r.BytesRewritten))
	}
	if r.Unfilled > 0 {
		fmt.Fprintf(w, "Left in place %s that the new column cannot hold.\n", display.Count(r.Unfilled, "value"))
	}
	if r.UnfilledExample != "" {
		fmt.Fprintln(w, "  "+r.UnfilledExample)
	}
	if r.Next != "" {
		fmt.Fprintln(w, r.Next)
	}
}
