package expiry

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Purge deletes all of a table's own files, and adds them to result. No writer may be able to reach the table.
// A file goes only after those that it names, so another run finds what an interrupted one left.
// The current metadata file goes last of all, in last, which is given the function that deletes it.
func Purge(ctx context.Context, env job.Env, tbl *lake.Table, ignoreTables []string, result *job.ExpireResult, last func(deleteIt func() error) error) error {
	if forbidsExpiry(tbl.Metadata()) {
		return fmt.Errorf("%s is %q, so other tables may use its files; drop it without --delete-files", tablemeta.GCEnabledKey, tbl.Metadata().Properties()[tablemeta.GCEnabledKey])
	}
	s := newSurvey(env, tbl, job.ExpireOptions{IgnoreTables: ignoreTables, OrphansOlderThan: new(job.Duration(0))})
	defer s.spill.close()
	if err := s.condemnAll(ctx); cmp.Or(s.spill.err, err) != nil {
		return cmp.Or(s.spill.err, err)
	}
	files := s.doomed()
	if result.FilesByKind == nil {
		result.FilesByKind = map[job.FileKind]int{}
	}
	result.Kept = append(result.Kept, s.keptFiles()...)
	if env.DryRun {
		result.Files = append(result.Files, files...)
		countFiles(result, files)
		return nil
	}
	var stages [5][]job.TableFile
	for _, file := range files {
		stage := 1 + slices.Index([]job.FileKind{job.ManifestFile, job.ManifestListFile, job.MetadataFile}, file.Kind)
		if file.Path == tbl.MetadataLocation() {
			stage = 4
		}
		stages[stage] = append(stages[stage], file)
	}
	for _, stage := range stages[:4] {
		if err := s.deleteFiles(ctx, stage, result); err != nil {
			return err
		}
	}
	defer storage.RemoveEmptied(pathsOf(files), tbl.Metadata().Location(), true)
	return last(func() error { return s.deleteFiles(ctx, stages[4], result) })
}

// condemnAll is a survey in which nothing is live.
func (s *survey) condemnAll(ctx context.Context) (err error) {
	s.live, s.dead, s.spared = newLiveSet(s.spill), map[string]job.TableFile{}, map[string]sparedFile{}
	s.roots = s.live.roots(s.table)
	if s.journals, err = s.readJournals(ctx); err != nil {
		return err
	}
	if err := cmp.Or(s.condemnEveryVersion(ctx), s.condemnNamed(ctx), s.condemnJournalled(ctx)); err != nil {
		return err
	}
	found, err := s.list(ctx)
	if err != nil {
		return err
	}
	// Any other file that no metadata names could be anybody's.
	for file := range found.orphans.all() {
		if s.table.Named(file.key) {
			s.condemn(file.TableFile)
		}
	}
	neighbours, err := s.askNeighbours(ctx)
	if err != nil {
		return err
	}
	if neighbours.unreadable != "" {
		return fault.Errorf(doubtClass(neighbours.cause), "%s cannot be read, and may use its files; repair it, or if it uses none of them, pass --ignore-table %s",
			neighbours.unreadable, shellescape.Quote(neighbours.unreadable))
	}
	if err := s.refuseLateVersions(); err != nil {
		return err
	}
	s.spareNested(found, neighbours)
	return cmp.Or(s.condemnState(ctx, neighbours), s.findChecksums(ctx))
}

func (s *survey) condemnEveryVersion(ctx context.Context) error {
	versions, strays, err := s.table.UnloggedVersions(ctx)
	if err != nil {
		return err
	}
	s.strays = strays
	for _, stray := range strays {
		if stray.Owner == s.table.Metadata().TableUUID() {
			versions = append(versions, stray.Object)
		}
	}
	for _, location := range loggedVersions(s.table) {
		if file, err := s.stat(ctx, location); err == nil {
			versions = append(versions, file)
		} else if !isGone(err) {
			return err
		}
	}
	for _, file := range versions {
		s.condemn(job.TableFile{Kind: job.MetadataFile, Path: file.Path, Size: file.Size})
	}
	return nil
}

// condemnNamed condemns what any snapshot names.
func (s *survey) condemnNamed(ctx context.Context) error {
	named := s.spill.newSet()
	walk := lake.Walk{
		Visit:      func(file lake.Needed) { named.add(member{key: s.live.key(file.Path), TableFile: tableFile(file)}) },
		Unreadable: func(err error) { s.env.Log.Info("passing over a manifest that is gone or damaged", "error", err) },
	}
	if err := walk.Run(ctx, s.table, s.table.Metadata().Snapshots()); err != nil {
		return err
	}
	if err := s.reserveFor(named); err != nil {
		return err
	}
	for file := range named.all() {
		s.condemn(file.TableFile)
	}
	return nil
}

// spareNested keeps the files that were registered from a table inside this one's folder, which the catalog need not know.
func (s *survey) spareNested(found *listing, neighbours neighbourhood) {
	for _, folder := range neighbours.folders {
		found.nested[folder] = true
	}
	for folder := range found.nested {
		if slices.ContainsFunc(s.roots, func(root string) bool { return strings.HasPrefix(root, folder) }) {
			delete(found.nested, folder)
		}
	}
	for key, file := range s.dead {
		if file.Kind != job.MetadataFile && found.isNested(key) && !s.table.Named(key) {
			s.spare(key, job.KeptRegistered, "")
		}
	}
}

// condemnState condemns the state folder, or only what bears the table's UUID if another table has the same folder.
func (s *survey) condemnState(ctx context.Context, neighbours neighbourhood) error {
	id := s.table.Metadata().TableUUID()
	shared := slices.Contains(neighbours.folders, s.live.folder(s.table.Metadata().Location())) ||
		slices.ContainsFunc(s.strays, func(stray lake.StrayVersion) bool { return stray.Owner != id })
	for file, err := range s.table.Storage().List(ctx, s.table.StatePath()) {
		if err != nil {
			return err
		}
		if !shared || strings.Contains(file.Path, id.String()) {
			s.condemn(job.TableFile{Kind: job.OrphanFile, Path: file.Path, Size: file.Size})
		}
	}
	return nil
}
