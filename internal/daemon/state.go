package daemon

import (
	"encoding/json"
	"errors"
	"math"
	"time"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
	"github.com/geoberg/geoberg/internal/notify"
)

// tableJob is one kind of job on one table, or on one pattern of tables.
type tableJob struct {
	Table string   `json:"table"`
	Kind  job.Kind `json:"kind"`
}

func tableJobOf(req jobs.Request) tableJob { return tableJob{req.Table, req.Kind} }

func (d tableJob) key() string { return string(d.Kind) + " " + d.Table }

// lastRun is how a tableJob last went. It outlives the job's place in the history.
type lastRun struct {
	tableJob
	State       admin.State     `json:"state"`
	Finished    time.Time       `json:"finished"`
	Error       string          `json:"error,omitempty"`
	LastSuccess time.Time       `json:"last_success,omitzero"`
	Result      json.RawMessage `json:"result,omitempty"`
}

// state is what the daemon knows of its tables and schedules. Daemon.mu guards it.
type state struct {
	*store
	holds *facts[admin.Hold]
	runs  *facts[lastRun]
	// layouts are by table.
	layouts *facts[layout]
	// fired is when each schedule last fired, or was first seen.
	fired *facts[time.Time]
	// owed are the scheduled runs that a stop or a hold has kept from running.
	owed    *facts[tableJob]
	counter *facts[int64]
	// reported is when each scheduled job's failure last made an event.
	reported *facts[time.Time]
	// arrivals are by table.
	arrivals *facts[arrivals]
	outboxes []*outbox
}

func openState(dir string) (*state, error) {
	db, err := openStore(dir)
	if err != nil {
		return nil, err
	}
	s, failures := &state{store: db}, make([]error, 9)
	s.holds, failures[0] = loadFacts[admin.Hold](db, "holds")
	s.runs, failures[1] = loadFacts[lastRun](db, "runs")
	s.fired, failures[2] = loadFacts[time.Time](db, "fired")
	s.owed, failures[3] = loadFacts[tableJob](db, "owed")
	s.counter, failures[4] = loadFacts[int64](db, "counter")
	s.layouts, failures[5] = loadFacts[layout](db, "layouts")
	s.reported, failures[6] = loadFacts[time.Time](db, "reported")
	s.arrivals, failures[7] = loadFacts[arrivals](db, "arrivals")
	failures[8] = s.loadOutboxes()
	if err := errors.Join(failures...); err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

func (s *state) loadOutboxes() error {
	for _, receiver := range notify.Receivers {
		o, err := loadOutbox(s.store, receiver)
		if err != nil {
			return err
		}
		s.outboxes = append(s.outboxes, o)
	}
	return nil
}

// closeUnfinished ends the records of the jobs that a killed daemon left behind.
func (d *daemon) closeUnfinished() error {
	d.mu.Lock()
	defer d.mu.Unlock()
	records, err := d.state.unfinished()
	for _, record := range records {
		record.State, record.Finished, record.Progress = admin.Failed, time.Now().UTC(), nil
		record.Failure = admin.FailureOf(errors.New("the daemon died before the job ended"))
		if !record.Request.DryRun {
			d.reportFailure(record)
		}
		err = errors.Join(err, d.state.save(record, math.MaxInt32))
	}
	return err
}

func (s *state) nextID() (int64, error) {
	id := s.counter.values["job"] + 1
	return id, s.counter.set("job", id)
}

func (s *state) noteRun(record admin.Job) error {
	d := tableJobOf(record.Request)
	run := s.runs.values[d.key()]
	run.tableJob, run.State, run.Finished, run.Error = d, record.State, record.Finished, keptError(record)
	if record.State == admin.Done {
		run.LastSuccess = record.Finished
	}
	if d.Kind == job.Ingest {
		run.Result = countsOf(record.Result)
	} else if record.Result != nil {
		run.Result = abridged(record).Result
	}
	return s.runs.set(d.key(), run)
}

// resultOf returns the last result of a tableJob, which is empty if it has had none.
func resultOf[Result any](run lastRun) (result Result) {
	_ = json.Unmarshal(run.Result, &result)
	return result
}
