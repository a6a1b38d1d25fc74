package main

import (
	"log/slog"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/daemon"
)

func newServeCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon: schedules, drop folders and the admin socket",
		Long: "Run the daemon: schedules, drop folders and the admin socket.\n" +
			"SIGHUP reloads the config. The first SIGTERM lets running jobs finish; the second cancels them.",
		Example: "  geoberg serve --config /etc/geoberg/geoberg.yaml",
		Args:    cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			signals := make(chan os.Signal, 4)
			signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
			defer signal.Stop(signals)
			c, err := a.loadConfig()
			if err != nil {
				return err
			}
			level := new(slog.LevelVar)
			return daemon.Run(c, daemon.Options{
				Reload: a.loadConfig, Signals: signals, Version: version,
				Log: newConsole(a.stderr).logger(c.Log.Format, level), LogLevel: level,
			})
		},
	}
}
