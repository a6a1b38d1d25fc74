package ledger

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"
)

// MaxKeys bounds the property keys that a ledger knows. Once it is full, no key is new.
const MaxKeys = 2000

// oldKeysProperty listed the keys in version 1.
const oldKeysProperty = "geoberg.property-keys"

func keyWord(key string) uint32 { return uint32(xxh3.HashString(key)) }

func appendKeys(known words, keys []string) words {
	known = slices.Clip(known)
	for _, key := range keys {
		known = le.AppendUint32(known, keyWord(key))
	}
	return known
}

// oldKeys returns the keys of version 1. An unreadable list only means that they are reported once more.
func (l *Ledger) oldKeys() (keys []string) {
	_ = json.Unmarshal([]byte(l.table.Metadata().Properties()[oldKeysProperty]), &keys)
	return keys
}

// NewKeys picks the property keys that no earlier load has had, sorted.
func (l *Ledger) NewKeys(ctx context.Context, keys map[string]bool) ([]string, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	links, err := l.readLinks(ctx)
	if err != nil {
		return nil, err
	}
	known := map[uint32]bool{}
	for _, part := range append(slices.Clip(links), link{keys: l.head.Keys}) {
		for i := range part.keys.count() {
			known[part.keys.at(i)] = true
		}
	}
	added := slices.DeleteFunc(slices.Sorted(maps.Keys(keys)), func(key string) bool { return known[keyWord(key)] })
	return added[:min(len(added), max(MaxKeys-len(known), 0))], nil
}
