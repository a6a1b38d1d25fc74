package jobs

import (
	"cmp"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

var compactJob = jobspec.Spec[job.CompactOptions, job.CompactResult]{
	Kind: job.Compact, Lane: jobspec.MaintenanceLane, Lock: jobspec.MaintenanceLock,
	Config: jobspec.Scheduled, Weekly: "0 3 * * 0", Tasks: compaction.Tasks,
	Command: compactCommand,
	Run:     jobspec.OnTable(jobspec.Listing(jobspec.PlanBytes, compaction.Run)),
	Show:    showCompact,
}

func compactCommand(opts *job.CompactOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "compact TABLE",
		Short: "Rewrite data files in spatial order",
		Long: "Rewrite the data files that cost queries the most: overlapping, small or oversized files, and files\n" +
			"with many deletes or an older partitioning. Merge the other files' deletes.\nNo value changes, and other writers can go on.",
		Example: "  geoberg compact gis.assets --dry-run\n" +
			"  geoberg compact gis.assets --partition 'partition_date=2027-01-*' --max-time 2h",
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Sort, "sort", "", "the `ORDER` of rows: packed (default), hilbert, h3 or bbox")
	flags.BoolVar(&opts.Force, "force", false, "rewrite every file, whatever the gain")
	flags.StringArrayVar(&opts.Partitions, "partition", nil, "only partitions that match `FIELD=PATTERN`; may be repeated")
	flags.Var(&opts.MaxBytes, "max-bytes", "rewrite at most this much, best gain first")
	flags.Var(&opts.MaxTime, "max-time", "start no further group after this long")
	addEngineFlag(cmd, &opts.Engine)
	return cmd
}

// shownGroups keeps a plan to one screen. --json lists every group.
const shownGroups = 40

func showCompact(w io.Writer, call jobspec.Call[job.CompactOptions], r *job.CompactResult) {
	rewrote, removed, merged := "rewrote", "removed", "merged"
	if call.DryRun {
		rewrote, removed, merged = "would rewrite", "would remove", "would merge"
		showGroups(w, r.Groups)
	}
	switch {
	case len(r.Groups) == 0 && r.GroupsLeft > 0:
		fmt.Fprintf(w, "%s: no group was done; --dry-run without a budget shows their sizes\n", call.Table)
	case len(r.Groups) == 0 && len(r.LeftOut) > 0:
		fmt.Fprintf(w, "%s: nothing to rewrite, apart from the files left out\n", call.Table)
	case len(r.Groups) == 0:
		fmt.Fprintf(w, "%s: nothing to rewrite; a typical window reads %s of the rows\n", call.Table, job.Percent(r.LayoutScore))
	case call.DryRun:
		fmt.Fprintf(w, "%s: would rewrite %s (%s) in %s order\n", call.Table, display.Count(r.FilesRewritten, "file"), job.Size(r.BytesRewritten), r.Sort)
		fmt.Fprintf(w, "a typical window reads %s of the rows, and would read about %s\n", job.Percent(r.LayoutScoreBefore), job.Percent(r.LayoutScore))
	default:
		fmt.Fprintf(w, "%s: rewrote %s (%s) as %s (%s, %s) in %s order\n", call.Table, display.Count(r.FilesRewritten, "file"), job.Size(r.BytesRewritten),
			display.Count(r.FilesWritten, "file"), job.Size(r.BytesWritten), display.Count(r.RowsWritten, "row"), r.Sort)
		fmt.Fprintf(w, "a typical window read %s of the rows, and now reads %s\n", job.Percent(r.LayoutScoreBefore), job.Percent(r.LayoutScore))
	}
	if r.RowsDropped > 0 {
		fmt.Fprintf(w, "dropped %s\n", display.Count(r.RowsDropped, "deleted row"))
	}
	if r.DeletesMerged > 0 {
		fmt.Fprintf(w, "%s the deletes of %s\n", merged, display.Count(r.DeletesMerged, "data file"))
	}
	if r.DeleteFilesRemoved > 0 {
		fmt.Fprintf(w, "%s %s\n", removed, display.Count(r.DeleteFilesRemoved, "dead delete file"))
	}
	if r.ManifestsRewritten > 0 {
		fmt.Fprintf(w, "%s %s\n", rewrote, display.Count(r.ManifestsRewritten, "manifest"))
	}
	if r.Conflicts > 0 {
		fmt.Fprintf(w, "planned %s again after another writer's commit\n", display.Count(r.Conflicts, "group"))
	}
	if r.GroupsLeft > 0 {
		fmt.Fprintf(w, "left %s for a later run, because of the budget or other writers\n", display.Count(r.GroupsLeft, "group"))
	}
	if r.FilesInSortOrder > 0 {
		fmt.Fprintf(w, "kept %s in the table's declared sort order; --sort packed would merge and arrange them spatially\n", display.Count(r.FilesInSortOrder, "file"))
	}
	for _, left := range r.LeftOut[:min(len(r.LeftOut), shownGroups)] {
		fmt.Fprintf(w, "left out %s: %s\n", path.Base(left.File), left.Reason)
	}
	if len(r.LeftOut) > shownGroups {
		fmt.Fprintf(w, "left out %s more; --json lists them all\n", display.Count(len(r.LeftOut)-shownGroups, "file"))
	}
}

func showGroups(w io.Writer, groups []job.CompactGroup) {
	if len(groups) == 0 {
		return
	}
	table := display.NewColumns(w)
	table.Add("PARTITION", "FILES", "SIZE", "ROWS", "A WINDOW READS", "THEN ABOUT", "REASONS")
	for _, g := range groups[:min(len(groups), shownGroups)] {
		table.Add(cmp.Or(g.Partition, "-"), g.Files, job.Size(g.Bytes), humanize.Comma(g.Rows),
			humanize.Comma(g.RowsRead), humanize.Comma(g.RowsReadAfter), strings.Join(g.Reasons, ", "))
	}
	table.Flush()
	if len(groups) > shownGroups {
		fmt.Fprintf(w, "and %s more; --json lists them all\n", display.Count(len(groups)-shownGroups, "group"))
	}
	fmt.Fprintln(w)
}
