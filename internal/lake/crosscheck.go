package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"reflect"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// Other writers' manifests and lists have no checksum. They are checked against what else says the same.

// fileCounts counts files by iceberg.ManifestContent.
type fileCounts [2]int64

// countFiles counts the live files of a list, and how many of them a snapshot added, less those that it removed.
func countFiles(list []manifest, snapshotID int64) (live, growth fileCounts, known bool) {
	for _, m := range list {
		if m.uncounted {
			return live, growth, false
		}
		live[m.Content] += int64(m.AddedFiles + m.ExistingFiles)
		if m.AddedBy == snapshotID {
			growth[m.Content] += int64(m.AddedFiles - m.DeletedFiles)
		}
	}
	return live, growth, true
}

// checkComplete finds a list that has lost lines, which Avro cannot tell. Some writers get their
// totals wrong, and all later ones inherit them, so a list also passes if it follows from its parent's.
func (t *Table) checkComplete(ctx context.Context, snapshot *table.Snapshot, list []manifest) error {
	live, growth, known := countFiles(list, snapshot.SnapshotID)
	if !known || snapshot.Summary == nil {
		return nil
	}
	summary := snapshot.Summary.Properties
	stated := fileCounts{int64(summary.GetInt("total-data-files", 0)), int64(summary.GetInt("total-delete-files", 0))}
	if live[0] >= stated[0] && live[1] >= stated[1] {
		return nil
	}
	earlier, found, err := t.parentList(ctx, snapshot)
	if err != nil {
		return err
	}
	if before, _, known := countFiles(earlier, 0); found && known && len(list) > 0 &&
		(live[0] >= stated[0] || live[0] == before[0]+growth[0]) && (live[1] >= stated[1] || live[1] == before[1]+growth[1]) {
		return nil
	}
	err = damaged(snapshot.ManifestList, fmt.Errorf("it counts %d data and %d delete files, and its snapshot %d and %d", live[0], live[1], stated[0], stated[1]))
	if !found && len(list) > 0 {
		return fmt.Errorf("%w. If no rows are missing, its writer miscounted, and that engine's next commit ends this", err)
	}
	return err
}

// parentList reads the list of a snapshot's parent, if that has not expired.
func (t *Table) parentList(ctx context.Context, snapshot *table.Snapshot) (list []manifest, found bool, err error) {
	parent := t.Metadata().SnapshotByID(orZero(snapshot.ParentSnapshotID))
	if parent == nil || parent.ManifestList == "" {
		return nil, false, nil
	}
	list, _, err = readListFile(ctx, t.Storage(), parent.ManifestList)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return list, err == nil, err
}

// unconfirmed returns the indexes of the lines that no checksum covers and the parent's list does not repeat.
// A commit reads their manifests before it copies the lines into a list of its own.
func (t *Table) unconfirmed(ctx context.Context, snapshot *table.Snapshot, list []manifest) (indexes []int) {
	if len(list) == 0 || list[0].sealed {
		return nil
	}
	// Without the parent's list every line is checked.
	earlier, _, _ := t.parentList(ctx, snapshot)
	byPath := make(map[string]manifest, len(earlier))
	for _, m := range earlier {
		m.sealed = false
		byPath[m.Path] = m
	}
	for i, m := range list {
		if !reflect.DeepEqual(m, byPath[m.Path]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// agreesWith reports whether a summary's totals are those of its list.
func (t totals) agreesWith(list []manifest) bool {
	live, _, known := countFiles(list, 0)
	var rows int64
	for _, m := range list {
		if m.Content == iceberg.ManifestContentData {
			rows += m.AddedRows + m.ExistingRows
		}
	}
	return known && live == fileCounts{t["data-files"], t["delete-files"]} && rows == t["records"]
}

// checkLine finds what no writer puts in a line of a list.
func (m *manifest) checkLine() error {
	switch {
	case m.Path == "":
		return errors.New("it is not a manifest list")
	case m.Content != iceberg.ManifestContentData && m.Content != iceberg.ManifestContentDeletes,
		min(m.AddedFiles, m.ExistingFiles, m.DeletedFiles) < 0, m.Sequence < 0:
		return fmt.Errorf("its line for %s has impossible numbers", m.Path)
	}
	return nil
}

// checkEntry finds what no writer puts in an entry of this manifest.
func (m *manifest) checkEntry(entry *entryRecord) error {
	file := &entry.File
	sequence := m.Sequence
	if entry.Sequence != nil {
		sequence = *entry.Sequence
	}
	contents := []iceberg.ManifestEntryContent{iceberg.EntryContentData}
	if m.Content == iceberg.ManifestContentDeletes {
		contents = []iceberg.ManifestEntryContent{iceberg.EntryContentPosDeletes, iceberg.EntryContentEqDeletes}
	}
	switch {
	case entry.Status != iceberg.EntryStatusADDED && entry.Status != iceberg.EntryStatusEXISTING, file.Path == "", file.Size < 0:
		return fmt.Errorf("its entry for %q has impossible values", file.Path)
	case !slices.Contains(contents, file.Content):
		return fmt.Errorf("it holds %s, which is not of the kind that its manifest list says", file.Path)
	case sequence > m.Sequence || sequence < 0:
		return fmt.Errorf("it gives %s the sequence number %d, and has only %d itself", file.Path, sequence, m.Sequence)
	}
	return nil
}

// checkCounts compares the live files and rows of a manifest with its line.
func (m *manifest) checkCounts(files int, rows int64) error {
	if !m.uncounted && (files != m.AddedFiles+m.ExistingFiles || rows != m.AddedRows+m.ExistingRows) {
		return fmt.Errorf("it holds %d files of %d rows, and its manifest list counts %d of %d", files, rows, m.AddedFiles+m.ExistingFiles, m.AddedRows+m.ExistingRows)
	}
	return nil
}
