package ingest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/ingest/internal/source"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake/laketest"
)

func (s *site) dropOptions(settle time.Duration) job.IngestOptions {
	return job.IngestOptions{Drop: filepath.Join(s.dir, "drops"), Settle: new(job.Duration(settle))}
}

// drop writes a file that was last changed some time ago.
func (s *site) drop(name, text string, age time.Duration) string {
	path := s.write("drops/"+name, text)
	require.NoError(s, os.Chtimes(path, time.Time{}, time.Now().Add(-age)))
	return path
}

// dropped lists the drop folder, with the archive's date left out.
func (s *site) dropped() (names []string) {
	root := filepath.Join(s.dir, "drops")
	require.NoError(s, filepath.WalkDir(root, func(path string, entry os.DirEntry, err error) error {
		if parts := strings.Split(strings.TrimPrefix(path, root+"/"), "/"); err == nil && !entry.IsDir() {
			if parts[0] == "archive" {
				parts = slices.Delete(parts, 1, 2)
			}
			names = append(names, strings.Join(parts, "/"))
		}
		return err
	}))
	return names
}

func TestDropFolder(t *testing.T) {
	s := newSite(t)
	opts := s.dropOptions(time.Minute)
	s.drop("sub/good.json", features("a"), time.Hour)
	s.drop("young.json", features("young"), 0)
	s.drop("paused.json", "["+features("paused"), 2*time.Minute)
	s.drop("cut.json", "["+features("cut"), time.Hour)
	s.drop("upload.json.part", features("upload"), time.Hour)
	result := s.ingest(opts)
	require.Equal(t, []int{1, 1, 2}, []int{result.Loaded, result.Refused, result.Waiting})
	require.Equal(t, "a", s.ids())
	require.Equal(t, []string{
		"archive/sub/good.json", "paused.json", "refused/cut.json", "refused/cut.json.reason.txt", "upload.json.part", "young.json",
	}, s.dropped())
	reason, err := os.ReadFile(filepath.Join(opts.Drop, "refused/cut.json.reason.txt"))
	require.NoError(t, err)
	require.Contains(t, string(reason), "truncated")

	s.drop("sub/good.json", features("b"), time.Hour)
	s.ingest(opts)
	require.Len(t, s.dropped(), 7, "the second file of one name joins the first in the archive")

	opts.Archive = filepath.Join(s.dir, "elsewhere")
	s.drop("moved.json", features("c"), time.Hour)
	s.ingest(opts)
	moved, _ := filepath.Glob(filepath.Join(opts.Archive, "*", "moved.json"))
	require.Len(t, moved, 1)
	opts.Archive, opts.DeleteLoaded = "", true
	s.drop("deleted.json", features("d"), time.Hour)
	s.ingest(opts)
	require.Len(t, s.dropped(), 7)
	require.Equal(t, "a b c d", s.ids())
}

func TestADropThatIsOpenForWritingWaits(t *testing.T) {
	s := newSite(t)
	writer, err := os.OpenFile(s.drop("slow.json", features("a"), time.Hour), os.O_WRONLY|os.O_APPEND, 0)
	require.NoError(t, err)
	reader, err := os.Open(writer.Name())
	require.NoError(t, err)
	defer reader.Close()
	if !source.IsOpenForWriting(reader) {
		t.Skip("this system has no file leases")
	}
	require.Equal(t, 1, s.ingest(s.dropOptions(0)).Waiting)
	_, err = writer.WriteString(features("b"))
	require.NoError(t, errors.Join(err, writer.Close()))
	s.ingest(s.dropOptions(0))
	require.Equal(t, "a b", s.ids())
}

func TestADropThatChangesUnderIngest(t *testing.T) {
	for _, c := range []struct {
		name, during, becomes, ids string
		dropped                    []string
	}{
		{"grows while read", "catalog-load", features("a", "b"), "a b", []string{"archive/x"}},
		{"is overwritten during the commit", "catalog-commit", features("b", "c"), "a b c", []string{"archive/x"}},
		{"grows during the commit", "catalog-commit", features("a", "b"), "a b", []string{"archive/x"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := newSite(t)
			s.drop("x", features("a"), time.Hour)
			s.before(c.during, func() { s.drop("x", c.becomes, 0) }).ingest(s.dropOptions(0))
			s.ingest(s.dropOptions(0))
			require.Equal(t, c.ids, s.ids())
			require.Equal(t, c.dropped, s.dropped())
		})
	}
}

func TestADropThatWasCommittedButNotArchivedIsOnlyArchived(t *testing.T) {
	s := newSite(t)
	s.drop("a.json", features("a"), time.Hour)
	blocked := s.dropOptions(time.Minute)
	blocked.Archive = s.write("obstacle", "")
	_, err := s.try(blocked)
	require.ErrorContains(t, err, "clear the drop folder")
	require.Equal(t, 1, s.ingest(s.dropOptions(time.Minute)).Duplicates)
	require.Equal(t, "a", s.ids())
	require.Equal(t, []string{"archive/a.json"}, s.dropped())
}

func TestAThousandDropsAreAFewCommits(t *testing.T) {
	s := newSite(t)
	for i := range 1000 {
		s.drop(fmt.Sprint(i), point("same", i%180)+features(fmt.Sprint(i)), time.Hour-time.Duration(i)*time.Second)
	}
	opts := s.dropOptions(0)
	opts.Mode = job.Upsert
	require.Equal(t, 2, s.ingest(opts).Commits)
	rows := s.rows("asset_id", "bbox_min_x")
	require.Len(t, rows, 1001)
	require.Equal(t, "same/99", rows[1000], "the newest drop wins")
}

func TestAnEmptyDropFolderTouchesNothing(t *testing.T) {
	s := newSite(t)
	s.drop("archive/old.json", features("old"), time.Hour)
	fault := &laketest.Fault{}
	require.Equal(t, &job.IngestResult{}, s.through(fault.Intercept).ingest(s.dropOptions(0)))
	require.Empty(t, fault.Failed())
}
