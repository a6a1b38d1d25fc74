package daemon

import (
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
	_ "modernc.org/sqlite" // the history's database

	"github.com/geoberg/geoberg/internal/admin"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobs"
)

const (
	historyFile  = "history.db"
	storeVersion = 1
	storeSchema  = `
		CREATE TABLE IF NOT EXISTS jobs (id INTEGER PRIMARY KEY, tbl TEXT, kind TEXT, ended INTEGER, record TEXT);
		CREATE INDEX IF NOT EXISTS jobs_by_kind ON jobs (kind, id);
		CREATE TABLE IF NOT EXISTS facts (topic TEXT, key TEXT, value TEXT, PRIMARY KEY (topic, key));`
	// maxStoredField bounds each field of a stored request or result, such as a list of files.
	maxStoredField = 16 << 10
)

// store is what the daemon remembers across restarts.
type store struct {
	db   *sql.DB
	lock *flock.Flock
}

func openStore(dir string) (*store, error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, fmt.Errorf("create the state folder: %w; set state_dir", err)
	}
	path := filepath.Join(dir, historyFile)
	s := &store{lock: flock.New(filepath.Join(dir, "daemon.lock"))}
	if locked, err := s.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("lock the state folder: %w; set state_dir", err)
	} else if !locked {
		return nil, fmt.Errorf("%s: another daemon keeps its state here; stop that one, or set state_dir", dir)
	}
	if err := s.open(path); err != nil {
		return nil, errors.Join(fmt.Errorf("%s: %w; move it away to start with an empty history", path, err), s.close())
	}
	return s, nil
}

func (s *store) open(path string) error {
	// The history is as private as the socket. SQLite gives its other files this one's mode.
	file, err := os.OpenFile(path, os.O_CREATE|os.O_RDONLY, 0o600)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil {
		return err
	}
	address := url.URL{Scheme: "file", Path: path, RawQuery: "_pragma=journal_mode(WAL)&_pragma=synchronous(NORMAL)&_pragma=busy_timeout(5000)"}
	if s.db, err = sql.Open("sqlite", address.String()); err != nil {
		return err
	}
	s.db.SetMaxOpenConns(1)
	var version int
	if err := s.db.QueryRow("PRAGMA user_version").Scan(&version); err != nil {
		return err
	}
	if version > storeVersion {
		return fmt.Errorf("a newer geoberg wrote it (format %d)", version)
	}
	_, err = s.db.Exec(fmt.Sprintf("%s PRAGMA user_version = %d", storeSchema, storeVersion))
	return err
}

func (s *store) close() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	return errors.Join(err, s.lock.Unlock())
}

// save writes a job's record, and keeps the newest records of its kind: frequent
// ingests must not push the weekly jobs out.
func (s *store) save(record admin.Job, keep int) error {
	if err := s.write(record); err != nil {
		return err
	}
	_, err := s.db.Exec(`DELETE FROM jobs WHERE kind = ?1 AND ended AND
		id <= (SELECT id FROM jobs WHERE kind = ?1 AND ended ORDER BY id DESC LIMIT 1 OFFSET ?2)`, record.Request.Kind, keep)
	return err
}

func (s *store) write(record admin.Job) error {
	encoded, err := json.Marshal(abridged(record))
	if err == nil {
		_, err = s.db.Exec("INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?, ?)",
			record.ID, record.Request.Table, record.Request.Kind, !record.Finished.IsZero(), string(encoded))
	}
	return err
}

// abridged leaves out the long lists, so that a bounded count of records has a bounded size.
func abridged(record admin.Job) admin.Job {
	const maxSources = 100
	record.Request = record.Request.Clone()
	if ingest := jobs.OptionsOf[job.IngestOptions](record.Request); len(ingest.Sources) > maxSources {
		ingest.Sources = slices.Concat(ingest.Sources[:maxSources], []string{fmt.Sprintf("(%d more)", len(ingest.Sources)-maxSources)})
	}
	// A record must not keep the values that its job, or a later one, erases.
	record.Error = keptError(record)
	deletion := jobs.OptionsOf[job.DeleteOptions](record.Request)
	if len(deletion.IDs) > 0 {
		deletion.IDs = []string{fmt.Sprintf("(%d not kept)", len(deletion.IDs))}
	}
	if deletion.Where != "" {
		deletion.Where = notKept
	}
	var fields map[string]json.RawMessage
	if len(record.Result) > maxStoredField && json.Unmarshal(record.Result, &fields) == nil {
		for key, value := range fields {
			if len(value) > maxStoredField {
				delete(fields, key)
			}
		}
		record.Result, _ = json.Marshal(fields) // it was JSON a moment ago
	}
	return record
}

func (s *store) forget(id int64) error {
	_, err := s.db.Exec("DELETE FROM jobs WHERE id = ?", id)
	return err
}

func (s *store) job(id int64) (admin.Job, error) {
	found, err := s.jobs("WHERE id = ?", id)
	if err != nil {
		return admin.Job{}, err
	}
	if len(found) == 0 {
		return admin.Job{}, fault.Errorf(fault.Failed, "job %d: %w; see `geoberg jobs`", id, admin.ErrNotFound)
	}
	return found[0], nil
}

func (s *store) newest(table string, limit int) ([]admin.Job, error) {
	return s.jobs("WHERE ended AND ?1 IN ('', tbl) ORDER BY id DESC LIMIT ?2", table, limit)
}

func (s *store) unfinished() ([]admin.Job, error) { return s.jobs("WHERE NOT ended") }

func (s *store) jobs(clauses string, args ...any) (records []admin.Job, err error) {
	err = scanJSON(s.db, func(_ string, record admin.Job) { records = append(records, record) },
		"SELECT id, record FROM jobs "+clauses, args...)
	return records, err
}

// scanJSON visits the rows of a query for a key and a JSON value.
func scanJSON[Value any](db *sql.DB, visit func(string, Value), query string, args ...any) error {
	rows, err := db.Query(query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		var key, encoded string
		var value Value
		if err := rows.Scan(&key, &encoded); err != nil {
			return err
		}
		if err := json.Unmarshal([]byte(encoded), &value); err != nil {
			return err
		}
		visit(key, value)
	}
	return rows.Err()
}

// facts is a small map that is written through to the store. It stays right in
// memory when the disk fails. Its owner serialises access.
type facts[Value any] struct {
	values map[string]Value
	db     *sql.DB
	topic  string
}

func loadFacts[Value any](s *store, topic string) (*facts[Value], error) {
	f := &facts[Value]{map[string]Value{}, s.db, topic}
	return f, scanJSON(s.db, func(key string, value Value) { f.values[key] = value }, "SELECT key, value FROM facts WHERE topic = ?", topic)
}

// stored returns a value as the store has it now, or as it was set if the store cannot say.
func (f *facts[Value]) stored(key string) Value {
	value := f.values[key]
	_ = scanJSON(f.db, func(_ string, fresh Value) { value = fresh }, "SELECT key, value FROM facts WHERE topic = ? AND key = ?", f.topic, key)
	return value
}

func (f *facts[Value]) set(key string, value Value) error {
	f.values[key] = value
	encoded, err := json.Marshal(value)
	if err == nil {
		_, err = f.db.Exec("INSERT OR REPLACE INTO facts VALUES (?, ?, ?)", f.topic, key, string(encoded))
	}
	return err
}

func (f *facts[Value]) remove(key string) error {
	if _, ok := f.values[key]; !ok {
		return nil
	}
	delete(f.values, key)
	_, err := f.db.Exec("DELETE FROM facts WHERE topic = ? AND key = ?", f.topic, key)
	return err
}
