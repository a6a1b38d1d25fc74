package expiry

import (
	"context"
	"slices"

	"github.com/geoberg/geoberg/internal/job"
)

// catalogRoom is enough for SQLite's rollback journal.
const catalogRoom = 64 << 10

// makeRoom deletes what needs no commit, on a disk too full for one. The files of the
// snapshots that are to expire stay, since a query or a new tag may still come to them.
func (s *survey) makeRoom(ctx context.Context, result *job.ExpireResult) error {
	fresh, err := s.table.Reload(ctx)
	if err == nil {
		err = s.reinstate(ctx, fresh, retention{})
	}
	if err == nil {
		fresh, err = fresh.Reload(ctx)
	}
	needed := newLiveSet(s.spill)
	if err == nil {
		needed.walk.Unreadable = func(error) {} // the survey has read the retained snapshots
		err = needed.addTable(ctx, fresh)
	}
	if err != nil {
		return err
	}
	files := slices.DeleteFunc(s.doomed(), func(file job.TableFile) bool { return file.Kind == job.ChecksumFile || needed.has(file.Path) })
	spent, err := s.oldestVersions(ctx, files)
	if err != nil {
		return err
	}
	files = append(files, spent...)
	for _, file := range files {
		key := s.live.key(file.Path)
		if checksum, has := s.checksums[key]; has {
			files = append(files, checksum)
		}
		delete(s.dead, key)
	}
	return s.deleteFiles(ctx, files, result)
}

// oldestVersions returns as many logged metadata files as the commit needs room for besides freed.
// No query reads them. The newest stays, to go back to if the current one is damaged.
func (s *survey) oldestVersions(ctx context.Context, freed []job.TableFile) (files []job.TableFile, err error) {
	current, err := s.stat(ctx, s.table.MetadataLocation())
	if err != nil || s.sharesVersions {
		return nil, err
	}
	lacking := 2*current.Size + catalogRoom
	for _, file := range freed {
		lacking -= file.Size
	}
	logged := loggedVersions(s.table)
	for i := 0; lacking > 0 && i < len(logged)-2; i++ {
		if file, err := s.stat(ctx, logged[i]); err == nil && isUnder(s.live.key(file.Path), s.roots) {
			files, lacking = append(files, job.TableFile{Kind: job.MetadataFile, Path: file.Path, Size: file.Size}), lacking-file.Size
		}
	}
	return files, nil
}
