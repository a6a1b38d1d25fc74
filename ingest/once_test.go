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

	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/expiry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
)

var upserting = job.IngestOptions{Mode: job.Upsert}

func (s *site) compact() {
	_, err := compaction.Run(s.Context(), s.env, s.table(), job.CompactOptions{Force: true})
	require.NoError(s, err)
}

func (s *site) expire() {
	time.Sleep(2 * time.Millisecond)
	_, err := expiry.Run(s.Context(), s.env, s.table(), job.ExpireOptions{OlderThan: new(job.Duration(0))})
	require.NoError(s, err)
	require.Len(s, s.table().Metadata().Snapshots(), 1)
}

func TestContentLandsOnce(t *testing.T) {
	s := newSite(t)
	result := s.ingest(plain, s.write("a.json", features("a")), s.write("copy.json", features("a")))
	require.Equal(t, []int{1, 1}, []int{result.Loaded, result.Duplicates})
	s.compact()
	s.expire()
	result = s.ingest(plain, s.write("renamed.json", features("a")))
	require.Equal(t, []int{1, 0}, []int{result.Duplicates, result.Commits})
	require.Equal(t, "a", s.ids())
	s.load(job.IngestOptions{Force: true}, features("a"))
	require.Equal(t, "a a", s.ids())
}

func TestTwoProcessesLoadContentOnce(t *testing.T) {
	for _, op := range []string{"catalog-create", "catalog-commit"} {
		t.Run(op, func(t *testing.T) {
			s := newSite(t)
			shared := s.write("shared.json", features("a")+noGeometry)
			result := s.before(op, func() { s.ingest(plain, shared) }).ingest(plain, shared, s.write("own.json", features("b")))
			require.Equal(t, []int{1, 1}, []int{result.Loaded, result.Duplicates})
			require.Equal(t, "a b", s.ids())
			require.Len(t, s.quarantine(), 1)
		})
	}
}

func TestRolledBackContentLoadsAgain(t *testing.T) {
	s := newSite(t)
	s.load(plain, features("a"))
	good := s.table().Metadata().CurrentSnapshot().SnapshotID
	s.load(plain, features("b")+noGeometry)
	s.load(plain, features("c"))
	s.load(job.IngestOptions{Force: true}, features("a"))
	_, err := s.table().SetRef(t.Context(), "main", table.SnapshotRef{SnapshotID: good, SnapshotRefType: table.BranchRef})
	require.NoError(t, err)
	require.Empty(t, s.quarantine())

	s.load(plain, features("b")+noGeometry)
	s.expire()
	for _, text := range []string{features("a"), features("b") + noGeometry, features("c"), features("c")} {
		s.load(plain, text)
	}
	require.Equal(t, "a b c", s.ids())
	require.Len(t, s.quarantine(), 1)
}

func TestTheLedgerStaysSmall(t *testing.T) {
	s := newSite(t)
	for round := range 4 {
		for i := range maxRecent + 1 {
			s.write(fmt.Sprintf("in/%d-%d.json", round, i), features(fmt.Sprint(round, "-", i)))
		}
		result := s.ingest(plain, filepath.Join(s.dir, "in"))
		require.Equal(t, []int{maxRecent + 1, round * (maxRecent + 1)}, []int{result.Loaded, result.Duplicates})
	}
	require.Less(t, len(s.table().Metadata().Properties()[ledgerProperty]), 200)
	folder, _ := lake.LocalPath(s.table().StatePath("ledger"))
	segments, err := os.ReadDir(folder)
	require.NoError(t, err)
	require.Len(t, segments, 2)

	require.NoError(t, os.RemoveAll(folder))
	_, err = s.try(plain, filepath.Join(s.dir, "in"))
	require.Equal(t, job.Corrupt, job.ClassOf(err))
}

