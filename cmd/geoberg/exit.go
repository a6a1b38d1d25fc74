package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
)

// exitCode is an error that only sets the exit code: its cause is already printed.
type exitCode int

const (
	exitFailed      exitCode = 1
	exitUsage       exitCode = 2
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// exitWith is nil for 0.
func exitWith(code int) error {
	if code == 0 {
		return nil
	}
	return exitCode(code)
}

// exit reports an error that nothing has printed yet, and returns the exit code.
func (a *app) exit(err error) int {
	if err == nil {
		return 0
	}
	code, printed := errors.AsType[exitCode](err)
	if !printed {
		if a.json {
			_ = printJSON(a.stdout, admin.FailureOf(err)) // the cause goes to stderr too
		}
		code = a.complain(err)
	}
	return int(code)
}

// complain prints an error on one line, and returns its exit code.
func (a *app) complain(err error) exitCode {
	code, message := exitFailed, strings.Join(strings.FieldsFunc(fault.Message(err), func(r rune) bool { return r == '\n' || r == '\t' }), " ")
	switch fault.ClassOf(err) {
	case fault.Usage:
		code = exitUsage
	case fault.Interrupted:
		code = exitInterrupted
	}
	fmt.Fprintln(printable{a.stderr}, "geoberg:", message)
	return code
}
