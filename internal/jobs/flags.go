package jobs

import (
	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/job"
)

func addEngineFlag(cmd *cobra.Command, engine *job.Engine) {
	cmd.Flags().StringVar((*string)(engine), "engine", "", "the `ENGINE` that runs the tasks: local (default) or spark")
}
