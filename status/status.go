// Package status describes a table, in figures and on a map. It changes nothing.
package status

import (
	"context"
	"slices"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// Describe fills in what a table's metadata and footers tell. On an error, s holds what was read before it.
func Describe(ctx context.Context, env job.Env, tbl *lake.Table, s *job.TableStatus) error {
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
	format, err := datafile.Describe(tbl, env.Columns)
	if err != nil {
		return err
	}
	layout, err := format.Measure(ctx, files)
	if err != nil {
		return err
	}
	s.RowGroups, s.LayoutScore = len(datafile.Tiles(layout.Files...)), layout.Score
	if s.DeleteFiles > 0 {
		if s.Rows, err = liveRows(ctx, env, format, files); err != nil {
			return err
		}
	}
	if s.Buckets = buckets(meta.PartitionSpec()); s.Buckets == 0 || s.Rows == 0 {
		return nil
	}
	s.Unbucketed = tabledef.FormatPartitioning(slices.DeleteFunc(
		tabledef.PartitionTerms(meta.PartitionSpec(), meta.CurrentSchema()),
		func(term tabledef.PartitionTerm) bool { _, is := term.Transform.(iceberg.BucketTransform); return is },
	))
	settings, err := format.Settings()
	if err != nil {
		return err
	}
	// A window meets about as many row groups in each bucket as it would meet in all
	// without buckets, so it reads a share that falls with the groups in a partition.
	partitions, merged := int64(s.Partitions), int64(max(s.Partitions/s.Buckets, 1))
	s.BucketCost = float64(settings.Limits.Groups(s.Rows/merged+1, s.Bytes/merged)) /
		float64(settings.Limits.Groups(s.Rows/partitions+1, s.Bytes/partitions))
	return nil
}

func countFiles(files []*lake.File, s *job.TableStatus) {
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
func liveRows(ctx context.Context, env job.Env, format *datafile.Format, files []*lake.File) (rows int64, err error) {
	var deletedFrom []*lake.File
	for _, file := range files {
		if rows += file.Rows; len(file.Deletes) > 0 {
			deletedFrom = append(deletedFrom, file)
		}
	}
	options := datafile.ScanOptions{Only: boxSource(format)[:1], Memory: env.Memory, SpillDir: env.SpillDir}
	stats, err := format.Scan(ctx, deletedFrom, options, func(int, *datafile.Batch) error { return nil })
	return rows - stats.RowsDeleted, err
}

// boxSource returns the leaves that a row's box comes from.
func boxSource(format *datafile.Format) []*datafile.Leaf {
	if format.MinX == nil {
		return []*datafile.Leaf{format.Geometry}
	}
	return []*datafile.Leaf{format.MinX, format.MinY, format.MaxX, format.MaxY}
}

// buckets returns into how many hash buckets a partitioning splits the rows of one place, or 0.
func buckets(spec iceberg.PartitionSpec) int {
	product := 1
	for i := range spec.NumFields() {
		if bucket, ok := spec.Field(i).Transform.(iceberg.BucketTransform); ok {
			product *= bucket.NumBuckets
		}
	}
	if product == 1 {
		return 0
	}
	return product
}

// lastCommit returns when any writer last did the work of an ingest or a compaction.
func lastCommit(meta table.Metadata, kind job.Kind) (last time.Time) {
	for _, snapshot := range meta.Snapshots() {
		added := operation(&snapshot) != table.OpReplace && snapshot.Summary != nil && snapshot.Summary.Properties["added-records"] != ""
		if at := time.UnixMilli(snapshot.TimestampMs).UTC(); at.After(last) &&
			(kind == job.Ingest && added || kind == job.Compact && operation(&snapshot) == table.OpReplace) {
			last = at
		}
	}
	return last
}

func operation(snapshot *table.Snapshot) table.Operation {
	if snapshot == nil || snapshot.Summary == nil {
		return ""
	}
	return snapshot.Summary.Operation
}
