// Package admin is the admin socket: HTTP and JSON over a Unix socket, its server and its one client.
package admin

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

// State says where a job is in its life.
type State string

// The states of a job. The last three are final.
const (
	Queued    State = "queued"
	Running   State = "running"
	Done      State = "done"
	Failed    State = "failed"
	Cancelled State = "cancelled"
)

// Trigger says what asked for a job.
type Trigger string

// The triggers.
const (
	BySocket   Trigger = "socket"
	BySchedule Trigger = "schedule"
	ByCatchUp  Trigger = "catch-up"
	ByDrop     Trigger = "drop"
)

// Job is the record of one job in the daemon.
type Job struct {
	ID       int64           `json:"id"`
	Request  jobs.Request    `json:"request"`
	Trigger  Trigger         `json:"trigger"`
	State    State           `json:"state"`
	Attempts int             `json:"attempts"`
	Queued   time.Time       `json:"queued"`
	Started  time.Time       `json:"started,omitzero"`
	Finished time.Time       `json:"finished,omitzero"`
	Progress *job.Progress   `json:"progress,omitempty"`
	Result   json.RawMessage `json:"result,omitempty"`
	Failure
}

// Failure is an error as it crosses the socket.
type Failure struct {
	Error string      `json:"error,omitempty"`
	Class fault.Class `json:"error_class,omitempty"`
}

// FailureOf describes an error, which may be nil.
func FailureOf(err error) Failure {
	if err == nil {
		return Failure{}
	}
	return Failure{fault.Message(err), fault.ClassOf(err)}
}

// Err returns the error that f describes, or nil.
func (f Failure) Err() error {
	if f.Error == "" {
		return nil
	}
	return fault.Errorf(f.Class, "%s", f.Error)
}

// Event is one line of a followed job's stream. Exactly one field is set.
type Event struct {
	// Job is sent first, and again when the job has ended.
	Job      *Job          `json:"job,omitempty"`
	Progress *job.Progress `json:"progress,omitempty"`
	Log      *LogLine      `json:"log,omitempty"`
	// Output is the count of raw bytes of the job's output that follow this line.
	Output int64 `json:"output,omitempty"`
	data   []byte
}

// LogLine is one message of a job. Its attributes are keys and values in turn.
type LogLine struct {
	Level      slog.Level `json:"level"`
	Message    string     `json:"message"`
	Attributes []string   `json:"attributes,omitempty"`
}

// Hold says why a table's jobs are not being run. It is empty when they are.
type Hold struct {
	Paused bool `json:"paused,omitempty"`
	// Halted is the sign of corruption that stopped the table's jobs.
	Halted string `json:"halted,omitempty"`
}

// ParseJobID reads a job's number.
func ParseJobID(text string) (int64, error) {
	id, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return 0, fault.Errorf(fault.Usage, "%q is not a job's number; see `geoberg jobs`", text)
	}
	return id, nil
}

// Figure is one number of a job's result.
type Figure struct {
	Key   string
	Value json.Number
}

// Figures returns the numbers of a result that are not zero, by key, for a one-line summary.
func Figures(result json.RawMessage) (figures []Figure) {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(result))
	decoder.UseNumber()
	_ = decoder.Decode(&fields) // a job without a result has no figures
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if number, ok := fields[key].(json.Number); ok && number != "0" {
			if share, err := number.Float64(); err == nil && share < 1 {
				number = json.Number(strconv.FormatFloat(share, 'g', 3, 64))
			}
			figures = append(figures, Figure{key, number})
		}
	}
	return figures
}
