package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/job"
)

func newExpireCommand(a *app) *cobra.Command {
	req := &job.Request{Kind: job.Expire}
	cmd := jobCommand(a, req, &cobra.Command{
		Use:   "expire TABLE",
		Short: "Remove old snapshots and the files that only they need",
		Long: "Remove old snapshots, the files that only they need, and metadata versions that have left the log.\n" +
			"Branches and tags keep their snapshots, by their own retention settings.",
		Example: "  geoberg expire gis.assets --dry-run\n" +
			"  geoberg expire gis.assets --older-than 30d --retain-last 10 --orphans",
	}, renderExpire)
	var (
		olderThan, orphansOlderThan job.Duration
		retainLast                  int
	)
	flags, opts := cmd.Flags(), &req.Expire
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

func renderExpire(w io.Writer, req job.Request, r *job.ExpireResult) {
	expired, removed, deleted := "expired", "removed", "deleted"
	if req.DryRun {
		expired, removed, deleted = "would expire", "would remove", "would delete"
		renderExpiryPlan(w, r)
	}
	fmt.Fprintf(w, "%s: %s %s, leaving %d\n", req.Table, expired, count(r.SnapshotsExpired, "snapshot"), r.SnapshotsKept)
	if len(r.RefsRemoved) > 0 {
		fmt.Fprintf(w, "%s the old branches and tags %s\n", removed, strings.Join(r.RefsRemoved, ", "))
	}
	fmt.Fprintf(w, "%s %s (%s)", deleted, count(r.FilesDeleted, "file"), job.Size(r.BytesDeleted))
	separator := ": "
	for _, kind := range slices.Sorted(maps.Keys(r.FilesByKind)) {
		fmt.Fprintf(w, "%s%d %s", separator, r.FilesByKind[kind], strings.ReplaceAll(string(kind), "_", " "))
		separator = ", "
	}
	fmt.Fprintln(w)
	for _, kept := range r.Kept {
		fmt.Fprintf(w, "kept %s (%s), such as %s: %s\n", count(kept.Files, "file"), job.Size(kept.Bytes), kept.Paths[0], whyKept(kept))
	}
	for _, writer := range r.Writers {
		fmt.Fprintf(w, "kept %s for the progress of the %s writer %s; if it is retired, pass --release-writer %[3]s\n",
			count(writer.SnapshotsHeld, "snapshot"), writer.Engine, writer.ID)
	}
}

func whyKept(kept job.KeptFiles) string {
	switch kept.Reason {
	case job.KeptRegistered:
		return "registered from outside the table's folders, and no longer needed by the table"
	case job.KeptOtherTable:
		return "used by " + kept.For
	case job.KeptUnreadableTable:
		return fmt.Sprintf("%s cannot be read; repair it, or if it uses none of these files, pass --ignore-table %[1]s", kept.For)
	case job.KeptStreamingWriter:
		return fmt.Sprintf("the Flink job %s has yet to commit them; if it is retired, pass --release-writer %[1]s", kept.For)
	default:
		return "no snapshot records their removal; if `geoberg audit` finds nothing wrong, use --orphans"
	}
}

// renderExpiryPlan lists everything, since its reader wants to see what cannot be undone.
func renderExpiryPlan(w io.Writer, r *job.ExpireResult) {
	if len(r.Snapshots) > 0 {
		table := newColumns(w)
		table.add("SNAPSHOT", "COMMITTED", "OPERATION")
		for _, snapshot := range r.Snapshots {
			table.add(snapshot.ID, timestamp(snapshot.Time), snapshot.Operation)
		}
		table.flush()
		fmt.Fprintln(w)
	}
	if len(r.Files) > 0 {
		table := newColumns(w)
		table.add("KIND", "SIZE", "FILE")
		for _, file := range r.Files {
			table.add(file.Kind, job.Size(file.Size), file.Path)
		}
		table.flush()
		fmt.Fprintln(w)
	}
}
