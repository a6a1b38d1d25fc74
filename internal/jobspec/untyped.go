package jobspec

import (
	"context"
	"encoding/json"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/geoberg/geoberg/internal/job"
)

// Job is a Spec of any types. The options that its methods take are those that NewOptions returned.
type Job interface {
	Describe() Traits
	NewOptions() any
	NewCommands(options any) []*cobra.Command
	Execute(context.Context, job.Env, Site, Call[any]) (any, error)
	// Report reads a result, and returns what shows it and its exit code.
	Report(call Call[any], result json.RawMessage) (show func(io.Writer), exitCode int, err error)
}

// Describe implements Job.
func (t Traits) Describe() Traits { return t }

// NewOptions implements Job.
func (Spec[Options, Result]) NewOptions() any { return new(Options) }

// NewCommands implements Job.
func (s Spec[Options, Result]) NewCommands(options any) []*cobra.Command {
	commands := []*cobra.Command{s.Command(options.(*Options))}
	if s.Variant != nil {
		commands = append(commands, s.Variant(options.(*Options)))
	}
	return commands
}

// Execute implements Job. It keeps a nil result nil.
func (s Spec[Options, Result]) Execute(ctx context.Context, env job.Env, site Site, call Call[any]) (any, error) {
	result, err := s.Run(ctx, env, site, typed[Options](call))
	if result == nil {
		return nil, err
	}
	return result, err
}

// Report implements Job.
func (s Spec[Options, Result]) Report(call Call[any], encoded json.RawMessage) (show func(io.Writer), exitCode int, err error) {
	result := new(Result)
	if err := json.Unmarshal(encoded, result); err != nil {
		return nil, 0, fmt.Errorf("read the job's result: %w", err)
	}
	if s.ExitCode != nil {
		exitCode = s.ExitCode(result)
	}
	return func(w io.Writer) { s.Show(w, typed[Options](call), result) }, exitCode, nil
}

func typed[Options any](call Call[any]) Call[Options] {
	return Call[Options]{Table: call.Table, DryRun: call.DryRun, Options: *call.Options.(*Options)}
}
