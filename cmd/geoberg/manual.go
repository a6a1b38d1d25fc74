package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
)

func newManualCommand() *cobra.Command {
	return &cobra.Command{
		Use: "manual DIR", Short: "Write the man pages", Hidden: true, Args: oneArgument("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			return doc.GenManTree(cmd.Root(), &doc.GenManHeader{Section: "1", Source: "geoberg " + version}, args[0])
		},
	}
}
