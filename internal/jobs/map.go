package jobs

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/status"
)

var mapJob = jobspec.Spec[job.MapOptions, job.MapResult]{
	Kind: job.Map, Lane: jobspec.ExportLane, Output: true,
	Command: func(*job.MapOptions) *cobra.Command {
		return &cobra.Command{
			Use:     "map TABLE -o FILE",
			Short:   "Draw a table's files and row groups on one self-contained HTML page",
			Example: "  geoberg map gis.assets -o assets.html --warehouse ./warehouse",
			PreRunE: func(cmd *cobra.Command, _ []string) error { return cmd.MarkFlagRequired("output") },
		}
	},
	Run:  jobspec.OnTable(jobspec.Listing(jobspec.PlanBytes, status.Map)),
	Show: showMap,
}

func showMap(w io.Writer, call jobspec.Call[job.MapOptions], r *job.MapResult) {
	fmt.Fprintf(w, "Drew %s and %s of %s. A typical window reads %s of the rows",
		display.Count(r.Files, "file"), display.Count(r.RowGroups, "row group"), call.Table, job.Percent(r.LayoutScore))
	if r.LayoutScoreBefore != nil {
		fmt.Fprintf(w, ", and read %s before the last compaction", job.Percent(*r.LayoutScoreBefore))
	}
	if r.ChangesSince > 0 {
		fmt.Fprintf(w, "; %s changed the rows in between", display.Count(r.ChangesSince, "commit"))
	}
	fmt.Fprintln(w, ".")
}
