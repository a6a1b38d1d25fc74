package transport

import (
	"context"
	"sync/atomic"
)

// Traffic counts HTTP requests, repeated ones too, and the bytes of their bodies.
type Traffic struct {
	Requests      int64 `json:"requests"`
	BytesReceived int64 `json:"bytes_received"`
	BytesSent     int64 `json:"bytes_sent"`
}

// Meter counts the requests that are made under a context.
type Meter struct {
	requests, received, sent atomic.Int64
	outer                    *Meter
}

type meterKey struct{}

// Metered returns a context whose guarded requests count on a new meter, as well as on those of ctx.
func Metered(ctx context.Context) (context.Context, *Meter) {
	meter := &Meter{outer: meterOf(ctx)}
	return context.WithValue(ctx, meterKey{}, meter), meter
}

func meterOf(ctx context.Context) *Meter {
	meter, _ := ctx.Value(meterKey{}).(*Meter)
	return meter
}

func (m *Meter) add(more Traffic) {
	for ; m != nil; m = m.outer {
		m.requests.Add(more.Requests)
		m.received.Add(more.BytesReceived)
		m.sent.Add(more.BytesSent)
	}
}

// Traffic returns the counts so far.
func (m *Meter) Traffic() Traffic {
	return Traffic{m.requests.Load(), m.received.Load(), m.sent.Load()}
}
