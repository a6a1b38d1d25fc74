// Package audit finds what makes a spatial query silently miss rows, and repairs what the table itself can settle.
package audit

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"slices"

	"github.com/geoberg/geoberg/internal/amend"
	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
)

type audit struct {
	env    job.Env
	opts   job.AuditOptions
	result *job.AuditResult
	passed passed
	// spark is nil for the local engine.
	spark *cluster.App
	// passes are the first look at the table and one after each repair.
	passes []*pass
}

// pass is one look at one version of the table.
type pass struct {
	dataset  *datafile.Dataset
	findings *spool
	// targets are the files that a repair would improve.
	targets []amend.Target
	// repaired are the paths that were rewritten after this pass.
	repaired map[string]bool
	// gone are unreadable paths that left the table while it was being read.
	gone map[string]bool
}

// Run audits a table. After a repair it audits the new files, so what it calls repaired has been checked.
func Run(ctx context.Context, env job.Env, tbl *lake.Table, opts job.AuditOptions) (*job.AuditResult, error) {
	var err error
	if env.Columns, err = datafile.DetectEncoding(ctx, env.Budget(), tbl, env.Columns); err != nil {
		return nil, err
	}
	a := &audit{env: env, opts: opts, result: &job.AuditResult{ByKind: map[string]int64{}, Examples: []job.Finding{}}}
	if a.spark, err = cluster.For(env, opts.Engine); err != nil {
		return nil, err
	}
	defer a.spark.Close(ctx)
	defer func() {
		for _, p := range a.passes {
			p.findings.close()
		}
	}()
	// In an object store, this saves a round trip.
	var stored passed
	var early errgroup.Group
	early.Go(func() error { stored = loadPassed(ctx, env, tbl); return nil })
	// The list comes first, so that no repair goes unrecorded for want of a place to write it.
	out, err := newList(ctx, env, tbl, opts.Findings, a.result)
	if err == nil {
		defer out.close()
	}
	if err := cmp.Or(err, early.Wait()); err != nil {
		return nil, err
	}
	var faultMap *os.File
	if opts.GeoJSON != "" {
		if faultMap, err = createLocal(env, opts.GeoJSON); err != nil {
			return nil, err
		}
		defer faultMap.Close()
	}
	if !opts.Full {
		a.passed = stored
	}
	if err := a.look(ctx, tbl); err != nil {
		return nil, err
	}
	if opts.Repair && env.DryRun {
		a.result.FilesRewritten = len(a.passes[0].targets)
	} else if opts.Repair {
		err = a.repair(ctx)
	}
	if err == nil && (opts.Validity || faultMap != nil) {
		err = a.checkValidity(ctx)
	}
	if err == nil && faultMap != nil {
		err = a.writeMap(faultMap)
	}
	if ctx.Err() != nil {
		return nil, cmp.Or(err, ctx.Err())
	}
	if !env.DryRun && !maps.Equal(stored, a.passed) {
		a.passed.save(ctx, env, tbl)
	}
	return a.result, errors.Join(err, a.writeFindings(out))
}

// survey is what there is to check in one version of the table.
type survey struct {
	dataset *datafile.Dataset
	rules   Rules
	markOf  func(*manifest.File) mark
	// all are the live files. Of the wanted ones, skip have passed before.
	all, check, skip []*manifest.File
}

func (a *audit) survey(ctx context.Context, tbl *lake.Table, wanted func(*manifest.File) bool) (s survey, err error) {
	if s.dataset, err = datafile.Describe(tbl, a.env.Columns); err != nil {
		return s, err
	}
	if s.all, err = tbl.Files(ctx); err != nil {
		return s, err
	}
	if s.rules, err = a.rules(ctx, s.dataset, s.all); err != nil {
		return s, err
	}
	files := slices.DeleteFunc(slices.Clone(s.all), func(file *manifest.File) bool { return !wanted(file) })
	stamps, err := stampsOf(ctx, tbl, files)
	s.markOf = marker(s.dataset, s.rules, stamps)
	s.check, s.skip = plan(files, a.passed, s.markOf)
	return s, err
}

