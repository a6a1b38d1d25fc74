package history

import (
	"context"
	"slices"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// The two sides of a comparison.
const (
	before = iota
	after
)

// side is the rows that only one of two snapshots has in their files.
type side struct {
	dataset *datafile.Dataset
	sets    []*rowSet
}

// comparison finds the features that differ between two snapshots.
type comparison struct {
	env   job.Env
	sides [2]side
	// shared has the files that both snapshots hold with other deletes. Each is a set of either side.
	shared [][2]*rowSet
	// relocated is set if values may have moved to other columns in between.
	relocated bool
}

// newComparison lists the files that differ between two views of a table. It reads none of their rows yet.
func newComparison(ctx context.Context, env job.Env, from, to *lake.Table) (*comparison, error) {
	c := &comparison{env: env}
	views := [2]*lake.Table{from, to}
	err := c.describe(ctx, views)
	if err != nil {
		return nil, err
	}
	snapshots := withoutCompactions(to, from.Metadata().CurrentSnapshot(), to.Metadata().CurrentSnapshot())
	c.relocated = c.relocated || fillsBetween(to, snapshots) || c.sides[before].mayBeUnfilled() || c.sides[after].mayBeUnfilled()
	var files [2][]*manifest.File
	for i, snapshot := range snapshots {
		if c.env, err = c.env.Holding(to.AtSnapshot(snapshot).ListMemory(ctx, jobspec.ScanBytes)); err != nil {
			return nil, err
		}
		if files[i], err = c.sides[i].dataset.Table.FilesAt(ctx, snapshot); err != nil {
			return nil, err
		}
	}
	c.keepDiffering(files)
	const bitsARow = 3
	c.env, err = c.env.Holding(c.rowsInFiles()*bitsARow/8, "the marks on the rows to compare")
	return c, err
}

// describe reads both sides in the later schema, so that a change of schema alone changes no feature.
// Only where that has lost the earlier geometry column, or one whose values were moved, does each side keep its own.
func (c *comparison) describe(ctx context.Context, views [2]*lake.Table) error {
	later := after
	if views[before].Metadata().CurrentSnapshot() != nil && views[before].Metadata().CurrentSchema().ID > views[after].Metadata().CurrentSchema().ID {
		later = before
	}
	dataset, err := describeView(ctx, c.env, views[later], views[1-later])
	if err != nil {
		return err
	}
	c.sides[before].dataset, c.sides[after].dataset = dataset, dataset
	earlier := views[1-later]
	if earlier.Metadata().CurrentSnapshot() == nil || earlier.Metadata().CurrentSchema().ID == dataset.Table.Metadata().CurrentSchema().ID {
		return nil
	}
	movedOut := len(tabledef.MovedOut(earlier.Metadata().CurrentSchema(), dataset.Table.Metadata())) > 0
	// A schema without a geometry is read like any other.
	if own, err := describeView(ctx, c.env, earlier, earlier); err == nil && (movedOut || dataset.Leaf(own.Geometry.ID) == nil) {
		c.sides[1-later].dataset, c.relocated = own, true
	}
	return ctx.Err()
}

// describeView asks the other view's rows for the encoding of geometries if its own has none.
func describeView(ctx context.Context, env job.Env, view, other *lake.Table) (*datafile.Dataset, error) {
	names := env.Columns
	if _, found := view.Metadata().CurrentSchema().FindFieldByName(names.Geometry); !found && view == other {
		names.Geometry = ""
	}
	names, err := datafile.DetectEncoding(ctx, env.Budget(), view, names)
	if err != nil {
		return nil, err
	}
	if names.Encoding == "" && other.Metadata().CurrentSchema().ID == view.Metadata().CurrentSchema().ID {
		if names, err = datafile.DetectEncoding(ctx, env.Budget(), other, names); err != nil {
			return nil, err
		}
	}
	return datafile.Describe(view, names)
}

// withoutCompactions returns two snapshots of the same rows as from and to, with as few compactions between them as can be.
func withoutCompactions(t *lake.Table, from, to *tablemeta.Snapshot) [2]*tablemeta.Snapshot {
	ends := [2]*tablemeta.Snapshot{from, to}
	var lines [2][]*tablemeta.Snapshot
	lines[before], lines[after] = divergence(t, from, to)
	for i := range lines {
		for len(lines[i]) > 0 && lake.IsCompaction(ends[i]) {
			parent, _ := t.Parent(ends[i])
			if parent == nil {
				break
			}
			ends[i], lines[i] = parent, lines[i][1:]
		}
	}
	for i := range lines {
		for _, oldest := range slices.Backward(lines[1-i]) {
			if !lake.IsCompaction(oldest) || ends[i] == nil || parentID(oldest) != ends[i].SnapshotID {
				break
			}
			ends[i] = oldest
		}
	}
	return ends
}

func (s *side) mayBeUnfilled() bool {
	return len(tabledef.PartlyInMap(s.dataset)) > 0
}

// fillsBetween reports whether table alter may have filled columns between two snapshots.
func fillsBetween(t *lake.Table, ends [2]*tablemeta.Snapshot) bool {
	if ends[before] == nil || ends[after] == nil {
		return false
	}
	onlyBefore, onlyAfter := divergence(t, ends[before], ends[after])
	return slices.ContainsFunc(slices.Concat(onlyBefore, onlyAfter), func(s *tablemeta.Snapshot) bool {
		_, expired := t.Parent(s)
		return isFill(s) || expired && len(t.Metadata().Schemas()) > 1
	})
}

// keepDiffering makes a set of each file but those that both sides have with the same deletes.
func (c *comparison) keepDiffering(files [2][]*manifest.File) {
	add := func(i int, file *manifest.File) *rowSet {
		set := &rowSet{file: file}
		c.sides[i].sets = append(c.sides[i].sets, set)
		return set
	}
	// A faulty writer may have listed a file twice.
	unmatched := make(map[string][]*manifest.File, len(files[before]))
	for _, file := range files[before] {
		unmatched[file.Path] = append(unmatched[file.Path], file)
	}
	for _, file := range files[after] {
		earlier := unmatched[file.Path]
		if len(earlier) == 0 || earlier[0].Rows != file.Rows {
			add(after, file)
			continue
		}
		if unmatched[file.Path] = earlier[1:]; !sameDeletes(earlier[0], file) {
			c.shared = append(c.shared, [2]*rowSet{add(before, earlier[0]), add(after, file)})
		}
	}
	for _, file := range files[before] {
		if slices.Contains(unmatched[file.Path], file) {
			add(before, file)
		}
	}
}

func sameDeletes(a, b *manifest.File) bool {
	ids := make(map[manifest.FileID]bool, len(a.Deletes))
	for _, deletes := range a.Deletes {
		ids[deletes.ID()] = true
	}
	return len(a.Deletes) == len(b.Deletes) && !slices.ContainsFunc(b.Deletes, func(deletes *manifest.File) bool { return !ids[deletes.ID()] })
}

// files lists those that differ, and the shared ones twice.
func (c *comparison) files() (files []*manifest.File) {
	for _, set := range slices.Concat(c.sides[before].sets, c.sides[after].sets) {
		files = append(files, set.file)
	}
	return files
}

func (c *comparison) rowsInFiles() int64 { return datafile.RowsIn(c.files()) }

// narrowShared leaves of each shared file the rows that only one side has deleted. It reads no column for that.
func (c *comparison) narrowShared(ctx context.Context) error {
	for i := range c.sides {
		sets := make([]*rowSet, len(c.shared))
		for j, pair := range c.shared {
			sets[j], pair[i].marked = pair[i], newBitset(pair[i].file)
		}
		err := scanSets(ctx, c.sides[i].dataset, sets, []*parquetrow.Leaf{}, c.env.Budget().Part(2), func(_, set int, b *datafile.Batch) error {
			for _, position := range b.Positions {
				sets[set].marked.set(position)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	for _, pair := range c.shared {
		was, is := pair[before].marked, pair[after].marked
		for i := range was {
			was[i], is[i] = was[i]&^is[i], is[i]&^was[i]
		}
		pair[before].narrowTo(was)
		pair[after].narrowTo(is)
	}
	for i := range c.sides {
		c.sides[i].sets = slices.DeleteFunc(c.sides[i].sets, func(set *rowSet) bool { return set.only != nil && set.only.count() == 0 })
	}
	return nil
}
