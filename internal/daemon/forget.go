package daemon

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/jobs"
)

// notKept stands in a record for text that may have held a feature's values.
const notKept = "(not kept)"

// keptError is a job's error for the log and the history. The refusal of an erase's conditions may quote them.
func keptError(record admin.Job) string {
	if jobs.Erases(record.Request) && record.Class == fault.Usage {
		return "its conditions were refused; a dry run says why"
	}
	return record.Error
}

// ForgetDetails does for a state folder what the daemon does after an erase of its own. A daemon may be running there.
func ForgetDetails(stateDir, table string) error {
	path := filepath.Join(stateDir, historyFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	s := &state{store: &store{}}
	err := s.open(path)
	if err == nil {
		s.runs, err = loadFacts[lastRun](s.store, "runs")
	}
	if err == nil {
		err = s.loadOutboxes()
	}
	if err == nil {
		err = s.forgetDetails(table)
	}
	if s.db != nil {
		err = errors.Join(err, s.db.Close())
	}
	if err != nil {
		return fmt.Errorf("%s: %w; run the erase again through the daemon's socket", path, err)
	}
	return nil
}

// forgetDetails leaves only the counts of a table's ended jobs and unsent events. Their options, errors and examples may quote any feature.
func (s *state) forgetDetails(table string) (err error) {
	records, err := s.jobs("WHERE ended AND tbl = ?", table)
	for _, record := range records {
		record.Request.Options, record.Result, record.Error = nil, countsOf(record.Result), unquoted(record.Error)
		err = errors.Join(err, s.write(record))
	}
	for key, run := range s.runs.values {
		if run.Table == table {
			run.Result, run.Error = countsOf(run.Result), unquoted(run.Error)
			err = errors.Join(err, s.runs.set(key, run))
		}
	}
	for _, o := range s.outboxes {
		for id, event := range o.pending.values {
			if event.Table == table {
				event.Sources, event.Error = nil, unquoted(event.Error)
				err = errors.Join(err, o.pending.set(id, event))
			}
		}
	}
	if err == nil {
		// Free pages and the write-ahead log still have the old records.
		_, err = s.db.Exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
	}
	if err != nil {
		return fmt.Errorf("erase the details of earlier jobs from the daemon's history: %w", err)
	}
	return nil
}

func unquoted(failure string) string {
	if failure == "" {
		return ""
	}
	return notKept
}

// countsOf leaves out a result's lists, which is where its examples are.
func countsOf(result json.RawMessage) json.RawMessage {
	var fields map[string]json.RawMessage
	if json.Unmarshal(result, &fields) != nil {
		return nil
	}
	maps.DeleteFunc(fields, func(_ string, value json.RawMessage) bool { return value[0] == '[' })
	counts, _ := json.Marshal(fields) // it was JSON a moment ago
	return counts
}
