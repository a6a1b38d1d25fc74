package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/daemon"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/runner"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/transport"
)

// addJobCommands gives the root a command for each entry in the table of jobs.
func addJobCommands(a *app, root *cobra.Command) {
	parents := map[string]*cobra.Command{"": root}
	for name, short := range jobs.Groups {
		parents[name] = groupCommand(name, short)
		root.AddCommand(parents[name])
	}
	for _, each := range jobs.All {
		traits, options := each.Describe(), each.NewOptions()
		for _, cmd := range each.NewCommands(options) {
			parents[traits.Group].AddCommand(jobCommand(a, jobs.Request{Kind: traits.Kind, Options: options}, cmd))
		}
	}
}

// jobCommand makes cmd run req, here or in the daemon, and print the result. The first argument is the table, unless the options say which it is.
func jobCommand(a *app, req jobs.Request, cmd *cobra.Command) *cobra.Command {
	traits := req.Traits()
	if cmd.Args == nil && traits.AllTables {
		cmd.Args = cobra.MaximumNArgs(1)
	} else if cmd.Args == nil {
		cmd.Args = oneArgument("TABLE")
	}
	var output string
	var detach bool
	if traits.Changes() {
		cmd.Flags().BoolVar(&req.DryRun, "dry-run", false, "print the plan and change nothing")
		cmd.Flags().BoolVar(&detach, "detach", false, "with --socket, queue the job and return at once")
	} else if traits.Output {
		cmd.Flags().StringVarP(&output, "output", "o", "", "write to `FILE` instead of stdout")
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if own, ok := req.Options.(interface{ Table() string }); ok {
			req.Table = own.Table()
		} else if len(args) > 0 {
			req.Table = args[0]
		}
		req.Unset = switchedOff(cmd)
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		if detach {
			return a.detach(ctx, req)
		}
		return a.runAndShow(ctx, cmd, req, output)
	}
	return cmd
}

func (a *app) runAndShow(ctx context.Context, cmd *cobra.Command, req jobs.Request, output string) error {
	if req.Kind == job.Status {
		a.preferDaemon()
	}
	encoded, jobErr := a.runToOutput(ctx, req, output)
	if encoded == nil && jobErr != nil && a.json {
		_ = printJSON(a.stdout, withContext(nil, req, jobErr)) // the cause goes to stderr too
		return a.complain(jobErr)
	} else if encoded == nil {
		return jobErr
	}
	if req.Kind == job.Status {
		var err error
		if encoded, err = withFlags(cmd, encoded); err != nil {
			return err
		}
	}
	show, code, err := jobs.Of(req.Kind).Report(req.Call(), encoded)
	if err != nil {
		return err
	}
	w := a.stdout
	if writesDocument(req) && isStdout(output) {
		w = a.stderr
	}
	if err := cmp.Or(jobErr, a.printTo(w, withContext(encoded, req, jobErr), show)); err != nil {
		return a.complain(err)
	}
	return exitWith(code)
}

// writesDocument reports whether the job's output is a document, beside which its result has no place.
func writesDocument(req jobs.Request) bool {
	optional, ok := req.Options.(interface{ WritesDocument() bool })
	return req.Traits().Output && (!ok || optional.WritesDocument())
}

func oneArgument(name string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		if len(args) == 0 {
			return fmt.Errorf("missing %s", name)
		}
		if len(args) > 1 {
			return fmt.Errorf("unexpected argument %q", args[1])
		}
		return nil
	}
}

// switchedOff names the options given as false or 0, which a request could not tell from absent ones.
func switchedOff(cmd *cobra.Command) (keys []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		if slices.Contains([]string{"false", "0", "0s", "0 B", ""}, flag.Value.String()) {
			keys = append(keys, strings.ReplaceAll(flag.Name, "-", "_"))
		}
	})
	return keys
}

// interruptible cancels on the first signal, and leaves the second to kill the process.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	signalled, stop := signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM)
	// The cause stays context.Canceled, which is how jobs recognise an interruption.
	ctx, cancel := context.WithCancel(ctx)
	context.AfterFunc(signalled, func() { stop(); cancel() })
	return ctx, stop
}

