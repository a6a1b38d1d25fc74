package expiry

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// survey finds all that an expiry will delete, and changes nothing.
type survey struct {
	env   job.Env
	table *lake.Table
	opts  job.ExpireOptions
	now   time.Time

	verdict retention
	live    *liveSet
	// dead holds the files to delete, by key.
	dead     map[string]job.TableFile
	journals []leftJournal
}

func (s *survey) run(ctx context.Context) (err error) {
	if s.verdict, err = planRetention(s.table.Metadata(), s.opts, s.now); err != nil {
		return err
	}
	s.live, s.dead = newLiveSet(), map[string]job.TableFile{}
	if s.journals, err = readJournals(ctx, s.table); err != nil {
		return err
	}
	s.env.Report(job.Progress{Stage: "reading manifests", Unit: job.Files})
	for _, location := range keptVersions(s.table, s.verdict.changesTable()) {
		s.live.add(location)
	}
	versions, err := s.listVersions(ctx)
	if err != nil {
		return err
	}
	oldVersions := deadVersions(s.table, versions, s.verdict.changesTable())
	if !s.verdict.changesTable() && len(s.journals)+len(oldVersions) == 0 && !s.opts.Orphans {
		return nil
	}

	if err := s.live.addSnapshots(ctx, s.table, s.verdict.kept); err != nil {
		return err
	}
	neighbours, err := s.protectNeighbours(ctx)
	if err != nil {
		return err
	}
	expired := s.live.walk.Skipping(s.condemn)
	if !s.opts.Orphans {
		// Otherwise one lost manifest would keep its snapshot, and all that expiry frees, for good.
		expired.Missing = func(err error) {
			s.env.Log.Warn("an expired snapshot lacks a manifest; --orphans will find the files that it named", "error", err)
		}
	}
	if err := expired.Run(ctx, s.table, s.verdict.expired); err != nil {
		return err
	}
	for _, left := range s.journals {
		s.condemnAll(left.Files)
	}
	s.condemnAll(oldVersions)
	if !s.opts.Orphans {
		return nil
	}
	orphans, err := s.findOrphans(ctx, neighbours, versions)
	s.condemnAll(orphans)
	return err
}

func (s *survey) condemn(file job.TableFile) {
	if key := s.live.key(file.Path); s.dead[key].Path == "" && !s.live.has(file.Path) {
		s.dead[key] = file
	}
}

func (s *survey) condemnAll(files []job.TableFile) {
	for _, file := range files {
		s.condemn(file)
	}
}

// doomed returns the dead files that nothing has since been found to need.
func (s *survey) doomed() []job.TableFile {
	files := slices.DeleteFunc(slices.Collect(maps.Values(s.dead)), func(file job.TableFile) bool { return s.live.has(file.Path) })
	slices.SortFunc(files, func(a, b job.TableFile) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Path, b.Path)) })
	return files
}

// protectNeighbours keeps the files of the catalog's other tables that write
// where this one does, as a table registered under a second name does. It
// returns the neighbours that it looked at, which are all if orphans are wanted.
func (s *survey) protectNeighbours(ctx context.Context) ([]*lake.Table, error) {
	home := s.live.folder(s.table.MetadataFolder())
	near := func(metadataLocation string) bool {
		return s.opts.Orphans || s.live.folder(parent(metadataLocation)) == home
	}
	neighbours, err := s.table.Neighbours(ctx, near, func(err error) {
		s.env.Log.Warn("cannot tell whether another table shares this one's folders", "error", err)
	})
	if err != nil {
		return nil, err
	}
	for _, other := range neighbours {
		if s.overlaps(other) {
			if err := s.live.addTable(ctx, other); err != nil {
				return nil, fmt.Errorf("%s shares folders with it: %w", other.Name(), err)
			}
		}
	}
	return neighbours, nil
}

func (s *survey) overlaps(other *lake.Table) bool {
	for _, theirs := range []string{other.DataFolder(), other.MetadataFolder(), parent(other.MetadataLocation())} {
		for _, ours := range folders(s.table) {
			a, b := s.live.folder(theirs), s.live.folder(ours)
			if strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
				return true
			}
		}
	}
	return false
}

// folders are the places that a table writes to.
func folders(tbl *lake.Table) []string {
	return []string{tbl.DataFolder(), tbl.MetadataFolder(), tbl.Metadata().Location()}
}
