package history_test

import (
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/history"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func outline(entries []history.Entry) (lines []string) {
	for _, e := range entries {
		lines = append(lines, fmt.Sprint(e.Operation, " ", e.Rows, " ", e.State, e.Tags))
	}
	return lines
}

func TestHistoryCountsRowsAndMarksWhatARollbackLeft(t *testing.T) {
	for _, version := range []int{2, 3} {
		t.Run(fmt.Sprint("format ", version), func(t *testing.T) {
			f := newFixture(t, job.TableSpec{FormatVersion: version})
			f.load(job.Append, point("a", `"v":1`), point("b", `"v":1`), point("c", `"v":1`))
			f.load(job.Upsert, point("a", `"v":2`), point("d", `"v":2`))
			f.tag(history.TagOptions{Name: "good"})
			f.load(job.Upsert, point("b", `"v":3`), point("e", `"v":3`), point("f", `"v":3`))
			f.compact()
			result := f.rollBack(lake.Previous)
			require.Equal(t, []string{"replace &{0 0 false} []", "overwrite &{3 1 false} []"}, outline(result.Undone))
			require.Equal(t, []string{
				"rollback &{1 3 false} current[]",
				"replace &{0 0 false} rolled_back[]",
				"overwrite &{3 1 false} rolled_back[]",
				"overwrite &{2 1 false} [good]",
				"append &{3 0 false} []",
			}, outline(f.list()))
			require.Equal(t, "compact", f.list()[1].Job)
			require.Equal(t, []string{"b data_changed 1", "e removed 3", "f removed 3"}, f.diff("", ""))

			require.Len(t, f.rollBack(lake.Previous).Restored, 2)
			require.Equal(t, []string{"a 2", "b 3", "c 1", "d 2", "e 3", "f 3"}, f.features(""))
		})
	}
}

func TestAnUndoneSourceLoadsAgain(t *testing.T) {
	for name, c := range map[string]struct {
		version int
		kept    []string
		expires bool
	}{
		"a later load": {3, []string{"a"}, false}, "a later load that has expired": {2, []string{"a"}, true},
		"the first load": {2, nil, false}, "a first load that has expired": {3, nil, true},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, job.TableSpec{FormatVersion: c.version})
			for _, id := range append(c.kept, "b") {
				f.load(job.Append, point(id, ""))
			}
			f.compact()
			f.rollBack(lake.Previous)
			require.Equal(t, c.kept, f.features(""))
			if c.expires {
				f.expire()
				require.Len(t, f.table().Metadata().Snapshots(), 1)
			}
			for _, id := range append(c.kept, "b", "b") {
				f.load(job.Append, point(id, ""))
			}
			require.Equal(t, append(c.kept, "b"), f.features(""))
		})
	}
}

func TestABadNightIsUndoneAndTheFeedGoesOn(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	night := func(value int) string {
		return f.load(job.Sync, point("a", `"v":0`), point("b", fmt.Sprint(`"v":`, value)))
	}
	night(1)
	night(2)
	require.Equal(t, []string{"b data_changed 2"}, f.diff("", ""))
	latest := f.list()[0]
	require.Equal(t, []any{"sync", 1, history.Rows{Added: 1, Removed: 1}}, []any{latest.Job, latest.SourceCount, *latest.Rows})
	f.rollBack(lake.Previous)
	f.expire()
	night(2)
	require.Equal(t, []string{"a 0", "b 2"}, f.features(""))
}

func TestRollbackUndoesNothingThatItDidNotPlanTo(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	good, bad := f.load(job.Append, point("a", "")), f.load(job.Append, point("b", ""))
	asked := time.Now()
	racing := f.watched(tabletest.Before(laketest.Op("catalog-commit"), func() { f.load(job.Append, point("c", "")) }))
	_, err := history.Rollback(t.Context(), f.env, racing, history.RollbackOptions{To: good})
	require.ErrorContains(t, err, "another writer committed")
	require.Equal(t, fault.Failed, fault.ClassOf(err), "the daemon must not try again")

	_, err = history.Rollback(t.Context(), f.env, f.table(), history.RollbackOptions{To: good, IfCurrent: bad})
	require.ErrorContains(t, err, "and not at "+bad)
	_, err = history.Rollback(t.Context(), f.env, f.table(), history.RollbackOptions{To: lake.Previous, Asked: asked})
	require.ErrorContains(t, err, "while the rollback waited")

	f.env.DryRun = true
	require.Len(t, f.rollBack(good).Undone, 2)
	require.Equal(t, []string{"a", "b", "c"}, f.features(""))
}

func TestRollbackLeavesADamagedSnapshotButGoesToNone(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	f.load(job.Append, point("a", `"v":1`))
	damaged := f.load(job.Upsert, point("a", `"v":2`))
	list, _ := pathname.Local(f.table().Metadata().CurrentSnapshot().ManifestList)
	require.NoError(t, os.Remove(list))
	require.Len(t, f.list(), 2)
	f.rollBack(lake.Previous)

	_, err := history.Rollback(t.Context(), f.env, f.table(), history.RollbackOptions{To: damaged})
	require.ErrorContains(t, err, "cannot be read")
	require.Equal(t, fault.Failed, fault.ClassOf(err))
	require.Equal(t, []string{"a 1"}, f.features(""))
}

