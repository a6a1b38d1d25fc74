package jobs

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

var ingestJob = jobspec.Spec[IngestOptions, job.IngestResult]{
	Kind: job.Ingest, Lane: jobspec.IngestLane, Lock: jobspec.IngestLock, Config: jobspec.Scheduled, Tasks: ingest.Tasks,
	Command: ingestCommand,
	Run:     runIngest,
	Show:    showIngest,
	ExitCode: func(r *job.IngestResult) int {
		switch {
		case r.Refused > 0:
			return exitRefused
		case r.Quarantined > 0 || r.Withheld > 0:
			return exitQuarantined
		}
		return 0
	},
}

// IngestOptions also describe the table that an ingest creates where there is none.
type IngestOptions struct {
	job.IngestOptions
	Create job.TableSpec
}

// Sections implements jobspec.Sectioned.
func (o *IngestOptions) Sections() jobspec.Sections {
	return jobspec.Sections{string(job.Ingest): &o.IngestOptions, string(job.Create): &o.Create}
}

func runIngest(ctx context.Context, env job.Env, site jobspec.Site, call jobspec.Call[IngestOptions]) (*job.IngestResult, error) {
	result, err := ingest.Run(ctx, env, site.Catalog, call.Table, call.Options.IngestOptions, call.Options.Create)
	if result != nil {
		expireCompanion(ctx, env, site.Catalog, result.Companion, false)
	}
	return result, err
}

func ingestCommand(opts *IngestOptions) *cobra.Command {
	var maxBadShare, maxRemoveShare float64
	settle := job.Duration(job.DefaultSettle)
	cmd := &cobra.Command{
		Use:   "ingest TABLE [PATH...]",
		Short: "Load features into a table, or make it equal to an extract",
		Long: "Load GeoJSON, GeoParquet, GeoPackage, CSV or, through GDAL, Shapefiles and more into a table, and create\n" +
			"the table if there is none. A PATH is a file, a folder, a glob, a URL such as s3://bucket/prefix,\n" +
			"or - for stdin. With no PATH, empty the table's drop folder.\n" +
			"Content that was loaded before is skipped. Features that cannot be stored are quarantined.",
		Example: "  geoberg ingest gis.assets parcels.geojson roads.geojsonl.gz\n" +
			"  geoberg ingest gis.assets changes/ --mode upsert --id-property parcel_no\n" +
			"  geoberg ingest gis.assets tonight.zip --mode sync",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("missing TABLE")
			}
			if opts.Sources = args[1:]; len(opts.Sources) > 0 && opts.Drop != "" {
				return errors.New("give PATH or --drop, not both")
			}
			return nil
		},
		PreRun: func(cmd *cobra.Command, _ []string) {
			if cmd.Flags().Changed("max-bad-share") {
				opts.MaxBadShare = &maxBadShare
			}
			if cmd.Flags().Changed("max-remove-share") {
				opts.MaxRemoveShare = &maxRemoveShare
			}
			if cmd.Flags().Changed("settle") {
				opts.Settle = &settle
			}
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&opts.Create.PartitionBy, "partition-by", "", "partition a new table by `SPEC`, such as 'partition_date, bucket(16, asset_id)' (default none)")
	flags.StringVar(&opts.Mode, "mode", "", "`MODE`: append (default); upsert to replace the rows of the same ids; "+
		"sync to make the table equal to the sources by id; replace to do so without ids")
	flags.StringVar(&opts.Where, "where", "", "sync or replace only the rows that meet `FILTER`, such as \"county = 'Kent'\"")
	flags.Float64Var(&maxRemoveShare, "max-remove-share", job.DefaultMaxRemoveShare, "refuse a sync or replace that would remove more than this `SHARE` of the rows")
	flags.BoolVar(&opts.Force, "force", false, "load content again that was loaded before, or a dropped extract that is older than the table's")
	flags.StringVar(&opts.IDProperty, "id-property", "", "take each feature's id from the property `KEY`")
	flags.Var((*crs.Code)(&opts.SRID), "srid", "EPSG `CODE` of files that state no crs (default 4326)")
	flags.BoolVar(&opts.AllowMixedSRID, "allow-mixed-srid", false, "store features whose SRID is not the table's as they are, without reprojecting")
	flags.StringVar((*string)(&opts.Extent), "extent", "", "quarantine features that lie outside `MINX,MINY,MAXX,MAXY`")
	flags.Float64Var(&maxBadShare, "max-bad-share", 1, "refuse a file if more than this `SHARE` of its features cannot be stored")
	flags.StringVar(&opts.PartitionDate, "partition-date", "", "give the rows this partition_date, as `YYYY-MM-DD`, instead of today's")
	flags.StringVar(&opts.PartitionDateProperty, "partition-date-property", "", "take each row's partition_date from the property `KEY`")
	flags.BoolVar(&opts.FromQuarantine, "from-quarantine", false, "try the table's quarantined features again, with these options")
	flags.StringVar(&opts.Drop, "drop", "", "empty the drop folder `DIR`: archive what loads and set aside what is refused")
	flags.StringVar(&opts.Archive, "archive", "", "move loaded drops to `DIR` (default: archive, in the drop folder)")
	flags.BoolVar(&opts.DeleteLoaded, "delete-loaded", false, "delete loaded drops instead of archiving them")
	flags.Var(&settle, "settle", "leave a file alone until it has been unchanged this long")
	addReadFlags(cmd, &opts.IngestOptions)
	addAccuracyFlag(cmd, &opts.Accuracy)
	addEngineFlag(cmd, &opts.Engine)
	return cmd
}

