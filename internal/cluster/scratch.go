package cluster

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/google/uuid"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/storage"
)

// scratch is an application's folder in the table's storage. It lies among the
// data files, so that orphan removal finds it if geoberg is killed.
//
// Before an attempt creates a file elsewhere, it leaves a note of the path here.
// That is how the files of killed and redundant attempts are found.
type scratch struct {
	table  *lake.Table
	folder string

	mu       sync.Mutex
	versions map[*lake.Table]lake.Detached
	kept     map[string]bool
}

func newScratch(tbl *lake.Table) *scratch {
	return &scratch{
		table: tbl, folder: strings.TrimRight(tbl.DataFolder(), "/") + "/geoberg-spark-" + uuid.NewString(),
		versions: map[*lake.Table]lake.Detached{}, kept: map[string]bool{},
	}
}

func notesOf(folder string) string { return folder + "/attempts/" }

// detach copies a version of the table here, once. A worker that reads the copy
// has proved that it sees the same storage, and not a folder of the same name.
func (s *scratch) detach(ctx context.Context, tbl *lake.Table) (lake.Detached, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if detached, known := s.versions[tbl]; known {
		return detached, nil
	}
	detached, err := tbl.Detach(ctx, fmt.Sprintf("%s/table-%d.json", s.folder, len(s.versions)))
	if err == nil {
		s.versions[tbl] = detached
	}
	return detached, err
}

// keep spares the files of an attempt.
func (s *scratch) keep(attempt string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.kept[attempt] = true
}

// sweep removes the folder, and the files of the attempts that were not kept.
func (s *scratch) sweep(ctx context.Context) error {
	store := s.table.Storage()
	var garbage []string
	for object, err := range store.List(ctx, s.folder) {
		if err != nil {
			return err
		}
		garbage = append(garbage, object.Path)
		note, isNote := strings.CutPrefix(object.Path, notesOf(s.folder))
		if attempt, _, _ := strings.Cut(note, "/"); !isNote || s.kept[attempt] || storage.IsUnfinished(object.Path) {
			continue
		}
		path, err := store.ReadFile(ctx, object.Path)
		if err != nil {
			return err
		}
		garbage = append(garbage, string(path))
	}
	if err := store.Delete(ctx, garbage...); err != nil {
		return err
	}
	if path, local := pathname.Local(s.folder); local {
		return os.RemoveAll(path)
	}
	return nil
}
