package jobs

import (
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/export"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

var exportJob = jobspec.Spec[job.ExportOptions, job.ExportResult]{
	Kind: job.Export, Lane: jobspec.ExportLane, Output: true,
	Command: exportCommand,
	Run:     jobspec.OnTable(jobspec.Listing(jobspec.ScanBytes, export.Run)),
	Show:    showExport,
}

func exportCommand(opts *job.ExportOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export TABLE",
		Short: "Write a table, or a window of it, as GeoJSON",
		Long: "Write a table, or a window of it, as GeoJSON, in no fixed order. Ids, property types, nested values\n" +
			"and foreign members come out as they went in. Files and row groups outside the window are not read.",
		Example: "  geoberg export gis.assets --bbox 8.5,47.3,8.6,47.4 -o zurich.geojson\n" +
			"  geoberg export gis.assets --intersects 'POINT (8.54 47.37)' --format seq",
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&opts.BBox), "bbox", "", "only features whose box meets `MINX,MINY,MAXX,MAXY`; MINX above MAXX crosses the antimeridian")
	flags.StringVar(&opts.Intersects, "intersects", "", "only features that share a point with the geometry `WKT`")
	flags.IntVar(&opts.SRID, "srid", 0, "only features of this EPSG `CODE`; a window on a table of mixed SRIDs needs it")
	flags.StringVar(&opts.Format, "format", "", "`FORMAT`: geojson for a FeatureCollection (default), or seq for one feature a line")
	return cmd
}

func showExport(w io.Writer, call jobspec.Call[job.ExportOptions], r *job.ExportResult) {
	fmt.Fprintf(w, "%s: exported %s\n", call.Table, display.Count(r.Rows, "feature"))
	if call.Options.BBox != "" || call.Options.Intersects != "" {
		fmt.Fprintf(w, "read %s; skipped %s of %s, and %s of %s in the rest\n", display.Count(r.RowsRead, "row"),
			humanize.Comma(r.FilesSkipped), display.Count(r.FilesSkipped+r.FilesRead, "file"),
			humanize.Comma(r.RowGroupsSkipped), display.Count(r.RowGroupsSkipped+r.RowGroupsRead, "row group"))
	}
	if r.MeasuresDropped > 0 {
		fmt.Fprintf(w, "left out the M values of %s, as GeoJSON has no M without a Z\n", display.Count(r.MeasuresDropped, "feature"))
	}
	if len(r.ColumnsLeftOut) > 0 {
		fmt.Fprintf(w, "left out columns that JSON cannot hold: %s\n", strings.Join(r.ColumnsLeftOut, ", "))
	}
}
