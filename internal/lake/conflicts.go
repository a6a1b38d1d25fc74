package lake

import (
	"fmt"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// checkSchema refuses data files that a concurrent schema change has made
// wrong. Adding, renaming, widening or dropping a column alone leaves them right.
func (c *commit) checkSchema(current *iceberg.Schema) error {
	planned := c.planned.Metadata().CurrentSchema()
	if planned.ID == current.ID || !slices.ContainsFunc(c.Add, (*File).isData) {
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
func (c *commit) removals(fresh *Table, parent *parentSnapshot) (map[fileID]*File, error) {
	if c.Operation == table.OpAppend {
		return nil, nil
	}
	if fresh.Metadata().Version() != c.planned.Metadata().Version() {
		return nil, fmt.Errorf("%w: the format version changed", ErrConflict)
	}
	live := slices.Concat(parent.files...)
	deletes := fresh.indexDeletes(live)
	data := map[string]*File{}
	for _, file := range live {
		if file.isData() {
			data[file.Path] = file
		}
	}
	for _, planned := range slices.Concat(c.Remove, c.Touch) {
		current := data[planned.Path]
		if current == nil {
			return nil, fmt.Errorf("%w: %s is no longer in the table", ErrConflict, planned.Path)
		}
		if !c.sameDeletes(planned, deletes.of(current)) {
			return nil, fmt.Errorf("%w: rows of %s were deleted meanwhile", ErrConflict, planned.Path)
		}
	}

	removed := map[fileID]*File{}
	for _, file := range c.Remove {
		removed[file.id()] = data[file.Path]
	}
	for _, file := range live {
		if !file.isData() {
			removed[file.id()] = file
		}
	}
	replacedVectors := map[string]bool{}
	for _, file := range c.Add {
		if file.isVector() {
			replacedVectors[file.ReferencedFile] = true
		}
	}
	keepDeletesOf := func(file *File) {
		for _, needed := range deletes.of(file) {
			if needed.Content == iceberg.EntryContentEqDeletes || !replacedVectors[file.Path] {
				delete(removed, needed.id())
			}
		}
	}
	for _, file := range live {
		if file.isData() && removed[file.id()] == nil {
			keepDeletesOf(file)
		}
	}
	if sequence := c.keptSequence(); sequence != nil {
		for _, file := range c.Add {
			added := *file
			added.Sequence, added.fileSequence = *sequence, new(fresh.Metadata().LastSequenceNumber()+1)
			keepDeletesOf(&added)
		}
	}
	return removed, nil
}

// keptSequence is the data sequence number of added files, or nil for the new snapshot's own.
func (c *commit) keptSequence() *int64 {
	if planned := c.planned.Metadata().CurrentSnapshot(); planned != nil && c.Operation == table.OpReplace {
		return &planned.SequenceNumber
	}
	return nil
}

func (c *commit) sameDeletes(planned *File, current []*File) bool {
	want, got := map[fileID]bool{}, map[fileID]bool{}
	for _, file := range planned.Deletes {
		want[file.id()] = true
	}
	for _, file := range current {
		if want[file.id()] || !c.carriesOver(file, planned) {
			got[file.id()] = true
		}
	}
	return maps.Equal(want, got)
}

// carriesOver reports whether a concurrent delete will apply to the rewritten
// rows as it did to the old. Without this, a stream of upserts starves compaction.
func (c *commit) carriesOver(deleteFile, data *File) bool {
	sequence := c.keptSequence()
	if sequence == nil || deleteFile.Content != iceberg.EntryContentEqDeletes || deleteFile.Sequence <= *sequence {
		return false
	}
	elsewhere := func(f *File) bool {
		return f.SpecID != data.SpecID || !slices.EqualFunc(f.Partition, data.Partition, sameValue)
	}
	return !slices.ContainsFunc(c.Add, elsewhere) && !slices.ContainsFunc(c.Remove, elsewhere)
}

func sameValue(a, b []byte) bool { return (a == nil) == (b == nil) && string(a) == string(b) }
