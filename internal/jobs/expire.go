package jobs

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/audit"
	"github.com/geoberg/geoberg/expiry"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/lake"
)

var expireJob = jobspec.Spec[job.ExpireOptions, job.ExpireResult]{
	Kind: job.Expire, Lane: jobspec.MaintenanceLane, Lock: jobspec.MaintenanceLock,
	Config: jobspec.Scheduled, Weekly: "0 5 * * 0",
	Command: expireCommand,
	Run:     runExpire,
	Show:    showExpire,
}

func runExpire(ctx context.Context, env job.Env, site jobspec.Site, call jobspec.Call[job.ExpireOptions]) (*job.ExpireResult, error) {
	t, err := site.Catalog.Load(ctx, call.Table)
	if err != nil {
		return nil, err
	}
	var companion string
	if !env.DryRun {
		t, companion = beforeExpiry(ctx, env, t)
	}
	result, err := expiry.Run(ctx, env, t, call.Options, verifyRewrites)
	if err == nil {
		expireCompanion(ctx, env, site.Catalog, companion, call.Options.Orphans)
	}
	return result, err
}

// beforeExpiry goes on although the ledger cannot be read or written, as on a full disk: the rows still show what was rolled back.
func beforeExpiry(ctx context.Context, env job.Env, t *lake.Table) (_ *lake.Table, companion string) {
	noted, companion, err := ingest.BeforeExpiry(ctx, env, t)
	if err != nil {
		env.Log.Warn("cannot bring the ledger up to date", "error", err)
		return t, ""
	}
	return noted, companion
}

func verifyRewrites(ctx context.Context, env job.Env, table *lake.Table, paths map[string]bool) error {
	env, err := env.Holding(table.ListMemory(ctx, jobspec.AuditBytes))
	if err != nil {
		return err
	}
	return audit.Verify(ctx, env, table, paths)
}

func expireCommand(opts *job.ExpireOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "expire TABLE",
		Short: "Remove old snapshots and the files that only they need",
		Long: "Remove old snapshots, the files that only they need, and metadata versions that have left the log.\n" +
			"Branches and tags keep their snapshots, by their own retention settings.",
		Example: "  geoberg expire gis.assets --dry-run\n" +
			"  geoberg expire gis.assets --older-than 30d --retain-last 10 --orphans",
	}
	var (
		olderThan, orphansOlderThan job.Duration
		retainLast                  int
	)
	flags := cmd.Flags()
	flags.Var(&olderThan, "older-than", "expire snapshots older than this (default: the table's setting, or 5d)")
	flags.IntVar(&retainLast, "retain-last", 0, "keep at least `N` snapshots of each branch (default: the table's setting, or 1)")
	flags.BoolVar(&opts.Orphans, "orphans", false, "also delete files that no metadata names")
	flags.Var(&orphansOlderThan, "orphans-older-than", "delete only orphans older than this (default 3d)")
	flags.BoolVar(&opts.Unsafe, "unsafe", false, "allow an orphan age under 24h, which can take a running writer's files")
	flags.Float64Var(&opts.MaxOrphanShare, "max-orphan-share", 0, "stop if more than this `SHARE` of files and bytes looks orphaned (default 0.5)")
	flags.BoolVar(&opts.DeleteRegistered, "delete-registered", false, "also delete unneeded files that were registered from outside the table's folders")
	flags.StringArrayVar(&opts.IgnoreTables, "ignore-table", nil, "do not check whether `TABLE`, a name or a pattern, uses this table's files (repeatable)")
	flags.StringArrayVar(&opts.ReleaseWriters, "release-writer", nil, "let the progress of the retired streaming writer `ID` expire (repeatable)")
	cmd.PreRun = func(*cobra.Command, []string) {
		if flags.Changed("older-than") {
			opts.OlderThan = &olderThan
		}
		if flags.Changed("retain-last") {
			opts.RetainLast = &retainLast
		}
		if flags.Changed("orphans-older-than") {
			opts.OrphansOlderThan = &orphansOlderThan
		}
	}
	return cmd
}

func showExpire(w io.Writer, call jobspec.Call[job.ExpireOptions], r *job.ExpireResult) {
	expired, removed, deleted := "expired", "removed", "deleted"
	if call.DryRun {
		expired, removed, deleted = "would expire", "would remove", "would delete"
		showExpiryPlan(w, r)
	}
	fmt.Fprintf(w, "%s: %s %s, leaving %d\n", call.Table, expired, display.Count(r.SnapshotsExpired, "snapshot"), r.SnapshotsKept)
	if len(r.RefsRemoved) > 0 {
		fmt.Fprintf(w, "%s the old branches and tags %s\n", removed, strings.Join(r.RefsRemoved, ", "))
	}
	fmt.Fprintf(w, "%s %s (%s)", deleted, display.Count(r.FilesDeleted, "file"), job.Size(r.BytesDeleted))
	separator := ": "
	for _, kind := range slices.Sorted(maps.Keys(r.FilesByKind)) {
		fmt.Fprintf(w, "%s%d %s", separator, r.FilesByKind[kind], strings.ReplaceAll(string(kind), "_", " "))
		separator = ", "
	}
	fmt.Fprintln(w)
	showKept(w, r.Kept)
	for _, writer := range r.Writers {
		fmt.Fprintf(w, "kept %s for the progress of the %s writer %s; if it is retired, pass --release-writer %[3]s\n",
			display.Count(writer.SnapshotsHeld, "snapshot"), writer.Engine, writer.ID)
	}
}

func whyKept(kept job.KeptFiles) string {
	switch kept.Reason {
	case job.KeptRegistered:
		return "registered from outside the table's folders, and no longer needed by the table"
	case job.KeptOtherTable:
		return "used by " + kept.For
	case job.KeptUnreadableTable:
		return fmt.Sprintf("%s cannot be read; repair it, or if it uses none of these files, pass --ignore-table %s", kept.For, shellescape.Quote(kept.For))
	case job.KeptManagedStorage:
		return expiry.ManagedStorage
	case job.KeptStreamingWriter:
		return fmt.Sprintf("the Flink job %s has yet to commit them; if it is retired, pass --release-writer %[1]s", kept.For)
	default:
		return "no snapshot records their removal; if `geoberg audit` finds nothing wrong, use --orphans"
	}
}

// showExpiryPlan lists everything, since its reader wants to see what cannot be undone.
func showExpiryPlan(w io.Writer, r *job.ExpireResult) {
	showSnapshots(w, r.Snapshots)
	if len(r.Files) > 0 {
		table := display.NewColumns(w)
		table.Add("KIND", "SIZE", "FILE")
		for _, file := range r.Files {
			table.Add(file.Kind, job.Size(file.Size), file.Path)
		}
		table.Flush()
		fmt.Fprintln(w)
	}
}

func showSnapshots(w io.Writer, snapshots []job.ExpiredSnapshot) {
	if len(snapshots) == 0 {
		return
	}
	table := display.NewColumns(w)
	table.Add("SNAPSHOT", "COMMITTED", "OPERATION")
	for _, snapshot := range snapshots {
		table.Add(snapshot.ID, display.Time(snapshot.Time), snapshot.Operation)
	}
	table.Flush()
	fmt.Fprintln(w)
}

func showKept(w io.Writer, groups []job.KeptFiles) {
	for _, kept := range groups {
		fmt.Fprintf(w, "kept %s (%s), such as %s: %s\n", display.Count(kept.Files, "file"), job.Size(kept.Bytes), kept.Paths[0], whyKept(kept))
	}
}
