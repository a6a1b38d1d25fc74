package main

import (
	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/runner"
)

func newWorkerCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:    "worker",
		Short:  "Run one task on a Spark executor",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			screen := newConsole(a.stderr)
			defer screen.close()
			return runner.Work(cmd.Context(), job.Env{Log: a.clientEnv(screen).Log, SpillDir: a.spillDir, Stdin: a.stdin, Stdout: a.stdout})
		},
	}
}
