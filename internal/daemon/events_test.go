package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/notify"
)

// receiver is a webhook that takes the events which accepts lets through.
type receiver struct {
	events   chan notify.Event
	settings string
}

func newReceiver(t *testing.T, accepts func(notify.Event) bool) receiver {
	events := make(chan notify.Event, 100)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var event notify.Event
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&event))
		assert.Equal(t, "Bearer s3cret", r.Header.Get("Authorization"))
		if accepts != nil && !accepts(event) {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		events <- event
	}))
	t.Cleanup(server.Close)
	return receiver{events, fmt.Sprintf("notify:\n  webhook: {url: '%s/s3cret', headers: {Authorization: Bearer s3cret}}\n", server.URL)}
}

func (r receiver) expect(t *testing.T, kind notify.Kind, table string) notify.Event {
	t.Helper()
	event := receive(t, r.events)
	require.Equal(t, []any{kind, table}, []any{event.Kind, event.Table})
	return event
}

func (f *fixture) play(kind job.Kind, table string, result any, err error) {
	f.t.Helper()
	id := f.submit(kind, table)
	f.expect(kind, table).end(result, err)
	f.ended(id)
}

func (f *fixture) awaitMetric(line string) {
	f.t.Helper()
	f.eventually(func() bool { return strings.Contains(f.metrics(), line+"\n") })
}

func TestEachTroubleIsOneEventForEachReceiver(t *testing.T) {
	hook := newReceiver(t, nil)
	f := started(t, hook.settings+"  command: [sh, -c, 'cat >> events']\n")
	refused := job.SourceResult{Source: "$(a).json", Status: job.Refused, Reason: "it is empty"}
	f.play(job.Ingest, "gis.a", &job.IngestResult{Loaded: 1}, nil)
	f.play(job.Ingest, "gis.a", &job.IngestResult{Refused: 1, Quarantined: 2, Sources: []job.SourceResult{refused, {Source: "b", Quarantined: 2}}}, nil)
	require.Equal(t, []job.SourceResult{refused}, hook.expect(t, notify.DropRefused, "gis.a").Sources)
	require.EqualValues(t, 2, hook.expect(t, notify.FeaturesQuarantined, "gis.a").Count)

	f.play(job.Ingest, "gis.a", nil, errors.New("no such column"))
	failed := hook.expect(t, notify.JobFailed, "gis.a")
	require.Equal(t, []any{"no such column", "gis.a: ingest failed; see `geoberg jobs show 3`"}, []any{failed.Error, failed.Text})

	for range 2 {
		f.play(job.Audit, "gis.a", &job.AuditResult{Findings: 1, Unrepaired: 1, DamagedFiles: 1}, nil)
	}
	for _, kind := range []notify.Kind{notify.AuditFindings, notify.TableHalted, notify.AuditFindings} {
		hook.expect(t, kind, "gis.a")
	}
	f.awaitMetric(`geoberg_events_delivered_total{receiver="command"} 6`)
	lines, err := os.ReadFile("events")
	require.NoError(t, err)
	require.Equal(t, 6, strings.Count(string(lines), "\n"))
	require.Contains(t, string(lines), failed.ID)
	require.Empty(t, hook.events)
}

func TestEventsWaitOutADeadReceiverAndARestart(t *testing.T) {
	var alive atomic.Bool
	hook := newReceiver(t, func(event notify.Event) bool { return alive.Load() && event.Table != "gis.never" })
	f := started(t, hook.settings+"  command: [sleep, '60']\n  events: [drop_refused, job_failed]\n")
	for _, table := range []string{"gis.never", "gis.a"} {
		f.play(job.Ingest, table, &job.IngestResult{Refused: 1, Quarantined: 1}, nil)
	}
	f.awaitMetric(`geoberg_events_pending{receiver="webhook"} 2`)
	f.stop()
	stored, err := os.ReadFile("w/.geoberg/history.db")
	require.NoError(t, err)
	require.NotContains(t, string(stored), "s3cret")

	s, err := openState(absolute(t, "w/.geoberg"))
	require.NoError(t, err)
	require.NoError(t, s.save(admin.Job{ID: 90, Request: jobs.Request{Kind: job.Expire, Table: "gis.b"}, State: admin.Running}, 10))
	require.NoError(t, s.close())
	alive.Store(true)
	f.configure(hook.settings)
	f.start()
	hook.expect(t, notify.DropRefused, "gis.a")
	require.Contains(t, hook.expect(t, notify.JobFailed, "gis.b").Error, "the daemon died")
	f.awaitMetric(`geoberg_events_pending{receiver="webhook"} 1`)
	f.awaitMetric(`geoberg_events_pending{receiver="command"} 0`)
}

