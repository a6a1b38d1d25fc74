package expiry

import (
	"context"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// liveSet holds the files that the table needs. It only grows.
type liveSet struct {
	speller
	keys map[string]struct{}
	// files are those that a walk names but does not read.
	files []job.TableFile
	walk  *lake.Walk
}

func newLiveSet() *liveSet {
	live := &liveSet{keys: map[string]struct{}{}}
	live.walk = &lake.Walk{Visit: func(file lake.Needed) {
		if live.add(file.Path) && file.Kind != job.ManifestFile && file.Kind != job.ManifestListFile {
			live.files = append(live.files, file.TableFile)
		}
	}}
	return live
}

func (l *liveSet) add(location string) (isNew bool) {
	key := l.key(location)
	if _, known := l.keys[key]; known {
		return false
	}
	l.keys[key] = struct{}{}
	if target, isLink := l.target(location); isLink {
		l.keys[target] = struct{}{}
	}
	return true
}

func (l *liveSet) has(location string) bool { return l.hasKey(l.key(location)) }

func (l *liveSet) hasKey(key string) bool {
	_, ok := l.keys[key]
	return ok
}

// addTable adds all that a version of a table names.
func (l *liveSet) addTable(ctx context.Context, tbl *lake.Table) error {
	for _, location := range loggedVersions(tbl) {
		l.add(location)
	}
	return l.walk.Run(ctx, tbl, tbl.Metadata().Snapshots())
}

// loggedVersions returns the metadata log and then the current version.
func loggedVersions(tbl *lake.Table) (locations []string) {
	for _, entry := range tbl.Lineage() {
		locations = append(locations, entry.MetadataFile)
	}
	return locations
}

// requireFiles fails if a live file is gone, for its path may be a garbled one of a file that looks dead.
func (l *liveSet) requireFiles(ctx context.Context, tbl *lake.Table) error {
	locations := make([]string, len(l.files))
	for i, file := range l.files {
		locations[i] = file.Path
	}
	return tbl.RequireFiles(ctx, locations)
}
