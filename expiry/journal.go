package expiry

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/storage"
)

const journalVersion = 1

// journal lists what an expiry is about to delete. Once its commit has landed
// nothing else names these files, so a run that finds a journal finishes it.
// Its files are only candidates: each is checked against fresh metadata again.
type journal struct {
	Version   int             `json:"version"`
	Snapshots []int64         `json:"snapshots"`
	Refs      []string        `json:"refs"`
	Files     []job.TableFile `json:"files"`
}

// encode writes the files one by one into a buffer of the right size. json.Marshal would hold their text three times.
func (j journal) encode() ([]byte, error) {
	files, size := j.Files, 0
	for _, file := range files {
		size += len(file.Path) + len(`{"kind":"manifest_list","path":"","size":1234567890},`)
	}
	j.Files = []job.TableFile{}
	head, err := json.Marshal(j)
	if err != nil {
		return nil, err
	}
	data := append(make([]byte, 0, len(head)+size), bytes.TrimSuffix(head, []byte("]}"))...)
	for _, file := range files {
		text, err := json.Marshal(file)
		if err != nil {
			return nil, err
		}
		data = append(append(data, text...), ',')
	}
	return append(bytes.TrimSuffix(data, []byte(",")), "]}"...), nil
}

func journalFolder(tbl *lake.Table) string {
	return tbl.StatePath("expiry", tbl.Metadata().TableUUID().String())
}

// journalEnding ends the name of a journal with the checksum of its content.
func journalEnding(data []byte) string { return fmt.Sprintf("-%08x.json", crc32.ChecksumIEEE(data)) }

// writeJournal returns no path if there is nothing to record, or storage takes no journal. The
// job is safe without one: if it is interrupted, the files that it has yet to delete are orphans.
func (s *survey) writeJournal(ctx context.Context) (location string, err error) {
	// The next survey finds orphans and checksums again.
	files := slices.DeleteFunc(s.doomed(), func(f job.TableFile) bool { return f.Kind == job.OrphanFile || f.Kind == job.ChecksumFile })
	files = append(files, s.deferred()...)
	if len(files)+len(s.verdict.expired) == 0 || s.unlistable {
		return "", nil
	}
	data, err := journal{journalVersion, s.verdict.expiredIDs(), s.verdict.expiredRefs, files}.encode()
	if err != nil {
		return "", err
	}
	location = journalFolder(s.table) + "/" + rand.Text() + journalEnding(data)
	switch err := s.table.Storage().WriteFile(ctx, location, data); {
	case err == nil:
		return location, nil
	case storage.IsFull(err), fault.ClassOf(err) == fault.Failed:
		s.env.Log.Info("going on without a journal", "error", err)
		return "", nil
	default:
		return "", err
	}
}

// deferred returns the files that a later run deletes, once it can read all other tables.
func (s *survey) deferred() (files []job.TableFile) {
	for _, file := range s.spared {
		if file.reason == job.KeptUnreadableTable && file.Kind != job.OrphanFile {
			files = append(files, file.TableFile)
		}
	}
	return files
}

// leftJournal is a journal of another run, which may still be on its way to its commit.
type leftJournal struct {
	journal
	storage.Object
	// verified is false for the journals of releases that wrote no checksum.
	verified bool
}

func (s *survey) readJournals(ctx context.Context) (journals []leftJournal, err error) {
	env, tbl := s.env, s.table
	for object, err := range tbl.Storage().List(ctx, journalFolder(tbl)) {
		if s.unlistable = storage.IsForbidden(err); s.unlistable {
			break
		} else if err != nil {
			return nil, err
		}
		left := leftJournal{Object: object, verified: strings.Contains(path.Base(object.Path), "-")}
		if !storage.IsUnfinished(object.Path) {
			// Its text, its files, and then the same as dead ones.
			if err := s.reserve(4 * object.Size); err != nil {
				return nil, err
			}
			data, err := tbl.Storage().ReadFile(ctx, object.Path)
			if isGone(err) {
				continue
			} else if err != nil {
				return nil, err
			}
			if left.verified && !strings.HasSuffix(object.Path, journalEnding(data)) || json.Unmarshal(data, &left.journal) != nil || left.Version != journalVersion {
				env.Log.Warn("dropping a damaged journal; --orphans will find the files that it lists", "file", object.Path)
				left.journal = journal{Version: journalVersion}
			}
		}
		journals = append(journals, left)
	}
	return journals, nil
}

// WasInterrupted reports whether an expiry of the table has left files to delete.
func WasInterrupted(ctx context.Context, tbl *lake.Table) bool {
	for _, err := range tbl.Storage().List(ctx, journalFolder(tbl)) {
		return err == nil
	}
	return false
}

// condemnJournalled takes over the files of interrupted runs.
func (s *survey) condemnJournalled(ctx context.Context) error {
	var unverified []job.TableFile
	for _, left := range s.journals {
		if !left.verified {
			unverified = append(unverified, left.Files...)
			continue
		}
		for _, file := range left.Files {
			s.condemn(file)
		}
	}
	// Without a checksum, the size has to show that a path still means its file.
	err := parallel.IO(ctx, unverified, func(ctx context.Context, i int, file job.TableFile) error {
		found, err := s.stat(ctx, file.Path)
		if err != nil || found.Size != file.Size {
			unverified[i].Path = ""
		}
		if fault.ClassOf(err) == fault.Failed {
			return nil
		}
		return err
	})
	unchanged := s.spill.newSet()
	for _, file := range unverified {
		if file.Path != "" {
			unchanged.add(member{key: s.live.key(file.Path), TableFile: file})
		}
	}
	s.condemnUnrecorded(unchanged)
	return err
}

// dropJournals deletes those whose work is done. While files are deferred, the newest journal that lists them stays.
func (s *survey) dropJournals(ctx context.Context, fresh *lake.Table, own string) error {
	var done []string
	if deferring := len(s.deferred()) > 0; deferring && own == "" {
		return nil
	} else if !deferring && own != "" {
		done = append(done, own)
	}
	for _, left := range s.journals {
		if left.finished(fresh, s.now) {
			done = append(done, left.Path)
		}
	}
	return s.table.Storage().Delete(ctx, done...)
}

// finished reports whether the journal is of no more use, after its files were dealt with.
func (j leftJournal) finished(fresh *lake.Table, now time.Time) bool {
	waiting := j.Version == 0 || slices.ContainsFunc(j.Snapshots, func(id int64) bool { return fresh.Metadata().SnapshotByID(id) != nil })
	return !waiting || now.Sub(j.ModTime) > time.Duration(job.SafeOrphanAge)
}
