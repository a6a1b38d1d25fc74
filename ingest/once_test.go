package ingest

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/compaction"
	"github.com/geoberg/geoberg/expiry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

var upserting = job.IngestOptions{Mode: job.Upsert}

func (s *site) compact() {
	_, err := compaction.Run(s.Context(), s.env, s.table(), job.CompactOptions{Force: true})
	require.NoError(s, err)
}

func (s *site) expire() {
	time.Sleep(2 * time.Millisecond)
	_, err := expiry.Run(s.Context(), s.env, s.table(), job.ExpireOptions{OlderThan: new(job.Duration(0))}, nil)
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
	_, err := s.table().SetRef(t.Context(), "main", tablemeta.SnapshotRef{SnapshotID: good, SnapshotRefType: tablemeta.BranchRef})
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
			result := s.ingest(upserting, s.write("1.json", point("a", 2)+point("b", 2)+point("a", 3)),
				s.write("2.json", point("b", 4)+point("new", 4)+`{"type":"Point","coordinates":[1,2]}`))
			require.Equal(t, []int64{3, 4, 2, 1}, []int64{result.Rows, result.Replaced, result.Superseded, result.Quarantined})
			require.Equal(t, 1, result.Commits)
			require.EqualValues(t, 2, s.load(upserting, point("c", 5)+point("a", 5)).Replaced)
			require.Equal(t, []string{"a/5", "b/4", "c/5", "d/1", "e/1", "new/4"}, s.rows("asset_id", "bbox_min_x"))

			_, err := s.try(upserting, s.write("derived.json", `{"type":"Point","coordinates":[1,2]}`))
			require.ErrorContains(t, err, "--id-property")
		})
	}
}

func TestUpsertLeavesOneRowWhateverRacesIt(t *testing.T) {
	for name, race := range map[string]func(*site){
		"append":     func(s *site) { s.load(plain, point("a", 7)+point("new", 7)) },
		"upsert":     func(s *site) { s.load(upserting, point("a", 7)+point("new", 7)) },
		"compaction": (*site).compact,
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			s.load(plain, features("a", "b"))
			s.before("catalog-commit", func() { race(s) }).load(upserting, point("a", 9)+point("new", 9))
			require.Equal(t, []string{"a/9", "b/1", "new/9"}, s.rows("asset_id", "bbox_min_x"))
		})
	}
}
