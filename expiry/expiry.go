// Package expiry removes old snapshots and deletes the files that nothing needs.
//
// The order keeps it safe at any interruption: survey, write a journal, commit,
// load the metadata afresh, delete what that does not reach, drop the journal.
package expiry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// Run expires a table's snapshots. Verify, unless it is nil, must first pass the files that replaced those that go.
func Run(ctx context.Context, env job.Env, tbl *lake.Table, opts job.ExpireOptions, verify Verifier) (*job.ExpireResult, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	return newSurvey(env, tbl, opts).expire(ctx, verify)
}

// GiveUp is Run for the chosen snapshots, whatever their age, and no others. It
// keeps those that a reference points to or a streaming writer needs.
func GiveUp(ctx context.Context, env job.Env, tbl *lake.Table, opts job.ExpireOptions, chosen []int64, verify Verifier) (*job.ExpireResult, error) {
	s := newSurvey(env, tbl, opts)
	s.plan = func(metadata *tablemeta.Metadata) (retention, error) { return planGivingUp(metadata, opts, chosen) }
	return s.expire(ctx, verify)
}

func (s *survey) expire(ctx context.Context, verify Verifier) (*job.ExpireResult, error) {
	env, tbl := s.env, s.table
	defer s.spill.close()
	err := s.run(ctx)
	if err == nil {
		err = s.verifySuccessors(ctx, verify)
	}
	if err = cmp.Or(s.spill.err, err); err != nil {
		return nil, fmt.Errorf("expire %s: nothing deleted: %w", tbl.Name(), err)
	}
	if env.DryRun {
		return s.preview(), s.spill.err
	}
	result, err := s.execute(ctx)
	if err != nil {
		err = fmt.Errorf("expire %s: %w", tbl.Name(), err)
	}
	return result, err
}

// Estimate is a dry run that reads only this table's metadata: it finds no orphans, and
// counts files that another table may turn out to use. A table that forbids expiry has nothing to expire.
func Estimate(ctx context.Context, env job.Env, tbl *lake.Table, opts job.ExpireOptions) (*job.ExpireResult, error) {
	if forbidsExpiry(tbl.Metadata()) {
		return &job.ExpireResult{}, nil
	}
	opts.Orphans = false
	env.DryRun = false // It prints no files.
	s := newSurvey(env, tbl, opts)
	defer s.spill.close()
	if err := s.findDead(ctx); err != nil {
		return nil, err
	}
	return s.preview(), s.spill.err
}

func (s *survey) newResult() *job.ExpireResult {
	return &job.ExpireResult{
		SnapshotsKept: len(s.table.Metadata().Snapshots()), FilesByKind: map[job.FileKind]int{}, Kept: s.keptFiles(), Writers: s.verdict.writers,
	}
}

func countSnapshots(result *job.ExpireResult, verdict retention, kept int) {
	result.SnapshotsExpired, result.SnapshotsKept, result.RefsRemoved = len(verdict.expired), kept, verdict.expiredRefs
}

func countFiles(result *job.ExpireResult, files []job.TableFile) {
	for _, file := range files {
		result.FilesDeleted++
		result.BytesDeleted += file.Size
		result.FilesByKind[file.Kind]++
	}
}

func (s *survey) preview() *job.ExpireResult {
	result := s.newResult()
	countSnapshots(result, s.verdict, len(s.verdict.kept))
	result.Files = s.doomed()
	countFiles(result, result.Files)
	for _, snapshot := range s.verdict.expired {
		result.Snapshots = append(result.Snapshots, job.Expired(snapshot))
	}
	return result
}