func TestAnEraseReachesTheEventsThatWait(t *testing.T) {
	var erased, alive atomic.Bool
	// A try that began before the erase may arrive after it.
	hook := newReceiver(t, func(notify.Event) bool { return alive.Swap(erased.Load()) })
	f := started(t, hook.settings)
	f.play(job.Ingest, "gis.a", &job.IngestResult{Refused: 1, Sources: []job.SourceResult{{Status: job.Refused, Reason: "Ada Lovelace"}}}, nil)
	require.NoError(t, ForgetDetails(absolute(t, "w/.geoberg"), "gis.a"))
	erased.Store(true)
	require.Empty(t, hook.expect(t, notify.DropRefused, "gis.a").Sources)
}

func TestAFeedThatGoesQuietOrKeepsFailingIsReportedOnce(t *testing.T) {
	hook := newReceiver(t, nil)
	f := started(t, hook.settings+"tables: [{name: gis.a, expect_drops_every: 1ms, ingest: {drop: drops, schedule: '@every 1h'}}]")
	f.expect(job.Ingest, "gis.a").end(&job.IngestResult{Loaded: 1}, nil)
	poll := func(result any, err error) {
		f.eventually(func() bool { return strings.Contains(f.metrics(), `geoberg_jobs{lane="ingest",state="running"} 0`) })
		time.Sleep(2 * time.Millisecond)
		f.signals <- syscall.SIGHUP
		f.expect(job.Ingest, "gis.a").end(result, err)
	}
	status := func() job.TableStatus {
		wait := f.attach(t.Context(), jobs.Request{Kind: job.Status, Table: "gis.a"}, quietEnv())
		f.expect(job.Status, "gis.a").end(&job.StatusResult{Tables: []job.TableStatus{{Name: "gis.a"}}}, nil)
		record, err := wait()
		require.NoError(t, err)
		return resultOf[job.StatusResult](lastRun{Result: record.Result}).Tables[0]
	}
	poll(&job.IngestResult{}, nil)
	require.False(t, hook.expect(t, notify.FeedQuiet, "gis.a").Feed.LastDrop.IsZero())
	f.awaitMetric(`geoberg_events_pending{receiver="webhook"} 0`)
	f.stop()
	f.start()
	f.expect(job.Ingest, "gis.a").end(&job.IngestResult{}, nil)
	require.Contains(t, status().Advice[0], "No drop has come for over 1ms")

	poll(&job.IngestResult{Loaded: 1}, nil)
	f.awaitMetric(`geoberg_feed_quiet{table="gis.a"} 0`)
	require.Empty(t, status().Advice)
	for range 3 {
		poll(nil, errors.New("no such folder"))
	}
	poll(&job.IngestResult{}, nil)
	poll(nil, errors.New("no such folder"))
	for _, kind := range []notify.Kind{notify.JobFailed, notify.FeedQuiet, notify.JobFailed} {
		hook.expect(t, kind, "gis.a")
	}
}

func TestADrainingDaemonIsAliveButNotReady(t *testing.T) {
	f := started(t, "")
	probe := func(path string) int { code, _ := f.http(http.MethodGet, path, ""); return code }
	f.eventually(func() bool { return probe("/readyz") == http.StatusOK })
	f.submit(job.Compact, "gis.a")
	f.expect(job.Compact, "gis.a")
	f.signals <- syscall.SIGTERM
	f.eventually(func() bool { return probe("/readyz") == http.StatusServiceUnavailable })
	require.Equal(t, http.StatusOK, probe("/healthz"))
}

func TestStatusTellsOfARefusedFileUntilTheNextLoad(t *testing.T) {
	f := started(t, "")
	adviceAfter := func(result job.IngestResult) []string {
		f.play(job.Ingest, "gis.a", &result, nil)
		wait := f.attach(t.Context(), jobs.Request{Kind: job.Status, Table: "gis.a"}, quietEnv())
		f.expect(job.Status, "gis.a").end(&job.StatusResult{Tables: []job.TableStatus{{Name: "gis.a"}}}, nil)
		record, err := wait()
		require.NoError(t, err)
		return resultOf[job.StatusResult](lastRun{Result: record.Result}).Tables[0].Advice
	}
	require.Contains(t, adviceAfter(job.IngestResult{Refused: 1})[0], "The last ingest refused 1 file.")
	require.Empty(t, adviceAfter(job.IngestResult{Loaded: 1}))
}
