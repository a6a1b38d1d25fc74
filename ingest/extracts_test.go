package ingest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
)

func (s *site) syncDrops(settle time.Duration) *job.IngestResult {
	s.Helper()
	opts := s.dropOptions(settle)
	opts.Mode = job.Sync
	return s.ingest(opts)
}

func TestDroppedExtractsLoadInTheirOrder(t *testing.T) {
	for name, drop := range map[string]func(s *site){
		"by time": func(s *site) {
			s.drop("b.json", letters("abcde"), 25*time.Hour)
			s.drop("a.json", letters("bcdef"), time.Hour)
		},
		"by the date in the name": func(s *site) {
			s.drop("x-2020-05-02.json", letters("bcdef"), 2*time.Hour)
			s.drop("x-2020-05-01.json", letters("abcde"), time.Hour)
		},
		"copied at once": func(s *site) {
			s.drop("b.json", letters("abcde"), time.Minute+time.Second)
			s.drop("a.json", letters("bcdef"), time.Minute)
		},
		"folders": func(s *site) {
			s.drop("mon/1.json", letters("ab"), 2*time.Minute)
			s.drop("mon/2.json", letters("cde"), 2*time.Minute)
			s.drop("tue/1.json", letters("bc"), 3*time.Minute)
			s.drop("tue/deep/2.json", letters("def"), time.Minute)
			s.drop("tue/README.txt", "Tuesday\n", time.Minute)
		},
		"loose parts": func(s *site) {
			s.drop("1.json", letters("ab"), 25*time.Hour)
			s.drop("2.json", letters("cde"), 25*time.Hour)
			s.drop("3.json", letters("bc"), time.Hour)
			s.drop("4.json", letters("def"), time.Hour-time.Minute)
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newSite(t)
			drop(s)
			result := s.syncDrops(0)
			require.Equal(t, []int{2, 0}, []int{result.Commits, result.Refused})
			require.Equal(t, "b c d e f", s.ids())
			require.Zero(t, s.syncDrops(0).Loaded)
		})
	}
}

func TestAnOlderDropNeverOverwritesANewer(t *testing.T) {
	s := newSite(t)
	s.drop("monday.json", letters("abcde"), 72*time.Hour)
	s.syncDrops(0)
	s.drop("wednesday.json", letters("edcba"), 24*time.Hour)
	require.Zero(t, s.syncDrops(0).Commits)
	s.drop("tuesday.json", letters("abcdx"), 48*time.Hour)
	require.Contains(t, s.syncDrops(0).Sources[0].Reason, "wednesday.json")

	s.drop("2020-05-02.json", letters("abcdy"), time.Hour)
	s.syncDrops(0)
	s.drop("2020-05-01.json", letters("abcdx"), 0)
	require.Equal(t, 1, s.syncDrops(0).Refused)
	require.Equal(t, "a b c d y", s.ids())
	require.Contains(t, s.dropped(), "refused/2020-05-01.json")
}

func TestALoneFirstPartWaitsForTheRest(t *testing.T) {
	s := newSite(t)
	s.drop("north-2020-05-01.json", letters("abcdefghi"), time.Minute)
	s.drop("south-2020-05-01.json", letters("j"), time.Minute)
	s.syncDrops(time.Second)
	s.drop("north-2020-05-02.json", letters("abcdefghx"), time.Minute)
	require.Equal(t, 1, s.syncDrops(time.Second).Postponed)
	s.drop("south-2020-05-02.json", letters("j"), time.Minute)
	require.Equal(t, [4]int64{1, 0, 1, 9}, counts(s.syncDrops(time.Second)))
}

func TestALatePartKeepsItsRows(t *testing.T) {
	s := newSite(t)
	s.drop("north-2020-05-01.json", letters("abcdefghi"), 9*time.Hour)
	s.drop("south-2020-05-01.json", letters("j"), 9*time.Hour)
	s.syncDrops(time.Second)
	s.drop("other-2020-05-02.json", letters("uvw"), 8*time.Hour)
	require.Equal(t, 1, s.syncDrops(0).Refused, "the guard still holds")
	s.drop("north-2020-05-03.json", letters("abcdefghix"), 7*time.Hour)
	result := s.syncDrops(0)
	require.Equal(t, [4]int64{1, 0, 0, 9}, counts(result))
	require.Contains(t, result.WithheldBecause, "it has 1 file where the last extract had 2")

	// The feed has one file from now on.
	s.drop("north-2020-05-04.json", letters("abcdefghix"), 6*time.Hour)
	require.Equal(t, [4]int64{0, 0, 1, 10}, counts(s.syncDrops(0)))
}

func TestAnExtractLoadsOnlyWhole(t *testing.T) {
	s := newSite(t)
	parts := func(folder string, age time.Duration, texts ...string) {
		for i, text := range texts {
			s.drop(folder+"/"+string(rune('1'+i))+".json", text, age)
		}
	}
	parts("mon", 72*time.Hour, letters("abcde"), letters("fghi"), letters("j"))
	require.Equal(t, 3, s.syncDrops(time.Second).Loaded)

	parts("tue", 48*time.Hour, letters("abcde"), letters("fghi"))
	require.Equal(t, 2, s.syncDrops(time.Second).Waiting, "it has fewer files than the last")
	s.drop("tue/3.json", letters("j"), 0)
	require.Equal(t, 3, s.syncDrops(time.Minute).Waiting)
	s.drop("tue/3.json", "["+letters("j"), 48*time.Hour)
	require.Equal(t, 3, s.syncDrops(time.Second).Refused)

	// A kill between the commit and the archiving leaves some of an extract's files behind.
	parts("mon", 73*time.Hour, letters("abcde"), letters("fghi"))
	require.Equal(t, 2, s.syncDrops(0).Refused)
	require.Equal(t, "a b c d e f g h i j", s.ids())
}
