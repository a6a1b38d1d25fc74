package job

import "time"

// ExpireOptions say what to expire.
type ExpireOptions struct {
	// OlderThan and RetainLast replace the table's history.expire properties, but not a branch's own settings.
	OlderThan  *Duration `json:"older_than,omitempty"  yaml:"older_than"`
	RetainLast *int      `json:"retain_last,omitempty" yaml:"retain_last"`

	Orphans          bool      `json:"orphans,omitempty"            yaml:"orphans"`
	OrphansOlderThan *Duration `json:"orphans_older_than,omitempty" yaml:"orphans_older_than"`
	// Unsafe allows an orphan age at which a running writer's files may be taken.
	Unsafe bool `json:"unsafe,omitempty" yaml:"unsafe"`
	// MaxOrphanShare is the share of the table's files and bytes, up to 1, beyond which so many orphans stop the job.
	MaxOrphanShare float64 `json:"max_orphan_share,omitempty" yaml:"max_orphan_share"`
}

// SafeOrphanAge is the least orphan age that needs no Unsafe.
const SafeOrphanAge = Duration(24 * time.Hour)

// Validate checks the options that need no table.
func (o ExpireOptions) Validate() error {
	switch {
	case o.RetainLast != nil && *o.RetainLast < 1:
		return Errorf(Usage, "--retain-last is %d; keep at least 1 snapshot", *o.RetainLast)
	case o.OrphansOlderThan != nil && *o.OrphansOlderThan < SafeOrphanAge && !o.Unsafe:
		return Errorf(Usage, "--orphans-older-than %s could delete files that a running writer has yet to commit; give at least 24h, or add --unsafe", o.OrphansOlderThan)
	case !(o.MaxOrphanShare >= 0 && o.MaxOrphanShare <= 1):
		return Errorf(Usage, "--max-orphan-share is %v; give a share up to 1, like 0.9", o.MaxOrphanShare)
	}
	return nil
}

// ExpireResult reports an expiry, or in a dry run what it would do.
type ExpireResult struct {
	SnapshotsExpired int              `json:"snapshots_expired"`
	SnapshotsKept    int              `json:"snapshots_kept"`
	RefsRemoved      []string         `json:"refs_removed,omitempty"`
	FilesDeleted     int              `json:"files_deleted"`
	BytesDeleted     int64            `json:"bytes_deleted"`
	FilesByKind      map[FileKind]int `json:"files_by_kind"`

	// Snapshots and Files list what would go. Only a dry run has them.
	Snapshots []ExpiredSnapshot `json:"snapshots,omitempty"`
	Files     []TableFile       `json:"files,omitempty"`
}

// ExpiredSnapshot is one snapshot that expiry removes.
type ExpiredSnapshot struct {
	// ID is text in JSON, whose numbers many readers round.
	ID        int64     `json:"id,string"`
	Time      time.Time `json:"time"`
	Operation string    `json:"operation,omitempty"`
}

// TableFile is any file of a table.
type TableFile struct {
	Kind FileKind `json:"kind"`
	Path string   `json:"path"`
	Size int64    `json:"size"`
}

// FileKind is the part that a file plays in its table.
type FileKind string

// The kinds of file.
const (
	DataFile         FileKind = "data"
	DeleteFile       FileKind = "delete"
	ManifestFile     FileKind = "manifest"
	ManifestListFile FileKind = "manifest_list"
	StatisticsFile   FileKind = "statistics"
	MetadataFile     FileKind = "metadata"
	OrphanFile       FileKind = "orphan"
)
