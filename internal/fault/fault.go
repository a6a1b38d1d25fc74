// Package fault classifies errors by what a caller should do about them.
package fault

import (
	"context"
	"errors"
	"fmt"
)

// Class says what a caller should do about an error.
type Class string

// The error classes.
const (
	// Failed needs a person; running the job again changes nothing.
	Failed Class = "failed"
	// Usage is a bad flag, option or config value.
	Usage Class = "usage"
	// Transient is worth a retry.
	Transient Class = "transient"
	// Corrupt is a sign of a damaged table, on which the daemon halts its jobs.
	Corrupt Class = "corrupt"
	// Interrupted is a cancelled job.
	Interrupted Class = "interrupted"
)

type classified struct {
	error
	class Class
}

func (c classified) Unwrap() error { return c.error }

// Errorf formats an error of the given class.
func Errorf(class Class, format string, args ...any) error {
	return classified{fmt.Errorf(format, args...), class}
}

// ClassOf returns the outermost class in err's chain, or Failed.
func ClassOf(err error) Class {
	if errors.Is(err, context.Canceled) {
		return Interrupted
	}
	if c, ok := errors.AsType[classified](err); ok {
		return c.class
	}
	return Failed
}

// Message is an error's text, with a plain word for a bare cancellation.
func Message(err error) string {
	if err == context.Canceled { //nolint:errorlint // Whatever wraps it has more to say.
		return "interrupted"
	}
	return err.Error()
}
