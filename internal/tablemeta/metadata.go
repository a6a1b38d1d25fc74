// Package tablemeta reads and changes the JSON metadata of an Iceberg table, in formats 1 to 3.
// It keeps the stored text of whatever a change leaves alone, so unknown members and the spelling of numbers survive.
package tablemeta

import (
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// NewestFormat is the highest format version that the package knows.
const NewestFormat = 3

// Metadata is one version of a table. It never changes, and is safe for concurrent use.
// Its methods return its own slices, maps and pointers: copy one before you change it.
type Metadata struct {
	// stored is the top level of text. It lacks what format 1 only implies.
	stored object
	text   []byte

	format       int
	uuid         uuid.UUID
	location     string
	updatedMs    int64
	lastSequence int64
	nextRowID    int64
	properties   iceberg.Properties
	hasKeys      bool

	schemas         list[*iceberg.Schema]
	schemaID        int
	lastColumnID    int
	specs           list[iceberg.PartitionSpec]
	specID          int
	lastPartitionID int
	orders          list[SortOrder]
	orderID         int

	snapshots           list[Snapshot]
	snapshotByID        map[int64]*Snapshot
	refs                map[string]SnapshotRef
	snapshotLog         list[SnapshotLogEntry]
	metadataLog         list[MetadataLogEntry]
	statistics          list[StatisticsFile]
	partitionStatistics list[StatisticsFile]

	view *view
}

// view is what At shows in place of the current snapshot and schema.
type view struct {
	snapshot *Snapshot
	schema   *iceberg.Schema
}

// At returns the metadata as a reader of one snapshot needs it. Nil stands for the empty table.
func (m *Metadata) At(snapshot *Snapshot, schema *iceberg.Schema) *Metadata {
	at := *m
	at.view = &view{snapshot, schema}
	return &at
}

// IsView reports whether the metadata came from At.
func (m *Metadata) IsView() bool { return m.view != nil }

// JSON is the text of the metadata file.
func (m *Metadata) JSON() []byte { return slices.Clip(m.text) }

// Version is the format version.
func (m *Metadata) Version() int { return m.format }

// TableUUID may be uuid.Nil in format 1.
func (m *Metadata) TableUUID() uuid.UUID { return m.uuid }

// Location is the table's folder.
func (m *Metadata) Location() string { return m.location }

// LastUpdatedMillis is when this version was made.
func (m *Metadata) LastUpdatedMillis() int64 { return m.updatedMs }

// LastSequenceNumber is 0 in format 1.
func (m *Metadata) LastSequenceNumber() int64 { return m.lastSequence }

// NextRowID is 0 before format 3.
func (m *Metadata) NextRowID() int64 { return m.nextRowID }

// Properties is never nil.
func (m *Metadata) Properties() iceberg.Properties { return m.properties }

// IsEncrypted reports whether the table has keys, or names one.
func (m *Metadata) IsEncrypted() bool { return m.hasKeys || m.properties[EncryptionKeyIDKey] != "" }

// NameMapping gives ids to the columns of files that have none. It is nil if the table has no readable one.
func (m *Metadata) NameMapping() (mapping iceberg.NameMapping) {
	if decode([]byte(m.properties[DefaultNameMappingKey]), &mapping) != nil {
		return nil
	}
	return mapping
}

// Schemas have their numeric defaults as json.Number.
func (m *Metadata) Schemas() []*iceberg.Schema { return m.schemas.items }

func (m *Metadata) indexOfSchema(id int) int {
	return slices.IndexFunc(m.schemas.items, func(schema *iceberg.Schema) bool { return schema.ID == id })
}

// CurrentSchema is never nil.
func (m *Metadata) CurrentSchema() *iceberg.Schema {
	if m.view != nil {
		return m.view.schema
	}
	return m.schemas.items[m.indexOfSchema(m.schemaID)]
}

// LastColumnID is the highest field id that was ever given out.
func (m *Metadata) LastColumnID() int { return m.lastColumnID }

// PartitionSpecs are the table's partitionings, past and present.
func (m *Metadata) PartitionSpecs() []iceberg.PartitionSpec { return m.specs.items }

// PartitionSpecByID returns nil for an unknown id.
func (m *Metadata) PartitionSpecByID(id int) *iceberg.PartitionSpec {
	for i := range m.specs.items {
		if spec := &m.specs.items[i]; spec.ID() == id {
			return spec
		}
	}
	return nil
}

// DefaultPartitionSpec is the id of the spec for new files.
func (m *Metadata) DefaultPartitionSpec() int { return m.specID }

// PartitionSpec is the spec for new files.
func (m *Metadata) PartitionSpec() iceberg.PartitionSpec { return *m.PartitionSpecByID(m.specID) }

// SortOrders are the table's orders, past and present.
func (m *Metadata) SortOrders() []SortOrder { return m.orders.items }

// SortOrderByID returns the unsorted order for an unknown id.
func (m *Metadata) SortOrderByID(id int) SortOrder {
	for _, order := range m.orders.items {
		if order.ID == id {
			return order
		}
	}
	return SortOrder{}
}

// SortOrder is the order that the table asks of new files.
func (m *Metadata) SortOrder() SortOrder { return m.SortOrderByID(m.orderID) }

// Snapshots are in the order of the file.
func (m *Metadata) Snapshots() []Snapshot { return m.snapshots.items }

// SnapshotByID returns nil for an unknown id.
func (m *Metadata) SnapshotByID(id int64) *Snapshot { return m.snapshotByID[id] }

// SnapshotByName returns the snapshot of a branch or tag, or nil.
func (m *Metadata) SnapshotByName(name string) *Snapshot {
	if ref, found := m.refs[name]; found {
		return m.snapshotByID[ref.SnapshotID]
	}
	return nil
}

// CurrentSnapshot is nil before the first commit of files.
func (m *Metadata) CurrentSnapshot() *Snapshot {
	if m.view != nil {
		return m.view.snapshot
	}
	return m.SnapshotByName(MainBranch)
}

// Since returns the snapshots of main after one, newest first, if main descends from that. It may itself have expired.
func (m *Metadata) Since(id int64) (since []*Snapshot, descends bool) {
	// The bound ends a cycle in damaged metadata.
	for s := m.CurrentSnapshot(); s != nil && len(since) < len(m.snapshots.items); s = m.snapshotByID[*s.ParentSnapshotID] {
		if s.SnapshotID == id {
			return since, true
		}
		if since = append(since, s); s.ParentSnapshotID == nil {
			break
		} else if *s.ParentSnapshotID == id {
			return since, true
		}
	}
	return nil, false
}

// Refs are the branches and tags by name. Main is among them even where the file only implies it.
func (m *Metadata) Refs() map[string]SnapshotRef { return m.refs }

// SnapshotLog lists the moves of the main branch, oldest first.
func (m *Metadata) SnapshotLog() []SnapshotLogEntry { return m.snapshotLog.items }

// PreviousFiles lists earlier versions, oldest first.
func (m *Metadata) PreviousFiles() []MetadataLogEntry { return m.metadataLog.items }

// StatisticsFiles has those of the table and those of its partitions.
func (m *Metadata) StatisticsFiles() []StatisticsFile {
	return slices.Concat(m.statistics.items, m.partitionStatistics.items)
}
