package tablemeta

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"maps"

	"github.com/apache/iceberg-go"
)

// Snapshot is one state of a table's files.
type Snapshot struct {
	SnapshotID       int64  `json:"snapshot-id"`
	ParentSnapshotID *int64 `json:"parent-snapshot-id,omitzero"`
	// SequenceNumber is 0 in format 1.
	SequenceNumber int64  `json:"sequence-number,omitzero"`
	TimestampMs    int64  `json:"timestamp-ms"`
	ManifestList   string `json:"manifest-list,omitzero"`
	// Manifests stands in for the list in some snapshots of format 1.
	Manifests  []string `json:"manifests,omitzero"`
	Summary    *Summary `json:"summary,omitzero"`
	SchemaID   *int     `json:"schema-id,omitzero"`
	FirstRowID *int64   `json:"first-row-id,omitzero"`
	AddedRows  *int64   `json:"added-rows,omitzero"`
}

// UnmarshalJSONFrom refuses a snapshot without an id or a time.
func (s *Snapshot) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	type optional Snapshot
	var stored struct {
		optional
		ID   *int64 `json:"snapshot-id"`
		Time *int64 `json:"timestamp-ms"`
	}
	if err := json.UnmarshalDecode(decoder, &stored); err != nil {
		return err
	}
	if stored.ID == nil || stored.Time == nil {
		return errors.New("snapshot-id or timestamp-ms is missing")
	}
	*s = Snapshot(stored.optional)
	s.SnapshotID, s.TimestampMs = *stored.ID, *stored.Time
	return nil
}

// Operation is what a snapshot did.
type Operation string

// The operations of the specification. A stored snapshot may have another.
const (
	OpAppend    Operation = "append"
	OpReplace   Operation = "replace"
	OpOverwrite Operation = "overwrite"
	OpDelete    Operation = "delete"
)

// Summary describes a snapshot's change.
type Summary struct {
	Operation  Operation
	Properties iceberg.Properties
}

// MarshalJSONTo writes the operation among the properties.
func (s *Summary) MarshalJSONTo(encoder *jsontext.Encoder) error {
	all := map[string]string{}
	if maps.Copy(all, s.Properties); s.Operation != "" {
		all["operation"] = string(s.Operation)
	}
	return json.MarshalEncode(encoder, all)
}

// UnmarshalJSONFrom takes a summary without an operation for an overwrite, as Java does, since that promises least.
func (s *Summary) UnmarshalJSONFrom(decoder *jsontext.Decoder) error {
	s.Properties = make(iceberg.Properties, 24) // Summaries are most of a file, and few have more.
	if err := json.UnmarshalDecode(decoder, &s.Properties); err != nil {
		return err
	}
	switch operation, found := s.Properties["operation"]; {
	case found && operation == "":
		return errors.New("the operation is empty")
	case len(s.Properties) > 0:
		s.Operation = cmp.Or(Operation(operation), OpOverwrite)
		delete(s.Properties, "operation")
	}
	return nil
}

// MainBranch is the branch of the current snapshot.
const MainBranch = "main"

// RefType tells a branch from a tag.
type RefType string

// The types of reference.
const (
	BranchRef RefType = "branch"
	TagRef    RefType = "tag"
)

// SnapshotRef is a branch or a tag. Where a setting is nil, the table's applies.
type SnapshotRef struct {
	SnapshotID         int64   `json:"snapshot-id"`
	SnapshotRefType    RefType `json:"type"`
	MinSnapshotsToKeep *int    `json:"min-snapshots-to-keep,omitzero"`
	MaxSnapshotAgeMs   *int64  `json:"max-snapshot-age-ms,omitzero"`
	MaxRefAgeMs        *int64  `json:"max-ref-age-ms,omitzero"`
}

// Equals compares the settings by value.
func (r SnapshotRef) Equals(other SnapshotRef) bool {
	return string(encode(r)) == string(encode(other))
}

func (r SnapshotRef) check() error {
	switch {
	case r.SnapshotRefType != BranchRef && r.SnapshotRefType != TagRef:
		return fmt.Errorf("its type is %q, not branch or tag", r.SnapshotRefType)
	case r.SnapshotRefType == TagRef && (r.MinSnapshotsToKeep != nil || r.MaxSnapshotAgeMs != nil):
		return errors.New("it is a tag with the settings of a branch")
	case !unsetOrPositive(r.MinSnapshotsToKeep) || !unsetOrPositive(r.MaxSnapshotAgeMs) || !unsetOrPositive(r.MaxRefAgeMs):
		return errors.New("its ages and its count of snapshots must be above 0")
	}
	return nil
}

func unsetOrPositive[T int | int64](setting *T) bool { return setting == nil || *setting > 0 }

// SnapshotLogEntry says when a snapshot became the current one.
type SnapshotLogEntry struct {
	SnapshotID  int64 `json:"snapshot-id"`
	TimestampMs int64 `json:"timestamp-ms"`
}

// MetadataLogEntry is an earlier version, with the time when it was made.
type MetadataLogEntry struct {
	MetadataFile string `json:"metadata-file"`
	TimestampMs  int64  `json:"timestamp-ms"`
}

// StatisticsFile is a file that another engine wrote about a snapshot.
type StatisticsFile struct {
	SnapshotID      int64  `json:"snapshot-id"`
	StatisticsPath  string `json:"statistics-path"`
	FileSizeInBytes int64  `json:"file-size-in-bytes"`
}
