// Package lake opens catalogs and storage, lists a table's files and commits
// changes. Every workaround for iceberg-go lives here.
package lake

import (
	"fmt"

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

	// unsealedIn is the manifest that lists a delete file, if that has no checksum.
	unsealedIn string
}

// fileID tells files apart, also the deletion vectors that share one Puffin file.
type fileID struct {
	path   string
	offset int64
}

func (f *File) id() fileID { return fileID{f.Path, f.ContentOffset} }

func (f *File) isData() bool { return f.Content == iceberg.EntryContentData }

func (f *File) isVector() bool { return f.Format == iceberg.PuffinFile }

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
