package audit

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/scratch"
)

const (
	examplesPerKind = 3
	findingsVersion = 1
)

// spool keeps findings on disk, since every row of a table may have one.
type spool struct {
	dir  string
	mu   sync.Mutex
	file *os.File
	out  *bufio.Writer
}

func (s *spool) add(finding job.Finding) error {
	line, err := json.Marshal(finding)
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.file == nil {
		if s.file, err = scratch.TempFile(s.dir, "findings"); err != nil {
			return fmt.Errorf("keep the findings: %w", err)
		}
		s.out = bufio.NewWriter(s.file)
	}
	_, err = s.out.Write(line)
	return err
}

func (s *spool) each(visit func(job.Finding) error) error {
	if s.file == nil {
		return nil
	}
	if err := s.out.Flush(); err != nil {
		return fmt.Errorf("keep the findings: %w", err)
	}
	if _, err := s.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	return decodeFindings(s.file, visit)
}

func decodeFindings(in io.Reader, visit func(job.Finding) error) error {
	for decoder := json.NewDecoder(in); ; {
		var finding job.Finding
		if err := decoder.Decode(&finding); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		if err := visit(finding); err != nil {
			return err
		}
	}
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close() // It has been read, or is of no more use.
	}
}

// list writes the findings file and counts what goes into it.
type list struct {
	result *job.AuditResult
	// create is called for the first finding. It is nil if no file is wanted.
	create func() (io.WriteCloser, error)
	file   io.WriteCloser
	out    *bufio.Writer
	// log is set for the default file, which not all storage allows. Its failure is then only a warning.
	log *slog.Logger
}

func findingsPath(tbl *lake.Table) string { return tbl.StatePath("audit", "findings.jsonl") }

func createLocal(env job.Env, path string) (*os.File, error) {
	file, err := env.Folders.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o666)
	if err != nil {
		return nil, fmt.Errorf("write the findings: %w", err)
	}
	return file, nil
}

// newList clears the way for a findings file, so that none from an earlier audit is taken for this one's.
func newList(ctx context.Context, env job.Env, tbl *lake.Table, local string, result *job.AuditResult) (*list, error) {
	l := &list{result: result}
	if local != "" {
		file, err := createLocal(env, local)
		if err != nil {
			return nil, err
		}
		l.file, l.out, result.FindingsFile = file, bufio.NewWriter(file), local
		return l, nil
	}
	if env.DryRun {
		return l, nil
	}
	path := findingsPath(tbl)
	if err := tbl.Storage().Delete(ctx, path); err != nil {
		env.Log.Info("cannot remove the last audit's findings", "file", path, "cause", err)
	}
	l.log = env.Log
	l.create = func() (io.WriteCloser, error) {
		result.FindingsFile = path
		return tbl.Storage().Create(ctx, path)
	}
	return l, nil
}

func (l *list) add(finding job.Finding) (err error) {
	r := l.result
	r.Findings++
	r.ByKind[finding.Kind]++
	r.DamagedFiles = r.ByKind[missingFile] + r.ByKind[corruptFile]
	if finding.Repairable {
		r.Repairable++
	}
	if finding.Repaired {
		r.Repaired++
	} else {
		r.Unrepaired++
	}
	r.Examples = withExample(r.Examples, finding)

	if l.file == nil && l.create != nil {
		if l.file, err = l.create(); err != nil {
			l.file = nil
			return l.failed(err)
		}
		l.out = bufio.NewWriter(l.file)
	}
	if l.file == nil {
		return nil
	}
	return l.failed(json.NewEncoder(l.out).Encode(struct {
		Version int `json:"version"`
		job.Finding
	}{findingsVersion, finding}))
}

// failed gives up the file after an error, and passes nil on.
func (l *list) failed(err error) error {
	if err == nil {
		return nil
	}
	if l.file != nil {
		_ = l.file.Close() // The first error is the one to report.
	}
	path := l.result.FindingsFile
	l.file, l.create, l.result.FindingsFile = nil, nil, ""
	if l.log == nil {
		return fmt.Errorf("write the findings to %s: %w", path, err)
	}
	l.log.Warn("cannot write the full list of findings; name another file with --findings", "file", path, "cause", err)
	return nil
}

// withExample keeps the first findings of each kind by file and position, whatever order they come in.
func withExample(examples []job.Finding, finding job.Finding) []job.Finding {
	at, _ := slices.BinarySearchFunc(examples, finding, func(a, b job.Finding) int {
		if a.Kind != b.Kind || a.File != b.File || a.Position == nil || b.Position == nil {
			return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.File, b.File))
		}
		return cmp.Compare(*a.Position, *b.Position)
	})
	examples = slices.Insert(examples, at, finding)
	extra := slices.IndexFunc(examples, func(f job.Finding) bool { return f.Kind == finding.Kind }) + examplesPerKind
	if extra < len(examples) && examples[extra].Kind == finding.Kind {
		return slices.Delete(examples, extra, extra+1)
	}
	return examples
}

func (l *list) close() error {
	if l.file == nil {
		return nil
	}
	file := l.file
	l.file = nil
	return l.failed(errors.Join(l.out.Flush(), file.Close()))
}
