package tablemeta

// Requirement is what a REST catalog must find for a commit to land. Other catalogs compare the whole version.
type Requirement map[string]any

// SameTable requires that the name has not passed to another table.
func (m *Metadata) SameTable() Requirement {
	return Requirement{"type": "assert-table-uuid", "uuid": m.uuid}
}

// SameRef requires that a branch or tag is where it is in this version, or still absent.
func (m *Metadata) SameRef(name string) Requirement {
	var id *int64
	if ref, found := m.refs[name]; found {
		id = &ref.SnapshotID
	}
	return Requirement{"type": "assert-ref-snapshot-id", "ref": name, "snapshot-id": id}
}

// SameSchema requires that the current schema is still this version's.
func (m *Metadata) SameSchema() Requirement {
	return Requirement{"type": "assert-current-schema-id", "current-schema-id": m.schemaID}
}

// Requirements are those under which a catalog would give the updates the same meaning as here.
func (tx *Transaction) Requirements() []Requirement {
	base := tx.base
	requirements := []Requirement{base.SameRef(MainBranch)}
	if tx.usesSchema {
		requirements = append(requirements, base.SameSchema(),
			Requirement{"type": "assert-last-assigned-field-id", "last-assigned-field-id": base.lastColumnID})
	}
	if tx.usesSpec {
		requirements = append(requirements, Requirement{"type": "assert-default-spec-id", "default-spec-id": base.specID},
			Requirement{"type": "assert-last-assigned-partition-id", "last-assigned-partition-id": base.lastPartitionID})
	}
	return requirements
}
