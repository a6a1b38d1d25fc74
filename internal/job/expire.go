package job

import (
	"path"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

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

	// DeleteRegistered lets files go that were registered from outside the table's folders.
	DeleteRegistered bool `json:"delete_registered,omitempty" yaml:"delete_registered"`
	// IgnoreTables are patterns for tables of the catalog that are known to use none of this one's files.
	IgnoreTables []string `json:"ignore_tables,omitempty" yaml:"ignore_tables"`
	// ReleaseWriters are the ids of streaming writers that will not run again.
	ReleaseWriters []string `json:"release_writers,omitempty" yaml:"release_writers"`
}

// SafeOrphanAge is the least orphan age that needs no Unsafe.
const SafeOrphanAge = Duration(24 * time.Hour)

// Validate checks the options that need no table.
func (o ExpireOptions) Validate() error {
	switch {
	case o.RetainLast != nil && *o.RetainLast < 1:
		return fault.Errorf(fault.Usage, "--retain-last is %d; keep at least 1 snapshot", *o.RetainLast)
	case o.OrphansOlderThan != nil && *o.OrphansOlderThan < SafeOrphanAge && !o.Unsafe:
		return fault.Errorf(fault.Usage, "--orphans-older-than %s could delete files that a running writer has yet to commit; give at least 24h, or add --unsafe", o.OrphansOlderThan)
	case !(o.MaxOrphanShare >= 0 && o.MaxOrphanShare <= 1):
		return fault.Errorf(fault.Usage, "--max-orphan-share is %v; give a share up to 1, like 0.9", o.MaxOrphanShare)
	}
	for _, pattern := range o.IgnoreTables {
		if _, err := path.Match(pattern, ""); err != nil {
			return fault.Errorf(fault.Usage, "--ignore-table %q is not a name or a pattern; write it like hr.salaries or hr.*", pattern)
		}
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
	// Kept has the files that the table no longer needs, and that stay all the same.
	Kept []KeptFiles `json:"kept,omitempty"`
	// Writers has the streaming writers whose progress keeps snapshots from expiring.
	Writers []StreamingWriter `json:"writers,omitempty"`

	// Snapshots and Files list what would go. Only a dry run has them.
	Snapshots []ExpiredSnapshot `json:"snapshots,omitempty"`
	Files     []TableFile       `json:"files,omitempty"`
}

// KeptFiles are the files that stay for one reason.
type KeptFiles struct {
	Reason KeepReason `json:"reason"`
	// For names the table or the writer that the reason speaks of.
	For   string `json:"for,omitempty"`
	Files int    `json:"files"`
	Bytes int64  `json:"bytes"`
	// Paths has the first hundred.
	Paths []string `json:"paths"`
}

// KeepReason is why expiry spares a file.
type KeepReason string

// The reasons to keep a file.
const (
	KeptRegistered      KeepReason = "registered"
	KeptOtherTable      KeepReason = "other_table"
	KeptUnreadableTable KeepReason = "unreadable_table"
	KeptStreamingWriter KeepReason = "streaming_writer"
	KeptNoEvidence      KeepReason = "no_evidence"
	KeptManagedStorage  KeepReason = "managed_storage"
)

// StreamingWriter is a writer that looks for its last commit in a branch's history when it restarts.
type StreamingWriter struct {
	Engine     string    `json:"engine"`
	ID         string    `json:"id"`
	Branch     string    `json:"branch"`
	LastCommit time.Time `json:"last_commit"`
	// SnapshotsHeld would expire but for it. BytesHeld is the size of the files that only they need, by their summaries.
	SnapshotsHeld int   `json:"snapshots_held"`
	BytesHeld     int64 `json:"bytes_held"`
}

// ExpiredSnapshot is one snapshot that expiry removes.
type ExpiredSnapshot struct {
	// ID is text in JSON, whose numbers many readers round.
	ID        int64     `json:"id,string"`
	Time      time.Time `json:"time"`
	Operation string    `json:"operation,omitempty"`
}

// Expired describes a snapshot.
func Expired(snapshot tablemeta.Snapshot) ExpiredSnapshot {
	listed := ExpiredSnapshot{ID: snapshot.SnapshotID, Time: time.UnixMilli(snapshot.TimestampMs).UTC()}
	if snapshot.Summary != nil {
		listed.Operation = string(snapshot.Summary.Operation)
	}
	return listed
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
	ChecksumFile     FileKind = "checksum"
	OrphanFile       FileKind = "orphan"
)
