package expiry

import (
	"context"
	"fmt"
	"slices"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// condemnVersions finds the metadata files that the table descends from and no longer logs. A stray
// version may have lost a race or be another catalog's newest, which look the same, so it is left to --orphans.
func (s *survey) condemnVersions(ctx context.Context) error {
	old, strays, err := s.table.UnloggedVersions(ctx)
	if err != nil {
		return err
	}
	s.strays = strays
	logged := loggedVersions(s.table)
	if s.verdict.changesTable() {
		limit := max(1, s.table.Metadata().Properties().GetInt(tablemeta.MetadataPreviousVersionsMaxKey, tablemeta.MetadataPreviousVersionsMaxDefault))
		leaving := max(0, len(logged)-limit)
		for _, location := range logged[:leaving] {
			if file, err := s.stat(ctx, location); err == nil {
				old = append(old, file)
			} else if !isGone(err) && !storage.IsForbidden(err) {
				return err
			}
		}
		logged = logged[leaving:]
	}
	for _, location := range logged {
		s.live.add(location)
	}
	for _, stray := range strays {
		if s.isAbandonedExpiry(stray) {
			old = append(old, stray.Object)
		}
	}
	for _, file := range old {
		s.condemn(job.TableFile{Kind: job.MetadataFile, Path: file.Path, Size: file.Size})
	}
	return nil
}

// refuseLateVersions stops at what is most likely another catalog's only commit so far.
func (s *survey) refuseLateVersions() error {
	if i := slices.IndexFunc(s.strays, s.table.CameLate); i >= 0 && !s.sharesVersions {
		return fmt.Errorf("%s is too late to have lost a race, so another catalog may write to this table; if none does, move the file away", s.strays[i].Path)
	}
	return nil
}

// isAbandonedExpiry reports whether a version is the commit that a journal announced, and can no longer land.
func (s *survey) isAbandonedExpiry(stray lake.StrayVersion) bool {
	current, numbered := catalog.MetadataNumber(s.table.MetadataLocation())
	if s.verdict.changesTable() {
		current++
	}
	if !numbered || stray.Number > current || stray.Owner != s.table.Metadata().TableUUID() || len(s.journals) == 0 || s.addsSnapshots(stray) {
		return false
	}
	has := map[int64]bool{}
	for _, snapshot := range stray.Snapshots {
		has[snapshot.ID] = true
	}
	return slices.ContainsFunc(s.journals, func(left leftJournal) bool {
		return len(left.Snapshots) > 0 && !slices.ContainsFunc(left.Snapshots, func(id int64) bool { return has[id] })
	})
}

// addsSnapshots reports whether a version has a snapshot that the table lacks.
func (s *survey) addsSnapshots(stray lake.StrayVersion) bool {
	for _, snapshot := range stray.Snapshots {
		if s.table.Metadata().SnapshotByID(snapshot.ID) == nil {
			return true
		}
	}
	return false
}

func (s *survey) stat(ctx context.Context, location string) (storage.Object, error) {
	file, err := s.table.Storage().Open(ctx, location)
	if err != nil {
		return storage.Object{}, err
	}
	return storage.Object{Path: location, Size: file.Size()}, file.Close()
}
