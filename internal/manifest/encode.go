package manifest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/tablemeta"
)

// inheritedSequence stands for the sequence number of the snapshot, which each attempt assigns anew.
const inheritedSequence = -1

// Header is what the entries of a new manifest have in common.
type Header struct {
	Spec    *Spec
	Content iceberg.ManifestContent
	// SnapshotID is the snapshot that adds the manifest.
	SnapshotID int64
	// Sequence is the data sequence number of added files, or nil for the snapshot's own.
	Sequence *int64
}

// AddEntry puts a file in a new manifest. One that is not new must come from DecodeFiles.
type AddEntry func(file *File, status iceberg.ManifestEntryStatus) error

// Encode returns a manifest of the entries that fill adds, and its line for EncodeList, which lacks only the path.
func Encode(metadata *tablemeta.Metadata, header Header, fill func(AddEntry) error) (Manifest, []byte, error) {
	spec := header.Spec
	summaries := make([]fieldSummary, len(spec.fields))
	for i := range summaries {
		summaries[i].ContainsNaN = new(false)
	}
	m := Manifest{
		SpecID: spec.id, Content: header.Content, AddedBy: header.SnapshotID, Partitions: &summaries,
		Sequence: inheritedSequence, MinSequence: inheritedSequence,
	}
	data, err := encodeRecords(metadata, spec, header.Content, func(add func(any) error) error {
		partition := make(map[string]any, len(spec.fields))
		return fill(func(file *File, status iceberg.ManifestEntryStatus) error {
			literals, err := spec.literals(file.Partition)
			if err != nil {
				return fmt.Errorf("%s: %w", file.Path, err)
			}
			for i, field := range spec.fields {
				partition[partitionFieldKey(field.FieldID)] = field.toAvro(file.Partition[i], literals[i])
				summaries[i].add(field.normalize(file.Partition[i]), literals[i])
			}
			entry := header.newEntry(file, status)
			entry.File.Partition = partition
			m.count(&entry)
			return add(&entry)
		})
	})
	// Readers take a summary without bounds for all nulls, but a manifest without summaries for unknown.
	if slices.ContainsFunc(summaries, func(s fieldSummary) bool { return s.orderDisputed }) {
		m.Partitions = nil
	}
	m.Length = int64(len(data))
	return m, data, err
}

func (h *Header) newEntry(file *File, status iceberg.ManifestEntryStatus) entryRecord {
	entry := entryRecord{Status: status, SnapshotID: &h.SnapshotID, Sequence: &file.Sequence, FileSequence: file.fileSequence, File: newFileRecord(file)}
	switch status {
	case iceberg.EntryStatusADDED:
		entry.Sequence, entry.FileSequence, entry.File.FirstRowID = h.Sequence, nil, nil
	case iceberg.EntryStatusEXISTING:
		entry.SnapshotID = &file.addedBy
	case iceberg.EntryStatusDELETED:
	}
	return entry
}

func (m *Manifest) count(entry *entryRecord) {
	switch entry.Status {
	case iceberg.EntryStatusDELETED:
		m.DeletedFiles++
		m.DeletedRows += entry.File.Rows
		return
	case iceberg.EntryStatusADDED:
		m.AddedFiles++
		m.AddedRows += entry.File.Rows
	case iceberg.EntryStatusEXISTING:
		m.ExistingFiles++
		m.ExistingRows += entry.File.Rows
	}
	if entry.Sequence != nil && (m.MinSequence == inheritedSequence || *entry.Sequence < m.MinSequence) {
		m.MinSequence = *entry.Sequence
	}
}

func encodeRecords(metadata *tablemeta.Metadata, spec *Spec, content iceberg.ManifestContent, fill func(add func(any) error) error) ([]byte, error) {
	schema, err := entrySchema(metadata.Version(), spec)
	if err != nil {
		return nil, err
	}
	fields := make([]iceberg.PartitionField, len(spec.fields))
	for i, field := range spec.fields {
		fields[i] = field.PartitionField
	}
	tableSchema := schemaWithSources(metadata, fields)
	specJSON, specErr := json.Marshal(fields)
	schemaJSON, schemaErr := json.Marshal(tableSchema)
	if err := cmp.Or(specErr, schemaErr); err != nil {
		return nil, err
	}
	return encodeAvro(schema, map[string]string{
		"schema": string(schemaJSON), "schema-id": strconv.Itoa(tableSchema.ID),
		"partition-spec": string(specJSON), "partition-spec-id": strconv.Itoa(spec.id),
		"format-version": strconv.Itoa(metadata.Version()), "content": content.String(),
	}, fill)
}

// schemaWithSources prefers a schema from which a reader of the manifest alone can tell the partition's types.
func schemaWithSources(metadata *tablemeta.Metadata, fields []iceberg.PartitionField) *iceberg.Schema {
	complete := func(schema *iceberg.Schema) bool {
		return !slices.ContainsFunc(fields, func(field iceberg.PartitionField) bool {
			_, found := schema.FindTypeByID(field.SourceID())
			return !found
		})
	}
	current := metadata.CurrentSchema()
	if !complete(current) {
		for _, schema := range slices.Backward(metadata.Schemas()) {
			if complete(schema) {
				return schema
			}
		}
	}
	return current
}