// addReadFlags binds the options that say how to read a source, but for its SRID.
func addReadFlags(cmd *cobra.Command, opts *job.IngestOptions) {
	flags := cmd.Flags()
	flags.BoolVar(&opts.SwapAxes, "swap-axes", false, "read positions as latitude first")
	flags.StringVar(&opts.Encoding, "encoding", "", "`NAME` of the encoding of files with no byte order mark (default utf-8)")
	flags.BoolVar(&opts.AllowPartial, "allow-partial", false, "load one page of a longer result, a sequence that is cut off, or a file that is open for writing")
	flags.IntVar(&opts.MaxExpansion, "max-expansion", 0, "refuse a file that unpacks to more than `N` times its size (default 200)")
	flags.StringVar(&opts.Layer, "layer", "", "load the layer `NAME` of a source that has several")
	flags.StringVar(&opts.GeometryColumn, "geometry-column", "", "the column `NAME` of a CSV or Parquet file has the geometry")
	flags.StringVar(&opts.XColumn, "x-column", "", "the column `NAME` of a CSV or Parquet file has longitudes or eastings")
	flags.StringVar(&opts.YColumn, "y-column", "", "the column `NAME` of a CSV or Parquet file has latitudes or northings")
	addNotationFlags(cmd, &opts.DateOrder, &opts.DecimalMark, &opts.EpochUnit)
}

func showIngest(w io.Writer, call jobspec.Call[IngestOptions], r *job.IngestResult) {
	loaded, quarantined, replaced, created := "loaded", "quarantined", "replaced", "created the table"
	if call.DryRun {
		loaded, quarantined, replaced, created = "would load", "would quarantine", "would replace", "would create the table"
	}
	if r.Difference == (job.Difference{}) {
		fmt.Fprintf(w, "%s: %s %s from %s\n", call.Table, loaded, display.Count(r.Rows, "row"), display.Count(r.Loaded, "file"))
	} else {
		showDifference(w, call, r)
	}
	if r.TableCreated {
		fmt.Fprintln(w, created)
	}
	for _, line := range []struct {
		n            int64
		noun, format string
	}{
		{r.Replaced, "row", replaced + " %s"},
		{r.Superseded, "feature", "left out %s for a later one with the same id"},
		{int64(r.Duplicates), "file", "skipped %s whose content is already loaded; --force loads it again"},
		{r.Notes.RingsClosed, "feature", "closed rings in %s"},
		{r.Notes.ZFilled, "feature", "filled in a missing Z or M with 0 in %s"},
		{r.Notes.QuotedNumbers, "feature", "read quoted coordinates as numbers in %s"},
		{r.Notes.NullOrdinates, "feature", "left out a null Z or M in %s"},
		{r.Notes.Beyond180, "feature", "kept longitudes beyond 180 in %s; a window must reach as far to find them"},
		{r.Notes.StaleBBoxes, "bbox member", "ignored %s at odds with the geometry; check the tool that wrote them"},
		{r.Notes.MembersDropped, "feature", "dropped the foreign members of %s, as the table has no geojson_extra column"},
	} {
		if line.n > 0 {
			fmt.Fprintf(w, line.format+"\n", display.Count(line.n, line.noun))
		}
	}
	showReprojections(w, r.Report)
	if len(r.NewKeys) > 0 {
		const shown = 12
		var names []string
		for _, key := range r.NewKeys[:min(len(r.NewKeys), shown)] {
			names = append(names, printable(key))
		}
		keys := strings.Join(names, ", ")
		if len(r.NewKeys) > shown {
			keys += fmt.Sprintf(" and %d more", len(r.NewKeys)-shown)
		}
		fmt.Fprintf(w, "new property keys: %.500s\n", keys)
	}
	for _, source := range r.Sources {
		// A lone refusal is the command's error, and is printed as that.
		if source.Reason != "" && (source.Status != job.Refused || r.Refused > 1 || len(call.Options.Sources) == 0) {
			fmt.Fprintf(w, "%s: %s: %s\n", source.Source, source.Status, source.Reason)
		}
	}
	if r.Quarantined > 0 {
		fmt.Fprintf(w, "%s %s; see `geoberg quarantine list %s`\n", quarantined, display.Count(r.Quarantined, "feature"), call.Table)
		for _, f := range r.Examples {
			fmt.Fprintf(w, "  %s\n", describeQuarantined(f))
		}
	}
}

func showDifference(w io.Writer, call jobspec.Call[IngestOptions], r *job.IngestResult) {
	would := ""
	if call.DryRun {
		would = "would be "
	}
	fmt.Fprintf(w, "%s: %s %sadded, %s changed, %s removed and %s unchanged, from %s\n", call.Table, display.Count(r.Added, "row"), would,
		humanize.Comma(r.Changed), humanize.Comma(r.Removed), humanize.Comma(r.Unchanged), display.Count(r.Loaded, "file"))
	if r.Commits == 0 && !call.DryRun {
		fmt.Fprintln(w, "nothing was committed")
	}
	if r.Withheld > 0 {
		fmt.Fprintf(w, "kept %s that the extract lacks, because %s\n", display.Count(r.Withheld, "row"), r.WithheldBecause)
	}
}
