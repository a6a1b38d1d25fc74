package main

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
)

// app holds the global flags and the streams.
type app struct {
	configFile string
	warehouse  string
	socket     string
	memory     job.Size
	spillDir   string
	json       bool
	log        config.Log

	stdin          io.Reader
	stdout, stderr io.Writer
}

// run is the whole program. It returns the exit code.
func run(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	a := &app{stdin: stdin, stdout: stdout, stderr: stderr}
	root := newRootCommand(a)
	root.SetArgs(args)
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	prepare(root, &started)
	cmd, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = fault.Errorf(fault.Usage, "%w; see `%s --help`", err, cmd.CommandPath())
	}
	return a.exit(err)
}

// prepare makes each command note when its own work begins, since any error before that is bad usage.
func prepare(cmd *cobra.Command, started *bool) {
	if work := cmd.RunE; work != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			*started = true
			return work(cmd, args)
		}
	}
	for _, flags := range []*pflag.FlagSet{cmd.Flags(), cmd.PersistentFlags()} {
		flags.VisitAll(func(flag *pflag.Flag) {
			// A zero size or duration means "not given", and help must not show it as the default.
			if flag.DefValue == job.Size(0).String() || flag.DefValue == job.Duration(0).String() {
				flag.DefValue = "0"
			}
		})
	}
	for _, child := range cmd.Commands() {
		prepare(child, started)
	}
}

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "geoberg",
		Short: "Keep spatial Apache Iceberg tables fast and correct",
		Long: "geoberg ingests spatial files into Apache Iceberg tables, rewrites their files in spatial order,\n" +
			"expires old snapshots, and audits that stored boxes contain their geometries.\n" +
			"Each job runs from a shell, or in the daemon on a schedule or through its socket.\n\n" +
			"Exit codes: 0 done, 1 failed or refused, 2 bad usage or config, 3 done with features\n" +
			"quarantined, 4 the audit has unrepaired findings, 130 interrupted.",
		Example: "  geoberg ingest gis.assets parcels.geojson --warehouse ./warehouse\n" +
			"  geoberg compact gis.assets --socket /run/geoberg/geoberg.sock",
		Version:           buildVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		DisableAutoGenTag: true,
		PersistentPreRunE: func(cmd *cobra.Command, _ []string) error { return a.checkFlags(cmd) },
	}
	flags := root.PersistentFlags()
	flags.StringVar(&a.warehouse, "warehouse", "", "`DIR` of local tables and their SQLite catalog ($GEOBERG_WAREHOUSE)")
	flags.StringVar(&a.configFile, "config", "", "config `FILE` ($GEOBERG_CONFIG)")
	flags.StringVar(&a.socket, "socket", "", "`PATH` of the daemon's socket, to run the job there ($GEOBERG_SOCKET)")
	flags.Var(&a.memory, "memory", "bound on the process's resident memory (default 1GiB, or 80% of a cgroup's limit if that is less)")
	flags.StringVar(&a.spillDir, "spill-dir", "", "`DIR` for work beyond --memory (default $TMPDIR or /var/tmp)")
	flags.BoolVar(&a.json, "json", false, "print the result as one JSON object")
	flags.StringVar((*string)(&a.log.Level), "log-level", "", "log from this `LEVEL` up: debug, info, warn or error (default warn; info for serve)")
	flags.StringVar((*string)(&a.log.Format), "log-format", "", "log `FORMAT`: text or json (default text)")

	addJobCommands(a, root)
	root.AddCommand(newServeCommand(a), newJobsCommand(a), newConfigCommand(a), newWorkerCommand(a), newManualCommand())
	return root
}

// groupCommand returns a command that only holds others.
func groupCommand(use, short string, children ...*cobra.Command) *cobra.Command {
	group := &cobra.Command{
		Use: use, Short: short, Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return fault.Errorf(fault.Usage, "missing subcommand; see `%s --help`", cmd.CommandPath())
		},
	}
	group.AddCommand(children...)
	return group
}

func (a *app) checkFlags(cmd *cobra.Command) error {
	for _, name := range []string{"warehouse", "config", "socket"} {
		// An unset shell variable must not send the job to the environment's target.
		if flag := cmd.Flag(name); flag.Changed && flag.Value.String() == "" {
			return fault.Errorf(fault.Usage, "--%s is empty", name)
		}
	}
	// The environment names a target only when no flag does.
	if a.warehouse == "" && a.configFile == "" && a.socket == "" {
		a.warehouse, a.configFile, a.socket = os.Getenv("GEOBERG_WAREHOUSE"), os.Getenv("GEOBERG_CONFIG"), os.Getenv("GEOBERG_SOCKET")
		if a.warehouse != "" && a.configFile != "" {
			return fault.Errorf(fault.Usage, "GEOBERG_WAREHOUSE and GEOBERG_CONFIG are both set; unset one of them")
		}
	}
	switch {
	case a.warehouse != "" && a.configFile != "":
		return fault.Errorf(fault.Usage, "give --warehouse or --config, not both")
	case a.memory != 0 && a.memory < config.MinMemory:
		return fault.Errorf(fault.Usage, "--memory %s is too little: give at least %s", a.memory, config.MinMemory)
	case a.log.Level.Validate() != nil:
		return a.log.Level.Validate()
	}
	return a.log.Format.Validate()
}
