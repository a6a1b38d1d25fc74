package daemon

import (
	"cmp"
	"fmt"
	"time"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/notify"
)

// arrivals is what is known of the drops of a table that expects them.
type arrivals struct {
	// Watched is when the config first said to expect them.
	Watched  time.Time `json:"watched"`
	LastDrop time.Time `json:"last_drop,omitzero"`
	Quiet    bool      `json:"quiet,omitempty"`
}

// watchFeeds keeps arrivals for just the tables that expect drops. The caller holds d.mu, as for everything in this file.
func (d *daemon) watchFeeds() {
	known := d.state.arrivals
	for table := range known.values {
		if d.current.Table(table).ExpectDropsEvery == 0 {
			d.remember(known.remove(table))
		}
	}
	for _, entry := range d.current.Tables {
		if _, ok := known.values[entry.Name]; !ok && entry.ExpectDropsEvery != 0 {
			d.remember(known.set(entry.Name, arrivals{Watched: time.Now().UTC()}))
		}
	}
}

// noteArrivals judges a feed only by a poll that found nothing. Drops that wait out a pause, an outage or a restart raise no false alarm.
func (d *daemon) noteArrivals(t *task, result *job.IngestResult) {
	table := t.Request.Table
	feed, expected := d.state.arrivals.values[table]
	every := d.current.Table(table).ExpectDropsEvery
	switch {
	case !expected:
		return
	case result.Loaded+result.Duplicates+result.Refused > 0 && !jobs.OptionsOf[job.IngestOptions](t.Request).FromQuarantine:
		feed.LastDrop, feed.Quiet = time.Now().UTC(), false
	case feed.Quiet || !t.automatic() || result.Waiting > result.Postponed || t.Started.Sub(cmp.Or(feed.LastDrop, feed.Watched)) <= time.Duration(every):
		return
	default:
		feed.Quiet = true
		d.Log.Warn("the feed is quiet", "table", table, "expected_every", every.String())
		d.emit(notify.Event{
			Kind: notify.FeedQuiet, Table: table, Feed: feed.status(every), Text: fmt.Sprintf("no drop has come for over %s; check its producer", every),
		})
	}
	d.remember(d.state.arrivals.set(table, feed))
}

func (a arrivals) status(every job.Duration) *job.FeedStatus {
	return &job.FeedStatus{ExpectedEvery: every, LastDrop: a.LastDrop, Quiet: a.Quiet}
}
