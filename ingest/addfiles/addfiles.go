// Package addfiles makes Parquet files part of a table where they lie. It reads them, and never writes or deletes one.
package addfiles

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Options are those of Run.
type Options struct {
	// Paths are files, and folders to search at any depth.
	Paths []string `json:"paths,omitempty" path:"true"`
	// Force adds a file that was added before, unless the table still lists it.
	Force bool `json:"force,omitempty"`
}

// Validate implements job.Validator.
func (o Options) Validate() error {
	if len(o.Paths) == 0 || slices.Contains(o.Paths, "") || slices.Contains(o.Paths, job.StdinPath) {
		return errors.New("give the GeoParquet files or folders to add")
	}
	return nil
}

// Result reports a Run.
type Result struct {
	Created bool  `json:"created"`
	Files   int   `json:"files"`
	Rows    int64 `json:"rows"`
	Bytes   int64 `json:"bytes"`
	// Duplicates were added before, or repeat another of this run's files.
	Duplicates int `json:"duplicates"`
	// Skipped counts files without rows, and those in a folder that are not Parquet.
	Skipped int `json:"skipped"`
	// Unbounded is set if the table has no column by whose bounds a query could skip a file.
	Unbounded bool `json:"unbounded,omitempty"`
}

// bytesPerFile is what a run keeps of each file, with a schema of usual size.
const bytesPerFile = 4 << 10

type run struct {
	env    job.Env
	cat    *lake.Catalog
	result Result
}

// Run adds all the files in one commit, or none. It creates the table from their columns if there is none.
func Run(ctx context.Context, env job.Env, cat *lake.Catalog, name string, opts Options) (*Result, error) {
	for attempt := 1; ; attempt++ {
		r := &run{env: env, cat: cat}
		err := r.add(ctx, name, opts)
		if err == nil {
			return &r.result, nil
		} else if attempt == 3 || !wasOvertaken(err) {
			return nil, fmt.Errorf("add files to %s: %w", name, err)
		}
	}
}

func (r *run) add(ctx context.Context, name string, opts Options) error {
	t, err := r.cat.Load(ctx, name)
	if err != nil && !errors.Is(err, catalog.ErrNoTable) {
		return err
	}
	files, err := r.find(ctx, opts.Paths)
	if err != nil {
		return err
	}
	if r.env, err = r.env.Holding(int64(len(files))*bytesPerFile, "the files to add"); err != nil {
		return err
	}
	known, err := r.readRecord(ctx, t, opts.Force)
	if err != nil {
		return err
	}
	if files, err = r.newOnes(ctx, files, known); err != nil || len(files) == 0 {
		return err
	}
	var def *definition
	if r.result.Created = t == nil; r.result.Created {
		if def, err = define(files, r.env.Columns); err != nil {
			return err
		}
		if t, err = r.cat.Draft(name, def.schema, def.spec, def.props); err != nil {
			return err
		}
	}
	if err := r.refuseInside(t, files); err != nil {
		return err
	}
	props, err := nameMapping(t)
	if err != nil {
		return err
	}
	entries, err := r.describe(ctx, t, props, files)
	if err != nil || r.env.DryRun {
		return err
	}
	if r.result.Created {
		if t, err = r.create(ctx, t, def, files); err != nil {
			return err
		}
		if known.ledger, err = ledger.Open(ctx, r.env, t); err != nil {
			return err
		}
	}
	return commit(ctx, known.ledger, props, files, entries)
}

func (r *run) create(ctx context.Context, draft *lake.Table, def *definition, files []*file) (*lake.Table, error) {
	t, err := r.cat.Create(ctx, draft.Name(), def.schema, def.spec, def.props)
	if err != nil {
		return nil, err
	}
	if !t.Metadata().CurrentSchema().Equals(draft.Metadata().CurrentSchema()) {
		return nil, fmt.Errorf("%w: the catalog numbered the columns in its own way", lake.ErrConflict)
	}
	return t, r.refuseInside(t, files)
}

// refuseInside keeps originals out of the places where expiry and drop take every file for the table's own.
func (r *run) refuseInside(t *lake.Table, files []*file) error {
	folders := t.Folders()
	if t.MetadataLocation() == "" {
		namespace, short := catalog.SplitName(t.Name())
		folders = []string{pathname.Join(r.cat.Names().Traits().Warehouse, namespace, short)}
	}
	for _, folder := range folders {
		for _, f := range files {
			if t.Named(f.Path) || pathname.Holds(identity(folder), identity(f.Path)) {
				return fmt.Errorf("%s lies in the table's own folders, or has the name of one of its own files, so expiry could delete it; move it elsewhere", f.Path)
			}
		}
	}
	return nil
}

// nameMapping returns the property by which readers find the columns of files without field ids.
func nameMapping(t *lake.Table) (iceberg.Properties, error) {
	text := []byte(t.Metadata().Properties()[tablemeta.DefaultNameMappingKey])
	var err error
	if len(text) == 0 {
		text, err = json.Marshal(t.Metadata().CurrentSchema().NameMapping())
	}
	return iceberg.Properties{tablemeta.DefaultNameMappingKey: string(text)}, err
}

// describe checks the files against the table, and returns their manifest entries.
func (r *run) describe(ctx context.Context, t *lake.Table, props iceberg.Properties, files []*file) ([]*manifest.File, error) {
	view, err := t.Assuming(props)
	if err != nil {
		return nil, err
	}
	dataset, err := datafile.Describe(view, r.env.Columns)
	if err != nil {
		return nil, err
	}
	if err := r.checkFit(ctx, dataset, files); err != nil {
		return nil, err
	}
	entries := make([]*manifest.File, len(files))
	for i, f := range files {
		entries[i] = &manifest.File{
			Content: iceberg.EntryContentData, Path: f.Path, Format: iceberg.ParquetFile, SpecID: t.Metadata().DefaultPartitionSpec(),
			Rows: f.rows, Size: f.Size, SplitOffsets: f.offsets,
		}
		r.result.Files, r.result.Rows, r.result.Bytes = i+1, r.result.Rows+f.rows, r.result.Bytes+f.Size
	}
	r.result.Unbounded = dataset.MinX == nil && !dataset.Geometry.IsNative()
	if err := dataset.FindPartitions(ctx, r.env.Budget(), entries); err != nil {
		return nil, notTheTables(err)
	}
	for i, f := range files {
		if err := f.setFolderValues(t.Metadata(), entries[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", f.Path, err)
		}
	}
	return entries, notTheTables(dataset.Measure(ctx, r.env.Budget(), entries, func(rows int64) { r.env.ReportRows("measuring", rows, r.result.Rows) }))
}
