package ingest

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// Tasks are what a worker runs for an ingest on Spark.
var Tasks = []cluster.Handler{loadTask}

// loadTask takes one batch as far as its commit.
var loadTask = cluster.Task[loadInput, staged]{Name: "ingest", Do: stage}

type loadInput struct {
	Sources []source          `json:"sources"`
	Options job.IngestOptions `json:"options"`
	Folders job.Folders       `json:"folders"`
	Started time.Time         `json:"started"`
}

// source is a file as the job listed it.
type source struct {
	// Path is bytes, as a file's name need not be UTF-8.
	Path     []byte    `json:"path"`
	Folder   []byte    `json:"folder"`
	Size     int64     `json:"size"`
	Modified time.Time `json:"modified"`
}

// staged is a batch whose files are written, with what its commit must check and record.
type staged struct {
	Result     job.IngestResult `json:"result"`
	ID         batchID          `json:"id"`
	Hashes     []contentHash    `json:"hashes"`
	Keys       []string         `json:"keys"`
	SRID       int              `json:"srid"`
	Data       []*lake.File     `json:"data"`
	Quarantine []string         `json:"quarantine"`
}

func stage(ctx context.Context, w cluster.Worker, in loadInput) (staged, error) {
	table := w.Format.Table
	r := &run{env: w.Env, name: table.Name(), opts: in.Options, pretended: map[contentHash]bool{}, detached: table}
	r.env.Folders = in.Folders
	files := make([]*file, len(in.Sources))
	for i, s := range in.Sources {
		f := &file{path: string(s.Path), folder: string(s.Folder), size: s.Size, modified: s.Modified}
		if files[i] = f; job.IsURL(f.path) {
			continue
		}
		if info, err := os.Stat(f.path); err != nil || !info.Mode().IsRegular() || info.Size() != f.size {
			return staged{}, fmt.Errorf("%s is not the file that geoberg listed; put the sources in an object store or a folder that executors share", f.path)
		}
	}
	defer closeAll(files)
	if err := r.openAll(ctx, files); err != nil {
		return staged{}, err
	}
	b := &batch{run: r, files: files, started: in.Started}
	if err := b.load(ctx); err != nil {
		return staged{}, err
	}
	b.report()
	b.outcome.staged.Result = r.result
	return b.outcome.staged, nil
}

// describeDetached is describeTable for a worker.
func (b *batch) describeDetached(ctx context.Context) (err error) {
	if b.target, err = newTarget(ctx, b.detached, b.env.Columns, b.opts, b.started); err != nil {
		return err
	}
	// Later commits may have removed this version's segment. The commit looks for duplicates again.
	if b.ledger, err = loadLedger(ctx, b.detached, nil); job.ClassOf(err) == job.Corrupt {
		b.ledger = &ledger{}
	} else if err != nil {
		return err
	}
	b.srid, err = b.target.existingSRID(ctx, b.env.Memory/2)
	return err
}

func (c *commit) staged() staged {
	s := staged{ID: c.id, SRID: c.srid, Data: c.data, Quarantine: c.state}
	keys := map[string]bool{}
	for _, text := range c.contents {
		s.Hashes = append(s.Hashes, text.hash)
		maps.Copy(keys, text.pass.keys)
	}
	s.Keys = slices.Sorted(maps.Keys(keys))
	return s
}

// resume returns the commit of a batch that a worker staged on the table that base describes.
func (s staged) resume(base *batch) *commit {
	c := &commit{batch: &batch{run: base.run, target: base.target, ledger: base.ledger, srid: s.SRID}, id: s.ID, data: s.Data, state: s.Quarantine}
	for _, hash := range s.Hashes {
		c.contents = append(c.contents, &content{hash: hash, pass: &pass{keys: map[string]bool{}}})
	}
	for _, key := range s.Keys {
		c.contents[0].pass.keys[key] = true
	}
	return c
}
