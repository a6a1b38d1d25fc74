// Package daemon runs jobs on schedules, on drops and on request, and remembers how they went.
package daemon

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	systemd "github.com/coreos/go-systemd/v22/daemon"

	"github.com/geoberg/geoberg/config"
	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/runner"
	"github.com/geoberg/geoberg/internal/scratch"
)

// Options are what the daemon needs besides its config.
type Options struct {
	// Reload reads the config again.
	Reload func() (*config.Config, error)
	// Signals brings SIGHUP to reload, and any other to drain and then to cancel.
	Signals  <-chan os.Signal
	Log      *slog.Logger
	LogLevel *slog.LevelVar
	Version  string

	// These let tests plant faults and set the pace.
	newRunner func(*config.Config) jobRunner
	turn      time.Duration
}

type jobRunner interface {
	Run(context.Context, jobs.Request, job.Env) (any, error)
	Tables(context.Context) ([]string, error)
	HasNoGeometry(ctx context.Context, table string) bool
	Close() error
}

// generation is one config in force. Jobs finish under the one that they started with.
type generation struct {
	*config.Config
	runner jobRunner
	users  sync.WaitGroup
	// skipped are the tables that the log has said to have no geometry.
	skipped sync.Map
}

type daemon struct {
	Options
	metrics    *metrics
	background sync.WaitGroup
	// started is set once the schedules run.
	started atomic.Bool

	mu      sync.Mutex
	current *generation
	state   *state
	queue   []*task
	// soon are the ingests that a timer is about to trigger.
	soon     map[tableJob]bool
	draining bool
	// drained is closed when the last job has ended after a stop was asked for.
	drained chan struct{}
}

// Run serves until a signal stops it.
func Run(c *config.Config, options Options) (err error) {
	if options.newRunner == nil {
		options.newRunner, options.turn = newRunner, defaultTurn
	}
	d := &daemon{Options: options, soon: map[tableJob]bool{}, drained: make(chan struct{})}
	socket, err := admin.Listen(c.Socket, c.SocketGroup)
	if err != nil {
		return err
	}
	defer socket.Close()
	if d.state, err = openState(c.StateDir); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.state.close()) }()
	if err := createDropFolders(c); err != nil {
		return err
	}
	d.metrics = newMetrics(d)
	d.adopt(c)
	defer func() {
		d.retire(d.current)
		d.background.Wait()
	}()
	d.remember(d.closeUnfinished())
	defer d.startDelivery()()

	failed := make(chan error, 2)
	if c.Metrics.Listen != "" {
		listener, err := net.Listen("tcp", c.Metrics.Listen)
		if err != nil {
			return fmt.Errorf("serve metrics: %w; change metrics.listen", err)
		}
		defer d.serve(listener, d.monitor(), failed)()
	}
	defer d.serve(socket, admin.NewHandler(d, d.Version, d.monitor()), failed)()
	return d.supervise(failed)
}

func newRunner(c *config.Config) jobRunner {
	r := runner.New(c)
	r.NoWait = true
	return r
}

// serve starts an HTTP server, and returns the function that stops it.
func (d *daemon) serve(listener net.Listener, handler http.Handler, failed chan<- error) (stop func()) {
	server := &http.Server{
		Handler: handler, ReadHeaderTimeout: 10 * time.Second, IdleTimeout: 2 * time.Minute,
		ErrorLog: slog.NewLogLogger(d.Log.Handler(), slog.LevelWarn),
	}
	go func() { failed <- server.Serve(listener) }()
	return func() {
		// Clients get a moment to read their job's end.
		ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close()
		}
	}
}

// supervise answers signals and the watchdog until the daemon has drained.
func (d *daemon) supervise(failed <-chan error) error {
	stopTriggers, err := d.startTriggers(d.current)
	if err != nil {
		return err
	}
	d.started.Store(true)
	d.notify(systemd.SdNotifyReady)
	d.Log.Info("serving", "socket", d.current.Socket, "version", d.Version, "memory", d.current.Memory.String())
	var watchdog <-chan time.Time
	if interval, _ := systemd.SdWatchdogEnabled(false); interval > 0 {
		watchdog = time.Tick(interval / 3)
	}
	stop := func() {
		d.notify(systemd.SdNotifyStopping)
		stopTriggers()
		d.drain()
	}
	for {
		select {
		case signal := <-d.Signals:
			switch {
			case signal != syscall.SIGHUP:
				stop()
			case !d.isDraining():
				d.notify(systemd.SdNotifyReloading + "\n" + systemd.SdNotifyMonotonicUsec())
				if stopTriggers, err = d.reload(stopTriggers); err != nil {
					stop()
				}
				d.notify(systemd.SdNotifyReady)
			}
		case err = <-failed:
			stop()
		case <-watchdog:
			// Asking takes the queue's lock, so a stuck queue starves the watchdog.
			d.notify(systemd.SdNotifyWatchdog + "\nSTATUS=" + d.summary())
		case <-d.drained:
			d.Log.Info("stopped")
			return err
		}
	}
}

func (d *daemon) notify(message string) {
	if _, err := systemd.SdNotify(false, message); err != nil {
		d.Log.Warn("cannot notify systemd", "error", err)
	}
}

// reload puts a new config in force if it is good. It fails only if no triggers run afterwards.
func (d *daemon) reload(stopTriggers func()) (func(), error) {
	c, err := d.Reload()
	if err == nil {
		err = createDropFolders(c)
	}
	d.metrics.noteReload(err)
	if err != nil {
		d.Log.Error("kept the old config", "error", err)
		return stopTriggers, nil
	}
	old := d.current
	if c.Socket != old.Socket || c.SocketGroup != old.SocketGroup || c.StateDir != old.StateDir ||
		c.Metrics != old.Metrics || c.Log.Format != old.Log.Format {
		d.Log.Warn("socket, socket_group, state_dir, metrics and log.format change only at a restart")
		c.Socket, c.SocketGroup, c.StateDir, c.Metrics, c.Log.Format = old.Socket, old.SocketGroup, old.StateDir, old.Metrics, old.Log.Format
	}
	stopTriggers()
	d.adopt(c)
	d.retire(old)
	if stopTriggers, err = d.startTriggers(d.current); err != nil {
		return func() {}, err
	}
	d.Log.Info("reloaded the config", "tables", len(c.Tables))
	return stopTriggers, nil
}

func (d *daemon) adopt(c *config.Config) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.LogLevel.Set(c.Log.Level.Level())
	scratch.SetLimit(int64(c.Memory))
	d.current = &generation{Config: c, runner: d.newRunner(c)}
	if limit := config.CgroupLimit(); c.Memory > limit {
		d.Log.Warn("memory is above the cgroup's limit, so the kernel may kill the daemon; lower it, or raise the limit",
			"memory", c.Memory.String(), "limit", limit.String())
	}
	d.watchFeeds()
	for _, o := range d.state.outboxes {
		o.nudge() // The config may have mended its address.
	}
	d.startReady()
}

// retire closes a generation's catalog once its last job has ended.
func (d *daemon) retire(g *generation) {
	d.background.Go(func() {
		g.users.Wait()
		if err := g.runner.Close(); err != nil {
			d.Log.Warn("cannot close the catalog", "error", err)
		}
	})
}

// remember logs a failure to write the state. Jobs go on without it.
func (d *daemon) remember(err error) {
	if err != nil {
		d.Log.Error("cannot write the history", "error", err)
	}
}
