package alter

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/geoberg/geoberg/internal/amend"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/spatial"
)

// filler fills new columns from what a row already holds. Whether a row needs
// it shows in the row itself, so any run can finish what another began.
type filler struct {
	*datafile.Dataset
	mover *rowfeature.Mover
	// moves is false if the mover has nothing to do.
	moves, box, mirror bool
}

func newFiller(dataset *datafile.Dataset, opts job.AlterOptions) *filler {
	mover := rowfeature.NewMover(dataset, movesOf(dataset, opts))
	return &filler{dataset, mover, len(mover.Leaves()) > 0, opts.AddBox != "" && dataset.MinX != nil, opts.Migrate && dataset.Mirror != nil}
}

// leaves lists what fill reads. It is empty if there is nothing to fill.
func (f *filler) leaves() []*parquetrow.Leaf {
	if f.box || f.mirror {
		return append(f.SpatialLeaves(), f.mover.Leaves()...)
	}
	return f.mover.Leaves()
}

// fill sets what the row lacks. It passes each value that does not fit to unfit, and leaves that value in place.
func (f *filler) fill(s *spatial.Profile, b *parquetrow.Builder, row parquetrow.Row, unfit func(error), isSurvey bool) (changed bool) {
	changed = f.moves && f.mover.Apply(b, row, unfit, isSurvey)
	if f.box {
		if _, filled := s.StoredBox(row); !filled {
			if extent, err := s.Extent(row); err != nil && !errors.Is(err, spatial.ErrNullGeometry) {
				unfit(err)
			} else if !extent.Unwrapped().IsEmpty() {
				s.SetBox(b, &extent)
				changed = true
			}
		}
	}
	if f.mirror {
		if wkb, err := s.StaleMirror(row); err != nil {
			unfit(err)
		} else if wkb != nil {
			b.SetBytes(f.Mirror, wkb)
			changed = true
		}
	}
	return changed
}

func (f *filler) edit(s *spatial.Profile, b *parquetrow.Builder, row parquetrow.Row) (bool, error) {
	return f.fill(s, b, row, func(error) {}, false), nil
}

// need is what one file lacks.
type need struct {
	rows, unfit, strays int64
	example             string
}

// survey reads only the columns concerned, to see which files need a rewrite.
func (f *filler) survey(ctx context.Context, env job.Env, files []*manifest.File, unread *datafile.FaultLog) (map[*manifest.File]need, error) {
	var mu sync.Mutex
	var done int64
	needs, total := map[*manifest.File]need{}, datafile.RowsIn(files)
	builders := make([]*parquetrow.Builder, parallel.Workers())
	for i := range builders {
		builders[i] = f.NewBuilder()
	}
	opts := datafile.ScanOptions{Only: f.leaves(), Budget: env.Budget().Part(2), OnFileError: unread.Note}
	_, err := f.Scan(ctx, files, opts, func(worker int, batch *datafile.Batch) error {
		var found need
		profile := f.ProfileOf(batch)
		for i, row := range batch.Rows {
			unfit := func(err error) {
				if errors.As(err, new(rowfeature.StrayError)) {
					found.strays++
				}
				if found.unfit++; found.example == "" {
					found.example = fmt.Sprintf("%s, row %d: %v", batch.File.Path, batch.Positions[i], err)
				}
			}
			if f.fill(profile, builders[worker], row, unfit, true) {
				found.rows++
			}
		}
		mu.Lock()
		defer mu.Unlock()
		sum := needs[batch.File]
		needs[batch.File] = need{sum.rows + found.rows, sum.unfit + found.unfit, sum.strays + found.strays, cmp.Or(sum.example, found.example)}
		done += int64(len(batch.Rows))
		env.Report(job.Progress{Stage: "survey", Done: done, Total: total, Unit: job.Rows})
		return nil
	})
	return needs, err
}

// fillRows rewrites files until a version of the table needs nothing more, and returns that version.
// Each round surveys only the files that it has not seen, so it catches up with a running ingest.
func (a *alteration) fillRows(ctx context.Context, tbl *lake.Table) (*lake.Table, error) {
	for range amend.Rounds {
		dataset, err := a.describe(tbl, a.preview)
		if err != nil {
			return nil, err
		}
		filler := newFiller(dataset, a.opts)
		if len(filler.leaves()) == 0 {
			return tbl, nil
		}
		targets, leftOut, err := a.pending(ctx, filler)
		if err != nil || len(targets) == 0 {
			return tbl, cmp.Or(err, leftOut.Err())
		}
		landed := targets
		if !a.env.DryRun {
			landed, err = amend.Files(ctx, a.env, dataset.Table, "alter", targets, amend.Locally(ctx, a.env, dataset, filler.edit))
		}
		for _, target := range landed {
			a.result.FilesRewritten++
			a.result.BytesRewritten += target.File.Size
			a.result.RowsFilled += a.needs[surveyKey(target.File)].rows
		}
		if faults := datafile.FaultsIn(err); faults != nil || err == nil && a.env.DryRun {
			return tbl, slices.Concat(faults, leftOut).Err()
		}
		if err != nil {
			return tbl, err
		}
		if tbl, err = tbl.Reload(ctx); err != nil {
			return nil, err
		}
	}
	return nil, fault.Errorf(fault.Transient, "other writers keep adding rows without the new columns; run the command again once they fill them or pause")
}

// surveyKey changes when rows of the file are deleted, or come back.
func surveyKey(file *manifest.File) string {
	key := []string{file.Path}
	for _, deletes := range file.Deletes {
		key = append(key, deletes.Path)
	}
	slices.Sort(key)
	return fmt.Sprintf("%q", key)
}

// pending returns the files to rewrite, and the faults of those that may need it but cannot have it.
func (a *alteration) pending(ctx context.Context, filler *filler) (targets []amend.Target, leftOut datafile.Faults, err error) {
	files, err := filler.Table.Files(ctx)
	if err != nil {
		return nil, nil, err
	}
	unseen := slices.DeleteFunc(slices.Clone(files), func(file *manifest.File) bool { _, seen := a.needs[surveyKey(file)]; return seen })
	var unread datafile.FaultLog
	needs, err := filler.survey(ctx, a.env, unseen, &unread)
	if err != nil {
		return nil, nil, err
	}
	leftOut = unread.Faults()
	for _, file := range unseen {
		if !leftOut.Has(file.Path) {
			a.needs[surveyKey(file)] = needs[file]
		}
	}
	a.result.Unfilled, a.result.UnfilledExample, a.strays = 0, "", 0
	repeated := datafile.ListedTwice(files)
	for _, file := range files {
		need := a.needs[surveyKey(file)]
		a.result.Unfilled, a.result.UnfilledExample = a.result.Unfilled+need.unfit, cmp.Or(a.result.UnfilledExample, need.example)
		a.strays += need.strays
		switch {
		case need.rows == 0 || leftOut.Has(file.Path):
		case repeated[file.Path]:
			leftOut = append(leftOut, datafile.Fault{Path: file.Path, Reason: file.Path + ": " + datafile.ListedTwiceReason})
		default:
			targets = append(targets, amend.Target{File: file, Stored: file})
		}
	}
	return targets, leftOut, nil
}
