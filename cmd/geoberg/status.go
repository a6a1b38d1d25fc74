package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"strings"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/runner"
)

func newStatusCommand(a *app) *cobra.Command {
	return jobCommand(a, &job.Request{Kind: job.Status}, &cobra.Command{
		Use:   "status [TABLE]",
		Short: "Show each table's size, layout and runs, and what to do next",
		Args:  cobra.MaximumNArgs(1),
		// A running daemon knows more, such as the last runs and the halts, so it is asked if it answers.
		PreRun: func(*cobra.Command, []string) {
			if c, err := a.loadConfig(); err == nil && a.socket == "" && a.configFile != "" {
				if connection, err := net.Dial("unix", c.Socket); err == nil && connection.Close() == nil {
					a.socket = c.Socket
				}
			}
		},
	}, renderStatus)
}

// withFlags makes the commands in a status's advice find the tables as this one did.
func withFlags(cmd *cobra.Command, encoded json.RawMessage) (json.RawMessage, error) {
	var flags []string
	for _, name := range []string{"warehouse", "config", "socket"} {
		if cmd.Flag(name).Changed {
			flags = append(flags, "--"+name, cmd.Flag(name).Value.String())
		}
	}
	var result job.StatusResult
	if err := json.Unmarshal(encoded, &result); err != nil {
		return nil, fmt.Errorf("read the job's result: %w", err)
	}
	runner.Advise(&result, flags)
	return json.Marshal(result)
}

func renderStatus(w io.Writer, _ job.Request, r *job.StatusResult) {
	if len(r.Tables) == 0 {
		fmt.Fprintln(w, "No tables. Make one with `geoberg ingest TABLE FILE`.")
	}
	for i, t := range r.Tables {
		if i > 0 {
			fmt.Fprintln(w)
		}
		fmt.Fprintln(w, t.Name)
		if t.NoGeometry {
			fmt.Fprintln(w, "  It has no geometry column, so geoberg leaves it alone.")
			continue
		}
		rows := newColumns(w)
		// The figures of a table that was read in part would mislead.
		if t.Error != "" {
			rows.add("  Error", t.Error)
		} else {
			addFigures(rows, t)
		}
		for _, run := range t.Runs {
			if text := describeRun(run); text != "" {
				rows.add("  "+strings.ToUpper(string(run.Kind[:1]))+string(run.Kind[1:]), text)
			}
		}
		for _, advice := range t.Advice {
			rows.add("  To do", advice)
		}
		if len(t.Advice) == 0 {
			rows.add("  To do", "Nothing.")
		}
		rows.flush()
	}
}

func addFigures(rows columns, t job.TableStatus) {
	data := fmt.Sprintf("%s, %s, in %s and %s", count(t.Rows, "row"), job.Size(t.Bytes), count(t.Files, "file"), count(t.Partitions, "partition"))
	if t.DeleteFiles > 0 {
		data += ", with " + count(t.DeleteFiles, "delete file")
	}
	rows.add("  Data", data)
	if t.RowGroups > 0 {
		rows.add("  Layout", fmt.Sprintf("a typical window reads %s of the rows, and %s at best; %s",
			job.Percent(t.LayoutScore), job.Percent(t.BestScore), count(t.RowGroups, "row group")))
	}
	if len(t.Causes) > 0 {
		rows.add("  Slowed by", strings.Join(t.Causes, ", "))
	}
	rows.add("  History", fmt.Sprintf("%s; %s reclaimable", count(t.Snapshots, "snapshot"), job.Size(t.ReclaimableBytes)))
}

func describeRun(run job.RunStatus) string {
	var parts []string
	if !run.Last.IsZero() {
		parts = append(parts, cmp.Or(run.State, "committed")+" "+timestamp(run.Last))
	}
	if !run.Next.IsZero() {
		parts = append(parts, fmt.Sprintf("next %s (%s)", timestamp(run.Next), run.Schedule))
	}
	return strings.Join(parts, "; ")
}

func newMapCommand(a *app) *cobra.Command {
	return jobCommand(a, &job.Request{Kind: job.Map}, &cobra.Command{
		Use:     "map TABLE -o FILE",
		Short:   "Draw a table's files and row groups on one self-contained HTML page",
		Example: "  geoberg map gis.assets -o assets.html --warehouse ./warehouse",
		PreRunE: func(cmd *cobra.Command, _ []string) error { return cmd.MarkFlagRequired("output") },
	}, renderMap)
}

func renderMap(w io.Writer, req job.Request, r *job.MapResult) {
	fmt.Fprintf(w, "Drew %s and %s of %s. A typical window reads %s of the rows",
		count(r.Files, "file"), count(r.RowGroups, "row group"), req.Table, job.Percent(r.LayoutScore))
	if r.LayoutScoreBefore != nil {
		fmt.Fprintf(w, ", and read %s before the last compaction", job.Percent(*r.LayoutScoreBefore))
	}
	if r.ChangesSince > 0 {
		fmt.Fprintf(w, "; %s changed the rows in between", count(r.ChangesSince, "commit"))
	}
	fmt.Fprintln(w, ".")
}
