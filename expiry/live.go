package expiry

import (
	"context"

	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// liveSet holds the files that must not be deleted. It only grows.
type liveSet struct {
	speller
	keys map[string]struct{}
	walk *lake.Walk
}

func newLiveSet() *liveSet {
	live := &liveSet{keys: map[string]struct{}{}}
	live.walk = &lake.Walk{Visit: func(file job.TableFile) { live.add(file.Path) }}
	return live
}

func (l *liveSet) add(location string) {
	key := l.key(location)
	if _, known := l.keys[key]; known {
		return
	}
	l.keys[key] = struct{}{}
	if target, isLink := l.target(location); isLink {
		l.keys[target] = struct{}{}
	}
}

func (l *liveSet) has(location string) bool {
	_, ok := l.keys[l.key(location)]
	return ok
}

func (l *liveSet) addSnapshots(ctx context.Context, tbl *lake.Table, snapshots []table.Snapshot) error {
	return l.walk.Run(ctx, tbl, snapshots)
}

// addTable adds all that a version of a table names.
func (l *liveSet) addTable(ctx context.Context, tbl *lake.Table) error {
	for _, location := range loggedVersions(tbl) {
		l.add(location)
	}
	return l.addSnapshots(ctx, tbl, tbl.Metadata().Snapshots())
}

// loggedVersions returns the metadata log and then the current version.
func loggedVersions(tbl *lake.Table) (locations []string) {
	for entry := range tbl.Metadata().PreviousFiles() {
		locations = append(locations, entry.MetadataFile)
	}
	return append(locations, tbl.MetadataLocation())
}
