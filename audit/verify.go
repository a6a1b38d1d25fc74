package audit

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"slices"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
)

// Verify fails if a live data or delete file with one of the paths is damaged. It skips the files that passed an audit.
func Verify(ctx context.Context, env job.Env, tbl *lake.Table, paths map[string]bool) (err error) {
	if _, err := datafile.Describe(tbl, env.Columns); err != nil {
		return nil // geoberg reads no rows of such a table.
	}
	if env.Columns, err = datafile.DetectEncoding(ctx, env.Budget(), tbl, env.Columns); err != nil {
		return err
	}
	a := &audit{env: env, result: &job.AuditResult{}, passed: loadPassed(ctx, env, tbl)}
	isWanted := func(file *manifest.File) bool { return paths[file.Path] }
	s, err := a.survey(ctx, tbl, func(file *manifest.File) bool { return isWanted(file) || slices.ContainsFunc(file.Deletes, isWanted) })
	if err != nil {
		return err
	}
	opts := datafile.ScanOptions{
		Only: s.dataset.PlaceLeaves()[:1], Verify: true, Budget: env.Budget().Part(2),
		OnFileError: func(_ *manifest.File, err error) error {
			if fault.ClassOf(err) == fault.Failed && !errors.Is(err, fs.ErrNotExist) {
				return nil // It is valid, though geoberg cannot read it.
			}
			return err
		},
	}
	env.Report(job.Progress{Stage: "verifying rewritten files", Unit: job.Files})
	_, err = s.dataset.Scan(ctx, s.check, opts, func(int, *datafile.Batch) error { return nil })
	return err
}

// maxRecalled bounds the time that a status takes, since every row may have a finding.
const maxRecalled = 100_000

// Recall counts the last audit's unrepaired findings in files that are still live, and those among them that are damage.
// It finds none where the list is missing or unreadable.
func Recall(ctx context.Context, tbl *lake.Table) (findings, damaged int64) {
	list, err := tbl.Storage().Open(ctx, findingsPath(tbl))
	if err != nil {
		return 0, 0
	}
	defer list.Close()
	files, _ := tbl.Files(ctx)
	live := make(map[string]bool, len(files))
	for _, file := range files {
		live[file.Path] = true
	}
	_ = decodeFindings(bufio.NewReaderSize(io.NewSectionReader(list, 0, list.Size()), 1<<20), func(finding job.Finding) error {
		if live[finding.File] && !finding.Repaired {
			if findings++; finding.Kind == missingFile || finding.Kind == corruptFile {
				damaged++
			}
		}
		if findings == maxRecalled {
			return io.EOF
		}
		return nil
	})
	return findings, damaged
}
