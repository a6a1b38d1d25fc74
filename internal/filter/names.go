package filter

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agnivade/levenshtein"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// MaxKeys bounds the map keys that one condition names.
const MaxKeys = 1000

// The keys among which a suggestion is looked for are bounded in number, and in length.
const maxCandidates, maxCandidateBytes = 20_000, 200

// CheckKeys refuses a key of the properties map that no row of the files has, deleted or not. Any engine can add
// keys, so only the rows can tell. It reads their keys until it has seen them all, which is mostly at once.
func CheckKeys(ctx context.Context, dataset *datafile.Dataset, files []*manifest.File, budget scratch.Budget, keys []string) error {
	properties := dataset.StringMap(tabledef.Properties)
	if len(keys) == 0 || properties != nil && datafile.RowsIn(files) == 0 {
		return nil
	}
	search := keySearch{missing: map[string]bool{}, seen: map[string]bool{}}
	for _, key := range keys {
		search.missing[key] = true
	}
	if properties != nil {
		opts := datafile.ScanOptions{Only: []*parquetrow.Leaf{properties.Key}, KeepDeleted: true, Budget: budget}
		_, err := dataset.Scan(ctx, files, opts, func(_ int, b *datafile.Batch) error { return search.visit(properties, b.Rows) })
		if errors.Is(err, errAllFound) {
			return nil
		} else if err != nil {
			return err
		}
	}
	first := keys[slices.IndexFunc(keys, func(key string) bool { return search.missing[key] })]
	return fault.Errorf(fault.Usage, "table %s: %w", dataset.Table.Name(), unknownName(dataset, first, slices.Sorted(maps.Keys(search.seen))))
}

var errAllFound = errors.New("all keys were found")

type keySearch struct {
	mu            sync.Mutex
	missing, seen map[string]bool
}

func (s *keySearch) visit(properties *parquetrow.StringMap, rows []parquetrow.Row) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	for key := range properties.Keys(rows) {
		if s.seen[string(key)] {
			continue
		}
		if delete(s.missing, string(key)); len(s.seen) < maxCandidates && len(key) <= maxCandidateBytes {
			s.seen[string(key)] = true
		}
	}
	if len(s.missing) == 0 {
		return errAllFound
	}
	return nil
}

// unknownName suggests the nearest of the table's columns and of some keys.
func unknownName(dataset *datafile.Dataset, name string, keys []string) error {
	var candidates []string
	for _, leaf := range dataset.Leaves {
		if !leaf.Repeated && leaf.ID >= 0 {
			candidates = append(candidates, leaf.Name)
		}
	}
	nearest, least := "", 0
	folded := strings.ToLower(name[:min(len(name), maxCandidateBytes)])
	for _, candidate := range slices.Concat(keys, candidates) {
		if distance := levenshtein.ComputeDistance(folded, strings.ToLower(candidate)); nearest == "" || distance < least {
			nearest, least = candidate, distance
		}
	}
	if folded == "id" && least > 0 && dataset.ID != nil {
		nearest, least = dataset.ID.Name, 0
	}
	if nearest == name {
		return fmt.Errorf("no row has the key %q in its map; for the column of that name, leave out properties[ ]", name)
	}
	if length := len([]rune(folded)); least > max(2, length/3) || least >= length {
		return fmt.Errorf("no column or property is named %.60q; the nearest is %q, and text goes in 'single' quotes", name, nearest)
	}
	return fmt.Errorf("no column or property is named %.60q; did you mean %q?", name, nearest)
}
