package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
)

// exitCode is an error that only sets the exit code: its cause is already printed.
type exitCode int

const (
	exitFailed      exitCode = 1
	exitUsage       exitCode = 2
	exitQuarantined exitCode = 3
	exitFindings    exitCode = 4
	exitInterrupted exitCode = 130
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// outcome returns the exit code that a finished job's result calls for, or nil for 0.
func outcome(kind job.Kind, result json.RawMessage) error {
	var ingested job.IngestResult
	var audited job.AuditResult
	switch {
	case kind == job.Ingest && json.Unmarshal(result, &ingested) == nil && ingested.Refused > 0:
		return exitFailed
	case ingested.Quarantined > 0:
		return exitQuarantined
	case kind == job.Audit && json.Unmarshal(result, &audited) == nil && audited.Unrepaired > 0:
		return exitFindings
	}
	return nil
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
