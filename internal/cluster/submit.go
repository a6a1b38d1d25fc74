package cluster

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"

	"github.com/geoberg/geoberg/internal/job"
)

//go:embed driver.py
var driverSource []byte

// stopTimeout is how long Spark has to end an application before it is killed.
const stopTimeout = 30 * time.Second

// findSubmit returns the spark-submit program.
func findSubmit(settings job.SparkSettings) (string, error) {
	program := "spark-submit"
	if home := os.Getenv("SPARK_HOME"); home != "" {
		program = filepath.Join(home, "bin", program)
	}
	path, err := exec.LookPath(cmp.Or(settings.Submit, program))
	if err != nil {
		// Not wrapped: jobs take a missing file for one of the table's.
		return "", fmt.Errorf("find spark-submit: %s; install Spark and set SPARK_HOME or spark.submit, or use --engine local", err.Error())
	}
	return path, nil
}

// submitted is a running spark-submit, and the connection to its driver.
type submitted struct {
	folder  string
	process *os.Process
	conn    net.Conn
	// ended closes when the process is gone. Then failure says why.
	ended   chan struct{}
	failure error
}

// submit starts the driver and waits for it to call. Only this user can enter the socket's folder.
func submit(ctx context.Context, program, master string, log *slog.Logger) (_ *submitted, err error) {
	s := &submitted{ended: make(chan struct{})}
	if s.folder, err = os.MkdirTemp("", "geoberg-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			s.stop()
		}
	}()
	script := filepath.Join(s.folder, "geoberg_driver.py")
	if err := os.WriteFile(script, driverSource, 0o600); err != nil {
		return nil, err
	}
	listener, err := net.Listen("unix", filepath.Join(s.folder, "socket"))
	if err != nil {
		return nil, fmt.Errorf("%w; set TMPDIR to a short path", err)
	}
	defer listener.Close()
	args := []string{"--deploy-mode", "client"}
	if master != "" {
		args = append(args, "--master", master)
	}
	submit := exec.Command(program, append(args, script)...)
	// The spark-submit of a Python environment needs that environment's Python.
	submit.Env = append(os.Environ(), "PATH="+filepath.Dir(submit.Path)+string(filepath.ListSeparator)+os.Getenv("PATH"))
	if err := s.start(submit, log); err != nil {
		return nil, err
	}
	accepted := make(chan net.Conn, 1)
	go func() {
		conn, _ := listener.Accept() // It fails only once closed, and then nobody waits.
		accepted <- conn
	}()
	select {
	case s.conn = <-accepted:
		return s, nil
	case <-s.ended:
		return nil, s.failure
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// complaint matches the lines in which Spark's scripts, Java and Python say why they stop.
var complaint = regexp.MustCompile(`^\S*(Error|Exception)\b|^Caused by|not (set|found)`)

func (s *submitted) start(cmd *exec.Cmd, log *slog.Logger) error {
	// In a group of its own, Spark hears of Ctrl-C from geoberg alone, and can be killed whole.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	output, sink := io.Pipe()
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = sink, sink, time.Second
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process = cmd.Process
	go func() { sink.CloseWithError(cmd.Wait()) }()
	go func() {
		defer close(s.ended)
		var last, cause string
		lines := bufio.NewReader(output)
		for {
			line, _, err := lines.ReadLine()
			if err != nil {
				s.failure = fmt.Errorf("spark-submit ended early (%s): %s; --log-level debug shows its output", cmd.ProcessState, cmp.Or(cause, last))
				return
			}
			last = string(line)
			if complaint.MatchString(last) {
				cause = last
			}
			log.Debug("spark-submit", "output", last)
		}
	}()
	return nil
}

// stop closes the connection, at which the driver ends the application, and waits for that.
func (s *submitted) stop() {
	defer os.RemoveAll(s.folder)
	if s.process == nil {
		return
	}
	var patience time.Duration
	if s.conn != nil {
		_ = s.conn.Close() // Nothing more is to be said on it.
		patience = stopTimeout
	}
	select {
	case <-s.ended:
	case <-time.After(patience):
		_ = syscall.Kill(-s.process.Pid, syscall.SIGKILL) // It may just have ended.
		<-s.ended
	}
}
