package main

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/display"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
)

// loadConfig returns the config that the flags name, with the flags' own values on top.
func (a *app) loadConfig() (*config.Config, error) {
	if a.configFile == "" && a.warehouse == "" {
		return nil, fault.Errorf(fault.Usage, "no tables to work on; give --warehouse DIR or --config FILE")
	}
	return a.loadConfigIfAny()
}

// loadConfigIfAny is for a job that needs no tables.
func (a *app) loadConfigIfAny() (c *config.Config, err error) {
	switch {
	case a.configFile != "":
		c, err = config.Load(a.configFile)
	case a.warehouse != "":
		c, err = config.ForWarehouse(a.warehouse)
	default:
		c, err = config.Bare()
	}
	if err != nil {
		return nil, err
	}
	c.Memory, c.Socket = cmp.Or(a.memory, c.Memory), cmp.Or(a.socket, c.Socket)
	c.Log.Level, c.Log.Format = cmp.Or(a.log.Level, c.Log.Level), cmp.Or(a.log.Format, c.Log.Format)
	c.SpillDir, err = filepath.Abs(cmp.Or(a.spillDir, c.SpillDir))
	return c, err
}

type scheduleSummary struct {
	Table    string          `json:"table"`
	Job      job.Kind        `json:"job"`
	Schedule config.Schedule `json:"schedule"`
	Next     time.Time       `json:"next"`
}

func newConfigCommand(a *app) *cobra.Command {
	return groupCommand("config", "Work with the config file", &cobra.Command{
		Use:   "check [FILE]",
		Short: "Validate the config and show its schedules",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				a.configFile = args[0]
			}
			if a.configFile == "" {
				return fault.Errorf(fault.Usage, "nothing to check; give --config FILE")
			}
			c, err := a.loadConfig()
			if err != nil {
				return err
			}
			schedules, unused := summariseSchedules(c), append([]string{}, c.Catalog.UnusedProperties()...)
			return a.print(map[string]any{"valid": true, "schedules": schedules, "unused_properties": unused}, func(w io.Writer) {
				fmt.Fprintf(w, "%s is valid.\n", a.configFile)
				for _, key := range unused {
					fmt.Fprintf(w, "The catalog property %q has no effect on geoberg.\n", key)
				}
				rows := display.NewColumns(w)
				for _, s := range schedules {
					rows.Add(s.Table, s.Job, s.Schedule, "next "+display.Time(s.Next))
				}
				rows.Flush()
			})
		},
	})
}

func summariseSchedules(c *config.Config) []scheduleSummary {
	summaries := []scheduleSummary{}
	for _, table := range c.Tables {
		schedules := table.Schedules()
		for _, kind := range slices.Sorted(maps.Keys(schedules)) {
			summaries = append(summaries, scheduleSummary{table.Name, kind, schedules[kind], schedules[kind].Next(time.Now())})
		}
	}
	return summaries
}