func (s *survey) execute(ctx context.Context) (*job.ExpireResult, error) {
	result := s.newResult()
	if s.isIdle() {
		return result, nil
	}
	journal, err := s.writeJournal(ctx)
	if err != nil {
		return nil, err
	}
	fresh, committed, err := s.commit(ctx)
	if storage.IsFull(err) {
		s.env.Log.Warn("the disk is too full to commit; first deleting what needs no commit")
		// After an unknown outcome the journal is all that explains the commit's metadata file.
		dispensable := journal != "" && !errors.Is(err, catalog.ErrUnknownOutcome)
		if err = s.makeRoom(ctx, result); err == nil {
			fresh, committed, err = s.commit(ctx)
		}
		if dispensable && storage.IsFull(err) && !errors.Is(err, catalog.ErrUnknownOutcome) {
			if err, journal = s.table.Storage().Delete(ctx, journal), ""; err == nil {
				fresh, committed, err = s.commit(ctx)
			}
		}
		if err != nil {
			return result, fmt.Errorf("%w; deleted %d files that needed no commit, and the rest needs room for one metadata file", err, result.FilesDeleted)
		}
	}
	if err != nil {
		return nil, err
	}

	countSnapshots(result, committed, len(fresh.Metadata().Snapshots()))
	if err = s.reinstate(ctx, fresh, committed); err == nil {
		fresh, err = fresh.Reload(ctx)
	}
	if err == nil {
		err = s.live.addTable(ctx, fresh)
	}
	if err == nil {
		err = s.deleteFiles(ctx, s.doomed(), result)
		if storage.IsForbidden(err) && result.FilesDeleted == 0 && s.unlistable {
			s.leaveToStorage(result)
			return result, nil
		}
	}
	if err != nil && journal == "" {
		return result, fmt.Errorf("%w; --orphans deletes the remaining files", err)
	} else if err != nil {
		return result, fmt.Errorf("%w; the next run deletes the remaining files", err)
	}
	return result, s.dropJournals(ctx, fresh, journal)
}

// ManagedStorage explains a store that lets its clients neither list nor delete.
const ManagedStorage = "the store allows no listing or deleting, as in S3 Tables, where the service's own removal of unreferenced files deletes them; " +
	"elsewhere, allow both and use --orphans"

func (s *survey) leaveToStorage(result *job.ExpireResult) {
	for _, file := range s.doomed() {
		s.spare(s.live.key(file.Path), job.KeptManagedStorage, "")
	}
	result.Kept = s.keptFiles()
}

func (s *survey) commit(ctx context.Context) (fresh *lake.Table, committed retention, err error) {
	fresh, err = s.table.RemoveSnapshots(ctx, func(fresh *tablemeta.Metadata) ([]int64, []string, error) {
		verdict, err := s.plan(fresh)
		committed = verdict.within(s.verdict)
		return committed.expiredIDs(), committed.expiredRefs, err
	})
	return fresh, committed, err
}

// reinstate undoes the loss of a branch or tag that was made during this run's commit, or an interrupted run's.
func (s *survey) reinstate(ctx context.Context, fresh *lake.Table, committed retention) error {
	commits := []journal{{Snapshots: committed.expiredIDs(), Refs: committed.expiredRefs}}
	for _, left := range s.journals {
		commits = append(commits, left.journal)
	}
	for _, commit := range commits {
		names, err := fresh.Reinstate(ctx, commit.Snapshots, commit.Refs)
		if err != nil {
			return fmt.Errorf("look for references made during the commit: %w", err)
		}
		if len(names) > 0 {
			s.env.Log.Warn("put back references that were made while their snapshots expired", "refs", names)
		}
	}
	return nil
}

// deleteStep is enough files for several batched requests at once, and few enough for progress to show.
const deleteStep = 8000

func (s *survey) deleteFiles(ctx context.Context, files []job.TableFile, result *job.ExpireResult) error {
	if s.spill.err != nil {
		return s.spill.err
	}
	total := int64(result.FilesDeleted + len(files))
	for step := range slices.Chunk(files, deleteStep) {
		paths := pathsOf(step)
		if err := s.table.Storage().Delete(ctx, paths...); err != nil {
			return err
		}
		storage.RemoveEmptied(paths, s.table.DataFolder(), false)
		countFiles(result, step)
		s.env.Report(job.Progress{Stage: "deleting", Done: int64(result.FilesDeleted), Total: total, Unit: job.Files})
	}
	return nil
}

func pathsOf(files []job.TableFile) []string {
	paths := make([]string, len(files))
	for i, file := range files {
		paths[i] = file.Path
	}
	return paths
}
