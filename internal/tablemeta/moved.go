package tablemeta

import (
	"cmp"
	"time"
)

// Moved returns the version with its locations changed. Its metadata log is empty:
// the earlier versions name the old places, and writers delete what a log names.
func (m *Metadata) Moved(move func(location string) string) (*Metadata, error) {
	moveMembers := func(o object, names ...string) object {
		for _, name := range names {
			var location string
			if o.read(name, &location) == nil && location != "" {
				o = o.with(name, move(location))
			}
		}
		return o
	}
	stored := moveMembers(m.stored, "location").with("metadata-log", []int{}).with("last-updated-ms", max(time.Now().UnixMilli(), m.updatedMs))
	properties, err := parseObject(stored.get("properties"))
	stored = stored.with("properties", moveMembers(properties, pathKeys...).text())
	for list, path := range map[string]string{"snapshots": "manifest-list", "statistics": "statistics-path", "partition-statistics": "statistics-path"} {
		var listErr error
		stored, listErr = stored.editItems(list, func(_ int, item object) object { return moveMembers(item, path) })
		err = cmp.Or(err, listErr)
	}
	if err != nil {
		return nil, err
	}
	return Parse(stored.text())
}
