package job

import (
	"fmt"
	"time"
)

// StatusResult describes one table, or all of a catalog's.
type StatusResult struct {
	Tables []TableStatus `json:"tables"`
}

// TableStatus describes a table's present state.
type TableStatus struct {
	Name string `json:"name"`
	// Error says why some of the rest is missing.
	Error string `json:"error,omitempty"`
	// NoGeometry marks a table that is listed among all, but that geoberg has no work on.
	NoGeometry    bool   `json:"no_geometry,omitempty"`
	Location      string `json:"location"`
	FormatVersion int    `json:"format_version"`
	// Rows does not count deleted rows.
	Rows        int64 `json:"rows"`
	Files       int   `json:"files"`
	DeleteFiles int   `json:"delete_files"`
	Bytes       int64 `json:"bytes"`
	Partitions  int   `json:"partitions"`
	RowGroups   int   `json:"row_groups"`
	Snapshots   int   `json:"snapshots"`
	// LayoutScore is the share of rows that a typical window reads.
	LayoutScore float64 `json:"layout_score"`
	// BestScore is what it would read of the rows arranged all together, and PartitionedScore of each partition's arranged together.
	BestScore        float64 `json:"best_score"`
	PartitionedScore float64 `json:"partitioned_score"`
	Partitioning     string  `json:"partitioning"`
	// NoBox marks a table in which nothing lets a window skip rows. The best scores are then those with box columns.
	NoBox bool `json:"no_box,omitempty"`
	// Causes say why a query reads more than it need.
	Causes []string `json:"causes"`
	// Buckets is into how many hash buckets the partitioning splits the rows of each place, or 0.
	Buckets int `json:"buckets,omitempty"`
	// BucketCost estimates how many times more rows a window reads for it, once the table is compacted.
	BucketCost float64 `json:"bucket_cost,omitempty"`
	// Unbucketed is the table's partitioning without the buckets.
	Unbucketed string `json:"unbucketed,omitempty"`

	// These are what a dry run of compaction and of expiry reports.
	CompactableFiles   int           `json:"compactable_files"`
	CompactedScore     float64       `json:"compacted_score"`
	CompactionReasons  []string      `json:"compaction_reasons,omitempty"`
	GroupsLeft         int           `json:"groups_left,omitempty"`
	MergeableDeletes   int           `json:"mergeable_deletes,omitempty"`
	DeadDeleteFiles    int           `json:"dead_delete_files,omitempty"`
	FilesInSortOrder   int           `json:"files_in_sort_order,omitempty"`
	LeftOut            []LeftOutFile `json:"left_out,omitempty"`
	ExpirableSnapshots int           `json:"expirable_snapshots"`
	ReclaimableBytes   int64         `json:"reclaimable_bytes"`
	// Writers has the streaming writers whose progress keeps snapshots from expiring.
	Writers []StreamingWriter `json:"writers,omitempty"`

	Runs []RunStatus `json:"runs"`
	// Findings are those that the last audit left, and DamagedFiles the missing and corrupt files among them.
	Findings     int64 `json:"findings,omitempty"`
	DamagedFiles int64 `json:"damaged_files,omitempty"`
	Quarantined  int64 `json:"quarantined,omitempty"`
	// Unfilled has the name and type of each column whose values are partly still in the map.
	Unfilled []string `json:"unfilled,omitempty"`
	// RefusedFiles counts those of the daemon's last ingest.
	RefusedFiles int `json:"refused_files,omitempty"`
	// Only the daemon knows the next four. Awaited marks a table that expects drops, and that the catalog does not list.
	Awaited bool        `json:"awaited,omitempty"`
	Feed    *FeedStatus `json:"feed,omitempty"`
	Paused  bool        `json:"paused,omitempty"`
	Halted  string      `json:"halted,omitempty"`

	// Advice says what to do next.
	Advice []string `json:"advice"`
}

// FeedStatus says whether a table's drops come as often as its config expects.
type FeedStatus struct {
	ExpectedEvery Duration  `json:"expected_every"`
	LastDrop      time.Time `json:"last_drop,omitzero"`
	Quiet         bool      `json:"quiet"`
}

// RunStatus says when a job last ran on a table, and when it will next.
type RunStatus struct {
	Kind     Kind      `json:"kind"`
	Last     time.Time `json:"last,omitzero"`
	State    string    `json:"state,omitempty"`
	Error    string    `json:"error,omitempty"`
	Schedule string    `json:"schedule,omitempty"`
	Next     time.Time `json:"next,omitzero"`
}

// MapOptions say what to draw.
type MapOptions struct{}

// MapResult says what a map shows.
type MapResult struct {
	Files       int     `json:"files"`
	RowGroups   int     `json:"row_groups"`
	Sampled     int     `json:"sampled"`
	LayoutScore float64 `json:"layout_score"`
	// LayoutScoreBefore is set if the snapshot before the last compaction is retained.
	LayoutScoreBefore *float64 `json:"layout_score_before,omitempty"`
	// ChangesSince counts the commits that have changed rows since that snapshot.
	ChangesSince int `json:"changes_since,omitempty"`
}

// Percent shows a share, with enough digits to tell small ones apart.
func Percent(share float64) string {
	if share > 0 && share < 0.001 {
		return fmt.Sprintf("%.3f%%", 100*share)
	}
	return fmt.Sprintf("%.1f%%", 100*share)
}
