package main

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/job"
)

func newQuarantineCommand(a *app) *cobra.Command {
	subcommand := func(kind job.Kind, cmd *cobra.Command, render func(io.Writer, job.Request, *job.QuarantineResult)) *cobra.Command {
		req := &job.Request{Kind: kind}
		cmd = jobCommand(a, req, cmd, render)
		cmd.Flags().StringVar(&req.Quarantine.Source, "source", "", "only the features of sources whose name contains `TEXT`")
		if kind == job.ListQuarantine {
			cmd.Flags().IntVar(&req.Quarantine.Limit, "limit", 0, "show the oldest `N` features (default 50)")
		}
		return cmd
	}
	return groupCommand("quarantine", "See, take out and clear the features that ingest could not store",
		subcommand(job.ListQuarantine, &cobra.Command{
			Use: "list TABLE", Short: "List quarantined features, with their place and reason",
		}, renderQuarantine),
		subcommand(job.ExportQuarantine, &cobra.Command{
			Use: "export TABLE", Short: "Write the source text of quarantined features, one a line",
			Example: "  geoberg quarantine export gis.assets -o mend.geojsonl\n" +
				"  geoberg quarantine clear gis.assets\n" +
				"  $EDITOR mend.geojsonl && geoberg ingest gis.assets mend.geojsonl",
		}, func(w io.Writer, req job.Request, r *job.QuarantineResult) {
			fmt.Fprintf(w, "%s: exported %s\n", req.Table, count(r.Quarantined, "quarantined feature"))
			if r.Quarantined > 0 {
				fmt.Fprintln(w, "run `geoberg quarantine clear` before you ingest them, or a later --from-quarantine can load them again")
			}
		}),
		subcommand(job.ClearQuarantine, &cobra.Command{
			Use: "clear TABLE", Short: "Delete quarantined features",
		}, func(w io.Writer, req job.Request, r *job.QuarantineResult) {
			deleted := "deleted"
			if req.DryRun {
				deleted = "would delete"
			}
			if r.Quarantined > 0 || r.DamagedSources == 0 {
				fmt.Fprintf(w, "%s: %s %s\n", req.Table, deleted, count(r.Quarantined, "quarantined feature"))
			}
			if r.DamagedSources > 0 {
				fmt.Fprintf(w, "%s: %s the damaged features of %s, which cannot be counted\n", req.Table, deleted, count(r.DamagedSources, "source"))
			}
		}),
	)
}

func renderQuarantine(w io.Writer, req job.Request, r *job.QuarantineResult) {
	for _, f := range r.Features {
		fmt.Fprintf(w, "%s  %s\n    %.120s\n", timestamp(f.Time), describeQuarantined(f), strings.Join(strings.Fields(f.Text), " "))
	}
	fmt.Fprintf(w, "%s: %s", req.Table, count(r.Quarantined, "quarantined feature"))
	if int64(len(r.Features)) < r.Quarantined {
		fmt.Fprint(w, "; --limit shows more")
	}
	fmt.Fprintln(w)
}

func describeQuarantined(f job.QuarantinedFeature) string {
	return fmt.Sprintf("%s, %s: %s", f.Source, f.Place(), f.Reason)
}
