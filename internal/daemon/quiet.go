package daemon

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/notify"
	"github.com/geoberg/geoberg/internal/runner"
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

// withAwaitedTables adds to a status the tables that expect drops and do not exist, so that a feed that never started shows too.
func (d *daemon) withAwaitedTables(asked string, result any, err error) (any, error) {
	awaited := func(table string) job.TableStatus {
		schedule := d.current.Table(table).Schedules()[job.Ingest]
		return job.TableStatus{Name: table, Awaited: true, Runs: []job.RunStatus{{Kind: job.Ingest, Schedule: string(schedule)}}}
	}
	if _, expected := d.state.arrivals.values[asked]; expected && result == nil && runner.IsNoTable(err) {
		return &job.StatusResult{Tables: []job.TableStatus{awaited(asked)}}, nil
	}
	if all, ok := result.(*job.StatusResult); ok && asked == "" {
		for _, table := range slices.Sorted(maps.Keys(d.state.arrivals.values)) {
			if !slices.ContainsFunc(all.Tables, func(s job.TableStatus) bool { return s.Name == table }) {
				all.Tables = append(all.Tables, awaited(table))
			}
		}
	}
	return result, err
}

func (a arrivals) status(every job.Duration) *job.FeedStatus {
	return &job.FeedStatus{ExpectedEvery: every, LastDrop: a.LastDrop, Quiet: a.Quiet}
}
