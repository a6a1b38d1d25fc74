package catalog

import (
	"database/sql/driver"
	"errors"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"

	"github.com/jackc/pgx/v5/pgconn"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/storage"
)

var (
	// ErrNoTable means that the catalog has no table of that name.
	ErrNoTable = errors.New("no such table")
	// ErrTableExists means that the name is taken.
	ErrTableExists = errors.New("table already exists")
	// ErrUnsupported means that a table is valid, but uses what geoberg cannot read or keep.
	ErrUnsupported = errors.New("not supported")
	// ErrStale means that a commit did not land because another came first. Load the table and try again.
	ErrStale = fault.Errorf(fault.Transient, "other writers kept committing first")
	// ErrUnknownOutcome means that a commit may have landed, or may still land. Keep its files.
	ErrUnknownOutcome = fault.Errorf(fault.Transient, "the commit may or may not have landed")
)

// Damaged is the error for a metadata file, manifest list or manifest that is not as it was written.
func Damaged(path string, cause error) error {
	return fault.WithRemedy(fault.Errorf(fault.Corrupt, "%s is damaged: %w", path, cause),
		"Restore it from a backup, or go back to a version of the table that does not need it")
}

// transientSQLStates are PostgreSQL's classes for lost connections, rolled-back
// transactions, lack of resources and shutdowns.
var transientSQLStates = []string{"08", "40", "53", "57"}

// IsTransient reports whether a retry may help after an error of a catalog or its storage.
func IsTransient(err error) bool {
	if err == nil {
		return false
	}
	if _, marked := errors.AsType[passing](err); marked || errors.Is(err, driver.ErrBadConn) || errors.Is(err, pgconn.ErrConnClosed) || storage.IsTransient(err) {
		return true
	}
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		code := failure.Code() & 0xff
		return code == sqlitelib.SQLITE_BUSY || code == sqlitelib.SQLITE_LOCKED || code == sqlitelib.SQLITE_FULL
	}
	var postgres interface{ SQLState() string }
	if errors.As(err, &postgres) {
		return slices.ContainsFunc(transientSQLStates, func(class string) bool { return strings.HasPrefix(postgres.SQLState(), class) })
	}
	return false
}

type passing struct{ error }

func (e passing) Unwrap() error { return e.error }

// Passing marks an error that a retry may cure, where only a service's client can tell.
func Passing(err error) error { return passing{err} }

type refused struct{ error }

func (e refused) Unwrap() error { return e.error }

// Refused marks an error, which may be nil, as that of a change that did not happen and never will.
func Refused(err error) error {
	if err == nil {
		return nil
	}
	return refused{err}
}

// isRefusal reports whether a change has failed for certain.
func isRefusal(err error) bool {
	_, marked := errors.AsType[refused](err)
	_, unconnected := errors.AsType[*pgconn.ConnectError](err)
	if marked || unconnected || errors.Is(err, ErrStale) || errors.Is(err, ErrNoTable) || errors.Is(err, ErrTableExists) {
		return true
	}
	if failure, ok := errors.AsType[*net.OpError](err); ok {
		return failure.Op == "dial"
	}
	if failure, ok := errors.AsType[*pgconn.PgError](err); ok {
		// ERROR undoes the statement. FATAL may come after its commit, and a pooler that lost its server cannot know.
		return failure.SeverityUnlocalized == "ERROR" && !strings.HasPrefix(failure.Code, "08") && failure.Code != "40003"
	}
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		return failure.Code()&0xff == sqlitelib.SQLITE_READONLY
	}
	_, unsure := errors.AsType[passing](err)
	status := statusOf(err)
	return !unsure && (status/100 == 4 && status != http.StatusRequestTimeout || status == http.StatusNotImplemented)
}

// IsDenied reports whether a catalog knows its caller, and does not allow a call.
func IsDenied(err error) bool {
	return errors.Is(err, fs.ErrPermission) || statusOf(err) == http.StatusForbidden
}

// statusOf returns the HTTP status behind an error, or 0.
func statusOf(err error) int {
	var reply interface{ HTTPStatusCode() int }
	if errors.As(err, &reply) {
		return reply.HTTPStatusCode()
	}
	return 0
}

// classify gives a database's error the marks that one of storage has.
func classify(err error) error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok && failure.Code()&0xff == sqlitelib.SQLITE_FULL {
		err = diskFull{err}
	}
	if err == nil || !IsTransient(err) {
		return err
	}
	return fault.Errorf(fault.Transient, "%w", err)
}

// diskFull is an error that storage.IsFull accepts.
type diskFull struct{ error }

func (e diskFull) Unwrap() []error { return []error{e.error, syscall.ENOSPC} }
