package tablemeta

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/apache/iceberg-go"
	"github.com/google/uuid"
)

// clockSkewMs is how far Java lets time run backwards, since writers have different clocks.
const clockSkewMs = 60_000

// check refuses metadata whose parts do not fit together. It runs after every parse and every change.
func (m *Metadata) check() error {
	switch {
	case m.uuid == uuid.Nil && m.format > 1:
		return errors.New("table-uuid is missing")
	case m.location == "":
		return errors.New("location is empty")
	case min(m.lastSequence, m.nextRowID, int64(m.lastColumnID), int64(m.schemaID)) < 0:
		return errors.New("last-sequence-number, next-row-id, last-column-id or current-schema-id is negative")
	case m.indexOfSchema(m.schemaID) < 0:
		return fmt.Errorf("current-schema-id is %d, and there is no such schema", m.schemaID)
	case m.PartitionSpecByID(m.specID) == nil:
		return fmt.Errorf("default-spec-id is %d, and there is no such spec", m.specID)
	case m.SortOrder().ID != m.orderID:
		return fmt.Errorf("default-sort-order-id is %d, and there is no such order", m.orderID)
	}
	return cmp.Or(
		m.SortOrder().checkAgainst(m.schemas.items[m.indexOfSchema(m.schemaID)]),
		checkUnique("schemas", m.schemas.items, func(s *iceberg.Schema) int { return s.ID }),
		checkUnique("partition specs", m.specs.items, func(s iceberg.PartitionSpec) int { return s.ID() }),
		checkLog("snapshot-log", m.snapshotLog.items, m.updatedMs, func(e SnapshotLogEntry) int64 { return e.TimestampMs }),
		checkLog("metadata-log", m.metadataLog.items, m.updatedMs, func(e MetadataLogEntry) int64 { return e.TimestampMs }),
		m.checkSnapshots(), m.checkRefs(),
	)
}

func checkUnique[T any](what string, items []T, idOf func(T) int) error {
	seen := map[int]bool{}
	for _, item := range items {
		if seen[idOf(item)] {
			return fmt.Errorf("two %s have the id %d", what, idOf(item))
		}
		seen[idOf(item)] = true
	}
	return nil
}

func checkLog[T any](name string, entries []T, updatedMs int64, timeOf func(T) int64) error {
	for i, entry := range entries {
		next := updatedMs
		if i+1 < len(entries) {
			next = timeOf(entries[i+1])
		}
		if next < timeOf(entry)-clockSkewMs {
			return fmt.Errorf("%s: time runs backwards, from %d to %d", name, timeOf(entry), next)
		}
	}
	return nil
}

func (m *Metadata) checkSnapshots() error {
	for i := range m.snapshots.items {
		switch s := &m.snapshots.items[i]; {
		case m.snapshotByID[s.SnapshotID] != s:
			return fmt.Errorf("two snapshots have the id %d", s.SnapshotID)
		case m.format >= 2 && s.SequenceNumber > m.lastSequence:
			return fmt.Errorf("snapshot %d has sequence number %d, but last-sequence-number is %d", s.SnapshotID, s.SequenceNumber, m.lastSequence)
		case m.format >= 3 && s.FirstRowID != nil && *s.FirstRowID < 0:
			return fmt.Errorf("snapshot %d has a negative first-row-id", s.SnapshotID)
		}
	}
	return nil
}

func (m *Metadata) checkRefs() error {
	for name, ref := range m.refs {
		if err := ref.check(); err != nil {
			return fmt.Errorf("reference %q: %w", name, err)
		}
		if m.snapshotByID[ref.SnapshotID] == nil {
			return fmt.Errorf("reference %q names snapshot %d, and there is no such snapshot", name, ref.SnapshotID)
		}
	}
	return nil
}

// checkLastColumnID keeps a change from giving out a field id twice.
func (m *Metadata) checkLastColumnID() error {
	for _, schema := range m.schemas.items {
		if highest := schema.HighestFieldID(); highest > m.lastColumnID {
			return fmt.Errorf("last-column-id is %d, but schema %d has field %d", m.lastColumnID, schema.ID, highest)
		}
	}
	return nil
}
