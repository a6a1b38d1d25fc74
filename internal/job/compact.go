package job

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/geoberg/geoberg/sortkeys"
)

// CompactOptions say what to rewrite and in which order.
type CompactOptions struct {
	// Sort, when given, is also a reason to rewrite files that are in another order.
	Sort  string `json:"sort,omitempty"  yaml:"sort"`
	Force bool   `json:"force,omitempty" yaml:"-"`
	// Partitions are filters like partition_date=2027-01-*.
	Partitions []string `json:"partitions,omitempty" yaml:"partitions"`
	// MaxBytes bounds the files rewritten. No group starts after MaxTime.
	MaxBytes Size     `json:"max_bytes,omitempty" yaml:"max_bytes"`
	MaxTime  Duration `json:"max_time,omitempty"  yaml:"max_time"`
	Engine   Engine   `json:"engine,omitempty" yaml:"engine"`
}

// Validate refuses an unknown order or a malformed filter.
func (o CompactOptions) Validate() error {
	for _, filter := range o.Partitions {
		field, pattern, ok := strings.Cut(filter, "=")
		if _, err := path.Match(pattern, ""); err != nil || !ok || field == "" {
			return fmt.Errorf("%q is not a partition filter; write it like partition_date=2027-01-*", filter)
		}
	}
	_, err := sortkeys.Parse(o.Sort)
	return cmp.Or(err, o.Engine.Validate())
}

// CompactResult reports a compaction. A dry run gives the same counts for its
// plan, apart from what only the writing can tell.
type CompactResult struct {
	Sort           string `json:"sort"`
	FilesRewritten int    `json:"files_rewritten"`
	BytesRewritten int64  `json:"bytes_rewritten"`
	FilesWritten   int    `json:"files_written"`
	BytesWritten   int64  `json:"bytes_written"`
	RowsWritten    int64  `json:"rows_written"`
	// RowsDropped were already deleted, and are now gone from the data files.
	RowsDropped int64 `json:"rows_dropped"`
	// DeletesMerged counts the data files whose deletes were gathered in one delete file each.
	DeletesMerged      int `json:"deletes_merged"`
	DeleteFilesRemoved int `json:"delete_files_removed"`
	ManifestsRewritten int `json:"manifests_rewritten"`
	Commits            int `json:"commits"`
	// Conflicts counts the groups that were planned again because another writer changed their files.
	Conflicts int `json:"conflicts"`
	// GroupsLeft were worth a rewrite, but beyond the budget or lost to other writers each time.
	GroupsLeft int `json:"groups_left"`
	// FilesInSortOrder declare one of the table's sort orders, and so are neither merged nor arranged spatially.
	FilesInSortOrder int `json:"files_in_sort_order"`
	// LeftOut could not be rewritten faithfully.
	LeftOut []LeftOutFile `json:"left_out"`
	// The scores are the share of rows that a typical window reads, in the partitions looked at.
	LayoutScoreBefore float64        `json:"layout_score_before"`
	LayoutScore       float64        `json:"layout_score"`
	Groups            []CompactGroup `json:"groups"`
}

// LeftOutFile is a data file that stays as it is.
type LeftOutFile struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// CompactGroup is files that are rewritten together.
type CompactGroup struct {
	Partition string   `json:"partition"`
	Reasons   []string `json:"reasons"`
	Files     int      `json:"files"`
	Bytes     int64    `json:"bytes"`
	Rows      int64    `json:"rows"`
	// RowsRead is how many of the rows a typical window reads, and RowsReadAfter the estimate for the new files.
	RowsRead      int64 `json:"rows_read"`
	RowsReadAfter int64 `json:"rows_read_after"`
}
