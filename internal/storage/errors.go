package storage

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"slices"
	"syscall"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/storage/bucket"
	"github.com/geoberg/geoberg/internal/transport"
)

// IsFull reports whether a write failed for lack of space.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || hasStatus(err, http.StatusInsufficientStorage)
}

// IsForbidden reports whether storage does not allow a call, as a table bucket does not allow listings or files of other kinds.
func IsForbidden(err error) bool {
	return errors.Is(err, fs.ErrPermission) || hasStatus(err, http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusNotImplemented)
}

func hasStatus(err error, codes ...int) bool {
	var reply interface{ HTTPStatusCode() int }
	return errors.As(err, &reply) && slices.Contains(codes, reply.HTTPStatusCode())
}

// classify marks an error as transient where a retry helps.
func classify(err error) error {
	// Readers compare io.EOF by identity.
	if err == nil || err == io.EOF || !IsTransient(err) { //nolint:errorlint // See above.
		return err
	}
	return fault.Errorf(fault.Transient, "%w", err)
}

var transientErrors = []error{
	context.DeadlineExceeded, io.EOF, io.ErrUnexpectedEOF,
	syscall.ENOSPC, syscall.EDQUOT, syscall.EMFILE, syscall.ENFILE, syscall.ESTALE,
}

// IsTransient reports whether a retry may help after an error of a disk, a network, a cloud service or a REST catalog.
func IsTransient(err error) bool {
	if slices.ContainsFunc(transientErrors, func(target error) bool { return errors.Is(err, target) }) {
		return true
	}
	if _, ok := errors.AsType[*net.OpError](err); ok || transport.IsTransient(err) {
		return true
	}
	if failure, ok := errors.AsType[*bucket.Error](err); ok && failure.Meaning == bucket.Passing {
		return true
	}
	var reply interface{ HTTPStatusCode() int }
	if errors.As(err, &reply) && (transport.IsBusy(reply.HTTPStatusCode()) || IsFull(err)) {
		return true
	}
	return retry.IsErrorThrottles(retry.DefaultThrottles).IsErrorThrottle(err) == aws.TrueTernary
}
