package manifest

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/tablemeta"
)

// listRecord is a line as it is read, with the counts that may be null.
type listRecord struct {
	Manifest
	AddedFiles    *int   `avro:"added_files_count"`
	ExistingFiles *int   `avro:"existing_files_count"`
	DeletedFiles  *int   `avro:"deleted_files_count"`
	AddedRows     *int64 `avro:"added_rows_count"`
	ExistingRows  *int64 `avro:"existing_rows_count"`
}

func (r *listRecord) line() Manifest {
	m := r.Manifest
	m.AddedFiles, m.ExistingFiles, m.DeletedFiles = orZero(r.AddedFiles), orZero(r.ExistingFiles), orZero(r.DeletedFiles)
	m.AddedRows, m.ExistingRows = orZero(r.AddedRows), orZero(r.ExistingRows)
	m.uncounted = r.AddedFiles == nil || r.ExistingFiles == nil || r.DeletedFiles == nil || r.AddedRows == nil || r.ExistingRows == nil ||
		// Some writers put zeros for the counts that they do not keep.
		m.AddedFiles+m.ExistingFiles+m.DeletedFiles == 0 || (m.AddedFiles+m.ExistingFiles == 0) != (m.AddedRows+m.ExistingRows == 0)
	return m
}

// DecodeList reads a manifest list. Any error means that it is damaged.
func DecodeList(data []byte) (list []Manifest, sealed bool, err error) {
	if sealed, err = checkAvroSeal(data); err != nil {
		return nil, sealed, err
	}
	err = decodeAvro(data, func(record *listRecord) error {
		m := record.line()
		m.sealed, m.uncounted = sealed, m.uncounted && !sealed
		list = append(list, m)
		return m.checkLine()
	})
	return list, sealed, err
}

// checkLine finds what no writer puts in a line of a list.
func (m *Manifest) checkLine() error {
	switch {
	case m.Path == "":
		return errors.New("it is not a manifest list")
	case m.Content != iceberg.ManifestContentData && m.Content != iceberg.ManifestContentDeletes,
		min(m.AddedFiles, m.ExistingFiles, m.DeletedFiles) < 0, m.Sequence < 0:
		return fmt.Errorf("its line for %s has impossible numbers", m.Path)
	}
	return nil
}

// EncodeList returns the manifest list of a snapshot that is to follow metadata. It gives
// new manifests the snapshot's sequence number, and gives them and the snapshot their row ids.
func EncodeList(metadata *tablemeta.Metadata, snapshot *tablemeta.Snapshot, list []Manifest) ([]byte, error) {
	version, firstRowID := metadata.Version(), metadata.NextRowID()
	nextRowID := firstRowID
	for i := range list {
		m := &list[i]
		if m.Sequence == inheritedSequence {
			m.Sequence = snapshot.SequenceNumber
		}
		if m.MinSequence == inheritedSequence {
			m.MinSequence = snapshot.SequenceNumber
		}
		if version >= 3 && m.Content == iceberg.ManifestContentData && m.FirstRowID == nil {
			m.FirstRowID = new(nextRowID)
			nextRowID += m.AddedRows + m.ExistingRows
		}
	}
	meta := map[string]string{"format-version": strconv.Itoa(version), "snapshot-id": fmt.Sprint(snapshot.SnapshotID), "parent-snapshot-id": "null"}
	if snapshot.ParentSnapshotID != nil {
		meta["parent-snapshot-id"] = fmt.Sprint(*snapshot.ParentSnapshotID)
	}
	if version >= 2 {
		meta["sequence-number"] = fmt.Sprint(snapshot.SequenceNumber)
	}
	if version >= 3 {
		meta["first-row-id"] = fmt.Sprint(firstRowID)
		snapshot.FirstRowID, snapshot.AddedRows = &firstRowID, new(nextRowID-firstRowID)
	}
	return encodeAvro(listSchema(version), meta, func(add func(any) error) (err error) {
		for i := 0; err == nil && i < len(list); i++ {
			err = add(&list[i])
		}
		return err
	})
}
