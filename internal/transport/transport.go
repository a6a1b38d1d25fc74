// Package transport is the HTTP under every client of an object store or a catalog.
// It gives up on a silent server, tells a busy one from a refusal, and counts a job's requests.
package transport

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"time"
)

// TimeoutProperty is the catalog property that says how long a server may stay silent.
const TimeoutProperty = "client.timeout"

// DefaultTimeout applies without TimeoutProperty.
const DefaultTimeout = 30 * time.Second

// Duration reads a property that holds seconds, or a duration with its unit.
func Duration(props map[string]string, key string, unset time.Duration) (time.Duration, error) {
	text, set := props[key]
	if !set {
		return unset, nil
	}
	if _, err := strconv.ParseFloat(text, 64); err == nil {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if err != nil || duration <= 0 {
		return 0, fmt.Errorf("%s is %q; give a time above zero, such as 30s", key, props[key])
	}
	return duration, nil
}

// Pool returns net/http's default transport, with enough idle connections for a job's parallel requests.
func Pool() *http.Transport {
	pool := http.DefaultTransport.(*http.Transport).Clone()
	pool.MaxIdleConns, pool.MaxIdleConnsPerHost = 256, 256
	return pool
}

// Guard makes a request fail with a context.DeadlineExceeded once no byte has moved for the timeout,
// however long it has taken in all. It turns a reply that asks for another try into a *Busy.
func Guard(next http.RoundTripper, timeout time.Duration) http.RoundTripper {
	return guard{next, timeout}
}

type guard struct {
	next    http.RoundTripper
	timeout time.Duration
}

type silence struct{ timeout time.Duration }

func (s silence) Error() string { return fmt.Sprintf("the server was silent for %v", s.timeout) }

func (silence) Unwrap() error { return context.DeadlineExceeded }

// exchange is one request and its reply.
type exchange struct {
	ctx     context.Context
	cancel  context.CancelCauseFunc
	timer   *time.Timer
	timeout time.Duration
	meter   *Meter
}

func (g guard) RoundTrip(req *http.Request) (*http.Response, error) {
	x := &exchange{timeout: g.timeout, meter: meterOf(req.Context())}
	x.ctx, x.cancel = context.WithCancelCause(req.Context())
	x.timer = time.AfterFunc(g.timeout, func() { x.cancel(silence{g.timeout}) })
	x.meter.add(Traffic{Requests: 1})

	req = req.WithContext(x.ctx)
	if req.Body != nil && req.Body != http.NoBody {
		req.Body = sentBody{req.Body, x}
		if again := req.GetBody; again != nil {
			req.GetBody = func() (io.ReadCloser, error) {
				body, err := again()
				return sentBody{body, x}, err
			}
		}
	}
	reply, err := g.next.RoundTrip(req)
	x.timer.Stop()
	if err != nil {
		defer x.cancel(nil)
		return nil, x.explain(err)
	}
	reply.Body = replyBody{reply.Body, x}
	if IsBusy(reply.StatusCode) {
		defer reply.Body.Close()
		return nil, newBusy(reply)
	}
	return reply, nil
}

// explain tells a timeout from the cancellation that carried it out, and marks the errors of a connection.
func (x *exchange) explain(err error) error {
	if quiet, ok := context.Cause(x.ctx).(silence); ok { //nolint:errorlint // Only the timer gives this cause.
		return quiet
	}
	if x.ctx.Err() != nil || isUntrusted(err) {
		return err
	}
	return broken{err}
}

type sentBody struct {
	io.ReadCloser
	*exchange
}

func (b sentBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	b.meter.add(Traffic{BytesSent: int64(n)})
	if b.timer.Stop() {
		b.timer.Reset(b.timeout)
	}
	return n, err
}

// replyBody runs the timer only inside Read, as a slow reader is no fault of the server.
type replyBody struct {
	io.ReadCloser
	*exchange
}

func (b replyBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.timeout)
	n, err := b.ReadCloser.Read(p)
	b.timer.Stop()
	b.meter.add(Traffic{BytesReceived: int64(n)})
	if err != nil && err != io.EOF { //nolint:errorlint // Readers compare io.EOF by identity.
		err = b.explain(err)
	}
	return n, err
}

func (b replyBody) Close() error {
	defer b.cancel(nil)
	return b.ReadCloser.Close()
}
