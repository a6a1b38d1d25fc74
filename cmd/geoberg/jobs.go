package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

func newJobsCommand(a *app) *cobra.Command {
	cmd := newJobsListCommand(a, "jobs", "List, follow and cancel the daemon's jobs; pause and resume tables")
	cmd.Args = cobra.NoArgs
	cmd.AddCommand(
		newJobsListCommand(a, "list [TABLE]", "List jobs, newest first"),
		newJobsShowCommand(a),
		newJobsCancelCommand(a),
		newPauseCommand(a, true, "pause TABLE", "Stop the daemon from changing a table", "Paused %s. Running jobs finish.\n"),
		newPauseCommand(a, false, "resume TABLE", "Resume a paused or halted table", "Resumed %s.\n"),
	)
	return cmd
}

// withDaemon gives a command the client of the socket that the flags or the config name.
func (a *app) withDaemon(run func(*cobra.Command, *admin.Client, []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		socket := a.socket
		if socket == "" && a.configFile == "" && a.warehouse == "" {
			return fault.Errorf(fault.Usage, "no daemon to ask; give --socket PATH or --config FILE")
		} else if socket == "" {
			c, err := a.loadConfig()
			if err != nil {
				return err
			}
			socket = c.Socket
		}
		ctx, stop := interruptible(cmd.Context())
		defer stop()
		cmd.SetContext(ctx)
		return run(cmd, admin.NewClient(socket), args)
	}
}

func newJobsListCommand(a *app, use, short string) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Args: cobra.MaximumNArgs(1)}
	limit := cmd.Flags().Int("limit", 20, "list at most `N` jobs, besides those that have not ended")
	cmd.RunE = a.withDaemon(func(cmd *cobra.Command, client *admin.Client, args []string) error {
		listed, err := client.Jobs(cmd.Context(), strings.Join(args, ""), *limit)
		if err != nil {
			return err
		}
		return a.print(admin.JobList{Jobs: listed}, func(w io.Writer) {
			rows := display.NewColumns(w)
			rows.Add("ID", "JOB", "TABLE", "BY", "STATE", "QUEUED", "TOOK", "RESULT")
			for _, j := range listed {
				rows.Add(j.ID, jobName(j), j.Request.Table, j.Trigger, j.State, display.Time(j.Queued), took(j), jobSummary(j))
			}
			rows.Flush()
		})
	})
	return cmd
}

func newJobsShowCommand(a *app) *cobra.Command {
	cmd := &cobra.Command{Use: "show ID", Short: "Show one job", Args: oneArgument("ID")}
	follow := cmd.Flags().BoolP("follow", "f", false, "show progress until the job ends, and exit as it did")
	cmd.RunE = a.withDaemon(func(cmd *cobra.Command, client *admin.Client, args []string) error {
		id, err := admin.ParseJobID(args[0])
		if err != nil {
			return err
		}
		var record admin.Job
		if *follow {
			screen := newConsole(a.stderr)
			record, err = client.Follow(cmd.Context(), id, a.clientEnv(screen))
			screen.close()
		} else {
			record, err = client.Job(cmd.Context(), id)
		}
		if err != nil {
			return err
		}
		if err := a.print(record, func(w io.Writer) { renderJob(w, record) }); err != nil || !*follow {
			return err
		}
		if err := record.Err(); err != nil {
			return a.complain(err)
		}
		kind := jobs.Of(record.Request.Kind)
		if kind == nil || record.Result == nil {
			return nil
		}
		_, code, err := kind.Report(record.Request.Call(), record.Result)
		return cmp.Or(err, exitWith(code))
	})
	return cmd
}

func newJobsCancelCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use: "cancel ID", Short: "Cancel a queued or running job", Args: oneArgument("ID"),
		RunE: a.withDaemon(func(cmd *cobra.Command, client *admin.Client, args []string) error {
			id, err := admin.ParseJobID(args[0])
			if err != nil {
				return err
			}
			record, err := client.Cancel(cmd.Context(), id)
			if err != nil {
				return err
			}
			return a.print(record, func(w io.Writer) { fmt.Fprintf(w, "Job %d has ended: %s.\n", id, record.State) })
		}),
	}
}

func newPauseCommand(a *app, paused bool, use, short, confirmation string) *cobra.Command {
	return &cobra.Command{
		Use: use, Short: short, Args: oneArgument("TABLE"),
		RunE: a.withDaemon(func(cmd *cobra.Command, client *admin.Client, args []string) error {
			hold, err := client.SetPaused(cmd.Context(), args[0], paused)
			if err != nil {
				return err
			}
			return a.print(hold, func(w io.Writer) { fmt.Fprintf(w, confirmation, args[0]) })
		}),
	}
}

func renderJob(w io.Writer, j admin.Job) {
	rows := display.NewColumns(w)
	rows.Add("Job", fmt.Sprintf("%d: %s %s, by %s", j.ID, jobName(j), j.Request.Table, j.Trigger))
	rows.Add("State", fmt.Sprintf("%s, after %s", j.State, display.Count(j.Attempts, "attempt")))
	rows.Add("Queued", display.Time(j.Queued))
	rows.Add("Took", took(j))
	if j.Progress != nil {
		rows.Add("Progress", jobSummary(j))
	}
	if j.Error != "" {
		rows.Add("Error", j.Error)
	}
	rows.Flush()
	if j.Result != nil {
		indented, _ := json.MarshalIndent(j.Result, "", "  ") // it came as JSON
		fmt.Fprintf(w, "%s\n", indented)
	}
}

func jobName(j admin.Job) string {
	if j.Request.DryRun {
		return string(j.Request.Kind) + " (dry run)"
	}
	return string(j.Request.Kind)
}

func took(j admin.Job) string {
	if j.Started.IsZero() {
		return "-"
	}
	return cmp.Or(j.Finished, time.Now()).Sub(j.Started).Round(10 * time.Millisecond).String()
}

func jobSummary(j admin.Job) string {
	switch p := j.Progress; {
	case p != nil && p.Total > 0:
		return p.Stage + " " + job.Percent(float64(p.Done)/float64(p.Total))
	case p != nil:
		return fmt.Sprintf("%s %d %s", p.Stage, p.Done, p.Unit)
	case j.Error != "":
		return strings.Join(strings.Fields(j.Error), " ")
	}
	var figures []string
	for _, figure := range admin.Figures(j.Result) {
		figures = append(figures, fmt.Sprintf("%s=%s", figure.Key, figure.Value))
	}
	return strings.Join(figures, " ")
}
