package daemon

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/notify"
)

const (
	// A receiver that stays away loses the events beyond maxPending, oldest first, and those older than maxEventAge.
	maxPending  = 10_000
	maxEventAge = 7 * 24 * time.Hour
	// maxEventBackoff is the longest that a receiver which is back goes without its events.
	maxEventBackoff = time.Minute
	// lastDelivery is how long a stop waits for the events that are on their way.
	lastDelivery = 2 * time.Second
)

// outbox has the events that one receiver has not yet taken. Daemon.mu guards it.
type outbox struct {
	receiver string
	// pending are by id, and ids sort by time. Failures counts the tries at each since the start.
	pending  *facts[notify.Event]
	failures map[string]int
	wake     chan struct{}
}

func loadOutbox(s *store, receiver string) (*outbox, error) {
	pending, err := loadFacts[notify.Event](s, "events for "+receiver)
	return &outbox{receiver, pending, map[string]int{}, make(chan struct{}, 1)}, err
}

func (o *outbox) remove(id string) error {
	delete(o.failures, id)
	return o.pending.remove(id)
}

func (o *outbox) nudge() {
	select {
	case o.wake <- struct{}{}:
	default:
	}
}

// next returns the oldest of the events that have failed least, so that one which is always refused holds up no other.
func (o *outbox) next() (event notify.Event, ok bool) {
	if len(o.pending.values) == 0 {
		return event, false
	}
	// An erase in another process may have taken details out of it.
	return o.pending.stored(slices.MinFunc(slices.Collect(maps.Keys(o.pending.values)), func(a, b string) int {
		return cmp.Or(cmp.Compare(o.failures[a], o.failures[b]), cmp.Compare(a, b))
	})), true
}

// emit stores an event for each receiver. The caller holds d.mu.
func (d *daemon) emit(event notify.Event) {
	event.ID, event.Time = uuid.Must(uuid.NewV7()).String(), time.Now().UTC()
	event.Text = cmp.Or(event.Table, "all tables") + ": " + event.Text
	for _, o := range d.state.outboxes {
		if settings := d.current.Notify; settings.Sender(o.receiver) == nil || !settings.Wants(event.Kind) {
			continue
		}
		if len(o.pending.values) >= maxPending {
			d.giveUp(o, o.pending.values[slices.Min(slices.Collect(maps.Keys(o.pending.values)))])
		}
		d.remember(o.pending.set(event.ID, event))
		o.nudge()
	}
}

func (d *daemon) giveUp(o *outbox, event notify.Event) {
	d.Log.Error("gave up an event", "receiver", o.receiver, "event", event.Kind, "text", event.Text)
	d.remember(o.remove(event.ID))
}

// startDelivery sends each receiver its events, apart from the jobs and from the other receiver.
func (d *daemon) startDelivery() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	stopping := make(chan struct{})
	var senders sync.WaitGroup
	for _, o := range d.state.outboxes {
		senders.Go(func() { d.deliver(ctx, o, stopping) })
	}
	return func() {
		close(stopping)
		defer time.AfterFunc(lastDelivery, cancel).Stop()
		senders.Wait()
		cancel()
	}
}

func (d *daemon) deliver(ctx context.Context, o *outbox, stopping <-chan struct{}) {
	var backoff time.Duration
	for {
		// Whatever was emitted before the stop gets a try.
		last := isClosed(stopping)
		d.mu.Lock()
		c := d.current.Config
		event, found := o.next()
		d.mu.Unlock()
		var again <-chan time.Time
		if found {
			if d.send(ctx, o, c.Notify.Sender(o.receiver), event) {
				backoff = 0
				continue
			}
			backoff = min(max(2*backoff, time.Duration(c.Retry.Backoff)), maxEventBackoff)
			again = time.After(backoff)
		}
		if last {
			return
		}
		select {
		case <-o.wake:
		case <-again:
		case <-stopping:
		}
	}
}

// send tries an event once, and reports whether that is the end of it. The sender is nil if the config no longer has the receiver.
func (d *daemon) send(ctx context.Context, o *outbox, sender notify.Sender, event notify.Event) bool {
	var err error
	if sender != nil {
		body, _ := json.Marshal(event) // It has been stored as JSON.
		err = sender(ctx, append(body, '\n'))
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	_, isPending := o.pending.values[event.ID]
	switch {
	case sender != nil && err == nil:
		d.metrics.delivered.WithLabelValues(o.receiver).Inc()
		d.remember(o.remove(event.ID))
	case !isPending:
	case sender == nil || time.Since(event.Time) > maxEventAge:
		d.giveUp(o, event)
	case ctx.Err() != nil:
		d.Log.Info("an event waits for the next start", "receiver", o.receiver, "event", event.Kind, "table", event.Table)
		return false
	default:
		o.failures[event.ID]++
		d.Log.Warn("cannot deliver an event; will try again", "receiver", o.receiver, "event", event.Kind, "table", event.Table, "error", err)
		return false
	}
	return true
}
