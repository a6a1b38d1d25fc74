package config

import (
	"fmt"
	"log/slog"
)

// LogLevel is debug, info, warn or error.
type LogLevel string

// Validate refuses an unknown level.
func (l LogLevel) Validate() error {
	if l != "" && new(slog.Level).UnmarshalText([]byte(l)) != nil {
		return fmt.Errorf("%q is not a log level; use debug, info, warn or error", l)
	}
	return nil
}

// Level returns the level, or info for an empty one.
func (l LogLevel) Level() (level slog.Level) {
	_ = level.UnmarshalText([]byte(l)) // a failure leaves info
	return level
}

// LogFormat is text or json. Text is coloured on a terminal.
type LogFormat string

// Validate refuses an unknown format.
func (f LogFormat) Validate() error {
	if f != "" && f != "text" && f != "json" {
		return fmt.Errorf("%q is not a log format; use text or json", f)
	}
	return nil
}
