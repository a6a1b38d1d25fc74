// Package harness runs the real geoberg binary for end-to-end tests.
package harness

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// Root returns the checkout's folder.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

var build = sync.OnceValues(func() (string, error) {
	if prebuilt := os.Getenv("GEOBERG_BIN"); prebuilt != "" {
		return prebuilt, nil
	}
	// With a fixed path, Go skips the link when nothing has changed.
	binary := filepath.Join(Root(), "build", "test", "geoberg")
	cmd := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, "./cmd/geoberg")
	cmd.Dir = Root()
	if output, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build geoberg: %w\n%s", err, output)
	}
	return binary, nil
})

// Binary returns $GEOBERG_BIN, or else builds the binary once.
func Binary(t testing.TB) string {
	t.Helper()
	binary, err := build()
	require.NoError(t, err)
	return binary
}

// Site is a temporary folder in which commands run.
type Site struct {
	Dir string
	// Warehouse is where commands work unless they name a warehouse, config or socket.
	Warehouse string
	// Env holds further variables, as KEY=value.
	Env []string

	t testing.TB
}

// New returns an empty site.
func New(t testing.TB) *Site {
	t.Helper()
	// The test's own folder can be too long for a socket's address.
	dir, err := os.MkdirTemp("", "geoberg-test-")
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(dir)) })
	return &Site{Dir: dir, Warehouse: filepath.Join(dir, "warehouse"), t: t}
}

// Path returns the absolute path of a name in the site.
func (s *Site) Path(name string) string { return filepath.Join(s.Dir, name) }

// Write writes a file in the site, and returns its absolute path.
func (s *Site) Write(name, content string) string {
	s.t.Helper()
	path := s.Path(name)
	require.NoError(s.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(s.t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

// Command returns a geoberg command that has not been started.
func (s *Site) Command(args ...string) *exec.Cmd {
	s.t.Helper()
	cmd := exec.Command(Binary(s.t), args...)
	cmd.Dir = s.Dir
	cmd.Env = slices.Concat(os.Environ(), []string{
		"GEOBERG_WAREHOUSE=" + s.Warehouse, "GEOBERG_CONFIG=", "GEOBERG_SOCKET=", "NOTIFY_SOCKET=", "AWS_EC2_METADATA_DISABLED=true",
	}, s.Env)
	return cmd
}

// Run runs geoberg to its end, whatever its exit code.
func (s *Site) Run(args ...string) Result {
	s.t.Helper()
	return s.RunWithInput(nil, args...)
}

// RunWithInput is Run with a standard input.
func (s *Site) RunWithInput(stdin io.Reader, args ...string) Result {
	s.t.Helper()
	var stdout, stderr bytes.Buffer
	cmd := s.Command(args...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		require.NoError(s.t, err)
	}
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String(), s.t, strings.Join(args, " ")}
}

// OK runs geoberg and requires exit code 0.
func (s *Site) OK(args ...string) Result {
	s.t.Helper()
	return s.Run(args...).Exits(0)
}

// Result is how a command ended.
type Result struct {
	Code           int
	Stdout, Stderr string

	t    testing.TB
	args string
}

// Exits requires the exit code.
func (r Result) Exits(code int) Result {
	r.t.Helper()
	require.Equal(r.t, code, r.Code, "geoberg %s\nstdout: %.2000s\nstderr: %.2000s", r.args, r.Stdout, r.Stderr)
	return r
}

// Fails requires the exit code, and a one-line cause on stderr that holds the text.
func (r Result) Fails(code int, text string) {
	r.t.Helper()
	r.Exits(code)
	require.Contains(r.t, r.Stderr, text)
	require.Equal(r.t, 1, strings.Count(r.Stderr, "\n"), "the cause is not one line: %s", r.Stderr)
}

// Decode reads the output of a command that was given --json.
func Decode[Object any](r Result) (object Object) {
	r.t.Helper()
	require.NoError(r.t, json.Unmarshal([]byte(r.Stdout), &object), "geoberg %s\nstdout: %s", r.args, r.Stdout)
	return object
}
