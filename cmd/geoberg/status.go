package main

import (
	"encoding/json"
	"fmt"
	"net"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/status"
)

// preferDaemon asks the config's daemon if it answers, since it knows more, such as the last runs and the halts.
func (a *app) preferDaemon() {
	if c, err := a.loadConfig(); err == nil && a.socket == "" && a.configFile != "" {
		if connection, err := net.Dial("unix", c.Socket); err == nil && connection.Close() == nil {
			a.socket = c.Socket
		}
	}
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
	status.Advise(&result, flags)
	return json.Marshal(result)
}
