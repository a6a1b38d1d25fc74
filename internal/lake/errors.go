package lake

import (
	"context"
	"database/sql/driver"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/apache/iceberg-go/catalog/rest"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"gocloud.dev/gcerrors"
	"modernc.org/sqlite"
	sqlitelib "modernc.org/sqlite/lib"

	"github.com/geoberg/geoberg/internal/fault"
)

var (
	// ErrNoTable means that the catalog has no table of that name.
	ErrNoTable = errors.New("no such table")
	// ErrTableExists means that the name is taken.
	ErrTableExists = errors.New("table already exists")
	// ErrUnsupported means that a table is valid, but uses what geoberg cannot read or keep.
	ErrUnsupported = errors.New("not supported")
	// ErrConflict means that another writer changed what a commit builds on. Plan again.
	ErrConflict = fault.Errorf(fault.Transient, "another writer changed the same files")
	// ErrUnknownOutcome means that a commit may have landed, or may still land. Keep its files.
	ErrUnknownOutcome = fault.Errorf(fault.Transient, "the commit may or may not have landed")
)

// damaged is the error for a metadata file, manifest list or manifest that is not as it was written.
func damaged(path string, cause error) error {
	return fault.WithRemedy(fault.Errorf(fault.Corrupt, "%s is damaged: %w", path, cause),
		"Restore it from a backup, or go back to a version of the table that does not need it")
}

// classify marks an error of storage or the catalog as transient where a retry helps.
func classify(err error) error {
	// Readers compare io.EOF by identity.
	if err == nil || err == io.EOF || !isTransient(err) { //nolint:errorlint // See above.
		return err
	}
	return fault.Errorf(fault.Transient, "%w", err)
}

// pauses come before the attempts of persist.
var pauses = []time.Duration{0, 200 * time.Millisecond, time.Second, 3 * time.Second}

// persist repeats a call for a few seconds while again accepts its error.
func persist(ctx context.Context, again func(error) bool, call func() error) (err error) {
	for _, pause := range pauses {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
		if err = call(); err == nil || !again(err) {
			break
		}
	}
	return err
}

var transientErrors = []error{
	context.DeadlineExceeded, io.EOF, io.ErrUnexpectedEOF, driver.ErrBadConn,
	syscall.ENOSPC, syscall.EDQUOT, syscall.EMFILE, syscall.ENFILE, syscall.ESTALE,
	rest.ErrServiceUnavailable, rest.ErrServerError, rest.ErrAuthorizationExpired, rest.ErrCommitStateUnknown,
}

// transientSQLStates are PostgreSQL's classes for lost connections, rolled-back
// transactions, lack of resources and shutdowns.
var transientSQLStates = []string{"08", "40", "53", "57"}

func isTransient(err error) bool {
	if slices.ContainsFunc(transientErrors, func(target error) bool { return errors.Is(err, target) }) {
		return true
	}
	// net/http does not export its error for a connection that the server closed just as a request took it.
	if _, ok := errors.AsType[*net.OpError](err); ok || strings.Contains(err.Error(), "http: server closed idle connection") {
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
	var reply interface{ HTTPStatusCode() int }
	if errors.As(err, &reply) && reply.HTTPStatusCode() >= http.StatusTooManyRequests && reply.HTTPStatusCode() != http.StatusNotImplemented {
		return true
	}
	if retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err) == aws.TrueTernary {
		return true
	}
	code := gcerrors.Code(err)
	return code == gcerrors.ResourceExhausted || code == gcerrors.Internal
}
