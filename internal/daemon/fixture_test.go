package daemon

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

const patience = 20 * time.Second

// call is one run of a job, which lasts until the test answers it.
type call struct {
	jobs.Request
	ctx    context.Context
	env    job.Env
	answer chan func() (any, error)
}

func (c call) end(result any, err error) { c.answer <- func() (any, error) { return result, err } }

// fixture is a real daemon and socket around jobs that the test plays.
type fixture struct {
	*admin.Client
	t       *testing.T
	calls   chan call
	signals chan os.Signal
	stopped chan error
	turn    time.Duration
}

func (f *fixture) runJob(ctx context.Context, req jobs.Request, env job.Env) (any, error) {
	c := call{req, ctx, env, make(chan func() (any, error), 1)}
	f.calls <- c
	select {
	case answer := <-c.answer:
		return answer()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

type playedRunner struct{ *fixture }

func (r playedRunner) Run(ctx context.Context, req jobs.Request, env job.Env) (any, error) {
	return r.runJob(ctx, req, env)
}

func (playedRunner) Tables(context.Context) ([]string, error) {
	return []string{"gis.a", "gis.b", "gis.codes", "raw.c"}, nil
}

func (playedRunner) HasNoGeometry(_ context.Context, table string) bool { return table == "gis.codes" }

func (playedRunner) Close() error { return nil }

func newFixture(t *testing.T, settings string) *fixture {
	// A relative address stays short wherever the temporary folder is.
	t.Chdir(t.TempDir())
	t.Setenv("NOTIFY_SOCKET", "")
	f := &fixture{Client: admin.NewClient("s"), t: t, calls: make(chan call, 100), turn: time.Hour}
	f.configure(settings)
	t.Cleanup(f.stop)
	return f
}

func started(t *testing.T, settings string) *fixture {
	f := newFixture(t, settings)
	f.start()
	return f
}

func (f *fixture) configure(settings string) {
	require.NoError(f.t, os.WriteFile("c.yaml", []byte("warehouse: w\nretry: {attempts: 3, backoff: 10ms}\n"+settings), 0o600))
}

func loadConfig() (*config.Config, error) {
	c, err := config.Load("c.yaml")
	if err == nil {
		c.Socket = "s"
	}
	return c, err
}

func (f *fixture) start() {
	c, err := loadConfig()
	require.NoError(f.t, err)
	f.signals, f.stopped = make(chan os.Signal, 4), make(chan error, 1)
	options := Options{
		Reload: loadConfig, Signals: f.signals, Log: slog.New(slog.NewTextHandler(f.t.Output(), nil)), LogLevel: new(slog.LevelVar),
		newRunner: func(*config.Config) jobRunner { return playedRunner{f} }, turn: f.turn,
	}
	go func() { f.stopped <- Run(c, options) }()
	f.eventually(func() bool { _, err := f.Jobs(f.t.Context(), "", 1); return err == nil })
}

// stop cancels what still runs.
func (f *fixture) stop() {
	if f.stopped != nil {
		f.signals <- syscall.SIGTERM
		f.signals <- syscall.SIGTERM
		f.awaitStop()
	}
}

func (f *fixture) awaitStop() {
	require.NoError(f.t, receive(f.t, f.stopped))
	f.stopped = nil
}

func (f *fixture) eventually(condition func() bool) {
	f.t.Helper()
	require.Eventually(f.t, condition, patience, 5*time.Millisecond)
}

func receive[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatal("waited in vain")
	}
	return value
}

// expect waits for the next job to start.
func (f *fixture) expect(kind job.Kind, table string) call {
	f.t.Helper()
	c := receive(f.t, f.calls)
	require.Equal(f.t, tableJob{table, kind}, tableJobOf(c.Request))
	return c
}

func (f *fixture) submit(kind job.Kind, table string) int64 {
	f.t.Helper()
	record, err := f.Submit(f.t.Context(), jobs.Request{Kind: kind, Table: table}, "", nil)
	require.NoError(f.t, err)
	return record.ID
}

func quietEnv() job.Env { return job.Env{Log: slog.New(slog.DiscardHandler)} }

func (f *fixture) ended(id int64) admin.Job {
	f.t.Helper()
	record, err := f.Follow(f.t.Context(), id, quietEnv())
	require.NoError(f.t, err)
	return record
}

func (f *fixture) state(id int64) admin.State {
	f.t.Helper()
	record, err := f.Job(f.t.Context(), id)
	require.NoError(f.t, err)
	return record.State
}

// attach runs a job as the command line does.
func (f *fixture) attach(ctx context.Context, req jobs.Request, env job.Env) func() (admin.Job, error) {
	wait := sync.OnceValues(func() (admin.Job, error) { return f.Run(ctx, req, "", env) })
	go wait() //nolint:errcheck // the test calls it again
	return wait
}

// http calls the socket as curl would.
func (f *fixture) http(method, path, body string) (int, string) {
	f.t.Helper()
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", "s") },
	}}
	request, err := http.NewRequest(method, "http://geoberg"+path, bytes.NewBufferString(body))
	require.NoError(f.t, err)
	response, err := client.Do(request)
	require.NoError(f.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	require.NoError(f.t, err)
	return response.StatusCode, string(text)
}

func (f *fixture) metrics() string {
	_, text := f.http(http.MethodGet, "/metrics", "")
	return text
}

func absolute(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	require.NoError(t, err)
	return path
}
