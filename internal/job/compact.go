package job

// CompactOptions say what to rewrite and in which order.
type CompactOptions struct {
	Sort  string `json:"sort,omitempty"  yaml:"sort"`
	Force bool   `json:"force,omitempty" yaml:"-"`
}

// CompactResult reports a compaction.
type CompactResult struct {
	FilesRewritten int `json:"files_rewritten"`
	// LayoutScore is the share of rows that a typical window reads afterwards.
	LayoutScore float64 `json:"layout_score"`
}
