package admin

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"slices"
)

// A feed holds at most feedLength chunks of output that its client has not taken yet.
const (
	feedLength = 64
	chunkSize  = 64 << 10
)

// Feed carries one job's events to one client.
type Feed struct {
	events chan Event
	ended  chan Job
	left   chan struct{}
}

// NewFeed returns an empty feed.
func NewFeed() *Feed {
	return &Feed{make(chan Event, feedLength), make(chan Job, 1), make(chan struct{})}
}

// Offer sends an event, unless the client is behind: a slow client never slows a job by its logs.
func (f *Feed) Offer(event Event) {
	select {
	case f.events <- event:
	default:
	}
}

// End sends the job's final record. Call it once.
func (f *Feed) End(record Job) { f.ended <- record }

// Left reports whether the client has gone.
func (f *Feed) Left() bool {
	select {
	case <-f.left:
		return true
	default:
		return false
	}
}

func (f *Feed) leave() { close(f.left) }

// Write sends output, waiting for the client until ctx ends.
func (f *Feed) Write(ctx context.Context, output []byte) (sent int, err error) {
	for chunk := range slices.Chunk(output, chunkSize) {
		select {
		case f.events <- Event{Output: int64(len(chunk)), data: bytes.Clone(chunk)}:
			sent += len(chunk)
		case <-f.left:
			return sent, context.Canceled
		case <-ctx.Done():
			return sent, ctx.Err()
		}
	}
	return sent, nil
}

// each passes on every event, and then returns the final record.
func (f *Feed) each(ctx context.Context, send func(Event) error) (Job, error) {
	for {
		select {
		case event := <-f.events:
			if err := send(event); err != nil {
				return Job{}, err
			}
		case record := <-f.ended:
			for len(f.events) > 0 {
				if err := send(<-f.events); err != nil {
					return Job{}, err
				}
			}
			return record, nil
		case <-ctx.Done():
			return Job{}, ctx.Err()
		}
	}
}

// streamEvents stops when the client has gone, and then has nobody to tell.
func streamEvents(ctx context.Context, w http.ResponseWriter, first Job, feed *Feed) {
	w.Header().Set("Content-Type", "application/x-ndjson")
	send := func(event Event) error {
		if err := json.NewEncoder(w).Encode(event); err != nil {
			return err
		}
		if _, err := w.Write(event.data); err != nil {
			return err
		}
		return http.NewResponseController(w).Flush()
	}
	if send(Event{Job: &first}) != nil || !first.Finished.IsZero() {
		return
	}
	if last, err := feed.each(ctx, send); err == nil {
		_ = send(Event{Job: &last})
	}
}

// streamOutput sends the job's output alone.
func streamOutput(ctx context.Context, w io.Writer, feed *Feed) error {
	started := false
	last, err := feed.each(ctx, func(event Event) error {
		if event.Output == 0 {
			return nil
		}
		started = true
		_, err := w.Write(event.data)
		return err
	})
	if err == nil {
		err = last.Err()
	}
	if err != nil && started {
		panic(http.ErrAbortHandler) // a broken connection is the only way left to say that the output is cut short
	}
	return err
}
