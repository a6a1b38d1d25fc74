package tablemeta

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/google/uuid"
)

// Update is one change to metadata. Apply makes it here, and its JSON asks a REST catalog to.
type Update struct {
	request object
	// apply changes a shallow copy, so it must replace what it shares with the original.
	apply func(*Metadata) error
}

func action(name string) object { return object{}.with("action", name) }

// MarshalJSON writes the update as the REST specification says.
func (u Update) MarshalJSON() ([]byte, error) { return u.request.text(), nil }

// Apply returns the version that follows. Its metadata log gains location, the file of this version, unless that is empty.
func (m *Metadata) Apply(location string, updates ...Update) (*Metadata, error) {
	next := *m
	// History stays in order although another writer's clock is ahead.
	next.updatedMs = max(time.Now().UnixMilli(), m.updatedMs)
	for _, update := range updates {
		if err := update.apply(&next); err != nil {
			return nil, err
		}
	}
	next.set("last-updated-ms", next.updatedMs)
	if location != "" {
		entry := MetadataLogEntry{location, m.updatedMs}
		log := next.metadataLog.with(entry, encode(entry))
		most := max(1, next.properties.GetInt(MetadataPreviousVersionsMaxKey, MetadataPreviousVersionsMaxDefault))
		next.metadataLog = log.from(max(0, len(log.items)-most))
		next.set("metadata-log", next.metadataLog.text())
	}
	if err := next.check(); err != nil {
		return nil, err
	}
	next.text = next.stored.text()
	return &next, nil
}

func (m *Metadata) set(name string, value any) { m.stored = m.stored.with(name, value) }

// edit changes a member that is an object.
func (m *Metadata) edit(name string, change func(object) object) error {
	stored, err := parseObject(m.stored.get(name))
	m.set(name, change(stored).text())
	return err
}

// SetLocation changes the table's folder, and moves no file.
func SetLocation(location string) Update {
	return Update{action("set-location").with("location", location), func(m *Metadata) error {
		m.location = location
		m.set("location", location)
		return nil
	}}
}

// SetProperties adds or replaces properties.
func SetProperties(properties map[string]string) Update {
	properties = maps.Clone(properties)
	return Update{action("set-properties").with("updates", properties), func(m *Metadata) error {
		keys := slices.Sorted(maps.Keys(properties))
		m.properties = maps.Clone(m.properties)
		maps.Copy(m.properties, properties)
		return errors.Join(checkNotReserved(keys), m.edit("properties", func(stored object) object {
			for _, key := range keys {
				stored = stored.with(key, properties[key])
			}
			return stored
		}))
	}}
}

// RemoveProperties passes over keys that the table lacks.
func RemoveProperties(keys ...string) Update {
	return Update{action("remove-properties").with("removals", keys), func(m *Metadata) error {
		m.properties = maps.Clone(m.properties)
		for _, key := range keys {
			delete(m.properties, key)
		}
		return errors.Join(checkNotReserved(keys), m.edit("properties", func(stored object) object { return stored.without(keys...) }))
	}}
}

func checkNotReserved(keys []string) error {
	for _, key := range keys {
		if slices.Contains(reservedKeys, key) {
			return fmt.Errorf("the property %s is reserved", key)
		}
	}
	return nil
}

// UpgradeFormat raises the format version.
func UpgradeFormat(format int) Update {
	return Update{action("upgrade-format-version").with("format-version", format), func(m *Metadata) error {
		if format < m.format || format > NewestFormat {
			return fmt.Errorf("a table cannot go from format version %d to %d", m.format, format)
		} else if format == m.format {
			return nil
		}
		if err := errors.Join(m.checkLastColumnID(), m.spellOut()); err != nil {
			return err
		}
		if m.format == 1 {
			m.stored = m.stored.without("schema", "partition-spec").with("last-sequence-number", 0)
		}
		if m.uuid == uuid.Nil {
			m.uuid = uuid.New()
			m.set("table-uuid", m.uuid)
		}
		if format >= 3 {
			m.set("next-row-id", m.nextRowID)
		}
		m.format = format
		m.set("format-version", format)
		return nil
	}}
}
