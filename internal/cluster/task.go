package cluster

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// Worker is what a task works with. Its table has no catalog.
type Worker struct {
	Env     job.Env
	Dataset *datafile.Dataset
	// Scratch is a folder in the table's storage that is removed when the job ends.
	Scratch string
}

// Task is a kind of work whose input and output survive JSON. It may run more than
// once for an input, also at the same time, so the files that it creates need unique names.
type Task[In, Out any] struct {
	Name string
	Do   func(ctx context.Context, w Worker, in In) (Out, error)
}

// Handler is a Task of any types.
type Handler interface {
	name() string
	handle(ctx context.Context, w Worker, input json.RawMessage) (any, error)
}

func (t Task[In, Out]) name() string { return t.Name }

func (t Task[In, Out]) handle(ctx context.Context, w Worker, input json.RawMessage) (any, error) {
	var in In
	if err := json.Unmarshal(input, &in); err != nil {
		return nil, err
	}
	return t.Do(ctx, w, in)
}

// Each runs the task on Spark for every input. It calls done once for each, one at
// a time and as they finish, and stops at done's first error. The files of a result
// that done has seen are the caller's to commit or discard. It may be called concurrently.
func (t Task[In, Out]) Each(ctx context.Context, app *App, tbl *lake.Table, inputs []In, done func(i int, out Out, err error) error) error {
	if len(inputs) == 0 {
		return nil
	}
	if err := app.ready(ctx, tbl); err != nil {
		return err
	}
	encoded := make([]string, len(inputs))
	for i, in := range inputs {
		text, err := json.Marshal(in)
		if err != nil {
			return err
		}
		encoded[i] = string(text)
	}
	return app.run(ctx, tbl, t.Name, encoded, func(i int, r *reply) error {
		var out Out
		if err := r.err(); err != nil {
			return done(i, out, err)
		}
		if err := json.Unmarshal([]byte(r.Output), &out); err != nil {
			return fmt.Errorf("read the result of a %s task: %w", t.Name, err)
		}
		app.scratch.keep(r.Attempt)
		return done(i, out, nil)
	})
}

// All runs the task for every input, and calls finished after each. After an error
// it returns the results so far, with zero values for the rest.
func (t Task[In, Out]) All(ctx context.Context, app *App, tbl *lake.Table, inputs []In, finished func(i int)) ([]Out, error) {
	outs := make([]Out, len(inputs))
	err := t.Each(ctx, app, tbl, inputs, func(i int, out Out, err error) error {
		if err == nil {
			outs[i] = out
			finished(i)
		}
		return err
	})
	return outs, err
}

// Pack cuts items, in order, into runs of at most size bytes. A larger item stands alone.
func Pack[Item any](items []Item, size int64, sizeOf func(Item) int64) [][]Item {
	var packs [][]Item
	var filled int64
	for _, item := range items {
		if len(packs) == 0 || filled+sizeOf(item) > size {
			packs, filled = append(packs, nil), 0
		}
		packs[len(packs)-1], filled = append(packs[len(packs)-1], item), filled+sizeOf(item)
	}
	return packs
}
