package jobs

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/deletion"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

var (
	deleteJob = jobspec.Spec[job.DeleteOptions, job.DeleteResult]{
		Kind: job.Delete, Lane: jobspec.MaintenanceLane, Lock: jobspec.MaintenanceLock,
		Command: deleteCommand,
		Run:     runDelete,
		Show: func(w io.Writer, call jobspec.Call[job.DeleteOptions], r *job.DeleteResult) {
			showDelete(w, call.Table, call.DryRun, r)
		},
		ExitCode: func(r *job.DeleteResult) int {
			if r.Erasure != nil && len(r.Erasure.Kept) > 0 {
				return exitRefused
			}
			return 0
		},
	}
	// Retention is a kind of its own, so that the config's period never joins the conditions of a delete.
	retentionJob = jobspec.Spec[job.RetentionOptions, job.DeleteResult]{
		Kind: job.Retention, Lane: jobspec.MaintenanceLane, Lock: jobspec.MaintenanceLock, Config: jobspec.Scheduled,
		Command: retentionCommand,
		Run: func(ctx context.Context, env job.Env, site jobspec.Site, call jobspec.Call[job.RetentionOptions]) (*job.DeleteResult, error) {
			return runDelete(ctx, env, site, jobspec.Call[job.DeleteOptions]{Table: call.Table, DryRun: call.DryRun, Options: call.Options.At(time.Now())})
		},
		Show: func(w io.Writer, call jobspec.Call[job.RetentionOptions], r *job.DeleteResult) {
			showDelete(w, call.Table, call.DryRun, r)
		},
	}
)

func runDelete(ctx context.Context, env job.Env, site jobspec.Site, call jobspec.Call[job.DeleteOptions]) (*job.DeleteResult, error) {
	opts := call.Options
	t, err := site.Catalog.Load(ctx, call.Table)
	if err == nil {
		env, err = env.Sized(t.StatedBytes()).Holding(t.ListMemory(ctx, jobspec.PlanBytes))
	}
	if err != nil {
		return nil, err
	}
	if opts.Source == "" && !opts.Erase {
		return deletion.Run(ctx, env, t, opts, nil)
	}
	sieve, err := ingest.OpenSieve(ctx, env, t, opts.Erase)
	if err != nil {
		return nil, err
	}
	defer sieve.Close()
	companion, err := sieve.Companion(ctx)
	if err != nil {
		return nil, err
	}
	if opts.Erase {
		return eraser{env, site, t, companion}.run(ctx, opts, sieve)
	}
	result, err := deletion.Run(ctx, env, t, opts, sieve)
	if err == nil && result.QuarantineDeleted > 0 && !env.DryRun {
		expireCompanion(ctx, env, site.Catalog, companion, false)
	}
	return result, err
}

const dateColumnHelp = "compare the date or timestamp `COLUMN` (default partition_date)"

func deleteCommand(opts *job.DeleteOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "delete TABLE",
		Short: "Delete rows by id, source, date or filter, or erase them for good",
		Long: "Delete the rows that meet all of the conditions, in one commit, which `geoberg table rollback` undoes.\n" +
			"With --erase nothing can undo it: the rows also leave every file and the quarantine, and the snapshots that have them are given up.",
		Example: "  geoberg delete gis.assets --source north.geojson --dry-run\n" +
			"  geoberg delete gis.assets --before 2026-01-01 --where \"status = 'demolished'\"\n" +
			"  geoberg delete gis.assets --id parcel-17 --erase",
		PreRunE: refuseEmpty("source", "before", "where", "date-column"),
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&opts.IDs, "id", nil, "the rows of the feature `ID` (repeatable)")
	flags.StringVar(&opts.Source, "source", "", "the rows from the source `NAME`, given whole or by its last parts")
	flags.StringVar(&opts.Before, "before", "", "the rows from before a `DATE` or time")
	flags.StringVar(&opts.DateColumn, "date-column", "", "for --before, "+dateColumnHelp)
	flags.StringVar(&opts.Where, "where", "", "the rows that match a `FILTER`")
	flags.BoolVar(&opts.Erase, "erase", false, "also remove the rows from every file, snapshot and quarantine entry")
	return cmd
}

func retentionCommand(opts *job.RetentionOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "retention TABLE",
		Short:   "Delete the rows that are older than the table's retention period",
		Example: "  geoberg retention gis.assets --keep 90d --dry-run",
		PreRunE: refuseEmpty("where", "date-column"),
	}
	flags := cmd.Flags()
	flags.Var(&opts.Keep, "keep", "keep the rows of this last period (default: retention.keep in the config)")
	flags.StringVar(&opts.DateColumn, "date-column", "", dateColumnHelp)
	flags.StringVar(&opts.Where, "where", "", "delete only the old rows that match a `FILTER`")
	return cmd
}

// refuseEmpty keeps a script's unset variable from taking a condition away, which would delete more.
func refuseEmpty(names ...string) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, _ []string) error {
		for _, name := range names {
			if flag := cmd.Flags().Lookup(name); flag.Changed && flag.Value.String() == "" {
				return fault.Errorf(fault.Usage, "--%s is empty; give it a value, or leave it out", name)
			}
		}
		return nil
	}
}

func showDelete(w io.Writer, table string, dryRun bool, r *job.DeleteResult) {
	deleted := "deleted"
	if dryRun {
		deleted = "would delete"
	}
	if r.Erasure != nil {
		showSnapshots(w, r.Erasure.Snapshots)
	}
	fmt.Fprintf(w, "%s: %s %s", table, deleted, display.Count(r.Deleted, "row"))
	if r.QuarantineDeleted > 0 {
		fmt.Fprintf(w, " and %s", display.Count(r.QuarantineDeleted, "quarantined feature"))
	}
	if r.Erasure == nil && len(r.Sources) > 0 {
		fmt.Fprintf(w, " from %s", strings.Join(r.Sources, ", "))
	}
	if fmt.Fprintln(w); r.Erasure != nil {
		showErasure(w, table, dryRun, r)
	}
}
