package ingest

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/apache/iceberg-go"
)

// keysProperty lists the keys that ingest has put in the properties map, so that it can report new ones.
// Every metadata file repeats the list, so it is bounded; once it is full, no more keys are reported.
const (
	keysProperty  = "geoberg.property-keys"
	maxKnownKeys  = 2000
	maxKnownBytes = 32 << 10
)

// mergeKeys returns the property's next value, and the keys that it adds.
func mergeKeys(properties iceberg.Properties, contents []*content) (value string, added []string) {
	var known []string
	// An unreadable list only means that keys are reported once more.
	_ = json.Unmarshal([]byte(properties[keysProperty]), &known)
	seen := map[string]bool{}
	for _, c := range contents {
		maps.Copy(seen, c.pass.keys)
	}
	for _, key := range known {
		delete(seen, key)
	}
	size := len(properties[keysProperty])
	for _, key := range slices.Sorted(maps.Keys(seen)) {
		if len(known)+len(added) < maxKnownKeys && size+len(key) < maxKnownBytes {
			added, size = append(added, key), size+len(key)+len(`"",`)
		}
	}
	encoded, _ := json.Marshal(append(known, added...))
	return string(encoded), added
}
