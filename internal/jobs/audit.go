package jobs

import (
	"context"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/audit"
	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/lake"
)

var auditJob = jobspec.Spec[job.AuditOptions, job.AuditResult]{
	Kind: job.Audit, Lane: jobspec.MaintenanceLane, Lock: jobspec.MaintenanceLock,
	Config: jobspec.Scheduled, Weekly: "0 6 * * 0", Tasks: audit.Tasks,
	Command: auditCommand,
	Run:     jobspec.OnTable(jobspec.Listing(jobspec.AuditBytes, runAudit)),
	Show:    showAudit,
	ExitCode: func(r *job.AuditResult) int {
		if r.Unrepaired > 0 {
			return exitFindings
		}
		return 0
	},
}

func runAudit(ctx context.Context, env job.Env, t *lake.Table, opts job.AuditOptions) (*job.AuditResult, error) {
	result, err := audit.Run(ctx, env, t, opts)
	if err == nil && opts.Full {
		err = ingest.VerifyLedger(ctx, env, t)
	}
	return result, err
}

func auditCommand(opts *job.AuditOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "audit TABLE",
		Short: "Find, and repair, what makes spatial queries miss rows",
		Long: "Audit measures every geometry and checks it against its stored box, and the rows against the\n" +
			"statistics, bounds and partition values by which readers skip them. It exits with 4 if findings remain.",
		Example: "  geoberg audit gis.assets\n  geoberg audit gis.assets --repair --findings faults.jsonl\n" +
			"  geoberg audit gis.assets --validity --geojson faults.geojson",
	}
	flags := cmd.Flags()
	flags.BoolVar(&opts.Repair, "repair", false, "rewrite the files whose boxes, statistics or partition values are wrong")
	flags.BoolVar(&opts.Full, "full", false, "also read the files that passed an earlier audit")
	flags.Var((*crs.Code)(&opts.SRID), "srid", "expect this EPSG `CODE` (default the table's, or else the commonest)")
	flags.BoolVar(&opts.AllowMixedSRID, "allow-mixed-srid", false, "accept rows and files of any CRS")
	flags.StringVar(&opts.Findings, "findings", "", "write the full list to `FILE` (default _geoberg/audit/findings.jsonl in the table's folder)")
	flags.BoolVar(&opts.Validity, "validity", false, "also report self-intersections, other faults by the OGC's rules, and repeated ids")
	flags.StringVar(&opts.GeoJSON, "geojson", "", "write the places of those faults to `FILE` as points; implies --validity")
	addEngineFlag(cmd, &opts.Engine)
	return cmd
}

func showAudit(w io.Writer, call jobspec.Call[job.AuditOptions], r *job.AuditResult) {
	fmt.Fprintf(w, "%s: checked %s in %s", call.Table, display.Count(r.RowsChecked, "row"), display.Count(r.FilesChecked, "file"))
	if r.FilesSkipped > 0 {
		fmt.Fprintf(w, ", skipped %s that passed before", display.Count(r.FilesSkipped, "file"))
	}
	fmt.Fprintf(w, ": %s.\nColumns: %s.\n", display.Count(r.Findings, "finding"), r.Columns)
	for i, finding := range r.Examples {
		if i == 0 || r.Examples[i-1].Kind != finding.Kind {
			fmt.Fprintf(w, "\n%s: %s\n", finding.Kind, display.Count(r.ByKind[finding.Kind], "finding"))
		}
		showFinding(w, finding)
	}
	if r.Findings > 0 {
		fmt.Fprintln(w)
	}
	if r.LooseBoxes > 0 {
		fmt.Fprintf(w, "Note: %s with a loose box, which costs time but loses no rows.\n", display.Count(r.LooseBoxes, "row"))
	}
	if r.NullGeometries > 0 {
		fmt.Fprintf(w, "Note: %s with a null geometry.\n", display.Count(r.NullGeometries, "row"))
	}
	if r.Validity != nil {
		showValidity(w, r.Validity)
	}
	switch {
	case r.Repaired > 0:
		fmt.Fprintf(w, "Repaired %s by rewriting %s.\n", display.Count(r.Repaired, "finding"), display.Count(r.FilesRewritten, "file"))
	case call.DryRun && r.FilesRewritten > 0:
		fmt.Fprintf(w, "Would repair %s by rewriting %s.\n", display.Count(r.Repairable, "finding"), display.Count(r.FilesRewritten, "file"))
	case r.Repairable > 0 && !call.Options.Repair:
		fmt.Fprintf(w, "Run again with --repair to mend %s.\n", display.Count(r.Repairable, "finding"))
	}
	if r.DamagedFiles > 0 {
		fmt.Fprintf(w, "Restore %s from a backup, roll the table back, or load the rows again. The manual's page on damage has the steps.\n", display.Count(r.DamagedFiles, "file"))
	}
	if beyond := r.Findings - r.Repairable - r.DamagedFiles; beyond > 0 {
		fmt.Fprintf(w, "%s cannot be repaired from the table: correct or delete those rows or files.\n", display.Count(beyond, "finding"))
	}
	if r.Findings > 0 && r.FindingsFile != "" {
		fmt.Fprintf(w, "Full list: %s\n", r.FindingsFile)
	}
}

func showValidity(w io.Writer, v *job.Validity) {
	fmt.Fprintf(w, "Checked the validity of %s.\n", display.Count(v.RowsChecked, "row"))
	if !v.IDsChecked {
		fmt.Fprintln(w, "Note: the table has no id column, so ids were not compared. Name one as columns.id in its config.")
	}
	if !v.EdgesChecked {
		fmt.Fprintln(w, "Note: geographies have curved edges, so their rings were checked only for being closed and having enough points.")
	}
	if v.GeoJSONFile != "" {
		fmt.Fprintf(w, "Places of the faults: %s\n", v.GeoJSONFile)
	}
}

func showFinding(w io.Writer, f job.Finding) {
	place := path.Base(f.File)
	if f.Position != nil {
		place += fmt.Sprintf(", row %d", *f.Position)
	}
	if f.AssetID != "" {
		place += fmt.Sprintf(", id %q", f.AssetID)
	}
	if at := f.Location; at != nil {
		place += fmt.Sprintf(", at %.12g %.12g", at[0], at[1])
	}
	fmt.Fprintf(w, "  %s: %s\n", place, f.Detail)
	if f.StoredBox != nil && f.TrueBox != nil {
		fmt.Fprintln(w, strings.ReplaceAll(fmt.Sprint("    stored ", f.StoredBox, ", true ", f.TrueBox), "<nil>", "null"))
	}
}
