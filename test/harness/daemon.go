package harness

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"sync"
	"syscall"
	"time"

	"github.com/stretchr/testify/require"
)

// Patience is how long a test waits for something that should come at once.
const Patience = 60 * time.Second

// Daemon is a running `geoberg serve`.
type Daemon struct {
	Socket string

	site *Site
	cmd  *exec.Cmd
	wait func() error
}

// Serve starts a daemon on the site's warehouse, with further config, and waits until it answers.
func (s *Site) Serve(settings string) *Daemon {
	s.t.Helper()
	config := s.Write("geoberg.yaml", "warehouse: ./warehouse\nsocket: ./geoberg.sock\n"+settings)
	log, err := os.Create(s.Path("daemon.log"))
	require.NoError(s.t, err)
	defer log.Close()
	d := &Daemon{Socket: s.Path("geoberg.sock"), site: s, cmd: s.Command("serve", "--config", config)}
	d.cmd.Stderr, d.wait = log, sync.OnceValue(d.cmd.Wait)
	require.NoError(s.t, d.cmd.Start())
	s.t.Cleanup(func() {
		d.Kill()
		if log := d.Log(); s.t.Failed() {
			s.t.Logf("the daemon's log ends:\n%s", log[max(len(log)-8000, 0):])
		}
	})
	s.Eventually("the daemon answers", func() bool { _, err := d.get("/v1/health"); return err == nil })
	return d
}

// Eventually waits until the condition holds.
func (s *Site) Eventually(what string, condition func() bool) {
	s.t.Helper()
	for deadline := time.Now().Add(Patience); !condition(); time.Sleep(50 * time.Millisecond) {
		require.True(s.t, time.Now().Before(deadline), "waited in vain until %s", what)
	}
}

// Run runs a command through the socket.
func (d *Daemon) Run(args ...string) Result {
	d.site.t.Helper()
	return d.site.Run(append([]string{"--socket", d.Socket}, args...)...)
}

// Signal sends the daemon a signal.
func (d *Daemon) Signal(signal syscall.Signal) {
	require.NoError(d.site.t, d.cmd.Process.Signal(signal))
}

// Stop sends SIGTERM and requires a clean exit.
func (d *Daemon) Stop() {
	d.site.t.Helper()
	d.Signal(syscall.SIGTERM)
	require.NoError(d.site.t, d.wait())
}

// Kill ends the daemon at once, if it still runs.
func (d *Daemon) Kill() {
	_ = d.cmd.Process.Kill()
	_ = d.wait()
}

// Log returns what the daemon has logged.
func (d *Daemon) Log() string {
	text, err := os.ReadFile(d.site.Path("daemon.log"))
	require.NoError(d.site.t, err)
	return string(text)
}

// PeakMemory returns the most bytes that the daemon has had resident, or skips the test where /proc cannot tell.
func (d *Daemon) PeakMemory() int {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", d.cmd.Process.Pid))
	if err != nil {
		d.site.t.Skip(err)
	}
	kibibytes, err := strconv.Atoi(string(regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(status)[1]))
	require.NoError(d.site.t, err)
	return kibibytes << 10
}

// Metric returns the sum of a metric over all its labels.
func (d *Daemon) Metric(name string) (sum float64) {
	d.site.t.Helper()
	text, err := d.get("/metrics")
	require.NoError(d.site.t, err)
	for _, match := range regexp.MustCompile(`(?m)^`+name+`(?:\{.*\})? (.*)$`).FindAllStringSubmatch(text, -1) {
		value, err := strconv.ParseFloat(match[1], 64)
		require.NoError(d.site.t, err)
		sum += value
	}
	return sum
}

func (d *Daemon) get(path string) (string, error) {
	client := http.Client{Transport: &http.Transport{
		DisableKeepAlives: true,
		DialContext:       func(context.Context, string, string) (net.Conn, error) { return net.Dial("unix", d.Socket) },
	}}
	response, err := client.Get("http://geoberg" + path)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	return string(text), err
}
