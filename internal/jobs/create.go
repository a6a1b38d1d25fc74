package jobs

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/alter"
	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

var createJob = jobspec.Spec[CreateOptions, job.LikeResult]{
	Kind: job.Create, Group: "table", Lane: jobspec.IngestLane, Lock: jobspec.IngestLock, Config: jobspec.Configured,
	Command: createCommand,
	Run:     runCreate,
	Show:    showCreate,
}

// CreateOptions describe a table, and may name sources that it is to be like. Those are read as the table's ingest would read them.
type CreateOptions struct {
	Spec job.TableSpec
	Read job.IngestOptions
	Like job.LikeOptions
}

// Sections implements jobspec.Sectioned.
func (o *CreateOptions) Sections() jobspec.Sections {
	return jobspec.Sections{string(job.Create): &o.Spec, string(job.Ingest): &o.Read, "like": &o.Like}
}

// Validate implements job.Validator.
func (o *CreateOptions) Validate() error {
	return cmp.Or(o.Spec.Validate(), o.Read.ForReading().Validate(), o.Like.Validate())
}

func runCreate(ctx context.Context, env job.Env, site jobspec.Site, call jobspec.Call[CreateOptions]) (*job.LikeResult, error) {
	opts, result := call.Options, &job.LikeResult{}
	if len(opts.Read.Sources) > 0 {
		// What is wrong with the name should not wait for a long read.
		if err := alter.CheckAbsent(ctx, site.Catalog, call.Table); err != nil {
			return nil, err
		}
		source, err := inspectSources(ctx, env, site, opts.Read)
		if err == nil {
			opts.Spec, result.LeftInMap, err = alter.Like(opts.Spec, source, opts.Like)
		}
		if err != nil {
			return nil, err
		}
	}
	created, err := alter.Create(ctx, env, site.Catalog, call.Table, opts.Spec)
	if err != nil {
		return nil, err
	}
	result.CreateResult = *created
	return result, nil
}

func createCommand(opts *CreateOptions) *cobra.Command {
	spec := &opts.Spec
	cmd := &cobra.Command{
		Use:   "create TABLE",
		Short: "Create an empty table",
		Long:  "Create makes a table ahead of its first ingest, with typed columns for chosen properties or another spatial layout.",
		Example: "  geoberg table create gis.buildings --column height:double --column name:string:required\n" +
			"  geoberg table create gis.parcels --like parcels.gpkg --column surveyed:date\n" +
			"  geoberg table create gis.routes --geometry geography --box none",
	}
	flags := cmd.Flags()
	flags.Var(columnsFlag{&spec.Columns}, "column", columnUsage+"; :required may follow")
	flags.StringVar(&spec.PartitionBy, "partition-by", "", partitionUsage+" (default none)")
	flags.Var((*crs.Code)(&spec.SRID), "srid", "EPSG `CODE` of the coordinates (default that of the first data, or 4326 for a native type)")
	flags.StringVar(&spec.Geometry, "geometry", "", "`FORM` of the geometry: wkb, ewkb, sedona, sedona-geography, or the native geometry or geography (default wkb)")
	flags.StringVar(&spec.Edges, "edges", "", "`KIND` of edges in a binary column: planar or spherical (default planar)")
	flags.StringVar(&spec.Box, "box", "", "`LAYOUT` of the box: flat, float, box2d, box3d or none (default flat)")
	flags.IntVar(&spec.FormatVersion, "format-version", 0, "Iceberg format `VERSION`: 2 or 3 (default 2, or 3 for a native type)")
	flags.StringToStringVar(&spec.Properties, "property", nil, "table property, as `KEY=VALUE`; repeatable")
	flags.StringArrayVar(&opts.Read.Sources, "like", nil, "give the properties of `SOURCE` columns of the narrowest types that fit them; repeatable")
	flags.Float64Var(&opts.Like.MinFill, "min-fill", 0, "with --like, leave in the map what less than this `SHARE` of the features has")
	addReadFlags(cmd, &opts.Read)
	return cmd
}

func showCreate(w io.Writer, call jobspec.Call[CreateOptions], r *job.LikeResult) {
	if call.DryRun {
		fmt.Fprintf(w, "Would create %s", call.Table)
	} else {
		fmt.Fprintf(w, "Created %s at %s", call.Table, r.Location)
	}
	fmt.Fprintf(w, " (format version %d, partitioning: %s):\n", r.FormatVersion, r.PartitionBy)
	rows := display.NewColumns(w)
	for _, column := range r.Columns {
		if column.Required {
			column.Type += ", required"
		}
		rows.Add("  "+printable(column.Name), column.Type)
	}
	rows.Flush()
	for _, left := range r.LeftInMap {
		fmt.Fprintf(w, "Left in the map, as %s: %s\n", left.Reason, feature.ListNames(left.Properties))
	}
}
