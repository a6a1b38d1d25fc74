package cluster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/errgroup"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/storage"
)

const (
	// probe is the task that only opens the table.
	probe = "probe"
	// openTimeout ends the wait for storage that drops packets.
	openTimeout = time.Minute
)

// header is what the tasks of a batch share. A worker reads it, and then its input.
type header struct {
	Build   string          `json:"build"`
	Task    string          `json:"task"`
	Table   lake.Detached   `json:"table"`
	Scratch string          `json:"scratch"`
	Columns spatial.Columns `json:"columns"`
	Memory  int64           `json:"memory"`
}

// reply is a worker's whole output.
type reply struct {
	Attempt string `json:"attempt"`
	// Output is JSON held as text, so that the driver passes its numbers on untouched.
	Output string      `json:"output,omitempty"`
	Error  string      `json:"error,omitempty"`
	Class  fault.Class `json:"class,omitempty"`
	// Missing marks an error that is fs.ErrNotExist. Retry asks Spark for another attempt.
	Missing bool `json:"missing,omitempty"`
	Retry   bool `json:"retry,omitempty"`
	// Faults are set if the error is that some files could not be read.
	Faults datafile.Faults `json:"faults,omitempty"`
}

type remoteError struct{ *reply }

func (e remoteError) Error() string { return e.reply.Error }

func (e remoteError) Is(target error) bool { return e.Missing && target == fs.ErrNotExist }

func (r *reply) err() error {
	if r.Error == "" || len(r.Faults) > 0 {
		return r.Faults.Err()
	}
	return fault.Errorf(r.Class, "%w", remoteError{r})
}

// build tells apart programs that might not understand each other's tasks.
func build() string {
	if info, ok := debug.ReadBuildInfo(); ok {
		return info.Main.Version
	}
	return ""
}

// Serve runs the task on env.Stdin and replies on env.Stdout. If the input closes
// first, the executor is gone: Serve returns at once, and the process must end.
// limitMemory bounds the process and returns the heap that the task may use.
func Serve(ctx context.Context, env job.Env, limitMemory func(int64) int64, handlers []Handler) error {
	var head header
	var input json.RawMessage
	request := json.NewDecoder(env.Stdin)
	if err := errors.Join(request.Decode(&head), request.Decode(&input)); err != nil {
		return fault.Errorf(fault.Usage, "read a task: %w; only `--engine spark` starts workers", err)
	}
	env.Columns, env.Memory = head.Columns, limitMemory(head.Memory)
	replied, orphaned := make(chan reply, 1), make(chan struct{})
	go func() {
		_, _ = io.Copy(io.Discard, env.Stdin) // Any end of the input means the same.
		close(orphaned)
	}()
	go func() { replied <- attempt(ctx, env, head, input, handlers) }()
	select {
	case r := <-replied:
		return json.NewEncoder(env.Stdout).Encode(r)
	case <-orphaned:
		return errors.New("the executor has given the task up")
	}
}

func attempt(ctx context.Context, env job.Env, head header, input json.RawMessage, handlers []Handler) reply {
	r := reply{Attempt: uuid.NewString()}
	err := errgroup.Catch(func() error {
		dataset, err := open(ctx, head, r.Attempt)
		if err != nil || head.Task == probe {
			return err
		}
		i := slices.IndexFunc(handlers, func(h Handler) bool { return h.name() == head.Task })
		if i < 0 {
			return fmt.Errorf("unknown task %q", head.Task)
		}
		output, err := handlers[i].handle(ctx, Worker{env, dataset, head.Scratch}, input)
		if err != nil {
			return err
		}
		encoded, err := json.Marshal(output)
		r.Output = string(encoded)
		return err
	})
	if caught, ok := errors.AsType[*errgroup.Panic](err); ok {
		env.Log.Error("task panicked", "stack", caught.Stack)
	}
	if err != nil {
		host, _ := os.Hostname() // The name only helps to find the executor's log.
		r.Error, r.Class, r.Missing = fmt.Sprintf("on executor %s: %v", host, err), fault.ClassOf(err), errors.Is(err, fs.ErrNotExist)
		r.Retry, r.Faults = r.Class == fault.Transient && head.Task != probe, datafile.FaultsIn(err)
	}
	return r
}

// open returns the table, with a storage that notes each file before it creates it.
func open(ctx context.Context, head header, attempt string) (*datafile.Dataset, error) {
	if head.Build != build() {
		return nil, fmt.Errorf("the worker is geoberg %s, but the job runs in %s; restart geoberg, or update spark.worker", build(), head.Build)
	}
	var tbl *lake.Table
	noteFiles := func(call storage.Call, do func() error) error {
		if call.Op == "create" && !strings.HasPrefix(call.Path, head.Scratch) {
			if err := tbl.Storage().WriteFile(ctx, notesOf(head.Scratch)+attempt+"/"+uuid.NewString(), []byte(call.Path)); err != nil {
				return err
			}
		}
		return do()
	}
	opening, cancel := context.WithTimeout(ctx, openTimeout)
	defer cancel()
	tbl, err := head.Table.Open(opening, noteFiles)
	if err != nil {
		// Not wrapped: jobs take a missing file for one of the table's.
		return nil, fault.Errorf(fault.Transient,
			"cannot reach the table's storage: %s; executors need the same object store or shared folder as geoberg, and credentials for it", err.Error())
	}
	return datafile.Describe(tbl, head.Columns)
}
