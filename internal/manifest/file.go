package manifest

import (
	"bytes"
	"fmt"
	"reflect"

	"github.com/apache/iceberg-go"
)

// File describes a data or delete file as a manifest does. It survives JSON,
// so that another process can be handed files to read and return files to commit.
type File struct {
	Content iceberg.ManifestEntryContent `json:"content"`
	Path    string                       `json:"path"`
	Format  iceberg.FileFormat           `json:"format"`
	SpecID  int                          `json:"spec_id"`
	// Partition has one value for each field of the spec, in Iceberg's
	// single-value binary form for the field's current type. Nil is null.
	Partition    [][]byte `json:"partition"`
	Rows         int64    `json:"rows"`
	Size         int64    `json:"size"`
	Columns      Columns  `json:"columns,omitempty"`
	SplitOffsets []int64  `json:"split_offsets,omitempty"`
	SortOrderID  *int     `json:"sort_order_id,omitempty"`

	// Sequence is the data sequence number, and FirstRowID the format 3 row
	// lineage. Both are set on committed files only.
	Sequence   int64  `json:"sequence,omitempty"`
	FirstRowID *int64 `json:"first_row_id,omitempty"`
	// Deletes are the live delete files and deletion vector that apply to a data file.
	Deletes []*File `json:"deletes,omitempty"`

	// The rest describes delete files.
	EqualityIDs    []int  `json:"equality_ids,omitempty"`
	ReferencedFile string `json:"referenced_file,omitempty"`
	ContentOffset  int64  `json:"content_offset,omitempty"`
	ContentSize    int64  `json:"content_size,omitempty"`

	// What only a manifest's next copy needs.
	addedBy      int64
	fileSequence *int64
	keyMetadata  *[]byte

	unsealedIn string
}

// UnsealedIn is the manifest that lists a delete file, if that has no checksum.
func (f *File) UnsealedIn() string { return f.unsealedIn }

// FileID tells files apart, also the deletion vectors that share one Puffin file.
type FileID struct {
	path   string
	offset int64
}

// ID returns the file's identity.
func (f *File) ID() FileID { return FileID{f.Path, f.ContentOffset} }

// IsData tells a data file from a delete file.
func (f *File) IsData() bool { return f.Content == iceberg.EntryContentData }

// IsVector reports whether the file is a deletion vector.
func (f *File) IsVector() bool { return f.Format == iceberg.PuffinFile }

// PartitionKey is equal for exactly the files of one partition of one spec.
func (f *File) PartitionKey() string {
	key := fmt.Append(nil, f.SpecID)
	for _, value := range f.Partition {
		if value == nil {
			key = append(key, "/null"...)
		} else {
			key = fmt.Appendf(key, "/%x", value)
		}
	}
	return string(key)
}

// deletePathID is the field id of file_path in a position delete file.
const deletePathID = 2147483546

// OnlyTarget is the one data file that a position delete file points into, if it says so.
func (f *File) OnlyTarget() string {
	if f.Content != iceberg.EntryContentPosDeletes {
		return ""
	}
	if paths := f.Columns.Of(deletePathID); f.ReferencedFile == "" && bytes.Equal(paths.Lower, paths.Upper) {
		return string(paths.Lower)
	}
	return f.ReferencedFile
}

// MayPointInto reports whether a position delete file of a data file's partition, or with it as its only target, can delete its rows.
func (f *File) MayPointInto(data *File) bool {
	if f.Sequence < data.Sequence {
		return false
	}
	if f.OnlyTarget() != "" {
		return true
	}
	paths := f.Columns.Of(deletePathID)
	return paths.Lower == nil || paths.Upper == nil || string(paths.Lower) <= data.Path && data.Path <= string(paths.Upper)
}

// Memory is the bytes that the file takes in a list.
func (f *File) Memory() int64 {
	const pointers, sliceSize = 64, 32
	size := int(reflect.TypeFor[File]().Size()) + len(f.Path) + len(f.Columns) + 8*len(f.SplitOffsets)
	for _, value := range f.Partition {
		size += sliceSize + len(value)
	}
	// The allocator rounds sizes up.
	return int64(size+size/16) + pointers
}
