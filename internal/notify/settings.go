package notify

import (
	"context"
	"errors"
	"slices"
	"time"
)

// patience is how long a receiver may take over one event.
const patience = 30 * time.Second

// Settings say who hears of what.
type Settings struct {
	Webhook *Webhook `yaml:"webhook"`
	// Command is a program and its arguments.
	Command []string `yaml:"command"`
	// Events are all kinds if it is empty.
	Events []Kind `yaml:"events"`
	// Dir is where the command runs.
	Dir string `yaml:"-"`
}

// Validate refuses settings under which nobody would hear.
func (s Settings) Validate() error {
	switch {
	case s.Command != nil && (len(s.Command) == 0 || s.Command[0] == ""):
		return errors.New("the command has no program; write it like [/usr/local/bin/page, --urgent]")
	case s.Webhook == nil && s.Command == nil:
		return errors.New("nothing would receive the events; add `webhook` or `command`")
	}
	return nil
}

// Wants reports whether a kind of event is to be sent.
func (s Settings) Wants(kind Kind) bool { return len(s.Events) == 0 || slices.Contains(s.Events, kind) }

// Receivers are the names of those that settings can have.
var Receivers = []string{"webhook", "command"}

// Sender delivers one event's JSON. Its errors hold no secret.
type Sender func(ctx context.Context, event []byte) error

// Sender returns how to reach a receiver, or nil if it is not set.
func (s Settings) Sender(receiver string) Sender {
	switch {
	case receiver == "webhook" && s.Webhook != nil:
		return withPatience(s.Webhook.post)
	case receiver == "command" && s.Command != nil:
		return withPatience(s.run)
	}
	return nil
}

func withPatience(send Sender) Sender {
	return func(ctx context.Context, event []byte) error {
		ctx, cancel := context.WithTimeoutCause(ctx, patience, errors.New("it took longer than "+patience.String()))
		defer cancel()
		err := send(ctx, event)
		if err != nil && ctx.Err() != nil {
			return context.Cause(ctx)
		}
		return err
	}
}
