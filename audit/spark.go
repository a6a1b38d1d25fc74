package audit

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/amend"
	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/storage"
)

// Tasks are what a worker runs for an audit on Spark.
var Tasks = []cluster.Handler{checkTask, repairTask}

var checkTask = cluster.Task[checkInput, checkOutput]{Name: "audit", Do: checkOnWorker}

var repairTask = cluster.Task[[]*manifest.File, []*manifest.File]{
	Name: "repair",
	Do: func(ctx context.Context, w cluster.Worker, files []*manifest.File) ([]*manifest.File, error) {
		return w.Dataset.Rewrite(ctx, files, datafile.WriteOptions{Budget: w.Env.Budget(), Progress: w.Env.ReportRows}, repair)
	},
}

type checkInput struct {
	Files []*manifest.File `json:"files"`
	Rules Rules            `json:"rules"`
}

type checkOutput struct {
	Verdicts []Verdict `json:"verdicts"`
	// Findings names a file, if there are any, since every row may have one.
	Findings string `json:"findings"`
}

func checkOnWorker(ctx context.Context, w cluster.Worker, in checkInput) (out checkOutput, err error) {
	findings := &spool{dir: w.Env.SpillDir}
	defer findings.close()
	if out.Verdicts, err = Check(ctx, w.Env, w.Dataset, in.Rules, in.Files, findings.add); err != nil || findings.file == nil {
		return out, err
	}
	out.Findings = w.Scratch + "/findings-" + uuid.NewString()
	file, err := w.Dataset.Table.Storage().Create(ctx, out.Findings)
	if err != nil {
		return out, err
	}
	buffered := bufio.NewWriter(file)
	encoder := json.NewEncoder(buffered)
	err = findings.each(func(finding job.Finding) error { return encoder.Encode(finding) })
	return out, cmp.Or(err, buffered.Flush(), file.Close())
}

// check is Check on the job's engine.
func (a *audit) check(ctx context.Context, dataset *datafile.Dataset, rules Rules, files []*manifest.File, report func(job.Finding) error) ([]Verdict, error) {
	if a.spark == nil {
		return Check(ctx, a.env, dataset, rules, files, report)
	}
	var inputs []checkInput
	for _, pack := range cluster.Pack(files, a.spark.TaskSize(), func(file *manifest.File) int64 { return file.Size }) {
		inputs = append(inputs, checkInput{pack, rules})
	}
	verdicts := make([][]Verdict, len(inputs))
	progress := job.Progress{Stage: "audit", Total: datafile.RowsIn(files), Unit: job.Rows}
	err := checkTask.Each(ctx, a.spark, dataset.Table, inputs, func(i int, out checkOutput, err error) error {
		verdicts[i], progress.Done = out.Verdicts, progress.Done+datafile.RowsIn(inputs[i].Files)
		a.env.Report(progress)
		if err != nil || out.Findings == "" {
			return err
		}
		return readFindings(ctx, dataset.Table.Storage(), out.Findings, report)
	})
	return slices.Concat(verdicts...), err
}

func readFindings(ctx context.Context, store storage.Storage, path string, report func(job.Finding) error) error {
	file, err := store.Open(ctx, path)
	if err != nil {
		return fmt.Errorf("read a task's findings: %w", err)
	}
	defer file.Close()
	return decodeFindings(bufio.NewReaderSize(io.NewSectionReader(file, 0, file.Size()), 4<<20), report)
}

// amend rewrites and commits a pass's targets on the job's engine.
func (a *audit) amend(ctx context.Context, p *pass) ([]amend.Target, error) {
	rewrite := amend.Locally(ctx, a.env, p.dataset, repair)
	if a.spark != nil {
		rewrite = func(groups [][]*manifest.File, done amend.Done) error {
			return repairTask.Each(ctx, a.spark, p.dataset.Table, groups, done)
		}
	}
	return amend.Files(ctx, a.env, p.dataset.Table, "repair", p.targets, rewrite)
}
