package expiry

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// survey finds all that an expiry will delete, and changes nothing.
type survey struct {
	env   job.Env
	table *lake.Table
	opts  job.ExpireOptions
	now   time.Time
	// plan gives the verdict on a version of the table.
	plan func(*tablemeta.Metadata) (retention, error)

	verdict retention
	spill   *spill
	live    *liveSet
	// roots are the keys of the table's folders.
	roots []string
	// dead holds the files to delete, and spared the unneeded ones that stay, by key.
	dead   map[string]job.TableFile
	spared map[string]sparedFile
	// checksums holds Hadoop's .crc files, by the key of the file that each belongs to.
	checksums map[string]job.TableFile
	journals  []leftJournal
	strays    []lake.StrayVersion
	// unlistable is set if storage forbids the listing by which journals are found.
	unlistable bool
	// sharesVersions is set if another name in the catalog may lead to one of the table's metadata files.
	sharesVersions bool
	// successors are the paths of the live files that replaced dead ones.
	successors map[string]bool
	// deadBytes is the memory that the dead files will take.
	deadBytes int64
}

func newSurvey(env job.Env, tbl *lake.Table, opts job.ExpireOptions) *survey {
	s := &survey{env: env, table: tbl, opts: opts, now: time.Now(), spill: newSpill(env.SpillDir)}
	s.plan = func(metadata *tablemeta.Metadata) (retention, error) { return planRetention(metadata, opts, s.now) }
	return s
}

// reserveFor fails unless the job's memory has room for more dead files.
func (s *survey) reserveFor(sets ...*pathSet) error {
	// A dead file is in a map and in lists, and its path also in the journal or in a dry run's output.
	const besidesPath, pathCopies = 250, 2
	var bytes int64
	for _, set := range sets {
		bytes += int64(set.len())*besidesPath + set.pathBytes*pathCopies
	}
	return s.reserve(bytes)
}

func (s *survey) reserve(bytes int64) error {
	s.deadBytes += bytes
	if s.env.DryRun {
		s.deadBytes += bytes / 2
	}
	_, err := s.env.Holding(s.deadBytes+s.spill.memory()+s.live.memory.Load(), "the paths of the files to delete")
	return err
}

type sparedFile struct {
	job.TableFile
	reason job.KeepReason
	// keptFor is a table or a writer.
	keptFor string
}

// findDead finds the files that the table owns and no longer needs.
func (s *survey) findDead(ctx context.Context) (err error) {
	if s.verdict, err = s.plan(s.table.Metadata()); err != nil {
		return err
	}
	s.live, s.dead, s.spared = newLiveSet(s.spill), map[string]job.TableFile{}, map[string]sparedFile{}
	s.roots = s.live.roots(s.table)
	if s.journals, err = s.readJournals(ctx); err != nil {
		return err
	}
	s.env.Report(job.Progress{Stage: "reading manifests", Unit: job.Files})
	if err := s.condemnVersions(ctx); err != nil {
		return err
	}
	if s.isIdle() && !s.opts.Orphans {
		return nil
	}
	if err := s.condemnExpired(ctx); err != nil {
		return err
	}
	return s.condemnJournalled(ctx)
}

func (s *survey) isIdle() bool { return !s.verdict.changesTable() && len(s.journals)+len(s.dead) == 0 }

// run is findDead, with the orphans and with the checks that look beyond the table's metadata.
func (s *survey) run(ctx context.Context) error {
	err := s.findDead(ctx)
	var found *listing
	if err == nil && s.opts.Orphans {
		found, err = s.condemnOrphans(ctx)
	}
	if err != nil || s.isIdle() && found == nil {
		return err
	}
	if err := s.live.requireFiles(ctx, s.table); err != nil {
		return err
	}
	neighbours, err := s.askNeighbours(ctx)
	s.sharesVersions = neighbours.unreadable != "" || neighbours.uuids[s.table.Metadata().TableUUID()]
	if err == nil {
		err = s.refuseLateVersions()
	}
	if err == nil && found != nil {
		err = s.vetOrphans(ctx, found, neighbours)
	}
	if err != nil {
		return err
	}
	if neighbours.unreadable != "" {
		for key := range s.dead {
			s.spare(key, job.KeptUnreadableTable, neighbours.unreadable)
		}
	}
	return s.findChecksums(ctx)
}

// condemn marks a file for deletion if it is the table's own. It returns false if the file's fate was settled before.
func (s *survey) condemn(file job.TableFile) bool {
	key := s.live.key(file.Path)
	if s.live.hasKey(key) || s.dead[key].Path != "" || s.spared[key].Path != "" {
		return false
	}
	if strings.HasSuffix(file.Path, key) {
		key = file.Path[len(file.Path)-len(key):] // One string serves for both.
	}
	s.dead[key] = file
	// A file that geoberg named is the table's wherever it lies, as after a change of write.data.path.
	if owned := isUnder(key, s.roots) || s.table.Named(key); !owned && !s.opts.DeleteRegistered {
		s.spare(key, job.KeptRegistered, "")
	}
	return true
}

// spare takes back a file's condemnation, if there is one.
func (s *survey) spare(key string, reason job.KeepReason, keptFor string) {
	if file, dead := s.dead[key]; dead {
		s.spared[key] = sparedFile{file, reason, keptFor}
		delete(s.dead, key)
	}
}

// doomed returns the dead files that nothing has since been found to need. Checksums sort before their files.
func (s *survey) doomed() (files []job.TableFile) {
	files = slices.Grow(files, len(s.dead)+len(s.checksums))
	for key, file := range s.dead {
		if s.live.hasKey(key) {
			continue
		}
		files = append(files, file)
		if checksum, has := s.checksums[key]; has {
			files = append(files, checksum)
		}
	}
	slices.SortFunc(files, func(a, b job.TableFile) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Path, b.Path)) })
	return files
}

// maxKeptPaths bounds a result, which the daemon keeps in its history.
const maxKeptPaths = 100

func (s *survey) keptFiles() (groups []job.KeptFiles) {
	// Data files sort first, and make the best examples.
	files := slices.SortedFunc(maps.Values(s.spared), func(a, b sparedFile) int {
		return cmp.Or(cmp.Compare(a.reason, b.reason), strings.Compare(a.keptFor, b.keptFor), cmp.Compare(a.Kind, b.Kind), strings.Compare(a.Path, b.Path))
	})
	for i, file := range files {
		if i == 0 || file.reason != files[i-1].reason || file.keptFor != files[i-1].keptFor {
			groups = append(groups, job.KeptFiles{Reason: file.reason, For: file.keptFor})
		}
		group := &groups[len(groups)-1]
		if group.Files, group.Bytes = group.Files+1, group.Bytes+file.Size; group.Files <= maxKeptPaths {
			group.Paths = append(group.Paths, file.Path)
		}
	}
	return groups
}

func isGone(err error) bool { return errors.Is(err, fs.ErrNotExist) }

// doubtClass is the class of a failure to read what is not this table's, which is no sign of damage to it.
func doubtClass(err error) fault.Class {
	if class := fault.ClassOf(err); class != fault.Corrupt {
		return class
	}
	return fault.Failed
}
