package tablemeta

import (
	"cmp"
	"encoding/json/jsontext"
	"errors"
	"fmt"

	"github.com/apache/iceberg-go"
)

// Parse reads a metadata file, and refuses one that is incomplete or contradicts itself. The result holds on to text.
func Parse(text []byte) (*Metadata, error) {
	stored, err := parseObject(text)
	m := &Metadata{stored: stored, text: text, properties: iceberg.Properties{}}
	if err := cmp.Or(err, stored.require("format-version", &m.format)); err != nil {
		return nil, err
	}
	if m.format < 1 || m.format > NewestFormat {
		return nil, fmt.Errorf("there is no format version %d", m.format)
	}
	if m.format == 1 {
		if stored, err = withImplied(stored); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(m.readHead(stored), m.readDefinition(stored), m.readHistory(stored)); err != nil {
		return nil, err
	}
	if err := m.check(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Metadata) readHead(stored object) error {
	since := func(format int, name string, into *int64) error {
		if m.format >= format {
			return stored.require(name, into)
		} else if stored.get(name) != nil {
			return fmt.Errorf("format %d has no %s", m.format, name)
		}
		return nil
	}
	var keys []jsontext.Value
	err := cmp.Or(
		stored.read("table-uuid", &m.uuid), stored.require("location", &m.location), stored.require("last-updated-ms", &m.updatedMs),
		since(2, "last-sequence-number", &m.lastSequence), since(3, "next-row-id", &m.nextRowID),
		stored.read("properties", &m.properties), stored.read("encryption-keys", &keys),
	)
	m.hasKeys = len(keys) > 0
	return err
}

func (m *Metadata) readDefinition(stored object) error {
	var specIDs []struct {
		ID *int `json:"spec-id"`
	}
	err := cmp.Or(
		m.schemas.read(stored, "schemas"), stored.require("current-schema-id", &m.schemaID), stored.require("last-column-id", &m.lastColumnID),
		m.specs.read(stored, "partition-specs"), stored.require("partition-specs", &specIDs),
		stored.require("default-spec-id", &m.specID), stored.require("last-partition-id", &m.lastPartitionID),
		m.orders.read(stored, "sort-orders"), stored.require("sort-orders", new(jsontext.Value)), stored.require("default-sort-order-id", &m.orderID),
	)
	for _, spec := range specIDs {
		if spec.ID == nil {
			err = cmp.Or(err, errors.New("partition-specs: spec-id is missing"))
		}
	}
	for i := 0; err == nil && i < len(m.schemas.items); i++ {
		m.schemas.items[i], err = withExactDefaults(m.schemas.items[i], m.schemas.texts[i])
	}
	return err
}

func (m *Metadata) readHistory(stored object) error {
	const none = -1
	current := int64(none)
	m.refs = map[string]SnapshotRef{}
	if err := cmp.Or(
		m.snapshots.read(stored, "snapshots"), stored.read("current-snapshot-id", &current), stored.read("refs", &m.refs),
		m.snapshotLog.read(stored, "snapshot-log"), m.metadataLog.read(stored, "metadata-log"),
		m.statistics.read(stored, "statistics"), m.partitionStatistics.read(stored, "partition-statistics"), checkBlobs(stored),
	); err != nil {
		return err
	}
	m.indexSnapshots()
	switch main, found := m.refs[MainBranch]; {
	case found && (main.SnapshotID != current || current == none):
		return fmt.Errorf("the main branch is at snapshot %d, but current-snapshot-id is not", main.SnapshotID)
	case !found && current != none:
		m.refs[MainBranch] = SnapshotRef{SnapshotID: current, SnapshotRefType: BranchRef}
	}
	return nil
}

func (m *Metadata) indexSnapshots() {
	m.snapshotByID = make(map[int64]*Snapshot, len(m.snapshots.items))
	for i := range m.snapshots.items {
		m.snapshotByID[m.snapshots.items[i].SnapshotID] = &m.snapshots.items[i]
	}
}

// checkBlobs looks at the parts of statistics files that only other engines use.
func checkBlobs(stored object) error {
	var files []struct {
		FooterSize int64  `json:"file-footer-size-in-bytes"`
		Key        string `json:"key-metadata"`
		Blobs      []struct {
			Type       *string           `json:"type"`
			SnapshotID int64             `json:"snapshot-id"`
			Sequence   int64             `json:"sequence-number"`
			Fields     []int32           `json:"fields"`
			Properties map[string]string `json:"properties"`
		} `json:"blob-metadata"`
	}
	err := stored.read("statistics", &files)
	for _, file := range files {
		for _, blob := range file.Blobs {
			if blob.Type == nil || *blob.Type == "" {
				return cmp.Or(err, errors.New("statistics: a blob has no type"))
			}
		}
	}
	return err
}
