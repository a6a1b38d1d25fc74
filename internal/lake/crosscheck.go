package lake

import (
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Other writers' manifests and lists have no checksum. They are checked against what else says the same.

// fileCounts counts files by iceberg.ManifestContent.
type fileCounts [2]int64

// countFiles counts the live files of a list, and how many of them a snapshot added, less those that it removed.
func countFiles(list []manifest.Manifest, snapshotID int64) (live, growth fileCounts, known bool) {
	for _, m := range list {
		if m.Uncounted() {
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
func (t *Table) checkComplete(ctx context.Context, snapshot *tablemeta.Snapshot, list []manifest.Manifest) error {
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
	err = catalog.Damaged(snapshot.ManifestList, fmt.Errorf("it counts %d data and %d delete files, and its snapshot %d and %d", live[0], live[1], stated[0], stated[1]))
	if !found && len(list) > 0 {
		return fmt.Errorf("%w. If no rows are missing, its writer miscounted, and that engine's next commit ends this", err)
	}
	return err
}

// parentList reads the list of a snapshot's parent, if that has not expired.
func (t *Table) parentList(ctx context.Context, snapshot *tablemeta.Snapshot) (list []manifest.Manifest, found bool, err error) {
	parent := t.Metadata().SnapshotByID(orZero(snapshot.ParentSnapshotID))
	if parent == nil || parent.ManifestList == "" {
		return nil, false, nil
	}
	err = t.decodeFile(ctx, parent.ManifestList, func(data []byte) (err error) {
		list, _, err = manifest.DecodeList(data)
		return err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, false, nil
	}
	return list, err == nil, err
}

// unverified returns the indexes of the lines that no checksum covers and the parent's list does not repeat.
// A commit reads their manifests before it copies the lines into a list of its own.
func (t *Table) unverified(ctx context.Context, snapshot *tablemeta.Snapshot, list []manifest.Manifest) (indexes []int) {
	if len(list) == 0 || list[0].Sealed() {
		return nil
	}
	// Without the parent's list every line is checked.
	earlier, _, _ := t.parentList(ctx, snapshot)
	byPath := make(map[string]manifest.Manifest, len(earlier))
	for _, m := range earlier {
		byPath[m.Path] = m
	}
	for i, m := range list {
		if !m.Equal(byPath[m.Path]) {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// agreesWith reports whether a summary's totals are those of its list.
func (t totals) agreesWith(list []manifest.Manifest) bool {
	live, _, known := countFiles(list, 0)
	var rows int64
	for _, m := range list {
		if m.Content == iceberg.ManifestContentData {
			rows += m.AddedRows + m.ExistingRows
		}
	}
	return known && live == fileCounts{t["data-files"], t["delete-files"]} && rows == t["records"]
}
