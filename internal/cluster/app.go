// Package cluster runs a job's tasks on Spark. Spark schedules and retries them,
// and each runs in this same program, started on an executor as a worker.
package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
)

// App is the Spark application of one job on one table. It starts with the first task.
type App struct {
	env     job.Env
	program string

	starting sync.Once
	startErr error
	spark    *submitted
	scratch  *scratch

	sending sync.Mutex
	mu      sync.Mutex
	batches map[int]chan message
	// lost closes when the driver is gone. Then lostErr says why.
	lost    chan struct{}
	lostErr error
	numbers int
}

// message is a line from the driver: the application's id or failure, a task's reply, or a batch's end.
type message struct {
	Application string `json:"application"`
	Batch       int    `json:"batch"`
	Task        int    `json:"task"`
	Reply       *reply `json:"reply"`
	Error       string `json:"error"`
}

// For returns the application of a job that is to run on Spark, and otherwise nil. Both can be closed.
// A dry run stays local, because an application writes to the table's storage.
func For(env job.Env, engine job.Engine) (*App, error) {
	if engine != job.Spark {
		return nil, nil
	}
	program, err := findSubmit(env.Spark)
	if err != nil || env.DryRun {
		return nil, err
	}
	return &App{env: env, program: program, batches: map[int]chan message{}, lost: make(chan struct{})}, nil
}

// TaskSize is the bytes of input that one task should get.
func (a *App) TaskSize() int64 { return int64(a.env.Spark.TaskSize) }

// Close ends the application, and removes every file whose task's result nobody took.
func (a *App) Close(ctx context.Context) {
	if a == nil {
		return
	}
	if a.spark != nil {
		a.spark.stop()
	}
	if a.scratch == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Minute)
	defer cancel()
	if err := a.scratch.sweep(ctx); err != nil {
		a.env.Log.Warn("temporary files are left; `geoberg expire --orphans` will remove them", "folder", a.scratch.folder, "error", err)
	}
}

// ready starts the application once, and proves that an executor reaches the table.
func (a *App) ready(ctx context.Context, tbl *lake.Table) error {
	a.starting.Do(func() {
		timeout := a.env.Spark.StartTimeout
		ctx, cancel := context.WithTimeoutCause(ctx, time.Duration(timeout), fault.Errorf(fault.Transient,
			"no Spark executor ran a task within %s; check spark.master and the cluster's free cores, or raise spark.start_timeout", timeout))
		defer cancel()
		a.scratch = newScratch(tbl)
		if a.startErr = a.start(ctx, tbl); a.startErr == nil {
			a.startErr = a.run(ctx, tbl, probe, []string{"null"}, func(_ int, r *reply) error { return r.err() })
		}
	})
	return a.startErr
}

func (a *App) start(ctx context.Context, tbl *lake.Table) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	// Spark ships a file under its real name.
	binary, err := filepath.EvalSymlinks(cmp.Or(a.env.Spark.Worker, self))
	if err != nil {
		return fmt.Errorf("find the worker's binary: %s; check spark.worker", err.Error())
	}
	a.env.Log.Info("starting Spark", "program", a.program)
	if a.spark, err = submit(ctx, a.program, a.env.Spark.Master, a.env.Log); err != nil {
		return err
	}
	go a.listen()
	return a.send(map[string]any{"name": "geoberg " + tbl.Name(), "conf": a.env.Spark.Conf, "binary": binary})
}

func (a *App) send(value any) error {
	a.sending.Lock()
	defer a.sending.Unlock()
	if err := json.NewEncoder(a.spark.conn).Encode(value); err != nil {
		_ = a.spark.conn.Close() // This ends listen, which knows the cause.
		<-a.lost
		return a.lostErr
	}
	return nil
}

// listen hands the driver's messages to their batches.
func (a *App) listen() {
	defer close(a.lost)
	messages := json.NewDecoder(a.spark.conn)
	for {
		var m message
		if err := messages.Decode(&m); err != nil {
			_ = a.spark.conn.Close() // So that a driver that still lives ends too.
			<-a.spark.ended
			a.lostErr = fault.Errorf(fault.Transient, "%w", a.spark.failure)
			return
		}
		switch {
		case m.Application != "":
			a.env.Log.Info("Spark application started", "application", m.Application)
		case m.Batch == 0:
			a.lostErr = fmt.Errorf("start Spark: %s; --log-level debug shows its output", m.Error)
			return
		default:
			a.deliver(m)
		}
	}
}

func (a *App) deliver(m message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	// A batch has room for all its messages. One that was given up has no channel.
	select {
	case a.batches[m.Batch] <- m:
	default:
	}
}

// run sends a batch, and calls done with one reply for each input.
func (a *App) run(ctx context.Context, tbl *lake.Table, task string, inputs []string, done func(int, *reply) error) error {
	detached, err := a.scratch.detach(ctx, tbl)
	if err != nil {
		return err
	}
	head, err := json.Marshal(header{
		Build: build(), Task: task, Table: detached, Scratch: a.scratch.folder, Columns: a.env.Columns, Memory: int64(a.env.Spark.TaskMemory),
	})
	if err != nil {
		return err
	}
	number, messages := a.openBatch(len(inputs))
	defer a.closeBatch(number)
	if err := a.send(map[string]any{"batch": number, "name": task, "header": string(head), "inputs": inputs}); err != nil {
		return err
	}
	for answered := map[int]bool{}; len(answered) < len(inputs); {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-a.lost:
			return a.lostErr
		case m := <-messages:
			if m.Reply == nil {
				return fault.Errorf(fault.Transient, "a %s task failed on Spark at every attempt: %w", task, errors.New(cmp.Or(m.Error, "its reply was lost")))
			}
			if answered[m.Task] {
				continue
			}
			answered[m.Task] = true
			if err := done(m.Task, m.Reply); err != nil {
				return err
			}
		}
	}
	return nil
}

func (a *App) openBatch(tasks int) (int, <-chan message) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.numbers++
	a.batches[a.numbers] = make(chan message, 2*tasks+1)
	return a.numbers, a.batches[a.numbers]
}

func (a *App) closeBatch(number int) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.batches, number)
}
