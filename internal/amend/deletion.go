package amend

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Positions are rows of data files.
type Positions map[*manifest.File][]int64

// Rows counts them.
func (p Positions) Rows() (rows int64) {
	for _, positions := range p {
		rows += int64(len(positions))
	}
	return rows
}

// StageDeletes writes deletes and adds them to a change. They are by position: PyIceberg cannot apply
// equality deletes. The files must be those of the dataset's version of the table. One that loses every row is removed.
func StageDeletes(ctx context.Context, dataset *datafile.Dataset, change *lake.Change, doomed Positions) error {
	partly := Positions{}
	for f, positions := range doomed {
		if int64(len(positions)) == f.Rows {
			change.Remove = append(change.Remove, f)
		} else {
			change.Touch, partly[f] = append(change.Touch, f), positions
		}
	}
	if len(partly) == 0 {
		return nil
	}
	deletes, err := dataset.WriteDeletes(ctx, partly)
	change.Add = slices.Concat(change.Add, deletes)
	return err
}

// CommitDeletes commits a change together with deletes.
func CommitDeletes(ctx context.Context, dataset *datafile.Dataset, change lake.Change, doomed Positions) error {
	given := len(change.Add)
	if err := StageDeletes(ctx, dataset, &change, doomed); err != nil {
		return err
	}
	switch {
	case len(change.Remove)+len(change.Touch) == 0:
		change.Operation = tablemeta.OpAppend
	case given == 0:
		change.Operation = tablemeta.OpDelete
	default:
		change.Operation = tablemeta.OpOverwrite
	}
	_, err := dataset.Table.Commit(ctx, change)
	if err != nil && !errors.Is(err, catalog.ErrUnknownOutcome) {
		dataset.Table.Discard(ctx, change.Add[given:])
	}
	return err
}

// Deletion deletes the rows that pass a test.
type Deletion struct {
	Dataset *datafile.Dataset
	// Scan says what Matches needs of a row, and which row groups to pass over.
	Scan datafile.ScanOptions
	// MayHold, if set, rules out files.
	MayHold func(*manifest.File) bool
	// Matches is called on all cores. Without it, every row that the scan gives matches.
	Matches func(parquetrow.Row) bool

	// found has the matches in each file searched so far, so that a file is searched again only if its deletes change.
	found map[string]matches
}

type matches struct {
	deletes   []manifest.FileID
	positions []int64
}

func deletesOf(f *manifest.File) []manifest.FileID {
	ids := make([]manifest.FileID, len(f.Deletes))
	for i, deletes := range f.Deletes {
		ids[i] = deletes.ID()
	}
	return ids
}

// Plan finds the live rows that match in one version of the table.
func (d *Deletion) Plan(ctx context.Context, t *lake.Table) (Positions, error) {
	files, err := t.Files(ctx)
	if err != nil {
		return nil, err
	}
	return d.Search(ctx, files)
}

// Search finds the live rows that match in some files.
func (d *Deletion) Search(ctx context.Context, files []*manifest.File) (Positions, error) {
	unsearched := slices.DeleteFunc(slices.Clone(files), func(f *manifest.File) bool {
		known, searched := d.found[f.Path]
		return searched && slices.Equal(known.deletes, deletesOf(f)) || d.MayHold != nil && !d.MayHold(f)
	})
	var mu sync.Mutex
	found := map[string][]int64{}
	_, err := d.Dataset.Scan(ctx, unsearched, d.Scan, func(_ int, b *datafile.Batch) error {
		var hits []int64
		for i, row := range b.Rows {
			if d.Matches == nil || d.Matches(row) {
				hits = append(hits, b.Positions[i])
			}
		}
		mu.Lock()
		defer mu.Unlock()
		found[b.File.Path] = append(found[b.File.Path], hits...)
		return nil
	})
	if err != nil {
		return nil, err
	}
	if d.found == nil {
		d.found = map[string]matches{}
	}
	for _, f := range unsearched {
		d.found[f.Path] = matches{deletesOf(f), found[f.Path]}
	}
	doomed := Positions{}
	for _, f := range files {
		if hits := d.found[f.Path].positions; len(hits) > 0 {
			doomed[f] = hits
		}
	}
	return doomed, nil
}

// deletionAttempts is how often a deletion is planned again.
const deletionAttempts = 20

// Commit adds the deletes to a change, which must have a Prepare, and plans them
// again whenever another writer moves a matching row or adds one.
func (d *Deletion) Commit(ctx context.Context, change lake.Change) (rows int64, err error) {
	t := d.Dataset.Table
	for attempt := 1; ; attempt++ {
		if t, err = t.Reload(ctx); err != nil {
			return 0, err
		}
		if rows, err = d.attempt(ctx, t, change); !errors.Is(err, lake.ErrConflict) || attempt == deletionAttempts {
			return rows, err
		}
	}
}

func (d *Deletion) attempt(ctx context.Context, t *lake.Table, change lake.Change) (int64, error) {
	doomed, err := d.Plan(ctx, t)
	if err != nil {
		return 0, err
	}
	planned := map[string]bool{}
	for f := range doomed {
		planned[f.Path] = true
	}
	prepare := change.Prepare
	change.Prepare = func(ctx context.Context, fresh *lake.Table) (iceberg.Properties, error) {
		if fresh.MetadataLocation() != t.MetadataLocation() {
			now, err := d.Plan(ctx, fresh)
			if err != nil {
				return nil, err
			}
			for f := range now {
				if !planned[f.Path] {
					return nil, lake.ErrConflict
				}
			}
		}
		return prepare(ctx, fresh)
	}
	// Deletes take the partition specs and the format version of the table as it is now.
	return doomed.Rows(), CommitDeletes(ctx, d.Dataset.At(t), change, doomed)
}
