// Package amend changes values in a table's existing rows, for repairs and for filling new columns.
package amend

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/sortkeys"
)

// Rounds is how often a job plans again for files that other writers changed under it.
const Rounds = 10

// commitBytes bounds the work that a kill or a conflict can waste.
const commitBytes = 1 << 30

// Target is a file to rewrite.
type Target struct {
	File *lake.File
	// Stored is File with its true row count and size.
	Stored *lake.File
}

// Files rewrites the targets through an edit, and commits them in overwrites. It
// returns those that landed, also with an error. It leaves out any that another writer changed first.
func Files(ctx context.Context, env job.Env, format *datafile.Format, name string, targets []Target, edit datafile.Edit) ([]Target, error) {
	var landed []Target
	for _, group := range groups(targets) {
		err := rewrite(ctx, env, format, name, group, edit)
		switch {
		case err == nil:
			landed = append(landed, group...)
		case errors.Is(err, lake.ErrConflict) || errors.Is(err, fs.ErrNotExist):
			env.Log.Info("files changed during the rewrite", "table", format.Table.Name(), "cause", err)
		default:
			return landed, err
		}
	}
	return landed, nil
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

func rewrite(ctx context.Context, env job.Env, format *datafile.Format, name string, group []Target, edit datafile.Edit) (err error) {
	change := lake.Change{Operation: table.OpOverwrite, Summary: map[string]string{"geoberg.job": name}}
	var inputs []*lake.File
	for _, target := range group {
		change.Remove, inputs = append(change.Remove, target.File), append(inputs, target.Stored)
	}
	if change.Add, err = format.Rewrite(ctx, env, sortkeys.Packed, inputs, edit); err != nil {
		return err
	}
	if _, err = format.Table.Commit(ctx, change); err != nil && !errors.Is(err, lake.ErrUnknownOutcome) {
		format.Table.Discard(ctx, change.Add)
	}
	return err
}
