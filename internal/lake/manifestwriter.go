package lake

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/pathname"
)

// draft is a manifest to write.
type draft struct {
	// key is equal for drafts of equal content, across the attempts of a commit.
	key   string
	kind  manifestKind
	added bool
	// files has the entries. If it is empty, they are read from sources while the draft is written.
	files   [][]*File
	sources []manifest
}

// maxAddedFiles keeps a new manifest to a few megabytes.
const maxAddedFiles = 10_000

// inheritedSequence stands for the sequence number of the snapshot, which each attempt assigns anew.
const inheritedSequence = -1

func kindOf(f *File) manifestKind {
	if f.isData() {
		return manifestKind{f.SpecID, iceberg.ManifestContentData}
	}
	return manifestKind{f.SpecID, iceberg.ManifestContentDeletes}
}

// writeManifests returns the manifests of the new snapshot: those of added
// files, then the parent's in their order, rewritten where need be.
func (c *commit) writeManifests(ctx context.Context, fresh *Table, parent *parentSnapshot, rewrites [][]int, removed map[fileID]*File) ([]manifest, error) {
	var drafts []draft
	for _, files := range groupBy(c.Add, kindOf) {
		for chunk := range slices.Chunk(files, maxAddedFiles) {
			key := fmt.Sprint(fresh.Metadata().Version(), chunk[0].id(), c.keptSequence == nil)
			drafts = append(drafts, draft{key: key, kind: kindOf(chunk[0]), added: true, files: [][]*File{chunk}})
		}
	}
	slots := make([]string, len(drafts), len(drafts)+len(parent.list))
	for i, d := range drafts {
		slots[i] = d.key
	}
	for _, m := range parent.list {
		c.manifests[m.Path] = m
		slots = append(slots, m.Path)
	}
	parentSlots := slots[len(drafts):]
	for _, group := range rewrites {
		for _, i := range group {
			parentSlots[i] = ""
		}
		if d := parent.redraft(fresh, group, removed); len(d.files)+len(d.sources) > 0 {
			drafts, parentSlots[group[0]] = append(drafts, d), d.key
		}
	}

	drafts = slices.DeleteFunc(drafts, func(d draft) bool { return c.manifests[d.key].Path != "" })
	written := make([]manifest, len(drafts))
	for i := range written {
		written[i].Path = c.newPath(fresh, "%[1]s-m%[2]d.avro")
	}
	err := parallel.IO(ctx, drafts, func(ctx context.Context, i int, d draft) error {
		return c.writeManifest(ctx, fresh, &written[i], d, removed)
	})
	if err != nil {
		return nil, err
	}
	for i, d := range drafts {
		c.manifests[d.key] = written[i]
	}
	var list []manifest
	for _, key := range slots {
		if key != "" {
			list = append(list, c.manifests[key])
			c.used[c.manifests[key].Path] = true
		}
	}
	return list, nil
}

// redraft describes the manifest that takes the place of a group of the parent's.
func (p *parentSnapshot) redraft(fresh *Table, group []int, removed map[fileID]*File) draft {
	d := draft{kind: manifestKind{p.list[group[0]].SpecID, p.list[group[0]].Content}}
	key := fmt.Append(nil, fresh.Metadata().Version())
	for _, i := range group {
		key = fmt.Append(key, fresh.manifestKey(&p.list[i]))
		if p.files == nil {
			d.sources = append(d.sources, p.list[i])
		} else if len(p.files[i]) > 0 {
			d.files = append(d.files, p.files[i])
		}
	}
	for _, files := range d.files {
		for position, file := range files {
			if removed[file.id()] != nil {
				key = fmt.Append(key, " ", position)
			}
		}
		key = append(key, ';')
	}
	d.key = string(key)
	return d
}

// newPath names a metadata file after the operation and a running number.
func (c *commit) newPath(fresh *Table, pattern string) string {
	path := pathname.Join(fresh.MetadataFolder(), fmt.Sprintf(pattern, c.operationID, len(c.written)))
	c.written = append(c.written, path)
	return path
}

