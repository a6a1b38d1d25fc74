package lake

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// checkSchema refuses data files that a concurrent schema change has made
// wrong. Adding, renaming, widening or dropping a column alone leaves them right.
func (c *commit) checkSchema(current *iceberg.Schema) error {
	planned := c.planned.Metadata().CurrentSchema()
	if planned.ID == current.ID || !slices.ContainsFunc(c.Add, (*manifest.File).IsData) {
		return nil
	}
	kept := 0
	for _, column := range current.Fields() {
		before, existed := planned.FindFieldByID(column.ID)
		if existed {
			kept++
		}
		if column.Required && !before.Required && (existed || column.InitialDefault == nil) {
			return fmt.Errorf("%w: the column %s became required", ErrConflict, column.Name)
		}
	}
	// The values may have moved to the new column, which our files lack.
	if kept < planned.NumFields() && kept < current.NumFields() {
		return fmt.Errorf("%w: a column was replaced by another", ErrConflict)
	}
	return nil
}

// removals checks the change against the files that are live now, and returns
// those that it removes: its data files, and every delete file left dead.
// Comparing states rather than replaying history stays right after a rollback
// or the expiry of the snapshots in between.
func (c *commit) removals(ctx context.Context, fresh *Table, parent *parentSnapshot) (map[manifest.FileID]*manifest.File, error) {
	if c.Operation == tablemeta.OpAppend {
		return nil, nil
	}
	if fresh.Metadata().Version() != c.planned.Metadata().Version() {
		return nil, fmt.Errorf("%w: the format version changed", ErrConflict)
	}
	live := slices.Concat(parent.files...)
	c.keptSequence = c.chooseSequence(live)
	deletes := fresh.indexDeletes(live)
	data, err := c.checkPlanned(live, deletes)
	if err != nil {
		return nil, err
	}

	removed := map[manifest.FileID]*manifest.File{}
	for _, file := range c.Remove {
		removed[file.ID()] = data[file.Path]
	}
	dangling := map[manifest.FileID]*manifest.File{}
	for _, file := range live {
		if !file.IsData() {
			removed[file.ID()] = file
		}
		if file.Content == iceberg.EntryContentPosDeletes && file.UnsealedIn() != "" {
			dangling[file.ID()] = file
		}
	}
	replacedVectors := map[string]bool{}
	for _, file := range c.Add {
		if file.IsVector() {
			replacedVectors[file.ReferencedFile] = true
		}
	}
	merged := map[string]map[manifest.FileID]bool{}
	for _, file := range c.Merge {
		merged[file.Path] = idsOf(file.Deletes)
	}
	keepDeletesOf := func(file *manifest.File, stays, positions bool) {
		for _, applying := range deletes.of(file) {
			delete(dangling, applying.ID())
			if stays && !merged[file.Path][applying.ID()] && (positions || applying.Content == iceberg.EntryContentEqDeletes) {
				delete(removed, applying.ID())
			}
		}
	}
	for _, file := range live {
		if file.IsData() {
			keepDeletesOf(file, removed[file.ID()] == nil, !replacedVectors[file.Path])
		}
	}
	if c.keptSequence != nil {
		for _, file := range c.Add {
			if added := *file; file.IsData() {
				added.Sequence = *c.keptSequence
				// No position delete can name a file that is new.
				keepDeletesOf(&added, true, false)
			}
		}
	}
	// A vector takes the place of the position deletes of its file.
	maps.DeleteFunc(data, func(path string, _ *manifest.File) bool { return deletes.vectors[path] != nil })
	return removed, fresh.checkDangling(ctx, slices.Collect(maps.Values(dangling)), data)
}

// checkPlanned fails unless the files that the change removes or touches are as they were planned. It returns the live data files by path.
func (c *commit) checkPlanned(live []*manifest.File, deletes *deleteIndex) (map[string]*manifest.File, error) {
	data, twice := map[string]*manifest.File{}, map[string]bool{}
	for _, file := range live {
		if file.IsData() {
			if data[file.Path] != nil {
				twice[file.Path] = true
			}
			data[file.Path] = file
		}
	}
	for i, planned := range slices.Concat(c.Remove, c.Touch, c.Merge) {
		current, removes, merges := data[planned.Path], i < len(c.Remove), i >= len(c.Remove)+len(c.Touch)
		switch {
		case current == nil:
			return nil, fmt.Errorf("%w: %s is no longer in the table", ErrConflict, planned.Path)
		case !c.sameDeletes(planned, deletes.of(current), merges):
			return nil, fmt.Errorf("%w: rows of %s were deleted meanwhile", ErrConflict, planned.Path)
		case removes && twice[planned.Path]:
			return nil, fmt.Errorf("%w: %s is in the table twice, and both would go", ErrConflict, planned.Path)
		// The first commit after an upgrade to format 3 gives every row an id, which a copy made before it lacks.
		case removes && !reflect.DeepEqual(planned.FirstRowID, current.FirstRowID):
			return nil, fmt.Errorf("%w: the rows of %s were given ids meanwhile", ErrConflict, planned.Path)
		}
	}
	return data, nil
}

// chooseSequence returns the data sequence number of added files, or nil for the new snapshot's own.
// A replace keeps the one that it was planned on, so that equality deletes made meanwhile still apply.
// Where there are none, it steps past position deletes that would seem to apply to its files for good.
func (c *commit) chooseSequence(live []*manifest.File) *int64 {
	planned := c.planned.Metadata().CurrentSnapshot()
	if planned == nil || c.Operation != tablemeta.OpReplace {
		return nil
	}
	newerEquality := func(f *manifest.File) bool {
		return f.Content == iceberg.EntryContentEqDeletes && f.Sequence > planned.SequenceNumber
	}
	sharedPositions := func(f *manifest.File) bool {
		return f.Content == iceberg.EntryContentPosDeletes && f.OnlyTarget() == "" && f.Sequence >= planned.SequenceNumber
	}
	if slices.ContainsFunc(live, sharedPositions) && !slices.ContainsFunc(live, newerEquality) {
		return nil
	}
	return &planned.SequenceNumber
}

func (c *commit) sameDeletes(planned *manifest.File, current []*manifest.File, merges bool) bool {
	want, got := idsOf(planned.Deletes), map[manifest.FileID]bool{}
	for _, file := range current {
		stillApplies := merges && file.Content == iceberg.EntryContentEqDeletes || c.carriesOver(file, planned)
		if want[file.ID()] || !stillApplies {
			got[file.ID()] = true
		}
	}
	return maps.Equal(want, got)
}

func idsOf(files []*manifest.File) map[manifest.FileID]bool {
	ids := make(map[manifest.FileID]bool, len(files))
	for _, file := range files {
		ids[file.ID()] = true
	}
	return ids
}

// carriesOver reports whether a concurrent delete will apply to the rewritten
// rows as it did to the old. Without this, a stream of upserts starves compaction.
func (c *commit) carriesOver(deleteFile, data *manifest.File) bool {
	sequence := c.keptSequence
	if sequence == nil || deleteFile.Content != iceberg.EntryContentEqDeletes || deleteFile.Sequence <= *sequence {
		return false
	}
	elsewhere := func(f *manifest.File) bool {
		return f.SpecID != data.SpecID || !slices.EqualFunc(f.Partition, data.Partition, sameValue)
	}
	return !slices.ContainsFunc(c.Add, elsewhere) && !slices.ContainsFunc(c.Remove, elsewhere)
}

func sameValue(a, b []byte) bool { return (a == nil) == (b == nil) && string(a) == string(b) }
