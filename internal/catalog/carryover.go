package catalog

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
)

// iceberg-go's JSON drops the fields that it does not know, and spells some that it knows in ways
// that Java refuses. So it only tells what a commit changed, and the rest is copied from the stored text.

// member is one name and value of a JSON object.
type member struct {
	name  string
	value json.RawMessage
}

// object is a JSON object in its order, with the text of each value.
type object []member

func parseObject(text []byte) (o object, err error) {
	decoder := json.NewDecoder(bytes.NewReader(text))
	for _, err = decoder.Token(); err == nil && decoder.More(); {
		var key json.Token
		if key, err = decoder.Token(); err == nil {
			name, _ := key.(string)
			o = append(o, member{name: name})
			err = decoder.Decode(&o[len(o)-1].value)
		}
	}
	return o, err
}

func (o object) byName() map[string]json.RawMessage {
	values := make(map[string]json.RawMessage, len(o))
	for _, m := range o {
		values[m.name] = m.value
	}
	return values
}

func (o object) text() []byte {
	members := make([]json.RawMessage, len(o))
	for i, m := range o {
		name, _ := json.Marshal(m.name)
		members[i] = slices.Concat(name, []byte(":"), m.value)
	}
	return enclose('{', members, '}')
}

func enclose(open byte, parts []json.RawMessage, end byte) []byte {
	text := []byte{open}
	for i, part := range parts {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, part...)
	}
	return append(text, end)
}

// metadataJSON returns the text of next, which follows base. For a new table, base is nil.
func metadataJSON(base *Version, next table.Metadata) ([]byte, error) {
	after, err := changeableFields(next)
	if err != nil || base == nil {
		return after.text(), err
	}
	before, fieldsErr := changeableFields(base.Metadata)
	stored, parseErr := parseObject(base.text)
	if err := cmp.Or(fieldsErr, parseErr); err != nil {
		return nil, err
	}
	if next.Version() != base.Metadata.Version() {
		// The newer format requires fields that the older one implied.
		has := stored.byName()
		before = slices.DeleteFunc(before, func(m member) bool { return has[m.name] == nil })
	}
	merged, err := mergeObjects(stored, before, after, func(name string, stored, before, after json.RawMessage) ([]byte, error) {
		switch name {
		case "snapshots":
			return mergeSnapshots(stored, base.Metadata, next)
		case "schemas":
			current := base.Metadata.CurrentSchema().ID
			return mergeLists(stored, before, after, slices.IndexFunc(base.Metadata.Schemas(), func(s *iceberg.Schema) bool { return s.ID == current }))
		}
		return mergeValues(name, stored, before, after)
	})
	return merged.text(), err
}

// changeableFields returns the fields that a commit can change. Snapshots never change and are most of the file, so it has only their ids.
func changeableFields(m table.Metadata) (o object, err error) {
	add := func(name string, value any) {
		text, marshalErr := json.Marshal(value)
		o, err = append(o, member{name, text}), cmp.Or(err, marshalErr)
	}
	add("format-version", m.Version())
	add("table-uuid", m.TableUUID())
	add("location", m.Location())
	add("last-updated-ms", m.LastUpdatedMillis())
	add("last-column-id", m.LastColumnID())
	if m.Version() == 1 {
		fields := []iceberg.PartitionField{}
		spec := m.PartitionSpec()
		for _, field := range spec.Fields() {
			fields = append(fields, field)
		}
		add("schema", m.CurrentSchema())
		add("partition-spec", fields)
	} else {
		add("last-sequence-number", m.LastSequenceNumber())
	}
	if m.Version() >= 3 {
		add("next-row-id", m.NextRowID())
	}
	add("current-schema-id", m.CurrentSchema().ID)
	add("schemas", m.Schemas())
	add("default-spec-id", m.DefaultPartitionSpec())
	add("partition-specs", m.PartitionSpecs())
	add("last-partition-id", m.LastPartitionSpecID())
	add("default-sort-order-id", m.DefaultSortOrder())
	add("sort-orders", m.SortOrders())
	add("properties", m.Properties())
	if current := m.CurrentSnapshot(); current != nil {
		add("current-snapshot-id", current.SnapshotID)
	}
	add("refs", maps.Collect(m.Refs()))
	ids := []int64{}
	for _, snapshot := range m.Snapshots() {
		ids = append(ids, snapshot.SnapshotID)
	}
	add("snapshots", ids)
	add("statistics", slices.AppendSeq([]table.StatisticsFile{}, m.Statistics()))
	add("partition-statistics", slices.AppendSeq([]table.PartitionStatisticsFile{}, m.PartitionStatistics()))
	add("snapshot-log", slices.AppendSeq([]table.SnapshotLogEntry{}, m.SnapshotLogs()))
	add("metadata-log", slices.AppendSeq([]table.MetadataLogEntry{}, m.PreviousFiles()))
	return o, err
}

