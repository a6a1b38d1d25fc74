package ingest

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
)

func road(state string) string {
	return point("road", 1, fmt.Sprintf(`"properties":{"state":%q,"lanes":2}`, state))
}

func (s *site) roadIs(state string) {
	s.Helper()
	require.Contains(s, s.rows("asset_id", "properties"), "road/[{state "+state+"} {lanes 2}]")
	require.Equal(s, 1, strings.Count(s.ids(), "road"))
}

func TestUpsertsEndAtTheLastOneSent(t *testing.T) {
	for _, version := range []int{2, 3} {
		t.Run(fmt.Sprint("format ", version), func(t *testing.T) {
			s := newSite(t)
			s.spec.FormatVersion = version
			for _, state := range []string{"open", "closed", "open"} {
				require.Equal(t, 1, s.load(upserting, road(state)+noGeometry).Commits)
				s.roadIs(state)
			}
			require.Len(t, s.quarantine(), 2)
			s.load(upserting, features("other"))
			for range 2 {
				result := s.load(upserting, road("open")+noGeometry)
				require.Equal(t, []int{1, 0}, []int{result.Duplicates, result.Commits})
				s.blur()
			}
		})
	}
}

func TestUpsertsOfOneBatchEndAtTheLast(t *testing.T) {
	s := newSite(t)
	open, closed := s.write("open.json", road("open")), s.write("closed.json", road("closed"))
	s.ingest(upserting, open, closed, open)
	s.roadIs("open")
	require.Zero(t, s.ingest(upserting, closed, open).Commits)
	s.ingest(upserting, s.write("new.json", road("blocked")+features("new")), open)
	s.roadIs("open")
	result := s.ingest(upserting, open, closed)
	require.Equal(t, []int{1, 1}, []int{result.Loaded, result.Duplicates})
	s.roadIs("closed")
}

func TestAReplayedDropDoesNotUndoANewerUpsert(t *testing.T) {
	for _, waiting := range [][]string{{"open"}, {"open", "open"}, {"first", "open"}} {
		t.Run(fmt.Sprint(waiting), func(t *testing.T) {
			s := newSite(t)
			s.load(upserting, road("first"))
			opts := s.dropOptions(0)
			opts.Mode, opts.Archive = job.Upsert, s.write("archive", "a file is in the way")
			for i, state := range waiting {
				s.drop(fmt.Sprint(i), road(state), time.Hour)
			}
			_, err := s.try(opts)
			require.Error(t, err)
			s.roadIs("open")
			s.load(upserting, road("closed"))
			require.NoError(t, os.Remove(opts.Archive))
			require.Equal(t, len(waiting), s.ingest(opts).Duplicates)
			s.roadIs("closed")

			s.drop("0", road("open"), time.Hour)
			s.ingest(opts)
			s.roadIs("open")
		})
	}
}

func TestADropThatIsMovedInAgainIsANewUpsert(t *testing.T) {
	s := newSite(t)
	opts := s.dropOptions(0)
	opts.Mode = job.Upsert
	path := s.drop("road", road("open"), time.Hour)
	s.ingest(opts)
	s.load(upserting, road("closed"))
	archived, _ := filepath.Glob(filepath.Join(opts.Drop, "archive", "*", "road"))
	time.Sleep(20 * time.Millisecond) // File times are coarse.
	require.NoError(t, os.Rename(archived[0], path))
	s.ingest(opts)
	s.roadIs("open")
}

func TestUpsertsThatDoNotFitTogetherLoadInOrder(t *testing.T) {
	s := newSite(t)
	s.env.Memory = 1 << 20
	many := func(count int64, x int) string {
		var text strings.Builder
		for id := range count {
			text.WriteString(point(fmt.Sprint(id), x))
		}
		return text.String()
	}
	each := maxIDs(s.env) * 2 / 5
	for i := range 5 {
		s.drop(fmt.Sprint(i), many(each, i), time.Hour-time.Duration(i)*time.Minute)
	}
	s.drop("huge", many(maxIDs(s.env)+1, 9), 2*time.Hour)
	opts := s.dropOptions(0)
	opts.Mode = job.Upsert
	result := s.ingest(opts)
	require.Equal(t, []int{5, 1}, []int{result.Loaded, result.Refused})
	require.Contains(t, result.Sources[0].Reason, "does not fit in memory")
	require.Equal(t, strings.Repeat("4", int(each)), strings.Join(s.rows("bbox_min_x"), ""))
}

func points(from, to int) (lines string) {
	var text strings.Builder
	for i := from; i < to; i++ {
		fmt.Fprintf(&text, `{"type":"Point","coordinates":[%v,2]}`+"\n", float64(i)/1000)
	}
	return text.String()
}

func (s *site) holdsPoints(count int) {
	s.Helper()
	for _, column := range []string{"asset_id", "bbox_min_x"} {
		rows, distinct := s.rows(column), map[string]bool{}
		for _, row := range rows {
			distinct[row] = true
		}
		require.Equal(s, []int{count, count}, []int{len(rows), len(distinct)}, column)
	}
}

func TestASourceThatHasGrownLoadsOnlyItsNewFeatures(t *testing.T) {
	s := newSite(t)
	loaded := 0
	for _, count := range []int{1, 2, 40, 41, 3000, 9000} {
		require.EqualValues(t, count-loaded, s.load(plain, points(0, count)).Rows)
		loaded = count
	}
	s.blur()
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err := packer.Write([]byte(points(0, 9500) + noGeometry))
	require.NoError(t, errors.Join(err, packer.Close()))
	result := s.load(plain, packed.String())
	require.Contains(t, result.Sources[0].Reason, "features from 9,001 on")
	require.EqualValues(t, 9501, result.Examples[0].Feature)

	require.Equal(t, 1, s.load(plain, packed.String()).Duplicates)
	require.Equal(t, 1, s.load(plain, points(0, 9500)+noGeometry+"\n").Duplicates)
	s.load(plain, points(0, 9500)+noGeometry+noGeometry)
	require.Len(t, s.quarantine(), 2)
	s.holdsPoints(9500)
}

func TestAFeatureThatWasCutOffLoadsWithTheRest(t *testing.T) {
	s := newSite(t)
	whole := points(0, 10)
	s.load(job.IngestOptions{AllowPartial: true}, whole[:len(points(0, 5))+20])
	s.load(plain, whole)
	s.holdsPoints(10)
}

func TestCopiesOfAGrowingSourceInOneBatch(t *testing.T) {
	s := newSite(t)
	s.ingest(plain, s.write("b", points(0, 20)), s.write("a", points(0, 10)), s.write("c", points(0, 30)))
	s.holdsPoints(30)
}

func TestTheStartOfASourceLoadsAgainAfterARollback(t *testing.T) {
	s := newSite(t)
	s.load(plain, points(0, 10))
	rollBack := s.mark()
	s.load(plain, points(0, 20))
	rollBack()
	s.blur()
	require.EqualValues(t, 20, s.load(plain, points(0, 30)).Rows)
	s.holdsPoints(30)
}

func TestAStartThatAnotherProcessLoadsFirstIsLeftOut(t *testing.T) {
	s := newSite(t)
	s.before("catalog-commit", func() { s.load(plain, points(0, 10)) }).load(plain, points(0, 20))
	s.holdsPoints(20)
}
