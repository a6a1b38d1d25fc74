package job

// ExpireOptions say what to expire.
type ExpireOptions struct {
	OlderThan *Duration `json:"older_than,omitempty" yaml:"older_than"`
}

// ExpireResult reports an expiry.
type ExpireResult struct {
	SnapshotsExpired int `json:"snapshots_expired"`
	FilesDeleted     int `json:"files_deleted"`
}
