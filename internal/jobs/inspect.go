package jobs

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/ingest"
	"github.com/geoberg/geoberg/inspect"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/storage"
)

var inspectJob = jobspec.Spec[InspectOptions, job.InspectResult]{
	Kind: job.Inspect, Lane: jobspec.ExportLane, AllTables: true,
	Command: inspectCommand,
	Run:     runInspect,
	Show:    showInspect,
}

// InspectOptions are those of an ingest, so that a source is read as the table's config says it would be.
type InspectOptions struct {
	Read job.IngestOptions

	table string
}

// Sections implements jobspec.Sectioned.
func (o *InspectOptions) Sections() jobspec.Sections {
	return jobspec.Sections{string(job.Ingest): &o.Read}
}

// Validate implements job.Validator.
func (o *InspectOptions) Validate() error { return o.Read.ForReading().Validate() }

// Table is the one that the command line names, if any.
func (o *InspectOptions) Table() string { return o.table }

func inspectCommand(opts *InspectOptions) *cobra.Command {
	cmd := &cobra.Command{
		Use:   "inspect {SOURCE... | TABLE}",
		Short: "Show the geometries, ids and property types of sources, or of a table",
		Long: "Inspect reads any source that ingest does, and needs no warehouse. It shows the geometry types, extent, CRS and candidate ids,\n" +
			"and for each property its fill rate, the narrowest type that fits every value, and examples.\n" +
			"For a table it shows the keys that are still in the map, and so which could have columns.",
		Example: "  geoberg inspect parcels.gpkg\n  geoberg inspect 'sales/*.csv' --date-order dmy --json\n  geoberg inspect gis.assets",
		Args: func(_ *cobra.Command, args []string) error {
			switch {
			case len(args) == 0 && opts.table == "":
				return errors.New("missing SOURCE or TABLE")
			case len(args) == 1 && opts.table == "" && namesATable(args[0]):
				opts.table = args[0]
			default:
				opts.Read.Sources = args
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&opts.table, "table", "", "inspect the table `NAME`, or read SOURCE with its ingest options from the config")
	cmd.Flags().Var((*crs.Code)(&opts.Read.SRID), "srid", "EPSG `CODE` of files that state no crs")
	addReadFlags(cmd, &opts.Read)
	return cmd
}

// namesATable tells gis.roads from roads.csv, and lets a file of either name win.
func namesATable(name string) bool {
	_, err := os.Lstat(name)
	return errors.Is(err, fs.ErrNotExist) && catalog.CheckName(name) == nil && !strings.ContainsAny(name, "*?[") && !ingest.NamesAFile(name)
}

func runInspect(ctx context.Context, env job.Env, site jobspec.Site, call jobspec.Call[InspectOptions]) (*job.InspectResult, error) {
	opts := call.Options.Read
	switch {
	case len(opts.Sources) > 0:
		return inspectSources(ctx, env, site, opts)
	case call.Table == "":
		return nil, fault.Errorf(fault.Usage, "nothing to inspect: give a table, or sources under ingest")
	}
	ofTable := jobspec.OnTable(jobspec.Listing(jobspec.ScanBytes, inspect.Table))
	return ofTable(ctx, env, site, jobspec.Call[notation.Options]{Table: call.Table, Options: opts.Notation()})
}

// inspectSources describes what it could read, also where it fails because a source is refused.
func inspectSources(ctx context.Context, env job.Env, site jobspec.Site, opts job.IngestOptions) (*job.InspectResult, error) {
	survey := inspect.New(env, opts.Notation())
	defer survey.Close()
	read, refusal := ingest.Read(ctx, env, opts, ingest.Reader{Storage: storageOf(site), Scan: survey.Scan})
	if read == nil || read.Loaded == 0 {
		return nil, refusal
	}
	result, err := survey.Result(ctx)
	if err != nil {
		return nil, err
	}
	result.Files, result.Unread = read.Loaded, slices.DeleteFunc(read.Sources, func(s job.SourceResult) bool { return s.Status == job.Loaded })
	return result, refusal
}

// storageOf reaches object stores with the catalog's settings, or with the environment's alone where there is no warehouse.
func storageOf(site jobspec.Site) func(context.Context, string) (storage.Storage, error) {
	if site.Catalog != nil {
		return site.Catalog.Storage
	}
	store := storage.New(nil, nil)
	return func(ctx context.Context, location string) (storage.Storage, error) {
		return store, store.Connect(ctx, location)
	}
}