func TestEveryFailingCallConverges(t *testing.T) {
	for _, after := range []bool{false, true} {
		t.Run(fmt.Sprint("after its effect: ", after), func(t *testing.T) {
			s := newSite(t)
			s.load(plain, features("kept"))
			want := []string{"kept"}
			for skip := 0; ; skip++ {
				id := fmt.Sprint("n", skip)
				source := s.write("source.json", features(id)+noGeometry)
				fault := &laketest.Fault{Skip: skip, After: after}
				_, _ = s.through(fault.Intercept).try(plain, source)
				s.ingest(plain, source)
				want = append(want, id)
				require.ElementsMatch(t, want, s.rows("asset_id"), "failed %v", fault.Failed())
				require.Len(t, s.quarantine(), skip+1, "failed %v", fault.Failed())
				if len(fault.Failed()) == 0 {
					return
				}
			}
		})
	}
}

func TestUpsert(t *testing.T) {
	for _, version := range []int{2, 3} {
		t.Run(fmt.Sprint("format ", version), func(t *testing.T) {
			s := newSite(t)
			s.spec = job.TableSpec{PartitionBy: "partition_date, bucket(2, asset_id)", FormatVersion: version}
			s.load(job.IngestOptions{PartitionDate: "2020-01-01"}, features("a", "a", "b", "c", "d", "e"))
			s.load(job.IngestOptions{PartitionDate: "2021-01-01"}, features("b"))
			result := s.ingest(upserting, s.write("1.json", feature("a", 2)+feature("b", 2)+feature("a", 3)),
				s.write("2.json", feature("b", 4)+feature("new", 4)+`{"type":"Point","coordinates":[1,2]}`))
			require.Equal(t, []int64{3, 4, 2, 1}, []int64{result.Rows, result.Replaced, result.Superseded, result.Quarantined})
			require.Equal(t, 1, result.Commits)
			require.EqualValues(t, 2, s.load(upserting, feature("c", 5)+feature("a", 5)).Replaced)
			require.Equal(t, []string{"a/5", "b/4", "c/5", "d/1", "e/1", "new/4"}, s.rows("asset_id", "bbox_min_x"))

			_, err := s.try(upserting, s.write("derived.json", `{"type":"Point","coordinates":[1,2]}`))
			require.ErrorContains(t, err, "--id-property")
		})
	}
}

func TestUpsertLeavesOneRowWhateverRacesIt(t *testing.T) {
	for name, race := range map[string]func(*site){
		"append":     func(s *site) { s.load(plain, feature("a", 7)+feature("new", 7)) },
		"upsert":     func(s *site) { s.load(upserting, feature("a", 7)+feature("new", 7)) },
		"compaction": (*site).compact,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.load(plain, features("a", "b"))
			s.before("catalog-commit", func() { race(s) }).load(upserting, feature("a", 9)+feature("new", 9))
			require.Equal(t, []string{"a/9", "b/1", "new/9"}, s.rows("asset_id", "bbox_min_x"))
		})
	}
}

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
			if parts[0] == archiveFolder {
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
	if !isOpenForWriting(reader) {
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
		{"grows during the commit", "catalog-commit", features("a", "b"), "a", []string{"refused/x", "refused/x.reason.txt"}},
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
	obstacle := s.write("drops/archive", "")
	require.NoError(t, os.Chtimes(obstacle, time.Time{}, time.Now()))
	_, err := s.try(s.dropOptions(time.Minute))
	require.ErrorContains(t, err, "clear the drop folder")
	require.NoError(t, os.Remove(obstacle))
	require.Equal(t, 1, s.ingest(s.dropOptions(time.Minute)).Duplicates)
	require.Equal(t, "a", s.ids())
	require.Equal(t, []string{"archive/a.json"}, s.dropped())
}

func TestAThousandDropsAreAFewCommits(t *testing.T) {
	s := newSite(t)
	for i := range 1000 {
		s.drop(fmt.Sprint(i), feature("same", i%180)+features(fmt.Sprint(i)), time.Hour-time.Duration(i)*time.Second)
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
