package datafile

import (
	"cmp"
	"context"
	"math"
	"path"
	"slices"
	"strconv"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/sortkeys"
)

// Several processes share one rewrite in three steps: Sample finds regions of equal
// size, Scatter deals the rows out to them, and a Rewrite of each region, all with one Run, writes its files.

// Sample returns the box of every nth row, where that is finite.
func (d *Dataset) Sample(ctx context.Context, budget scratch.Budget, files []*manifest.File, every int64) ([]geometry.Box, error) {
	seen, boxes := make([]int64, parallel.Workers()), make([][]geometry.Box, parallel.Workers())
	var unread FaultLog
	opts := ScanOptions{Only: d.PlaceLeaves(), Budget: budget.Part(4), OnFileError: unread.Note}
	_, err := d.Scan(ctx, files, opts, func(worker int, batch *Batch) error {
		for _, row := range batch.Rows {
			if seen[worker]++; seen[worker]%every != 0 {
				continue
			}
			if b := d.Box(row); !b.IsEmpty() && b.MaxX-b.MinX+b.MaxY-b.MinY <= math.MaxFloat64 {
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
func (d *Dataset) Scatter(ctx context.Context, files []*manifest.File, opts WriteOptions, regions sortkeys.Regions, folder string) (map[int][]*manifest.File, error) {
	opts.Order, opts.scattering = cmp.Or(regions.Order, sortkeys.Packed), &scattering{regions, folder}
	written, err := d.Rewrite(ctx, files, opts, nil)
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