// merger applies to a stored value the change from before to after. Stored and before may be nil.
type merger func(name string, stored, before, after json.RawMessage) ([]byte, error)

func mergeObjects(stored, before, after object, mergeChanged merger) (merged object, err error) {
	has, was, is := stored.byName(), before.byName(), after.byName()
	for _, m := range slices.Concat(stored, slices.DeleteFunc(slices.Clone(after), func(m member) bool { return has[m.name] != nil })) {
		value := has[m.name]
		if is[m.name] == nil && was[m.name] != nil {
			continue
		}
		if !bytes.Equal(was[m.name], is[m.name]) {
			if value, err = mergeChanged(m.name, value, was[m.name], is[m.name]); err != nil {
				return nil, err
			}
		}
		if value != nil {
			merged = append(merged, member{m.name, value})
		}
	}
	return merged, nil
}

func mergeValues(_ string, stored, before, after json.RawMessage) ([]byte, error) {
	all := func(start string) bool {
		return !slices.ContainsFunc([]json.RawMessage{stored, before, after}, func(v json.RawMessage) bool { return !bytes.HasPrefix(v, []byte(start)) })
	}
	switch {
	case all("["):
		return mergeLists(stored, before, after, -1)
	case !all("{"):
		return after, nil
	}
	has, storedErr := parseObject(stored)
	was, beforeErr := parseObject(before)
	is, afterErr := parseObject(after)
	merged, err := mergeObjects(has, was, is, mergeValues)
	return merged.text(), cmp.Or(storedErr, beforeErr, afterErr, err)
}

func parseList(text json.RawMessage) (items []json.RawMessage, err error) {
	if text != nil {
		err = json.Unmarshal(text, &items)
	}
	return items, err
}

// mergeLists keeps the stored text of each item that stays. New items are changed copies of the one at index origin, if that is not -1.
func mergeLists(stored, before, after json.RawMessage, origin int) ([]byte, error) {
	has, storedErr := parseList(stored)
	was, beforeErr := parseList(before)
	is, err := parseList(after)
	if err = cmp.Or(storedErr, beforeErr, err); err != nil {
		return nil, err
	}
	kept := map[string]json.RawMessage{}
	for i := range min(len(has), len(was)) {
		kept[string(was[i])] = has[i]
	}
	for i, item := range is {
		if text := kept[string(item)]; text != nil {
			is[i] = text
		} else if origin >= 0 && origin < len(has) {
			if is[i], err = mergeValues("", has[origin], was[origin], item); err != nil {
				return nil, err
			}
		}
	}
	return enclose('[', is, ']'), nil
}

func mergeSnapshots(stored json.RawMessage, base, next table.Metadata) ([]byte, error) {
	has, err := parseList(stored)
	if err != nil {
		return nil, err
	}
	kept := make(map[int64]json.RawMessage, len(has))
	for i, snapshot := range base.Snapshots() {
		kept[snapshot.SnapshotID] = has[i]
	}
	var items []json.RawMessage
	for _, snapshot := range next.Snapshots() {
		text := kept[snapshot.SnapshotID]
		if text == nil {
			if text, err = json.Marshal(snapshot); err != nil {
				return nil, err
			}
		}
		items = append(items, text)
	}
	return enclose('[', items, ']'), nil
}
