package jobs

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

type quarantineSpec = jobspec.Spec[job.QuarantineOptions, job.QuarantineResult]

// quarantine is the group of the three jobs' commands, and the key of their options.
const quarantine = "quarantine"

var listQuarantineJob = quarantineSpec{
	Kind: job.ListQuarantine, Key: quarantine, Group: quarantine, Lane: jobspec.ExportLane,
	Command: func(opts *job.QuarantineOptions) *cobra.Command {
		cmd := withSourceFlag(opts, &cobra.Command{Use: "list TABLE", Short: "List quarantined features, with their place and reason"})
		cmd.Flags().IntVar(&opts.Limit, "limit", 0, "show the oldest `N` features (default 50)")
		return cmd
	},
	Run:  jobspec.OnTable(ingest.ListQuarantine),
	Show: showQuarantine,
}

var exportQuarantineJob = quarantineSpec{
	Kind: job.ExportQuarantine, Key: quarantine, Group: quarantine, Lane: jobspec.ExportLane, Output: true,
	Command: func(opts *job.QuarantineOptions) *cobra.Command {
		return withSourceFlag(opts, &cobra.Command{
			Use: "export TABLE", Short: "Write the source text of quarantined features, one a line",
			Example: "  geoberg quarantine export gis.assets -o mend.geojsonl\n" +
				"  geoberg quarantine clear gis.assets\n" +
				"  $EDITOR mend.geojsonl && geoberg ingest gis.assets mend.geojsonl",
		})
	},
	Run:  jobspec.OnTable(ingest.ExportQuarantine),
	Show: showExported,
}

var clearQuarantineJob = quarantineSpec{
	Kind: job.ClearQuarantine, Key: quarantine, Group: quarantine, Lane: jobspec.IngestLane, Lock: jobspec.MaintenanceLock,
	Command: func(opts *job.QuarantineOptions) *cobra.Command {
		return withSourceFlag(opts, &cobra.Command{Use: "clear TABLE", Short: "Delete quarantined features"})
	},
	Run:  runClear,
	Show: showCleared,
}

func withSourceFlag(opts *job.QuarantineOptions, cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringVar(&opts.Source, "source", "", "only the features of sources whose name contains `TEXT`")
	return cmd
}

func runClear(ctx context.Context, env job.Env, site jobspec.Site, call jobspec.Call[job.QuarantineOptions]) (*job.QuarantineResult, error) {
	result, err := jobspec.OnTable(ingest.ClearQuarantine)(ctx, env, site, call)
	if err == nil {
		expireCompanion(ctx, env, site.Catalog, result.Companion, false)
	}
	return result, err
}

func showExported(w io.Writer, call jobspec.Call[job.QuarantineOptions], r *job.QuarantineResult) {
	fmt.Fprintf(w, "%s: exported %s\n", call.Table, display.Count(r.Quarantined, "quarantined feature"))
	if r.Quarantined > 0 {
		fmt.Fprintln(w, "run `geoberg quarantine clear` before you ingest them, or a later --from-quarantine can load them again")
	}
}

func showCleared(w io.Writer, call jobspec.Call[job.QuarantineOptions], r *job.QuarantineResult) {
	deleted := "deleted"
	if call.DryRun {
		deleted = "would delete"
	}
	if r.Quarantined > 0 || r.DamagedSources == 0 {
		fmt.Fprintf(w, "%s: %s %s\n", call.Table, deleted, display.Count(r.Quarantined, "quarantined feature"))
	}
	if r.DamagedSources > 0 {
		fmt.Fprintf(w, "%s: %s the damaged features of %s, which cannot be counted\n", call.Table, deleted, display.Count(r.DamagedSources, "source"))
	}
}

func showQuarantine(w io.Writer, call jobspec.Call[job.QuarantineOptions], r *job.QuarantineResult) {
	for _, f := range r.Features {
		fmt.Fprintf(w, "%s  %s\n    %.120s\n", display.Time(f.Time), describeQuarantined(f), strings.Join(strings.Fields(f.Text), " "))
	}
	fmt.Fprintf(w, "%s: %s", call.Table, display.Count(r.Quarantined, "quarantined feature"))
	if int64(len(r.Features)) < r.Quarantined {
		fmt.Fprint(w, "; --limit shows more")
	}
	fmt.Fprintln(w)
}

func describeQuarantined(f job.QuarantinedFeature) string {
	return fmt.Sprintf("%s, %s: %s", f.Source, f.Place(), f.Reason)
}
