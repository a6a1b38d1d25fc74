package status

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/zeebo/xxh3"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
)

const sampleSize = 20_000

// sample returns the boxes of about sampleSize live rows, the same ones on every run.
func sample(ctx context.Context, env job.Env, dataset *datafile.Dataset, files []*manifest.File) ([]cells, error) {
	rows := datafile.RowsIn(files)
	stride := uint64(rows/sampleSize + 1)
	byWorker := make([][]cells, parallel.Workers())
	var done atomic.Int64
	options := datafile.ScanOptions{Only: dataset.PlaceLeaves(), Budget: env.Budget()}
	_, err := dataset.Scan(ctx, files, options, func(worker int, batch *datafile.Batch) error {
		offset, profile := xxh3.HashString(batch.File.Path)%stride, dataset.ProfileOf(batch)
		for i, row := range batch.Rows {
			if uint64(batch.Positions[i])%stride != offset {
				continue
			}
			if box := profile.Box(row); !box.IsEmpty() {
				byWorker[worker] = append(byWorker[worker], cellsOf(box))
			}
		}
		env.Report(job.Progress{Stage: "sampling", Done: done.Add(int64(len(batch.Rows))), Total: rows, Unit: job.Rows})
		return nil
	})
	boxes := append([]cells{}, slices.Concat(byWorker...)...)
	slices.SortFunc(boxes, slices.Compare)
	return boxes, err
}
