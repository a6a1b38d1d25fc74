package deletion_test

import (
	"archive/zip"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
)

func TestADeletedSourceLoadsAgainAndItsNeighbourDoesNot(t *testing.T) {
	eachFormat(t, func(t *testing.T, spec job.TableSpec) {
		s := newSite(t, spec)
		// One commit gives both sources the same ingestion time, and they share an id too.
		north := s.write("north.json", point("1", "n"), point("2", "n"), stray("3", "n"))
		south := s.write("south.json", point("1", "s"), point("4", "s"), stray("5", "s"))
		require.Equal(t, 1, s.append(north, south).Commits)
		for _, age := range []func(){func() {}, s.compact, s.expire} {
			s.compact()
			want := &job.DeleteResult{Deleted: 2, QuarantineDeleted: 1, Sources: []string{north}}
			require.Equal(t, want, s.preview(job.DeleteOptions{Source: "north.json"}))
			want.Commits = 1
			require.Equal(t, want, s.delete(job.DeleteOptions{Source: "north.json"}))
			require.Equal(t, "delete", s.table().Metadata().CurrentSnapshot().Summary.Properties["geoberg.job"])
			require.Equal(t, "1 4", s.ids())
			require.Equal(t, []string{stray("5", "s")}, s.quarantined())

			age()
			again := s.append(north, south)
			require.Equal(t, []int{1, 1}, []int{again.Loaded, again.Duplicates})
			require.Equal(t, "1 1 2 4", s.ids())
			require.Len(t, s.quarantined(), 2)
		}
	})
}

func TestSourcesLoadAgainOnlyOnceAllTheirRowsAreGone(t *testing.T) {
	s := newSite(t, job.TableSpec{})
	// The table is as an earlier release made it.
	s.must(job.Alter, &job.AlterOptions{SetProperties: map[string]string{"geoberg.source-column": ""}})
	a, b := s.write("a.json", point("1", "x"), point("2", "x")), s.write("b.json", point("3", "x"), point("4", "x"))
	s.append(a, b)
	s.refuses(job.DeleteOptions{Source: "a.json"}, "--add-source-column")
	require.EqualValues(t, 3, s.delete(job.DeleteOptions{IDs: []string{"1", "3", "4", "9"}}).Deleted)
	s.compact()
	s.expire()
	require.Equal(t, 1, s.append(a, b).Duplicates)
	require.Equal(t, "2 3 4", s.ids())
}

func TestSourcesAreNamedByTheirLastParts(t *testing.T) {
	s := newSite(t, job.TableSpec{})
	archive, err := os.Create(filepath.Join(s.sources, "night.zip"))
	require.NoError(t, err)
	members := zip.NewWriter(archive)
	for member, id := range map[string]string{"in/roads.json": "1", "rivers.json": "2"} {
		out, err := members.Create(member)
		require.NoError(t, err)
		_, err = out.Write([]byte(point(id, "x")))
		require.NoError(t, err)
	}
	require.NoError(t, members.Close())
	require.NoError(t, archive.Close())
	s.append(archive.Name(), s.write("east/roads.json", point("3", "x")), s.write("northeast/roads.json", point("4", "x")))

	s.refuses(job.DeleteOptions{Source: "roads.json"}, "fits 3 sources", "night.zip!in/roads.json", "/east/roads.json")
	s.refuses(job.DeleteOptions{Source: "oads.json"}, "no source", "/northeast/roads.json")
	s.refuses(job.DeleteOptions{Source: "east"}, "no source")
	for given, rows := range map[string]int64{"night.zip": 2, archive.Name(): 2, "rivers.json": 1, "night.zip!in/roads.json": 1, "./east/roads.json": 1} {
		require.Equal(t, rows, s.preview(job.DeleteOptions{Source: given}).Deleted, given)
	}
	s.delete(job.DeleteOptions{Source: "night.zip"})
	require.Equal(t, "3 4", s.ids())
}

func TestConditionsMustAllHold(t *testing.T) {
	s := newSite(t, job.TableSpec{})
	s.load(job.IngestOptions{PartitionDate: "2020-01-01"}, s.write("old.json", point("1", "ann"), point("2", "bob"), stray("8", "bob")))
	s.load(job.IngestOptions{PartitionDate: "2020-01-02"}, s.write("new.json", point("3", "ann"), point("it's", "bob")))
	s.append(s.write("now.json", point("5", "ann")))
	s.compact()
	for _, c := range []struct {
		opts job.DeleteOptions
		rows int64
	}{
		{job.DeleteOptions{Before: "2020-01-02"}, 2},
		{job.DeleteOptions{Before: "2020-01-02T23:00:00Z"}, 2},
		{job.DeleteOptions{Before: "2020/01/03 00:30 CET"}, 2},
		{job.DeleteOptions{Before: "2020-01-03", Where: "owner = 'ann' OR owner = 'eve'"}, 2},
		{job.DeleteOptions{Before: "2020-01-03", IDs: []string{"it's", "5"}}, 1},
		{job.DeleteOptions{Before: "2020-01-03", DateColumn: "ingestion_ts"}, 0},
		{job.DeleteOptions{Before: time.Now().Add(time.Minute).Format(time.RFC3339), DateColumn: "ingestion_ts"}, 5},
		{job.DeleteOptions{Source: "old.json", Where: "owner = 'bob'"}, 1},
	} {
		result := s.preview(c.opts)
		require.Equal(t, []int64{c.rows, 0}, []int64{result.Deleted, result.QuarantineDeleted}, "%+v", c.opts)
	}

	s.refuses(job.DeleteOptions{}, "no condition")
	s.refuses(job.DeleteOptions{Erase: true}, "no condition")
	s.refuses(job.DeleteOptions{Where: " "}, "")
	s.refuses(job.DeleteOptions{IDs: []string{""}}, "empty")
	s.refuses(job.DeleteOptions{Before: "yesterday"}, "not a date")
	s.refuses(job.DeleteOptions{Before: "03/04/2021"}, "not a date")
	s.refuses(job.DeleteOptions{Before: "2020-01-02", DateColumn: "asset_id"}, "no date or timestamp column")
	s.refuses(job.DeleteOptions{Where: "ownr IS NULL"}, `did you mean "owner"`)

	before := s.table().MetadataLocation()
	require.Equal(t, &job.DeleteResult{}, s.delete(job.DeleteOptions{IDs: []string{"9"}}))
	require.Equal(t, before, s.table().MetadataLocation())

	s.must(job.Retention, &job.RetentionOptions{Keep: job.Duration(time.Hour), Where: "owner = 'ann'"})
	require.Equal(t, "2 5 it's", s.ids())
}

func TestADeleteOfMoreRowsThanFitInMemoryIsOneCommit(t *testing.T) {
	s := newSite(t, job.TableSpec{PartitionBy: "none"})
	for file := range 3 {
		var features []string
		for i := range 6000 {
			features = append(features, point(fmt.Sprint(file, "-", i), "ann"))
		}
		s.append(s.write(fmt.Sprint(file, ".json"), append(features, point(fmt.Sprint(file), "bob"))...))
	}
	s.env.Memory = 1 << 20
	require.Equal(t, &job.DeleteResult{Deleted: 18_000, Commits: 1}, s.delete(job.DeleteOptions{Where: "owner = 'ann'"}))
	require.Equal(t, "0 1 2", s.ids())
}
