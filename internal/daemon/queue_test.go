package daemon

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

func TestIngestPassesACompactionWithinOneBudget(t *testing.T) {
	f := started(t, "workers: 2\nmemory: 512MiB")
	f.submit(job.Compact, "gis.a")
	compaction := f.expect(job.Compact, "gis.a")
	expiry := f.submit(job.Expire, "gis.a")
	held := compaction.env.Memory
	for _, next := range []tableJob{{"gis.a", job.Ingest}, {"gis.b", job.Ingest}, {"gis.b", job.Audit}} {
		f.submit(next.Kind, next.Table)
		held += f.expect(next.Kind, next.Table).env.Memory
	}
	require.Less(t, held, int64(512-112)<<20)
	third := f.submit(job.Ingest, "raw.c")
	require.Equal(t, admin.Queued, f.state(third), "both ingest workers are busy")
	require.Equal(t, admin.Queued, f.state(expiry), "the table is being compacted")
	compaction.end(nil, nil)
	f.expect(job.Expire, "gis.a")
}

func TestOnlyPassingFaultsAreRetried(t *testing.T) {
	f := started(t, "")
	outage := fault.Errorf(fault.Transient, "the store is down")
	id := f.submit(job.Compact, "gis.a")
	f.expect(job.Compact, "gis.a").end(nil, outage)
	f.expect(job.Compact, "gis.a").end(&job.CompactResult{FilesRewritten: 7, LayoutScore: 0.25}, nil)
	record := f.ended(id)
	require.Equal(t, []any{admin.Done, 2, ""}, []any{record.State, record.Attempts, record.Error})
	require.Contains(t, f.metrics(), `geoberg_layout_score{table="gis.a"} 0.25`)
	f.expect(job.Status, "gis.a").end(&job.StatusResult{Tables: []job.TableStatus{{Name: "gis.a", LayoutScore: 0.5}}}, nil)
	f.eventually(func() bool { return strings.Contains(f.metrics(), `geoberg_layout_score{table="gis.a"} 0.5`) })

	id = f.submit(job.Compact, "gis.a")
	for range 3 {
		f.expect(job.Compact, "gis.a").end(nil, outage)
	}
	require.Equal(t, admin.FailureOf(outage), f.ended(id).Failure)

	id = f.submit(job.Compact, "gis.a")
	f.expect(job.Compact, "gis.a").end(nil, errors.New("no such column"))
	require.Equal(t, 1, f.ended(id).Attempts)
	require.Contains(t, f.metrics(), `geoberg_job_runs_total{kind="compact",state="failed",table="gis.a"} 2`)
}

func TestARetryNeitherLoadsTwiceNorPassesAPause(t *testing.T) {
	f := started(t, "")
	outage := fault.Errorf(fault.Transient, "the commit's outcome is unknown")
	forced, err := f.Submit(t.Context(), jobs.Request{Kind: job.Ingest, Table: "gis.a", Options: &jobs.IngestOptions{Force: true}}, "", nil)
	require.NoError(t, err)
	f.expect(job.Ingest, "gis.a").end(nil, outage)
	require.Equal(t, admin.Failed, f.ended(forced.ID).State)

	id := f.submit(job.Compact, "gis.a")
	compaction := f.expect(job.Compact, "gis.a")
	_, err = f.SetPaused(t.Context(), "gis.a", true)
	require.NoError(t, err)
	compaction.end(nil, outage)
	require.Equal(t, admin.Cancelled, f.ended(id).State)
	require.Empty(t, f.calls)
}

func TestAPanicFailsTheJobAlone(t *testing.T) {
	f := started(t, "")
	id := f.submit(job.Audit, "gis.a")
	f.expect(job.Audit, "gis.a").answer <- func() (any, error) { panic("index out of range") }
	require.Equal(t, "internal error: index out of range", f.ended(id).Error)
	f.submit(job.Audit, "gis.a")
	f.expect(job.Audit, "gis.a")
}

func TestCorruptionHaltsOneTableUntilItIsResumed(t *testing.T) {
	f := started(t, "")
	f.submit(job.Compact, "gis.a")
	running := f.expect(job.Compact, "gis.a")
	waiting := f.submit(job.Expire, "gis.a")
	running.end(nil, fault.Errorf(fault.Corrupt, "a.parquet is missing"))
	require.Equal(t, admin.Cancelled, f.ended(waiting).State)

	f.stop()
	f.start()
	_, err := f.Submit(t.Context(), jobs.Request{Kind: job.Expire, Table: "gis.a"}, "", nil)
	require.ErrorContains(t, err, "gis.a is halted (a.parquet is missing)")
	require.Contains(t, f.metrics(), `geoberg_table_halted{table="gis.a"} 1`)
	for _, allowed := range []tableJob{{"gis.b", job.Expire}, {"gis.a", job.Audit}} {
		f.submit(allowed.Kind, allowed.Table)
		f.expect(allowed.Kind, allowed.Table).end(nil, nil)
	}
	_, err = f.SetPaused(t.Context(), "gis.a", false)
	require.NoError(t, err)
	f.submit(job.Expire, "gis.a")
	f.expect(job.Expire, "gis.a")
}

