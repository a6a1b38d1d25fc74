package jobs

import (
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/history"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/lake"
)

var rollbackJob = jobspec.Spec[history.RollbackOptions, history.RollbackResult]{
	Kind: job.Rollback, Group: "table", Lane: jobspec.IngestLane, Lock: jobspec.BothLocks,
	Command: rollbackCommand,
	Run:     jobspec.OnTable(history.Rollback),
	Show:    showRollback,
}

// tagJob takes the ingest lock, so that a tag before a load never waits for a compaction.
var tagJob = jobspec.Spec[history.TagOptions, history.TagResult]{
	Kind: "tag", Group: "table", Lane: jobspec.IngestLane, Lock: jobspec.IngestLock,
	Command: tagCommand,
	Run:     jobspec.OnTable(history.SetTag),
	Show:    showTag,
}

var listTagsJob = jobspec.Spec[struct{}, history.TagsResult]{
	Kind: "tags", Group: "table", Lane: jobspec.StatusLane,
	Command: func(*struct{}) *cobra.Command { return &cobra.Command{Use: "tags TABLE", Short: "List a table's tags"} },
	Run:     jobspec.OnTable(history.ListTags),
	Show:    showTags,
}

func rollbackCommand(opts *history.RollbackOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "rollback TABLE --to POINT",
		Short: "Take a table back to an earlier snapshot",
		Long: "Rollback makes an earlier snapshot the current one, in one commit, and lists the commits that this undoes.\n" +
			"Their sources can be loaded again. No file is deleted, so another rollback undoes it until they expire.",
		Example: "  geoberg table rollback gis.assets --to previous --dry-run\n" +
			"  geoberg table rollback gis.assets --to '2027-01-08 02:00'",
		PreRun: func(*cobra.Command, []string) { opts.Asked = time.Now() },
	}
	cmd.Flags().StringVar(&opts.To, "to", "", "the `POINT` to go back to: "+lake.PointForms)
	cmd.Flags().StringVar(&opts.IfCurrent, "if-current", "", "only if the table is still at the snapshot of this `ID`")
	return cmd
}

func showRollback(w io.Writer, call jobspec.Call[history.RollbackOptions], r *history.RollbackResult) {
	if !r.Changed {
		fmt.Fprintf(w, "%s is at %s already.\n", call.Table, pointText(r.To))
		return
	}
	verb := "Rolled"
	if call.DryRun {
		verb = "Would roll"
	}
	fmt.Fprintf(w, "%s %s back to %s.\n", verb, call.Table, pointText(r.To))
	for i, entries := range [][]history.Entry{r.Undone, r.Restored} {
		if len(entries) > 0 {
			fmt.Fprintf(w, "That %s %s:\n", []string{"undoes", "restores"}[i], display.Count(len(entries), "commit"))
			showEntries(w, entries[:min(len(entries), history.DefaultLimit)])
		}
		if len(entries) > history.DefaultLimit {
			fmt.Fprintf(w, "and %d more\n", len(entries)-history.DefaultLimit)
		}
	}
	if r.UndoesExpired {
		fmt.Fprintln(w, "It also undoes the commits in between whose snapshots have expired.")
	}
	if r.Refill {
		fmt.Fprintln(w, "The columns that `table alter` or `table migrate` added since stay. Run that command again to fill them; "+
			"for typed columns, `geoberg status` gives it.")
	}
	if !call.DryRun && r.From != nil {
		fmt.Fprintf(w, "To undo this: geoberg table rollback %s --to %d\n", call.Table, r.From.Snapshot)
	}
}

func tagCommand(opts *history.TagOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "tag TABLE NAME",
		Short: "Name a snapshot and keep it from expiry, or remove such a name",
		Example: "  geoberg table tag gis.assets year-end --at 2026-12-31\n" +
			"  geoberg table tag gis.assets last-good --move\n" +
			"  geoberg table tag gis.assets year-end --remove",
		Args: func(_ *cobra.Command, args []string) error {
			switch len(args) {
			case 0:
				return errors.New("missing TABLE")
			case 1:
				return fmt.Errorf("missing NAME; `geoberg table tags %s` lists the tags", args[0])
			case 2:
				opts.Name = args[1]
				return nil
			}
			return fmt.Errorf("unexpected argument %q; name a snapshot with --at", args[2])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.At, "at", "", "the `POINT` to tag: "+lake.PointForms+" (default: the table as it is)")
	flags.Var(&opts.Keep, "keep", "let expiry remove the tag after this long, such as 90d (default: never)")
	flags.BoolVar(&opts.Move, "move", false, "take the name from the snapshot that has it")
	flags.BoolVar(&opts.Remove, "remove", false, "remove the tag, so that its snapshot can expire")
	return cmd
}

func showTag(w io.Writer, call jobspec.Call[history.TagOptions], r *history.TagResult) {
	done, planned := "Put", "Would put"
	switch {
	case !r.Changed:
		done, planned = "Kept", "Would keep"
	case call.Options.Remove:
		done, planned = "Removed", "Would remove"
	}
	if call.DryRun {
		done = planned
	}
	fmt.Fprintf(w, "%s the tag %s on %s of %s", done, printable(r.Name), pointText(&r.Point), call.Table)
	if r.MovedFrom != 0 {
		fmt.Fprintf(w, ", instead of snapshot %d", r.MovedFrom)
	}
	if !r.Expires.IsZero() && !call.Options.Remove {
		fmt.Fprintf(w, ", until %s", display.Time(r.Expires))
	}
	fmt.Fprintln(w, ".")
}

func showTags(w io.Writer, call jobspec.Call[struct{}], r *history.TagsResult) {
	if len(r.Tags) == 0 {
		fmt.Fprintf(w, "%s has no tags.\n", call.Table)
		return
	}
	rows := display.NewColumns(w)
	rows.Add("TAG", "SNAPSHOT", "TIME", "EXPIRES")
	for _, tag := range r.Tags {
		expires := "never"
		if !tag.Expires.IsZero() {
			expires = display.Time(tag.Expires)
		}
		rows.Add(printable(tag.Name), tag.Snapshot, display.Time(tag.Time), expires)
	}
	rows.Flush()
}
