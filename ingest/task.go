package ingest

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/geoberg/geoberg/ingest/internal/ledger"
	"github.com/geoberg/geoberg/internal/cluster"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pathname"
)

// Tasks are what a worker runs for an ingest on Spark.
var Tasks = []cluster.Handler{loadTask}

// loadTask takes one batch as far as its commit.
var loadTask = cluster.Task[loadInput, staged]{Name: "ingest", Do: stage}

type loadInput struct {
	Sources []source          `json:"sources"`
	Options job.IngestOptions `json:"options"`
	Folders pathname.Folders  `json:"folders"`
	Started time.Time         `json:"started"`
	// Ledger is a file with the entries that the table's metadata does not hold, if there are any.
	Ledger string `json:"ledger,omitempty"`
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
	Result job.IngestResult `json:"result"`
	Loads  []load           `json:"loads"`
	Keys   map[string]bool  `json:"keys"`
	SRID   int              `json:"srid"`
	Data   []*manifest.File `json:"data"`
}

// worker is what a Spark worker has in place of the catalog.
type worker struct {
	ledger  *ledger.Ledger
	scratch string
}

func newWorker(ctx context.Context, w cluster.Worker, exported string) (*worker, error) {
	l, err := ledger.Open(ctx, w.Env, w.Dataset.Table)
	if err == nil && exported != "" {
		var entries []byte
		if entries, err = l.Table().Storage().ReadFile(ctx, exported); err == nil {
			err = l.Import(entries)
		}
	}
	return &worker{l, w.Scratch}, err
}

func stage(ctx context.Context, w cluster.Worker, in loadInput) (staged, error) {
	detached, err := newWorker(ctx, w, in.Ledger)
	if err != nil {
		return staged{}, err
	}
	r := &run{env: w.Env, name: w.Dataset.Table.Name(), opts: in.Options, pretended: map[contentHash]bool{}, detached: detached}
	r.env.Folders = in.Folders
	files := make([]*file, len(in.Sources))
	for i, s := range in.Sources {
		f := &file{path: string(s.Path), folder: string(s.Folder), size: s.Size, modified: s.Modified}
		if files[i] = f; pathname.IsURL(f.path) {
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

// stage leaves the quarantined features in the job's scratch folder, and the commit to the job.
func (c *commit) stage(ctx context.Context) error {
	for i := range c.loads {
		l := &c.loads[i]
		if l.quarantine == nil {
			continue
		}
		l.Quarantine = c.detached.scratch + "/" + rand.Text() + ".quarantine"
		out, err := c.target.Table.Storage().Create(ctx, l.Quarantine)
		if err == nil {
			err = cmp.Or(l.quarantine(out), out.Close())
		}
		if err != nil {
			return fmt.Errorf("hand over quarantined features: %w", err)
		}
	}
	c.outcome.staged = staged{Loads: c.loads, Keys: c.keys, SRID: c.srid, Data: c.data}
	return nil
}

// resume returns the commit of a batch that a worker staged on the table that base describes.
func (s staged) resume(ctx context.Context, base *batch) *commit {
	for i, l := range s.Loads {
		if l.Quarantine != "" {
			s.Loads[i].quarantine = func(out io.Writer) error { return ledger.CopyFile(ctx, base.target.Table.Storage(), l.Quarantine, out) }
		}
	}
	return &commit{batch: &batch{run: base.run, target: base.target, ledger: base.ledger, srid: s.SRID}, data: s.Data, loads: s.Loads, keys: s.Keys}
}