func TestHistoryIsBoundedByKindAndSurvivesARestart(t *testing.T) {
	f := started(t, "history: 2")
	f.submit(job.Audit, "gis.b")
	f.expect(job.Audit, "gis.b").end(&job.AuditResult{Findings: 3, Unrepaired: 3}, nil)
	for rows := range int64(4) {
		id := f.submit(job.Ingest, "gis.a")
		f.expect(job.Ingest, "gis.a").end(&job.IngestResult{Rows: rows}, nil)
		f.ended(id)
	}
	f.ended(1)
	f.stop()
	f.start()
	jobs, err := f.Jobs(t.Context(), "", 100)
	require.NoError(t, err)
	require.Len(t, jobs, 3)
	require.Equal(t, []int64{5, 4, 1}, []int64{jobs[0].ID, jobs[1].ID, jobs[2].ID})
	require.Contains(t, string(jobs[0].Result), `"rows":3`)
	require.Contains(t, f.metrics(), `geoberg_audit_findings{table="gis.b"} 3`)
	require.EqualValues(t, 6, f.submit(job.Audit, "gis.b"))
}

func TestCancel(t *testing.T) {
	f := started(t, "")
	running := f.submit(job.Compact, "gis.a")
	f.expect(job.Compact, "gis.a")
	for _, id := range []int64{f.submit(job.Expire, "gis.a"), running} {
		record, err := f.Cancel(t.Context(), id)
		require.NoError(t, err)
		require.Equal(t, admin.Cancelled, record.State)
	}
	_, err := f.Cancel(t.Context(), running)
	require.ErrorContains(t, err, "already ended")
	require.Empty(t, f.calls)
}

func TestAnAttachedJobSharesItsStreamsAndEndsWithItsClient(t *testing.T) {
	f := started(t, "")
	var output, logs bytes.Buffer
	var progress job.Progress
	env := job.Env{Stdout: &output, Log: slog.New(slog.NewTextHandler(&logs, nil)), Progress: func(p job.Progress) { progress = p }}
	wait := f.attach(t.Context(), jobs.Request{Kind: job.Export, Table: "gis.a"}, env)
	export, sent := f.expect(job.Export, "gis.a"), strings.Repeat("{\"output\":3}\n\xff", 1<<20)
	export.env.Report(job.Progress{Stage: "reading", Done: 1})
	export.env.Log.Warn("careful", "file", "a")
	_, err := io.WriteString(export.env.Stdout, sent)
	require.NoError(t, err)
	export.end(nil, fault.Errorf(fault.Transient, "cut short"))
	record, err := wait()
	require.NoError(t, err)
	require.Equal(t, 1, record.Attempts, "output cannot be sent twice")
	require.True(t, sent == output.String())
	require.Equal(t, "reading", progress.Stage)
	require.Contains(t, logs.String(), "msg=careful file=a")

	ctx, leave := context.WithCancel(t.Context())
	defer leave()
	env.Stdin = strings.NewReader("\nfeatures")
	f.attach(ctx, jobs.Request{Kind: job.Ingest, Table: "gis.a", Options: &jobs.IngestOptions{Sources: []string{"-"}}}, env)
	var ingest call
	for attempt := range 2 {
		ingest = f.expect(job.Ingest, "gis.a")
		input, err := io.ReadAll(ingest.env.Stdin)
		require.NoError(t, err)
		require.Equal(t, "\nfeatures", string(input))
		if attempt == 0 {
			ingest.end(nil, fault.Errorf(fault.Transient, "try again"))
		}
	}
	leave()
	receive(t, ingest.ctx.Done())
}

func TestBadRequests(t *testing.T) {
	f := started(t, "folders: [in]")
	ingest := func(options string) string { return `{"kind":"ingest","table":"gis.a","ingest":` + options + `}` }
	for body, want := range map[string]string{
		`{"kind":`:                                                         "read the request",
		`{"kind":"compact","tabel":"gis.a"}`:                               "unknown field",
		`{"kind":"vacuum","table":"gis.a"}`:                                "is not a job",
		`{"kind":"compact","table":"../a.b"}`:                              "is not a table name",
		`{"kind":"export","table":"gis.a"}`:                                "add ?follow=true",
		ingest(`{"sources":["in/a.json"]}`):                                "absolute path",
		ingest(`{"drop":"` + absolute(t, "w") + `"}`):                      "outside the folders",
		ingest(`{"sources":["` + absolute(t, "in") + `/*/../../c.yaml"]}`): "outside the folders",
		`{"kind":"create","table":"gis.a","create":{"properties":{"write.data.path":"out"}}}`: "may not choose where",
	} {
		status, answer := f.http(http.MethodPost, "/v1/jobs", body)
		require.Contains(t, []int{http.StatusBadRequest, http.StatusConflict}, status, body)
		require.Contains(t, answer, want)
	}
	for _, path := range []string{"/v1/jobs/9/cancel", "/v1/tables/gis.typo/pause", "/v2"} {
		status, _ := f.http(http.MethodPost, path, "")
		require.Equal(t, http.StatusNotFound, status, path)
	}
	_, err := f.Submit(t.Context(), jobs.Request{Kind: job.Expire, Table: "gis.a"}, absolute(t, "other"), nil)
	require.ErrorContains(t, err, "another warehouse")
	require.Empty(t, f.calls)
}

func TestAnAuditThatFindsADamagedFileHaltsTheTable(t *testing.T) {
	f := started(t, "")
	audit := f.submit(job.Audit, "gis.a")
	f.expect(job.Audit, "gis.a").end(&job.AuditResult{Findings: 1, Unrepaired: 1, DamagedFiles: 1}, nil)
	require.Equal(t, admin.Done, f.ended(audit).State)
	require.Contains(t, f.metrics(), `geoberg_table_halted{table="gis.a"} 1`)
}
