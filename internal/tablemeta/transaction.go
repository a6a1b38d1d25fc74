package tablemeta

// Transaction stages changes to a table's definition, each on the result of those before. One that fails changes nothing.
type Transaction struct {
	base, staged *Metadata
	updates      []Update
	// usesSchema and usesSpec tell what the updates build on.
	usesSchema, usesSpec bool
}

// NewTransaction starts from this version, which stays as it is.
func (m *Metadata) NewTransaction() *Transaction { return &Transaction{base: m, staged: m} }

// Metadata is the table with the changes so far.
func (tx *Transaction) Metadata() *Metadata { return tx.staged }

// Updates are the changes so far.
func (tx *Transaction) Updates() []Update { return tx.updates }

func (tx *Transaction) stage(updates ...Update) error {
	staged, err := tx.staged.Apply("", updates...)
	if err == nil {
		tx.staged, tx.updates = staged, append(tx.updates, updates...)
	}
	return err
}

// SetProperties adds or replaces properties.
func (tx *Transaction) SetProperties(properties map[string]string) error {
	if len(properties) == 0 {
		return nil
	}
	return tx.stage(SetProperties(properties))
}

// RemoveProperties passes over keys that the table lacks.
func (tx *Transaction) RemoveProperties(keys []string) error {
	if len(keys) == 0 {
		return nil
	}
	return tx.stage(RemoveProperties(keys...))
}

// UpgradeFormatVersion raises the format version.
func (tx *Transaction) UpgradeFormatVersion(format int) error {
	if format == tx.staged.format {
		return nil
	}
	return tx.stage(UpgradeFormat(format))
}
