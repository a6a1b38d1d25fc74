package jobs

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

var statusJob = jobspec.Spec[struct{}, job.StatusResult]{
	Kind: job.Status, Lane: jobspec.StatusLane, AllTables: true,
	Command: func(*struct{}) *cobra.Command {
		return &cobra.Command{Use: "status [TABLE]", Short: "Show each table's size, layout and runs, and what to do next"}
	},
	Run:  runStatus,
	Show: showStatus,
}

func showStatus(w io.Writer, _ jobspec.Call[struct{}], r *job.StatusResult) {
	if len(r.Tables) == 0 {
		fmt.Fprintln(w, "No tables. Make one with `geoberg ingest TABLE FILE`.")
	}
	for i, t := range r.Tables {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, t.Name)
		if t.NoGeometry {
			fmt.Fprintln(w, "  It has no geometry column, so geoberg leaves it alone.")
			continue
		}
		rows := display.NewColumns(w)
		// The figures of a table that was read in part would mislead.
		switch {
		case t.Error != "":
			rows.Add("  Error", t.Error)
		case t.Awaited:
			rows.Add("  Data", "the catalog lists no such table; its first drop creates it")
		default:
			addFigures(rows, t)
		}
		if t.Feed != nil {
			rows.Add("  Feed", describeFeed(t.Feed))
		}
		for _, run := range t.Runs {
			if text := describeRun(run); text != "" {
				rows.Add("  "+strings.ToUpper(string(run.Kind[:1]))+string(run.Kind[1:]), text)
			}
		}
		for _, advice := range t.Advice {
			rows.Add("  To do", advice)
		}
		if len(t.Advice) == 0 {
			rows.Add("  To do", "Nothing.")
		}
		rows.Flush()
	}
}

func addFigures(rows display.Columns, t job.TableStatus) {
	data := fmt.Sprintf("%s, %s, in %s and %s", display.Count(t.Rows, "row"), job.Size(t.Bytes), display.Count(t.Files, "file"), display.Count(t.Partitions, "partition"))
	if t.DeleteFiles > 0 {
		data += ", with " + display.Count(t.DeleteFiles, "delete file")
	}
	rows.Add("  Data", data)
	if t.RowGroups > 0 {
		rows.Add("  Layout", fmt.Sprintf("a typical window reads %s of the rows, and %s at best; %s",
			job.Percent(t.LayoutScore), job.Percent(t.BestScore), display.Count(t.RowGroups, "row group")))
	}
	if len(t.Causes) > 0 {
		rows.Add("  Slowed by", strings.Join(t.Causes, ", "))
	}
	rows.Add("  History", fmt.Sprintf("%s; %s reclaimable", display.Count(t.Snapshots, "snapshot"), job.Size(t.ReclaimableBytes)))
}

func describeFeed(feed *job.FeedStatus) string {
	text := "a drop is expected every " + feed.ExpectedEvery.String()
	if feed.Quiet {
		text = "quiet; " + text
	}
	if !feed.LastDrop.IsZero() {
		text += "; the last came " + display.Time(feed.LastDrop)
	}
	return text
}

func describeRun(run job.RunStatus) string {
	var parts []string
	if !run.Last.IsZero() {
		parts = append(parts, cmp.Or(run.State, "committed")+" "+display.Time(run.Last))
	}
	if !run.Next.IsZero() {
		parts = append(parts, fmt.Sprintf("next %s (%s)", display.Time(run.Next), run.Schedule))
	}
	return strings.Join(parts, "; ")
}
