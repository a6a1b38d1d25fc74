package jobs

import (
	"context"
	"fmt"
	"io"

	"al.essio.dev/pkg/shellescape"
	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/ingest/addfiles"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

var addFilesJob = jobspec.Spec[addfiles.Options, addfiles.Result]{
	Kind: "add-files", Key: "add_files", Group: "table", Lane: jobspec.MaintenanceLane, Lock: jobspec.IngestLock,
	Command: addFilesCommand,
	Run: func(ctx context.Context, env job.Env, site jobspec.Site, call jobspec.Call[addfiles.Options]) (*addfiles.Result, error) {
		return addfiles.Run(ctx, env, site.Catalog, call.Table, call.Options)
	},
	Show: showAddFiles,
}

func addFilesCommand(opts *addfiles.Options) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "add-files TABLE PATH...",
		Short: "Make GeoParquet files part of a table without copying them",
		Long: "Add-files reads each file once to verify it and to measure its bounds, and commits them all or none.\n" +
			"It creates the table from their columns if there is none. No file is added twice, and no job deletes one.",
		Example: "  geoberg table add-files gis.buildings archive/\n  geoberg table add-files gis.buildings s3://archive/buildings --dry-run",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) < 2 {
				return fmt.Errorf("missing %s", []string{"TABLE", "PATH"}[len(args)])
			}
			opts.Paths = args[1:]
			return nil
		},
	}
	cmd.Flags().BoolVar(&opts.Force, "force", false, "add files that were added before, as after their rows were deleted")
	return cmd
}

func showAddFiles(w io.Writer, call jobspec.Call[addfiles.Options], r *addfiles.Result) {
	if r.Created {
		fmt.Fprintf(w, "%s %s from the files' columns.\n", didOrWould(call.DryRun, "Created", "Would create"), call.Table)
	}
	fmt.Fprintf(w, "%s %s (%s, %s) to %s.\n", didOrWould(call.DryRun, "Added", "Would add"),
		display.Count(r.Files, "file"), display.Count(r.Rows, "row"), job.Size(r.Bytes), call.Table)
	if r.Duplicates > 0 {
		fmt.Fprintf(w, "Passed over %s that the table has had already.\n", display.Count(r.Duplicates, "file"))
	}
	if r.Skipped > 0 {
		fmt.Fprintf(w, "Passed over %s without rows, or not Parquet.\n", display.Count(r.Skipped, "file"))
	}
	if r.Unbounded {
		fmt.Fprintf(w, "The table has no box, so a window reads every file. `geoberg table alter %s --add-box flat` rewrites them with one.\n", shellescape.Quote(call.Table))
	}
}
