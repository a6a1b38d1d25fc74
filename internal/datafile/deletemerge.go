package datafile

import (
	"context"
	"slices"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
)

// MergeDeletes writes all the deletes of each data file as one position delete file or vector, or none if no row is deleted.
// Of a data file it reads only the columns that equality deletes name. If files cannot be read, the error has their Faults.
func (d *Dataset) MergeDeletes(ctx context.Context, budget scratch.Budget, files []*manifest.File) ([]*manifest.File, error) {
	index := newDeleteIndex(d.Table, budget.Bytes/2)
	for _, file := range files {
		index.add(file)
	}
	var unread FaultLog
	written := make([][]*manifest.File, len(files))
	err := parallel.Each(ctx, len(files), parallel.Workers(), func(ctx context.Context, _, i int) error {
		positions, err := d.deletedPositions(ctx, index, files[i])
		if err != nil {
			return unread.Note(files[i], err)
		}
		written[i], err = d.WriteDeletes(ctx, map[*manifest.File][]int64{files[i]: positions})
		return err
	})
	if err == nil {
		err = unread.Faults().Err()
	}
	if err != nil {
		d.Table.Discard(ctx, slices.Concat(written...))
		return nil, err
	}
	return slices.Concat(written...), nil
}

func (d *Dataset) deletedPositions(ctx context.Context, index *deleteIndex, file *manifest.File) (positions []int64, err error) {
	p, err := openParquet(ctx, d.Table, file, d.Shape)
	if err != nil {
		return nil, err
	}
	defer p.close()
	if err := p.checkCounts(); err != nil {
		return nil, err
	}
	deletes, err := index.load(ctx, p)
	if err != nil {
		return nil, err
	}
	isDeleted, err := deletes.inGroups(ctx, p.Groups(), &parquetrow.Reader{})
	if err != nil {
		return nil, err
	}
	for position := range file.Rows {
		if isDeleted(uint64(position)) {
			positions = append(positions, position)
		}
	}
	return positions, nil
}