func TestTimesFollowRollbacksAndExpiry(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	now := func() string {
		defer time.Sleep(2 * time.Millisecond)
		return time.Now().Format("2006-01-02T15:04:05.000Z07:00")
	}
	refused := func(at, cause string) {
		_, err := f.table().AsOf(at)
		require.ErrorContains(t, err, cause)
		require.Equal(t, fault.Usage, fault.ClassOf(err))
	}
	empty := now()
	f.load(job.Append, point("a", ""))
	first := now()
	f.tag(history.TagOptions{Name: "first"})
	bad := f.load(job.Append, point("b", ""))
	second := now()
	f.rollBack(first)
	third := now()
	require.Equal(t, [][]string{{"a"}, {"a", "b"}, {"a"}}, [][]string{f.features(first), f.features(second), f.features(third)})
	refused(empty, "its history starts at")

	f.expire()
	refused(second, "no record of its state")
	refused(lake.Previous, "has expired")
	refused(bad, "has no snapshot "+bad)
	refused("frist", "1 snapshot and the names first")
	require.Equal(t, []string{"a"}, f.features(third))
}

func TestTagsKeepTheirSnapshotsUntilRemoved(t *testing.T) {
	f := newFixture(t, job.TableSpec{Properties: map[string]string{tablemeta.MaxRefAgeMsKey: "1"}})
	first := f.load(job.Append, point("a", `"v":1`))
	require.Zero(t, f.tag(history.TagOptions{Name: "kept"}).Expires)
	require.False(t, f.tag(history.TagOptions{Name: "kept"}).Changed)
	require.WithinDuration(t, time.Now().Add(time.Hour), f.tag(history.TagOptions{Name: "brief", Keep: job.Duration(time.Hour)}).Expires, time.Minute)
	f.load(job.Upsert, point("a", `"v":2`))
	f.compact()
	for opts, cause := range map[history.TagOptions]string{
		{Name: "kept"}: "pass --move", {Name: "none", Remove: true}: "has no tag", {Name: "main", Remove: true}: "is a branch",
	} {
		_, err := history.SetTag(t.Context(), f.env, f.table(), opts)
		require.ErrorContains(t, err, cause)
	}
	require.Equal(t, first, fmt.Sprint(f.tag(history.TagOptions{Name: "brief", Move: true}).MovedFrom))

	f.expire()
	require.Equal(t, []string{"a data_changed 2"}, f.diff("kept", ""))
	require.Equal(t, []string{"replace &{0 0 false} current[brief]", "append &{1 0 false} cut_off[kept]"}, outline(f.list()))
	back := f.rollBack("kept")
	require.Empty(t, back.Restored)
	require.True(t, back.UndoesExpired)
	require.Equal(t, []string{"a 1"}, f.features(""))

	f.rollBack("brief")
	f.tag(history.TagOptions{Name: "kept", Remove: true})
	f.expire()
	require.Len(t, f.table().Metadata().Snapshots(), 1)
}

func TestRowsThatARollbackLeavesUnfilledAreUnchanged(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	night := []string{point("a", `"n":1,"s":"x"`), point("b", `"n":"2"`), point("c", `"n":null`), point("d", `"n":4`)}
	first := f.load(job.Sync, night...)
	f.alter(job.AlterOptions{AddColumns: []job.ColumnSpec{{Name: "n", Type: "int"}}})
	f.alter(job.AlterOptions{RenameColumns: map[string]string{"n": "count"}})
	require.True(t, f.rollBack(first).Refill)
	require.Equal(t, first, f.load(job.Sync, night...), "an identical extract commits nothing")

	upserted := f.load(job.Upsert, night[0], point("d", `"n":5`))
	require.Len(t, f.diff(first, upserted), 1)

	unfilled := func() []string {
		dataset, err := datafile.Describe(f.table(), f.env.Columns)
		require.NoError(t, err)
		return tabledef.Unfilled(dataset)
	}
	require.Equal(t, []string{"count:int"}, unfilled())
	f.alter(job.AlterOptions{AddColumns: []job.ColumnSpec{{Name: "count", Type: "int"}}})
	require.Empty(t, unfilled())
}

func TestAnUpsertSentAgainLeavesUnfilledRowsAlone(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	changes := []string{point("a", `"n":1,"s":"x"`), point("b", `"n":2`)}
	first := f.load(job.Upsert, changes...)
	f.alter(job.AlterOptions{AddColumns: []job.ColumnSpec{{Name: "n", Type: "int"}}})
	require.True(t, f.rollBack(first).Refill)
	require.Equal(t, first, f.load(job.Upsert, changes...))
}

func TestEightDigitsAreADateAndALongerNumberIsASnapshot(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	f.load(job.Append, point("a", `"n":1`))
	require.Len(t, f.features(time.Now().UTC().Format("20060102")), 1)
	_, err := f.table().AsOf(time.Now().UTC().AddDate(0, 0, 1).Format("20060102150405"))
	require.ErrorContains(t, err, "has no snapshot 2")
}
