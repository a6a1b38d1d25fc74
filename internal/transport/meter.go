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
type Meter struct{ requests, received, sent atomic.Int64 }

type meterKey struct{}

// Metered returns a context whose guarded requests count on a new meter.
func Metered(ctx context.Context) (context.Context, *Meter) {
	meter := &Meter{}
	return context.WithValue(ctx, meterKey{}, meter), meter
}

func meterOf(ctx context.Context) *Meter {
	if meter, ok := ctx.Value(meterKey{}).(*Meter); ok {
		return meter
	}
	return &Meter{}
}

// Traffic returns the counts so far.
func (m *Meter) Traffic() Traffic {
	return Traffic{m.requests.Load(), m.received.Load(), m.sent.Load()}
}