// look adds a pass over the files that have not passed yet.
func (a *audit) look(ctx context.Context, tbl *lake.Table) error {
	s, err := a.survey(ctx, tbl, func(*manifest.File) bool { return true })
	if err != nil {
		return err
	}
	p := &pass{dataset: s.dataset, findings: &spool{dir: a.env.SpillDir}, repaired: map[string]bool{}}
	verdicts, err := a.check(ctx, s.dataset, s.rules, s.check, p.findings.add)
	if err == nil {
		err = p.conclude(ctx, s.check, verdicts, datafile.ListedTwice(s.all))
	}
	if err != nil {
		p.findings.close()
		return err
	}
	a.passed = passed{}
	for _, file := range s.skip {
		a.passed[s.markOf(file)] = true
	}
	for i, v := range verdicts {
		if v.Findings == 0 {
			a.passed[s.markOf(s.check[i])] = true
		}
	}
	if a.passes = append(a.passes, p); len(a.passes) == 1 {
		r := a.result
		r.Columns, r.SRID, r.FilesChecked, r.FilesSkipped = s.dataset.String(), s.rules.SRID, len(s.check), len(s.skip)
		for _, v := range verdicts {
			r.RowsChecked, r.LooseBoxes, r.NullGeometries = r.RowsChecked+v.Checked, r.LooseBoxes+v.LooseBoxes, r.NullGeometries+v.NullGeometries
		}
	}
	return nil
}

func (a *audit) rules(ctx context.Context, dataset *datafile.Dataset, files []*manifest.File) (rules Rules, err error) {
	rules = Rules{SRID: cmp.Or(a.opts.SRID, a.result.SRID), AllowMixedSRID: a.opts.AllowMixedSRID}
	if rules.SRID == 0 {
		if rules.SRID, err = dataset.MainSRID(ctx, a.env.Budget(), files); err != nil {
			return rules, err
		}
	}
	rules.FileCRSs, err = dataset.MainFileCRSs(ctx, files)
	return rules, err
}

func (p *pass) conclude(ctx context.Context, files []*manifest.File, verdicts []Verdict, repeated map[string]bool) error {
	for path := range repeated {
		if err := p.findings.add(job.Finding{Kind: listedTwice, File: path, Detail: datafile.ListedTwiceReason}); err != nil {
			return err
		}
	}
	p.gone = map[string]bool{}
	for i, v := range verdicts {
		if v.Unreadable {
			p.gone[files[i].Path] = true
		} else if v.Repairable > 0 && !repeated[files[i].Path] {
			stored := *files[i]
			stored.Rows, stored.Size = v.Rows, v.Size
			p.targets = append(p.targets, amend.Target{File: files[i], Stored: &stored})
		}
	}
	if len(p.gone) == 0 {
		return nil
	}
	// A file that was compacted and expired meanwhile is rightly missing.
	fresh, err := p.dataset.Table.Reload(ctx)
	if err != nil {
		return err
	}
	live, err := fresh.Files(ctx)
	for _, file := range live {
		delete(p.gone, file.Path)
	}
	return err
}

func (a *audit) repair(ctx context.Context) error {
	for range amend.Rounds {
		p := a.passes[len(a.passes)-1]
		if len(p.targets) == 0 {
			return nil
		}
		landed, err := a.amend(ctx, p)
		for _, target := range landed {
			p.repaired[target.File.Path] = true
		}
		a.result.FilesRewritten += len(landed)
		unread := datafile.FaultsIn(err)
		if err != nil && unread == nil {
			return err
		}
		fresh, err := p.dataset.Table.Reload(ctx)
		if err == nil {
			err = a.look(ctx, fresh)
		}
		if err != nil || unread != nil || len(landed) == len(p.targets) {
			return cmp.Or(err, unread.Err())
		}
	}
	return fault.Errorf(fault.Transient, "other writers keep changing the files to repair; run the repair again")
}

// writeFindings lists what each repair mended, and then what the last pass still found.
func (a *audit) writeFindings(out *list) (err error) {
	for i, p := range a.passes {
		err = cmp.Or(err, p.findings.each(func(finding job.Finding) error {
			finding.Repaired = finding.Repairable && p.repaired[finding.File]
			if p.gone[finding.File] || !finding.Repaired && i < len(a.passes)-1 {
				return nil
			}
			return out.add(finding)
		}))
	}
	return errors.Join(err, out.close())
}
