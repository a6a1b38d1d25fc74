package tablemeta

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
)

// AddSnapshot adds a snapshot that no branch has yet. The new version takes its time.
func AddSnapshot(snapshot Snapshot) Update {
	text := encode(snapshot)
	return Update{action("add-snapshot").with("snapshot", text), func(m *Metadata) error {
		if err := m.admit(&snapshot); err != nil {
			return fmt.Errorf("snapshot %d: %w", snapshot.SnapshotID, err)
		}
		m.updatedMs = snapshot.TimestampMs
		m.setSnapshots(m.snapshots.with(snapshot, text))
		return nil
	}}
}

// admit gives a new snapshot its sequence number and its row ids, if they are still free.
func (m *Metadata) admit(s *Snapshot) error {
	if m.format >= 2 {
		if s.SequenceNumber <= m.lastSequence {
			return fmt.Errorf("its sequence number %d is not above the table's %d", s.SequenceNumber, m.lastSequence)
		}
		m.lastSequence = s.SequenceNumber
		m.set("last-sequence-number", m.lastSequence)
	}
	if m.format >= 3 {
		if s.FirstRowID == nil || s.AddedRows == nil || *s.FirstRowID < m.nextRowID || *s.AddedRows < 0 || *s.AddedRows > math.MaxInt64-*s.FirstRowID {
			return fmt.Errorf("it needs row ids from %d on", m.nextRowID)
		}
		m.nextRowID = *s.FirstRowID + *s.AddedRows
		m.set("next-row-id", m.nextRowID)
	}
	return nil
}

func (m *Metadata) setSnapshots(snapshots list[Snapshot]) {
	m.snapshots = snapshots
	m.set("snapshots", snapshots.text())
	m.indexSnapshots()
}

// SetRef makes or moves a branch or tag.
func SetRef(name string, ref SnapshotRef) Update {
	known, _ := parseObject(encode(ref))
	return Update{append(action("set-snapshot-ref").with("ref-name", name), known...), func(m *Metadata) error {
		if old, found := m.refs[name]; found && old.Equals(ref) {
			return nil
		}
		if name == MainBranch {
			entry := SnapshotLogEntry{ref.SnapshotID, m.updatedMs}
			m.snapshotLog = m.snapshotLog.with(entry, encode(entry))
			m.set("snapshot-log", m.snapshotLog.text())
			m.set("current-snapshot-id", ref.SnapshotID)
		}
		m.refs = maps.Clone(m.refs)
		m.refs[name] = ref
		return m.edit("refs", func(refs object) object {
			// Readers take a file that has references to have them all.
			if main, found := m.refs[MainBranch]; found {
				refs = refs.withDefault(MainBranch, main)
			}
			old, _ := parseObject(refs.get(name))
			unknown := old.without("snapshot-id", "type", "min-snapshots-to-keep", "max-snapshot-age-ms", "max-ref-age-ms")
			return refs.with(name, slices.Concat(known, unknown).text())
		})
	}}
}

// RemoveRef removes a branch or tag, and keeps its snapshot.
func RemoveRef(name string) Update {
	return Update{action("remove-snapshot-ref").with("ref-name", name), func(m *Metadata) error {
		if _, found := m.refs[name]; !found {
			return fmt.Errorf("there is no branch or tag %q", name)
		}
		if name == MainBranch {
			m.stored = m.stored.without("current-snapshot-id")
		}
		m.refs = maps.Clone(m.refs)
		delete(m.refs, name)
		return m.edit("refs", func(refs object) object { return refs.without(name) })
	}}
}

// RemoveSnapshots removes snapshots with their branches, tags and statistics.
func RemoveSnapshots(ids ...int64) Update {
	return Update{action("remove-snapshots").with("snapshot-ids", ids), func(m *Metadata) error {
		removed := make(map[int64]bool, len(ids))
		for _, id := range ids {
			removed[id] = true
		}
		for name, ref := range m.refs {
			if !removed[ref.SnapshotID] {
				continue
			}
			if name == MainBranch {
				return fmt.Errorf("snapshot %d is the current one, and cannot be removed", ref.SnapshotID)
			}
			if err := RemoveRef(name).apply(m); err != nil {
				return err
			}
		}
		m.setSnapshots(m.snapshots.without(func(s Snapshot) bool { return removed[s.SnapshotID] }))
		for name, files := range map[string]*list[StatisticsFile]{"statistics": &m.statistics, "partition-statistics": &m.partitionStatistics} {
			if rest := files.without(func(f StatisticsFile) bool { return removed[f.SnapshotID] }); len(rest.items) < len(files.items) {
				*files = rest
				m.set(name, rest.text())
			}
		}
		return m.trimSnapshotLog()
	}}
}

// trimSnapshotLog drops all up to the last entry whose snapshot is gone. With a gap, a reader would find the wrong snapshot for a time.
func (m *Metadata) trimSnapshotLog() error {
	for i, entry := range slices.Backward(m.snapshotLog.items) {
		if m.snapshotByID[entry.SnapshotID] == nil {
			m.snapshotLog = m.snapshotLog.from(i + 1)
			m.set("snapshot-log", m.snapshotLog.text())
			break
		}
	}
	log := m.snapshotLog.items
	if main, found := m.refs[MainBranch]; found && len(log) > 0 && log[len(log)-1].SnapshotID != main.SnapshotID {
		return errors.New("the snapshot log does not end with the current snapshot")
	}
	return nil
}
