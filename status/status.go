// Package status describes a table, in figures and on a map. It changes nothing.
package status

import (
	"context"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/layout"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/sortkeys"
)

// Describe fills in what a table's metadata and footers tell. The best layouts are those in an order.
// On an error, s holds what was read before it.
func Describe(ctx context.Context, env job.Env, tbl *lake.Table, order sortkeys.Order, s *job.TableStatus) error {
	meta := tbl.Metadata()
	s.Location, s.FormatVersion, s.Snapshots = meta.Location(), meta.Version(), len(meta.Snapshots())
	for i := range s.Runs {
		s.Runs[i].Last = lastCommit(meta, s.Runs[i].Kind)
	}
	files, err := tbl.Files(ctx)
	if err != nil {
		return err
	}
	countFiles(files, s)
	dataset, err := datafile.Describe(tbl, env.Columns)
	if err != nil {
		return err
	}
	s.Unfilled = tabledef.Unfilled(dataset)
	measured, err := layout.Measure(ctx, dataset, env.Budget(), files)
	if err != nil {
		return err
	}
	s.RowGroups, s.LayoutScore = len(datafile.Tiles(measured.Files...)), measured.Score
	s.NoBox = len(files) > 0 && dataset.CannotPrune(measured.Files)
	if s.DeleteFiles > 0 {
		if s.Rows, err = liveRows(ctx, env, dataset, files); err != nil {
			return err
		}
	}
	return forecastScores(ctx, env, dataset, measured, order, s)
}

func countFiles(files []*manifest.File, s *job.TableStatus) {
	type deleteFile struct {
		path   string
		offset int64
	}
	partitions, deletes := map[string]bool{}, map[deleteFile]bool{}
	for _, file := range files {
		s.Rows, s.Bytes = s.Rows+file.Rows, s.Bytes+file.Size
		partitions[file.PartitionKey()] = true
		for _, each := range file.Deletes {
			deletes[deleteFile{each.Path, each.ContentOffset}] = true
		}
	}
	s.Files, s.Partitions, s.DeleteFiles = len(files), len(partitions), len(deletes)
}

// liveRows reads the files that have deletes, since the metadata cannot tell how many rows those remove.
func liveRows(ctx context.Context, env job.Env, dataset *datafile.Dataset, files []*manifest.File) (rows int64, err error) {
	var deletedFrom []*manifest.File
	for _, file := range files {
		if rows += file.Rows; len(file.Deletes) > 0 {
			deletedFrom = append(deletedFrom, file)
		}
	}
	options := datafile.ScanOptions{Only: dataset.PlaceLeaves()[:1], Budget: env.Budget()}
	stats, err := dataset.Scan(ctx, deletedFrom, options, func(int, *datafile.Batch) error { return nil })
	return rows - stats.RowsDeleted, err
}

// lastCommit returns when any writer last did the work of an ingest or a compaction.
func lastCommit(meta *tablemeta.Metadata, kind job.Kind) (last time.Time) {
	for _, snapshot := range meta.Snapshots() {
		summary := lake.SummaryOf(&snapshot).Properties
		added := operation(&snapshot) != tablemeta.OpReplace && summary["added-records"] != ""
		if own := summary[lake.JobKey]; own != "" {
			added = slices.Contains(job.Modes, own)
		}
		if at := time.UnixMilli(snapshot.TimestampMs).UTC(); at.After(last) &&
			(kind == job.Ingest && added || kind == job.Compact && operation(&snapshot) == tablemeta.OpReplace) {
			last = at
		}
	}
	return last
}

func operation(snapshot *tablemeta.Snapshot) tablemeta.Operation {
	if snapshot == nil || snapshot.Summary == nil {
		return ""
	}
	return snapshot.Summary.Operation
}
