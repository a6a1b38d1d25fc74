package gdal

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
	"unicode"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lazy"
)

// failure says why GDAL could not deal with some data.
type failure struct{ reason string }

func (f *failure) Error() string { return f.reason }

func tooSlow(limit time.Duration) error {
	return &failure{fmt.Sprintf("GDAL did not finish it in %v, which is the limit for its size. It may be damaged", limit)}
}

// messages reads a program's standard error. GDAL goes on after many errors, and exits with 0, so the first one stops it.
type messages struct {
	command command
	stop    func()
	line    []byte
	// fatal is the first message that means failure, and first the first of any kind.
	fatal, first string
}

const longestMessage = 400

var (
	messageStart = lazy.Regexp(`^(ERROR|Warning) \d+: `)
	// changedValue matches the warnings with which GDAL goes on without a value, or with another.
	changedValue = lazy.Regexp(`(?i)couldn't be converted|recode from .* not supported|parsed incompletely|integer overflow`)
	outOfMemory  = lazy.Regexp(`(?i)bad_alloc|out of memory|cannot allocate|memory allocation fail|could not allocate`)
	outOfRoom    = lazy.Regexp(`(?i)disk is full|no space left|quota exceeded|disk I/O error|too many open files`)
)

func (m *messages) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		m.line = append(m.line, part[:min(len(part), longestMessage-len(m.line))]...)
		if part[len(part)-1] == '\n' {
			m.take(string(m.line))
			m.line = m.line[:0]
		}
	}
	return len(p), nil
}

func (m *messages) take(line string) {
	start := messageStart().FindString(line)
	text := m.tidy(line[len(start):])
	m.first = cmp.Or(m.first, text)
	isWarning := strings.HasPrefix(start, "Warning")
	switch {
	case isWarning && m.command.warn != nil:
		m.command.warn(text)
	case isWarning && changedValue().MatchString(text), strings.HasPrefix(start, "ERROR"), !isWarning && outOfMemory().MatchString(text):
		m.fatal = cmp.Or(m.fatal, text, "an error without a message")
		m.stop()
	}
}

// tidy takes out the temporary folders, and what a source might hold that is not fit for a terminal.
func (m *messages) tidy(text string) string {
	for _, folder := range []string{m.command.input, m.command.output} {
		if folder != "" {
			text = strings.ReplaceAll(text, folder+string(filepath.Separator), "")
		}
	}
	return strings.TrimRight(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text), " .")
}

// explain tells the faults of the data from those of the machine, which must not get a good drop refused.
func (m *messages) explain(state *os.ProcessState, bounds limits) error {
	status, _ := state.Sys().(syscall.WaitStatus)
	switch signal := status.Signal(); {
	case outOfRoom().MatchString(m.fatal):
		return fault.Errorf(fault.Transient, "GDAL cannot write a temporary file: %s; make room, or choose another --spill-dir", m.fatal)
	case outOfMemory().MatchString(m.fatal):
		return &failure{fmt.Sprintf("GDAL needs more than %d MiB for it. Raise --memory, unless it is damaged", bounds.memory>>20)}
	case m.fatal != "":
		return &failure{"GDAL reports: " + m.fatal}
	case signal == syscall.SIGXCPU:
		return tooSlow(bounds.cpu)
	case signal == syscall.SIGXFSZ:
		return &failure{fmt.Sprintf("GDAL made more than %d MiB of it, which is the limit for its size. It may be damaged", bounds.fileSize>>20)}
	case signal == syscall.SIGKILL || signal == syscall.SIGTERM || signal == syscall.SIGINT || signal == syscall.SIGHUP:
		return fault.Errorf(fault.Transient, "GDAL was stopped from outside (%v), perhaps for want of memory", state)
	case status.Signaled():
		return &failure{fmt.Sprintf("GDAL crashed on it (%v). It is damaged, or needs more than %d MiB of --memory", state, bounds.memory>>20)}
	case m.first == "" || strings.HasPrefix(m.first, "FAILURE"):
		return &failure{"GDAL cannot open it. It is damaged, or of another format"}
	}
	return &failure{"GDAL reports: " + m.first}
}
