// Package manifest turns the bytes of Iceberg's manifests and manifest lists into files and back.
// It seals what it writes with a checksum, and checks what it reads. It touches no storage.
package manifest

import (
	"reflect"

	"github.com/apache/iceberg-go"
)

// Manifest describes a manifest as its line in a manifest list does.
type Manifest struct {
	Path          string                  `avro:"manifest_path"`
	Length        int64                   `avro:"manifest_length"`
	SpecID        int                     `avro:"partition_spec_id"`
	Content       iceberg.ManifestContent `avro:"content"`
	Sequence      int64                   `avro:"sequence_number"`
	MinSequence   int64                   `avro:"min_sequence_number"`
	AddedBy       int64                   `avro:"added_snapshot_id"`
	AddedFiles    int                     `avro:"added_files_count"`
	ExistingFiles int                     `avro:"existing_files_count"`
	DeletedFiles  int                     `avro:"deleted_files_count"`
	AddedRows     int64                   `avro:"added_rows_count"`
	ExistingRows  int64                   `avro:"existing_rows_count"`
	DeletedRows   int64                   `avro:"deleted_rows_count"`
	Partitions    *[]fieldSummary         `avro:"partitions"`
	KeyMetadata   *[]byte                 `avro:"key_metadata"`
	FirstRowID    *int64                  `avro:"first_row_id"`

	uncounted, sealed bool
}

// OnlyRemovals is true when the manifest only records what an earlier snapshot removed.
func (m *Manifest) OnlyRemovals() bool { return !m.uncounted && m.AddedFiles+m.ExistingFiles == 0 }

// LiveFiles counts the added and existing files. It is a guess where the list has no counts.
func (m *Manifest) LiveFiles() int {
	const packedEntrySize = 64
	if m.uncounted {
		return int(max(m.Length, 0)/packedEntrySize) + 1
	}
	return m.AddedFiles + m.ExistingFiles
}

// Uncounted reports whether the list leaves out a count, as format 1 may. It then is not zero but unknown.
func (m *Manifest) Uncounted() bool { return m.uncounted }

// Sealed reports whether the manifest comes from a list with a checksum.
func (m *Manifest) Sealed() bool { return m.sealed }

// Equal reports whether two lists say the same of a manifest.
func (m *Manifest) Equal(other Manifest) bool {
	other.sealed = m.sealed
	return reflect.DeepEqual(*m, other)
}

// Encrypted reports whether it takes a key to read the manifest.
func (m *Manifest) Encrypted() bool { return len(orZero(m.KeyMetadata)) > 0 }
