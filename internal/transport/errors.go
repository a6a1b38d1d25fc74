package transport

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"
)

// Busy is a reply of 408, 429 or a passing server error, whatever its body.
type Busy struct {
	Status int
	// RetryAfter is how long the server asked to be left alone, or 0.
	RetryAfter time.Duration
	detail     string
}

// IsBusy reports whether a status asks for another try.
func IsBusy(status int) bool {
	switch status {
	case http.StatusRequestTimeout, http.StatusTooManyRequests:
		return true
	case http.StatusNotImplemented, http.StatusHTTPVersionNotSupported, http.StatusInsufficientStorage:
		return false
	}
	return status >= http.StatusInternalServerError
}

func newBusy(reply *http.Response) *Busy {
	body, _ := io.ReadAll(io.LimitReader(reply.Body, 300))
	busy := &Busy{Status: reply.StatusCode, detail: strings.Join(strings.Fields(string(body)), " ")}
	after := reply.Header.Get("Retry-After")
	if seconds, err := strconv.ParseUint(after, 10, 32); err == nil {
		busy.RetryAfter = time.Duration(seconds) * time.Second
	} else if date, err := http.ParseTime(after); err == nil {
		busy.RetryAfter = max(time.Until(date), 0)
	}
	return busy
}

func (b *Busy) Error() string {
	return fmt.Sprintf("the server replied %d %s: %q", b.Status, http.StatusText(b.Status), b.detail)
}

// HTTPStatusCode is what the errors of the AWS SDK call their status.
func (b *Busy) HTTPStatusCode() int { return b.Status }

// broken is the error of a connection. net/http exports few of those.
type broken struct{ error }

func (b broken) Unwrap() error { return b.error }

// isUntrusted reports whether a connection failed in a way that needs a person: by its certificate, or as it is not TLS.
func isUntrusted(err error) bool {
	_, certificate := errors.AsType[*tls.CertificateVerificationError](err)
	_, plain := errors.AsType[tls.RecordHeaderError](err)
	return certificate || plain
}

// IsTransient reports whether a guarded request met a busy or silent server, or lost its connection.
func IsTransient(err error) bool {
	_, busy := errors.AsType[*Busy](err)
	_, silent := errors.AsType[silence](err)
	_, lost := errors.AsType[broken](err)
	return busy || silent || lost
}

// IsSilence reports whether a guarded request ran into its timeout.
func IsSilence(err error) bool {
	_, silent := errors.AsType[silence](err)
	return silent
}

// RetryAfter returns how long the server behind an error asked to be left alone, or 0.
func RetryAfter(err error) time.Duration {
	if busy, ok := errors.AsType[*Busy](err); ok {
		return busy.RetryAfter
	}
	return 0
}
