// Package amend changes values in a table's existing rows, for repairs and for filling new columns.
package amend

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Rounds is how often a job plans again for files that other writers changed under it.
const Rounds = 10

// commitBytes bounds the work that a kill or a conflict can waste.
const commitBytes = 1 << 30

// Target is a file to rewrite.
type Target struct {
	File *manifest.File
	// Stored is File with its true row count and size.
	Stored *manifest.File
}

// Rewriter rewrites each group of files with an edit, and passes the outcome to done.
type Rewriter func(groups [][]*manifest.File, done Done) error

// Done commits the files that replace the ith group.
type Done func(i int, written []*manifest.File, err error) error

// Locally rewrites in this process. Files keep a declared sort order, and are otherwise packed.
func Locally(ctx context.Context, env job.Env, dataset *datafile.Dataset, edit datafile.Edit) Rewriter {
	return func(groups [][]*manifest.File, done Done) error {
		for i, files := range groups {
			written, err := dataset.Rewrite(ctx, files, datafile.WriteOptions{Budget: env.Budget(), Progress: env.ReportRows}, edit)
			if err = done(i, written, err); err != nil {
				return err
			}
		}
		return nil
	}
}

// Files has the targets rewritten, and commits them in overwrites. It
// returns those that landed, also with an error. It leaves out any that another writer changed first.
// Files that cannot be read do not stop the others: the error then has their datafile.Faults.
func Files(ctx context.Context, env job.Env, tbl *lake.Table, name string, targets []Target, rewrite Rewriter) (landed []Target, err error) {
	var unread datafile.Faults
	for len(targets) > 0 && err == nil {
		grouped := groups(targets)
		targets = nil
		err = rewrite(storedFiles(grouped), func(i int, written []*manifest.File, err error) error {
			if err == nil {
				err = commit(ctx, tbl, name, grouped[i], written)
			}
			switch faults := datafile.FaultsIn(err); {
			case err == nil:
				landed = append(landed, grouped[i]...)
			case errors.Is(err, lake.ErrConflict) || errors.Is(err, fs.ErrNotExist):
				env.Log.Info("files changed during the rewrite", "table", tbl.Name(), "cause", err)
			case faults != nil:
				unread = append(unread, faults...)
				targets = append(targets, slices.DeleteFunc(slices.Clone(grouped[i]), func(t Target) bool { return faults.Has(t.File.Path) })...)
			default:
				return err
			}
			return nil
		})
	}
	return landed, cmp.Or(err, unread.Err())
}

func storedFiles(grouped [][]Target) [][]*manifest.File {
	files := make([][]*manifest.File, len(grouped))
	for i, group := range grouped {
		for _, target := range group {
			files[i] = append(files[i], target.Stored)
		}
	}
	return files
}

// groups keeps a partition's files together, so that they are sorted together.
func groups(targets []Target) [][]Target {
	targets = slices.Clone(targets)
	slices.SortStableFunc(targets, func(a, b Target) int {
		return cmp.Or(a.File.SpecID-b.File.SpecID, slices.CompareFunc(a.File.Partition, b.File.Partition, slices.Compare))
	})
	var all [][]Target
	start, bytes := 0, int64(0)
	for i, target := range targets {
		if bytes += target.Stored.Size; bytes >= commitBytes || i == len(targets)-1 {
			all, start, bytes = append(all, targets[start:i+1]), i+1, 0
		}
	}
	return all
}

func commit(ctx context.Context, tbl *lake.Table, name string, group []Target, written []*manifest.File) error {
	change := lake.Change{Operation: tablemeta.OpOverwrite, Add: written, Summary: map[string]string{lake.JobKey: name}}
	// The edit may have put values in a column that has been dropped since.
	change.Prepare = func(_ context.Context, fresh *lake.Table) (iceberg.Properties, error) {
		if !fresh.Metadata().CurrentSchema().Equals(tbl.Metadata().CurrentSchema()) {
			return nil, fmt.Errorf("%w: the columns changed", lake.ErrConflict)
		}
		return nil, nil
	}
	for _, target := range group {
		change.Remove = append(change.Remove, target.File)
	}
	_, err := tbl.Commit(ctx, change)
	if err != nil && !errors.Is(err, catalog.ErrUnknownOutcome) {
		tbl.Discard(ctx, written)
	}
	return err
}
