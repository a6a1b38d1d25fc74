// Package expiry removes old snapshots and deletes the files that nothing needs.
//
// The order keeps it safe at any interruption: survey, write a journal, commit,
// load the metadata afresh, delete what that does not reach, drop the journal.
package expiry

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/apache/iceberg-go/table"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// Run expires a table's snapshots.
func Run(ctx context.Context, env job.Env, tbl *lake.Table, opts job.ExpireOptions) (*job.ExpireResult, error) {
	if err := opts.Validate(); err != nil {
		return nil, err
	}
	s := &survey{env: env, table: tbl, opts: opts, now: time.Now()}
	if err := s.run(ctx); err != nil {
		return nil, fmt.Errorf("expire %s: nothing deleted: %w", tbl.Name(), err)
	}
	if env.DryRun {
		return s.preview(), nil
	}
	result, err := s.execute(ctx)
	if err != nil {
		err = fmt.Errorf("expire %s: %w", tbl.Name(), err)
	}
	return result, err
}

func newResult(verdict retention, kept int) *job.ExpireResult {
	return &job.ExpireResult{
		SnapshotsExpired: len(verdict.expired), SnapshotsKept: kept, RefsRemoved: verdict.expiredRefs, FilesByKind: map[job.FileKind]int{},
	}
}

func countFiles(result *job.ExpireResult, files []job.TableFile) {
	for _, file := range files {
		result.FilesDeleted++
		result.BytesDeleted += file.Size
		result.FilesByKind[file.Kind]++
	}
}

func (s *survey) preview() *job.ExpireResult {
	result := newResult(s.verdict, len(s.verdict.kept))
	result.Files = s.doomed()
	countFiles(result, result.Files)
	for _, snapshot := range s.verdict.expired {
		listed := job.ExpiredSnapshot{ID: snapshot.SnapshotID, Time: time.UnixMilli(snapshot.TimestampMs).UTC()}
		if snapshot.Summary != nil {
			listed.Operation = string(snapshot.Summary.Operation)
		}
		result.Snapshots = append(result.Snapshots, listed)
	}
	return result
}

func (s *survey) execute(ctx context.Context) (*job.ExpireResult, error) {
	if len(s.dead)+len(s.journals) == 0 && !s.verdict.changesTable() {
		return newResult(s.verdict, len(s.verdict.kept)), nil
	}
	var finished []string
	if len(s.verdict.expired) > 0 {
		// Orphans and old versions need no journal: the next survey finds them again.
		files := slices.DeleteFunc(s.doomed(), func(f job.TableFile) bool { return f.Kind == job.OrphanFile || f.Kind == job.MetadataFile })
		path, err := writeJournal(ctx, s.table, s.verdict, files)
		if err != nil {
			return nil, err
		}
		finished = append(finished, path)
	}
	var committed retention
	fresh, err := s.table.RemoveSnapshots(ctx, func(fresh table.Metadata) ([]int64, []string, error) {
		verdict, err := planRetention(fresh, s.opts, s.now)
		committed = verdict.within(s.verdict)
		return committed.expiredIDs(), committed.expiredRefs, err
	})
	if err != nil {
		return nil, err
	}

	result := newResult(committed, len(fresh.Metadata().Snapshots()))
	if err = s.reinstate(ctx, fresh, committed); err == nil {
		fresh, err = fresh.Reload(ctx)
	}
	if err == nil {
		err = s.live.addTable(ctx, fresh)
	}
	if err == nil {
		err = s.deleteDoomed(ctx, result)
	}
	if err != nil {
		return result, fmt.Errorf("%w; the next run deletes the remaining files", err)
	}
	for _, left := range s.journals {
		if left.finished(fresh, s.now) {
			finished = append(finished, left.Path)
		}
	}
	return result, s.table.Storage().Delete(ctx, finished...)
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

func (s *survey) deleteDoomed(ctx context.Context, result *job.ExpireResult) error {
	files := s.doomed()
	for step := range slices.Chunk(files, deleteStep) {
		paths := make([]string, len(step))
		for i, file := range step {
			paths[i] = file.Path
		}
		if err := s.table.Storage().Delete(ctx, paths...); err != nil {
			return err
		}
		countFiles(result, step)
		s.env.Report(job.Progress{Stage: "deleting", Done: int64(result.FilesDeleted), Total: int64(len(files)), Unit: job.Files})
	}
	return nil
}