// writeManifest writes a draft to m.Path and fills in the rest of m.
func (c *commit) writeManifest(ctx context.Context, fresh *Table, m *manifest, d draft, removed map[fileID]*File) error {
	kind := d.kind
	spec, err := fresh.partitioning(kind.specID)
	if err != nil {
		return err
	}
	summaries := make([]fieldSummary, len(spec.fields))
	for i := range summaries {
		summaries[i].ContainsNaN = new(false)
	}
	m.SpecID, m.Content, m.AddedBy, m.Partitions = kind.specID, kind.content, c.snapshotID, &summaries
	m.Sequence, m.MinSequence = inheritedSequence, inheritedSequence

	data, err := encodeManifest(fresh.Metadata(), spec, kind.content, func(add func(any) error) error {
		partition := make(map[string]any, len(spec.fields))
		write := func(file *File) error {
			literals, err := spec.literals(file.Partition)
			if err != nil {
				return fmt.Errorf("%s: %w", file.Path, err)
			}
			for i, field := range spec.fields {
				partition[partitionFieldKey(field.FieldID)] = field.toAvro(file.Partition[i], literals[i])
				summaries[i].add(field.normalize(file.Partition[i]), literals[i])
			}
			entry := c.newEntry(file, d.added, removed[file.id()] != nil)
			entry.File.Partition = partition
			m.count(&entry)
			return add(&entry)
		}
		if len(d.sources) > 0 {
			return fresh.streamManifests(ctx, d.sources, write)
		}
		return visitAll(d.files, write)
	})
	if err != nil {
		return err
	}
	// Readers take a summary without bounds for all nulls, but a manifest without summaries for unknown.
	if slices.ContainsFunc(summaries, func(s fieldSummary) bool { return s.orderDisputed }) {
		m.Partitions = nil
	}
	m.Length = int64(len(data))
	return fresh.Storage().WriteFile(ctx, m.Path, data)
}

func (c *commit) newEntry(file *File, added, removed bool) entryRecord {
	entry := entryRecord{
		Status: iceberg.EntryStatusEXISTING, SnapshotID: &file.addedBy,
		Sequence: &file.Sequence, FileSequence: file.fileSequence, File: newFileRecord(file),
	}
	switch {
	case added:
		entry.Status, entry.SnapshotID, entry.Sequence, entry.FileSequence = iceberg.EntryStatusADDED, &c.snapshotID, c.keptSequence, nil
		entry.File.FirstRowID = nil
	case removed:
		entry.Status, entry.SnapshotID = iceberg.EntryStatusDELETED, &c.snapshotID
	}
	return entry
}

func (m *manifest) count(entry *entryRecord) {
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

func encodeManifest(metadata table.Metadata, spec *partitioning, content iceberg.ManifestContent, fill func(add func(any) error) error) ([]byte, error) {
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
		"partition-spec": string(specJSON), "partition-spec-id": strconv.Itoa(spec.spec.ID()),
		"format-version": strconv.Itoa(metadata.Version()), "content": content.String(),
	}, fill)
}

// schemaWithSources prefers a schema from which a reader of the manifest alone can tell the partition's types.
func schemaWithSources(metadata table.Metadata, fields []iceberg.PartitionField) *iceberg.Schema {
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

// writeList assigns sequence numbers and row ids, and writes the snapshot's manifest list.
func (c *commit) writeList(ctx context.Context, fresh *Table, snapshot *table.Snapshot, list []manifest) error {
	version := fresh.Metadata().Version()
	firstRowID := fresh.Metadata().NextRowID()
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
	meta := map[string]string{"format-version": strconv.Itoa(version), "snapshot-id": fmt.Sprint(c.snapshotID), "parent-snapshot-id": "null"}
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
	data, err := encodeAvro(listSchema(version), meta, func(add func(any) error) (err error) {
		for i := 0; err == nil && i < len(list); i++ {
			err = add(&list[i])
		}
		return err
	})
	if err != nil {
		return err
	}
	snapshot.ManifestList = c.newPath(fresh, "snap-"+fmt.Sprint(c.snapshotID)+"-%[2]d-%[1]s.avro")
	c.used[snapshot.ManifestList] = true
	return fresh.Storage().WriteFile(ctx, snapshot.ManifestList, data)
}
