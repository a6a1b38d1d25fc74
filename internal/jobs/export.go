package jobs

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/export"
	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/pathname"
)

var exportJob = jobspec.Spec[job.ExportOptions, job.ExportResult]{
	Kind: job.Export, Lane: jobspec.ExportLane, Output: true,
	Command: exportCommand,
	Run:     jobspec.OnTable(export.Run),
	Show:    showExport,
}

var formatOfSuffix = map[string]string{
	".geojson": job.GeoJSONFormat, ".geojsonl": job.SequenceFormat, ".geojsons": job.SequenceFormat, ".geojsonseq": job.SequenceFormat,
	".jsonl": job.SequenceFormat, ".ndjson": job.SequenceFormat,
	".parquet": job.GeoParquetFormat, ".geoparquet": job.GeoParquetFormat, ".gpkg": job.GeoPackageFormat, ".csv": job.CSVFormat,
	".fgb": job.FlatGeobufFormat, ".shp": job.ShapefileFormat, ".shz": job.ShapefileFormat, ".zip": job.ShapefileFormat,
}

// foreignSuffixes promise a format or a compression that export does not write.
var foreignSuffixes = strings.Fields(".xlsx .xls .ods .tsv .kml .kmz .gml .gpx .dxf .tab .gdb .sqlite .topojson .mbtiles .pmtiles .arrow .feather .gz .zst .bz2 .xz")

func exportCommand(opts *job.ExportOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "export TABLE",
		Short: "Write a table, or some of its rows, as GeoJSON, GeoParquet, GeoPackage, CSV and more",
		Long: "Write a table, or the rows that meet all of --where, --id, --bbox and --intersects. The format follows the suffix of -o.\n" +
			"Files and row groups that cannot hold such rows are not read. In GeoJSON, ids, property types, nested values\n" +
			"and foreign members come out as they went in. In the other formats each property becomes a column.",
		Example: "  geoberg export gis.assets --bbox 8.5,47.3,8.6,47.4 -o zurich.geojson\n" +
			"  geoberg export gis.assets --where \"height > 30 AND kind = 'school'\" --intersects district.geojson -o schools.gpkg\n" +
			"  geoberg export gis.assets --id way/42 --as-of 2027-01-01 --format seq",
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Where, "where", "", "only features that meet `CONDITION`, as in SQL: comparisons, IN, BETWEEN, LIKE, IS NULL, AND, OR and NOT")
	flags.StringArrayVar(&opts.IDs, "id", nil, "only the feature `ID` (repeatable)")
	flags.StringVar((*string)(&opts.BBox), "bbox", "", "only features whose box meets `MINX,MINY,MAXX,MAXY`; MINX above MAXX crosses the antimeridian")
	region := flags.String("intersects", "", "only features that share a point with `GEOMETRY`: WKT, or a file of GeoJSON or WKT")
	flags.StringVar(&opts.AsOf, "as-of", "", "the table as it was at `POINT`: "+lake.PointForms)
	flags.StringSliceVar(&opts.Columns, "columns", nil, "only the properties `NAME,...`; the id and the geometry always come")
	limit := flags.Int64("limit", 0, "at most `N` features")
	flags.BoolVar(&opts.Count, "count", false, "write only the number of features")
	flags.Var((*crs.Code)(&opts.SRID), "srid", "reproject to this EPSG `CODE`, or take only its rows from a table of mixed SRIDs; a window is then in its coordinates")
	flags.BoolVar(&opts.Reproject, "reproject", false, "with --srid, reproject the other rows of a mixed table, and leave none out")
	addAccuracyFlag(cmd, &opts.Accuracy)
	flags.StringVar(&opts.Format, "format", "", "`FORMAT`: geojson, seq for one feature a line, geoparquet, gpkg, csv, fgb or shp (default by the suffix of -o, else geojson)")
	cmd.PreRunE = func(cmd *cobra.Command, args []string) error {
		if opts.IntersectsFile = *region; job.IsWKT([]byte(*region)) {
			opts.Intersects, opts.IntersectsFile = *region, ""
		} else if path, local := pathname.Local(*region); local && path != "" && path != job.StdinPath {
			if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
				return fault.Errorf(fault.Usage, "--intersects %.200q is neither WKT nor a file; write it like 'POLYGON ((0 0, 1 0, 1 1, 0 0))'", *region)
			}
		}
		if flags.Changed("limit") {
			opts.Limit = limit
		}
		output, err := flags.GetString("output")
		return cmp.Or(err, chooseFormat(opts, output), refuseEmpty("where", "as-of")(cmd, args))
	}
	return cmd
}

// chooseFormat is the shell's work, as a daemon never learns the name of the output.
func chooseFormat(opts *job.ExportOptions, output string) error {
	suffix := strings.ToLower(filepath.Ext(output))
	if opts.Format == "" && slices.Contains(foreignSuffixes, suffix) {
		return fault.Errorf(fault.Usage, "-o %s: export writes no %s files; end the name in .geojson, .geojsonl, .parquet, .gpkg, .csv, .fgb or .shp "+
			"and convert or compress that, or give --format to keep the name", output, suffix)
	}
	opts.Format = cmp.Or(opts.Format, formatOfSuffix[suffix])
	existing, err := os.Stat(output)
	opts.SideFiles = (suffix == ".csv" || suffix == ".shp") && opts.Format == formatOfSuffix[suffix] && (err != nil || existing.Mode().IsRegular())
	return nil
}

func showExport(w io.Writer, call jobspec.Call[job.ExportOptions], r *job.ExportResult) {
	verb := "exported"
	if call.Options.Count {
		verb = "counted"
	}
	fmt.Fprintf(w, "%s: %s %s\n", call.Table, verb, display.Count(r.Rows, "feature"))
	if call.Options.HasWindow() || call.Options.Where != "" || len(call.Options.IDs) > 0 {
		fmt.Fprintf(w, "read %s; skipped %s of %s, and %s of %s in the rest\n", display.Count(r.RowsRead, "row"),
			humanize.Comma(r.FilesSkipped), display.Count(r.FilesSkipped+r.FilesRead, "file"),
			humanize.Comma(r.RowGroupsSkipped), display.Count(r.RowGroupsSkipped+r.RowGroupsRead, "row group"))
	}
	if r.OtherSRIDs > 0 {
		fmt.Fprintln(w, "left out the rows of other SRIDs; --reproject brings them along")
	}
	showReprojections(w, r.Report)
	if r.MeasuresDropped > 0 {
		fmt.Fprintf(w, "left out the M values of %s, which this format cannot hold; GeoPackage keeps them\n", display.Count(r.MeasuresDropped, "feature"))
	}
	if len(r.ColumnsLeftOut) > 0 {
		fmt.Fprintf(w, "left out columns that JSON cannot hold: %s\n", strings.Join(r.ColumnsLeftOut, ", "))
	}
	for _, name := range slices.Sorted(maps.Keys(r.ColumnsRenamed)) {
		fmt.Fprintf(w, "the property %q is the column %q, as the format cannot take its own name\n", name, r.ColumnsRenamed[name])
	}
	for _, warning := range r.Warnings {
		fmt.Fprintf(w, "GDAL warned: %q\n", warning)
	}
	if r.FormulasEscaped > 0 {
		fmt.Fprintf(w, "put an apostrophe before %s that a spreadsheet would run as a formula\n", display.Count(r.FormulasEscaped, "text"))
	}
}
