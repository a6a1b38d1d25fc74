package expiry

import (
	"context"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/pathname"
)

// liveSet holds the files that the table needs. It only grows.
type liveSet struct {
	speller
	// members has a path for the files that a walk names but does not read.
	members *pathSet
	walk    *lake.Walk
}

var fileKinds = [...]job.FileKind{
	lake.DataFile: job.DataFile, lake.DeleteFile: job.DeleteFile, lake.StatisticsFile: job.StatisticsFile,
	lake.ManifestFile: job.ManifestFile, lake.ManifestListFile: job.ManifestListFile,
}

func tableFile(file lake.Needed) job.TableFile {
	return job.TableFile{Kind: fileKinds[file.Kind], Path: file.Path, Size: file.Size}
}

func newLiveSet(spilled *spill) *liveSet {
	live := &liveSet{members: spilled.newSet()}
	live.walk = &lake.Walk{Visit: func(file lake.Needed) {
		if file.Kind == lake.ManifestFile || file.Kind == lake.ManifestListFile {
			live.add(file.Path)
		} else {
			live.addAs(file.Path, tableFile(file))
		}
	}}
	return live
}

func (l *liveSet) add(location string) { l.addAs(location, job.TableFile{}) }

func (l *liveSet) addAs(location string, file job.TableFile) {
	if !l.members.add(member{key: l.key(location), TableFile: file}) {
		return
	}
	if target, isLink := l.target(location); isLink {
		l.members.add(member{key: target})
	}
}

func (l *liveSet) has(location string) bool { return l.hasKey(l.key(location)) }

func (l *liveSet) hasKey(key string) bool { return l.members.has(key) }

// addTable adds all that a version of a table names.
func (l *liveSet) addTable(ctx context.Context, tbl *lake.Table) error {
	for _, location := range loggedVersions(tbl) {
		l.add(location)
	}
	return l.walk.Run(ctx, tbl, tbl.Metadata().Snapshots())
}

// loggedVersions returns the metadata log and then the current version.
func loggedVersions(tbl *lake.Table) (locations []string) {
	for _, entry := range tbl.MetadataLog() {
		locations = append(locations, entry.MetadataFile)
	}
	return locations
}

// worthListing is how many files a listing must vouch for to cost less than asking for each.
const worthListing = 1000

// requireFiles fails if a live file is gone, for its path may be a garbled one of a file that looks dead.
func (l *liveSet) requireFiles(ctx context.Context, tbl *lake.Table) error {
	listed := l.members.newSet()
	if _, local := pathname.Local(tbl.DataFolder()); !local && l.members.len() >= worthListing {
		// What a failed listing leaves out is asked for below.
		for file, err := range tbl.Storage().List(ctx, tbl.DataFolder()) {
			if err == nil {
				listed.add(member{key: file.Path})
			}
		}
	}
	var locations []string
	for file := range l.members.all() {
		if file.Path != "" && !listed.has(file.Path) {
			locations = append(locations, file.Path)
		}
		if len(locations) == worthListing {
			if err := tbl.RequireFiles(ctx, locations); err != nil {
				return err
			}
			locations = nil
		}
	}
	return tbl.RequireFiles(ctx, locations)
}