// withContext adds the table, the dry run and any error to a result's JSON object.
func withContext(result json.RawMessage, req jobs.Request, err error) map[string]json.RawMessage {
	var object, extra map[string]json.RawMessage
	encoded, _ := json.Marshal(struct {
		Table  string `json:"table,omitempty"`
		DryRun bool   `json:"dry_run,omitempty"`
		admin.Failure
	}{req.Table, req.DryRun, admin.FailureOf(err)})
	_, _ = json.Unmarshal(encoded, &object), json.Unmarshal(result, &extra) // both are known to be objects
	maps.Copy(object, extra)
	return object
}

func isStdout(output string) bool { return output == "" || output == "-" }

func (a *app) runToOutput(ctx context.Context, req jobs.Request, output string) (result json.RawMessage, err error) {
	if isStdout(output) {
		return a.runJob(ctx, req, a.stdout)
	}
	write := writeOutput
	if jobs.OptionsOf[job.ExportOptions](req).SideFiles {
		write = writeWithSides
	}
	err = write(output, func(file io.Writer) (err error) {
		result, err = a.runJob(ctx, req, file)
		return err
	})
	return result, err
}

// runJob returns the result as JSON, so that it prints the same from here and from the daemon.
func (a *app) runJob(ctx context.Context, req jobs.Request, output io.Writer) (json.RawMessage, error) {
	screen := newConsole(a.stderr)
	defer screen.close()
	env := a.clientEnv(screen)
	env.Stdout = output
	if a.socket != "" {
		warehouse, err := a.expectedWarehouse()
		if err != nil {
			return nil, err
		}
		if a.memory != 0 {
			env.Log.Warn("--memory does not apply through the socket: the daemon's budget does")
		}
		record, err := admin.NewClient(a.socket).Run(ctx, req, warehouse, env)
		return record.Result, cmp.Or(err, record.Err())
	}
	load := a.loadConfig
	if req.Kind == job.Inspect && req.Table == "" {
		load = a.loadConfigIfAny
	}
	c, err := load()
	if err != nil {
		return nil, err
	}
	env.Memory = scratch.SetLimit(int64(c.Memory))
	local := runner.New(c)
	ctx, meter := transport.Metered(ctx)
	result, err := local.Run(ctx, req, env)
	err = cmp.Or(err, local.Close())
	if result == nil {
		return nil, err
	}
	if jobs.Erases(req) && !req.DryRun {
		err = cmp.Or(err, daemon.ForgetDetails(c.StateDir, req.Table))
	}
	encoded, encodeErr := job.EncodeResult(result, meter.Traffic())
	return encoded, cmp.Or(err, encodeErr)
}

func (a *app) clientEnv(screen *console) job.Env {
	level := cmp.Or(a.log.Level, "warn").Level()
	return job.Env{Log: screen.logger(a.log.Format, level), Progress: screen.progress, Stdin: a.stdin}
}

// expectedWarehouse lets the daemon refuse a job that was meant for another warehouse.
func (a *app) expectedWarehouse() (string, error) {
	if a.warehouse == "" {
		return "", nil
	}
	c, err := config.ForWarehouse(a.warehouse)
	if err != nil {
		return "", err
	}
	return c.Warehouse, nil
}

func (a *app) detach(ctx context.Context, req jobs.Request) error {
	if a.socket == "" {
		return fault.Errorf(fault.Usage, "--detach needs a daemon; give --socket PATH")
	}
	warehouse, err := a.expectedWarehouse()
	if err != nil {
		return err
	}
	record, err := admin.NewClient(a.socket).Submit(ctx, req, warehouse, a.stdin)
	if err != nil {
		return err
	}
	return a.print(record, func(w io.Writer) {
		fmt.Fprintf(w, "Queued job %d. Follow it with `geoberg jobs show %d --follow`.\n", record.ID, record.ID)
	})
}
