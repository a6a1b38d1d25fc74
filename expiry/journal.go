package expiry

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"time"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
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

func journalFolder(tbl *lake.Table) string {
	return tbl.StatePath("expiry", tbl.Metadata().TableUUID().String())
}

func writeJournal(ctx context.Context, tbl *lake.Table, verdict retention, files []job.TableFile) (path string, err error) {
	data, err := json.Marshal(journal{journalVersion, verdict.expiredIDs(), verdict.expiredRefs, files})
	if err != nil {
		return "", err
	}
	path = journalFolder(tbl) + "/" + rand.Text() + ".json"
	return path, tbl.Storage().WriteFile(ctx, path, data)
}

// leftJournal is a journal of another run, which may still be on its way to its commit.
type leftJournal struct {
	journal
	lake.Object
}

func readJournals(ctx context.Context, tbl *lake.Table) (journals []leftJournal, err error) {
	for object, err := range tbl.Storage().List(ctx, journalFolder(tbl)) {
		if err != nil {
			return nil, err
		}
		left := leftJournal{Object: object}
		if !lake.IsUnfinished(object.Path) {
			data, err := tbl.Storage().ReadFile(ctx, object.Path)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			} else if err != nil {
				return nil, err
			}
			if json.Unmarshal(data, &left.journal) != nil || left.Version != journalVersion {
				return nil, fmt.Errorf("%s is damaged or from a newer geoberg; delete it, and --orphans will find the files that it lists", object.Path)
			}
		}
		journals = append(journals, left)
	}
	return journals, nil
}

// finished reports whether the journal is of no more use, after its files were dealt with.
func (j leftJournal) finished(fresh *lake.Table, now time.Time) bool {
	waiting := j.Version == 0 || slices.ContainsFunc(j.Snapshots, func(id int64) bool { return fresh.Metadata().SnapshotByID(id) != nil })
	return !waiting || now.Sub(j.ModTime) > time.Duration(job.SafeOrphanAge)
}
