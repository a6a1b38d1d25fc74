package daemon

import (
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

func TestTheFirstSignalDrainsAndTheSecondCancels(t *testing.T) {
	f := started(t, "")
	finishes := f.submit(job.Compact, "gis.a")
	compaction := f.expect(job.Compact, "gis.a")
	hangs := f.submit(job.Ingest, "gis.a")
	ingest := f.expect(job.Ingest, "gis.a")
	waits := f.submit(job.Expire, "gis.a")

	f.signals <- syscall.SIGTERM
	require.Equal(t, admin.Cancelled, f.ended(waits).State)
	_, err := f.Submit(t.Context(), jobs.Request{Kind: job.Audit, Table: "gis.b"}, "", nil)
	require.ErrorContains(t, err, "stopping")
	compaction.end(nil, nil)
	require.Equal(t, admin.Done, f.ended(finishes).State)
	require.NoError(t, ingest.ctx.Err())

	f.signals <- syscall.SIGTERM
	f.awaitStop()
	require.NoFileExists(t, "s")
	f.start()
	require.Equal(t, admin.Cancelled, f.state(hangs))
}

func TestAPatternSchedulesEachTableThatItGoverns(t *testing.T) {
	f := started(t, "tables: [{name: '*.*', audit: {schedule: '@every 1s'}}, {name: gis.b}]")
	f.expect(job.Audit, "gis.a").end(nil, nil)
	f.expect(job.Audit, "raw.c").end(nil, nil)
	f.expect(job.Audit, "gis.a")
}

func TestRunsMissedDuringDowntimeHappenOnce(t *testing.T) {
	f := newFixture(t, "tables: [{name: gis.a, compact: {schedule: '@every 1h'}, audit: {schedule: '@every 1w'}}]")
	s, err := openState(absolute(t, "w/.geoberg"))
	require.NoError(t, err)
	for _, kind := range []job.Kind{job.Compact, job.Audit} {
		require.NoError(t, s.fired.set(tableJob{"gis.a", kind}.key(), time.Now().Add(-48*time.Hour)))
	}
	require.NoError(t, s.save(admin.Job{ID: 90, Request: jobs.Request{Kind: job.Expire}, State: admin.Running}, 10))
	require.NoError(t, s.close())

	f.start()
	f.expect(job.Compact, "gis.a")
	require.Contains(t, f.ended(90).Error, "the daemon died")
	f.stop()

	f.start()
	f.expect(job.Compact, "gis.a").end(nil, nil) // the stop cancelled it, so it was still owed
	require.Equal(t, admin.ByCatchUp, f.ended(2).Trigger)
	f.stop()

	f.start()
	f.submit(job.Expire, "gis.a")
	f.expect(job.Expire, "gis.a")
	require.Empty(t, f.calls)
}

func TestDropsAreNoticedAndWaitOutAPause(t *testing.T) {
	f := started(t, "tables: [{name: gis.a, ingest: {drop: drops, schedule: '@every 1h'}}]")
	f.expect(job.Ingest, "gis.a").end(&job.IngestResult{}, nil)
	f.eventually(func() bool { jobs, err := f.Jobs(t.Context(), "", 10); return err == nil && len(jobs) == 0 })

	for i := range 50 {
		require.NoError(t, os.WriteFile("drops/"+strconv.Itoa(i), nil, 0o600))
	}
	ingest := f.expect(job.Ingest, "gis.a")
	require.Contains(t, f.metrics(), `geoberg_drop_backlog_files{table="gis.a"} 50`)
	ingest.end(&job.IngestResult{Rows: 40, Loaded: 40, Waiting: 10}, nil)
	ingest = f.expect(job.Ingest, "gis.a")

	_, err := f.SetPaused(t.Context(), "gis.a", true)
	require.NoError(t, err)
	ingest.end(&job.IngestResult{Rows: 10, Loaded: 10}, nil)
	require.NoError(t, os.WriteFile("drops/late", nil, 0o600))
	require.Never(t, func() bool { return len(f.calls) > 0 }, 3*gatherDelay, 10*time.Millisecond)
	_, err = f.SetPaused(t.Context(), "gis.a", false)
	require.NoError(t, err)
	f.expect(job.Ingest, "gis.a")
	require.Contains(t, f.metrics(), `geoberg_ingested_rows_total{table="gis.a"} 50`)
}

func TestAReloadKeepsRunningJobsAndRefusesABadConfig(t *testing.T) {
	f := started(t, "tables: [{name: gis.a, audit: {schedule: '@every 1s'}}]")
	f.configure("tabels: []")
	f.signals <- syscall.SIGHUP
	f.eventually(func() bool { return strings.Contains(f.metrics(), "geoberg_config_ok 0") })
	audit := f.expect(job.Audit, "gis.a")

	f.configure("tables: [{name: gis.b, ingest: {drop: new}}]")
	f.signals <- syscall.SIGHUP
	f.expect(job.Ingest, "gis.b")
	require.NoError(t, audit.ctx.Err())
	require.Contains(t, f.metrics(), "geoberg_config_ok 1")
}

func TestSystemdHearsOfEachStage(t *testing.T) {
	f := newFixture(t, "")
	manager, err := net.ListenPacket("unixgram", "notify")
	require.NoError(t, err)
	defer manager.Close()
	require.NoError(t, manager.SetReadDeadline(time.Now().Add(patience)))
	t.Setenv("NOTIFY_SOCKET", "notify")
	t.Setenv("WATCHDOG_USEC", "600000")
	await := func(prefix string) {
		for message := make([]byte, 256); !strings.HasPrefix(string(message), prefix); {
			_, _, err := manager.ReadFrom(message)
			require.NoError(t, err, prefix)
		}
	}
	f.start()
	await("READY=1")
	await("WATCHDOG=1")
	f.signals <- syscall.SIGHUP
	await("RELOADING=1\nMONOTONIC_USEC=")
	await("READY=1")
	f.signals <- syscall.SIGTERM
	await("STOPPING=1")
	f.awaitStop()
}
