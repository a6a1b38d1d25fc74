package job

// IngestOptions say what to ingest and how.
type IngestOptions struct {
	// Sources are files, folders, globs or "-" for standard input.
	Sources []string `json:"sources,omitempty" yaml:"-"`
	// Drop is a drop folder to empty instead: loaded files are archived and refused ones set aside.
	Drop string `json:"drop,omitempty" yaml:"drop"`
}

// IngestResult reports an ingest.
type IngestResult struct {
	Rows        int64 `json:"rows"`
	Quarantined int64 `json:"quarantined"`
	// Refused counts the files from which nothing was loaded.
	Refused int `json:"refused"`
	// Waiting counts the drops left for a later run because they are still being written.
	Waiting int `json:"waiting"`
}
