package datafile

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strconv"

	"github.com/apache/arrow-go/v18/parquet/compress"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/sortkeys"
)

// Several processes share one rewrite in three steps: Sample finds regions of equal
// size, Scatter deals the rows out to them, and Gather writes one region's files.

// Sample returns the box of every nth row, where that is finite.
func (f *Dataset) Sample(ctx context.Context, env job.Env, files []*manifest.File, every int64) ([]geometry.Box, error) {
	seen, boxes := make([]int64, parallel.Workers()), make([][]geometry.Box, parallel.Workers())
	var unread FaultLog
	opts := ScanOptions{Only: f.PlaceLeaves(), Memory: env.Memory / 4, SpillDir: env.SpillDir, OnFileError: unread.Note}
	_, err := f.Scan(ctx, files, opts, func(worker int, batch *Batch) error {
		for _, row := range batch.Rows {
			if seen[worker]++; seen[worker]%every != 0 {
				continue
			}
			if b := f.Box(row); !b.IsEmpty() && b.MaxX-b.MinX+b.MaxY-b.MinY <= math.MaxFloat64 {
				boxes[worker] = append(boxes[worker], b)
			}
		}
		return nil
	})
	return slices.Concat(boxes...), cmp.Or(err, unread.Faults().Err())
}

// scattering makes a Writer keep regions apart, in temporary files under a folder.
type scattering struct {
	regions sortkeys.Regions
	folder  string
}

func (s *scattering) folderOf(region int) string {
	if s == nil {
		return ""
	}
	return s.folder + "/" + strconv.Itoa(region)
}

// Scatter rewrites files as temporary files under a folder, and returns those by region.
func (f *Dataset) Scatter(ctx context.Context, env job.Env, files []*manifest.File, regions sortkeys.Regions, folder string) (map[int][]*manifest.File, error) {
	writer, err := f.NewWriter(env, regions.Order)
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	writer.scattering = &scattering{regions, folder}
	// These files are read once, so the table's codec would be time lost.
	writer.settings.codec = compress.Codecs.Snappy
	written, err := writer.rewrite(ctx, files, nil, nil)
	if err != nil {
		return nil, err
	}
	byRegion := map[int][]*manifest.File{}
	for _, file := range written {
		region, err := strconv.Atoi(path.Base(path.Dir(file.Path)))
		if err != nil {
			return nil, err
		}
		file.Columns, file.SplitOffsets = nil, nil
		byRegion[region] = append(byRegion[region], file)
	}
	return byRegion, nil
}

// Gather rewrites the files of one region. Regions with the same run count as arranged together.
func (f *Dataset) Gather(ctx context.Context, env job.Env, order sortkeys.Order, run string, files []*manifest.File) ([]*manifest.File, error) {
	writer, err := f.NewWriter(env, order)
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	writer.run = run
	return writer.rewrite(ctx, files, nil, nil)
}
