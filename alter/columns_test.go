package alter

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/history"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/notation"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
)

// spellings has three values of n above 5.
var spellings = []string{
	`"n":3,"s":"a","other":1.0`, `"other":[1],"n":"007","s":12`, `"n":1e2,"s":{"b":1,"a":"\"é\n"}`, `"n":null,"s":null`,
	`"n":"","s":""`, `"n":NaN,"s":true`, `"s":" x ","n":" 12 "`, ``,
}

var (
	dropN   = job.AlterOptions{DropColumns: []string{"n"}}
	retypeN = job.AlterOptions{RetypeColumns: columns("n:double")}
)

func TestNoChangeOfColumnsChangesAFeature(t *testing.T) {
	t.Parallel()
	for _, version := range []int{2, 3} {
		f := newFixture(t, job.TableSpec{FormatVersion: version})
		f.load(job.Sync, 0, spellings...)
		want, points := f.features(), []string{f.head()}
		for _, opts := range []job.AlterOptions{
			{AddColumns: columns("n:int", "s:string")},
			{RetypeColumns: columns("n:long")},
			retypeN,
			{RenameColumns: map[string]string{"n": "number"}},
			{RetypeColumns: columns("number:decimal(5,1)", "s:boolean"), KeepMisfits: true},
			{RetypeColumns: columns("number:decimal(9,1)", "s:string")},
			{RetypeColumns: columns("number:string"), DropColumns: []string{"s"}},
			{DropColumns: []string{"number"}},
			{AddColumns: columns("n:float")},
		} {
			before := f.table().MetadataLocation()
			planned, err := run(t, f.catalog, opts, true)
			require.NoError(t, err)
			require.Equal(t, before, f.table().MetadataLocation())
			done := f.alter(opts)
			require.Equal(t, planned.Changes, done.Changes)
			require.Equal(t, planned.Unfilled, done.Unfilled)

			after := f.table().MetadataLocation()
			require.Empty(t, f.alter(opts).Changes)
			require.Equal(t, after, f.table().MetadataLocation(), done.Changes)
			require.Equal(t, want, f.features(), done.Changes)
			require.Equal(t, 3, f.count("n > 5"), done.Changes)
			synced := f.load(job.Sync, 0, spellings...)
			require.EqualValues(t, len(spellings), synced.Unchanged, done.Changes)
			require.Zero(t, synced.Quarantined)
			require.Zero(t, f.diff(points[0], ""), done.Changes)
			require.Zero(t, f.diff(lake.Current, points[len(points)-1]), done.Changes)
			points = append(points, f.head())
		}
		for _, snapshot := range f.table().Metadata().Snapshots() {
			at := strconv.FormatInt(snapshot.SnapshotID, 10)
			require.Equal(t, want, f.export(job.ExportOptions{AsOf: at}))
			require.Len(t, f.export(job.ExportOptions{AsOf: at, Where: "n > 5"}), 3)
			require.Zero(t, f.diff(at, ""))
		}
		f.load(job.Upsert, 0, `"n":4`)
		require.Equal(t, history.Counts{Changed: 1}, f.diff(points[1], ""))
	}
}

func TestSlipsOfThePenArePointedOut(t *testing.T) {
	t.Parallel()
	f := newFixture(t, job.TableSpec{})
	f.load(job.Append, 0, `"n":1,"day":"03/04/2021"`)
	require.Empty(t, f.alter(job.AlterOptions{AddColumns: columns("n:int")}).Next)
	next := f.alter(job.AlterOptions{AddColumns: columns("day:date", "tallness:int"), Options: notation.Options{DateOrder: notation.DayFirst}}).Next
	require.Contains(t, next, `No row has a value for "tallness"`)
	require.Contains(t, next, "Give ingest the same --date-order")

	f.alter(job.AlterOptions{RenameColumns: map[string]string{"n": "number"}})
	for _, opts := range []job.AlterOptions{dropN, retypeN} {
		_, err := run(t, f.catalog, opts, false)
		require.ErrorContains(t, err, `property "n" was renamed to "number"`)
	}
}

func TestMisfitsAreRefusedOrStayWithinReach(t *testing.T) {
	t.Parallel()
	f := newFixture(t, job.TableSpec{})
	f.load(job.Append, 0, `"n":1,"day":"03/04/2021"`, `"n":7.5`, `"n":9`, `"n":2.5`, `"n":7.5`, ``)
	before, opts := f.table().MetadataLocation(), job.AlterOptions{AddColumns: columns("n:int", "day:date")}
	_, err := run(t, f.catalog, opts, false)
	require.ErrorContains(t, err, `n:int cannot hold 3 values, such as ["7.5" "2.5"]: n:double would hold every value`)
	require.ErrorContains(t, err, "--date-order")
	require.Equal(t, fault.Failed, fault.ClassOf(err))
	require.Equal(t, before, f.table().MetadataLocation())

	opts.KeepMisfits, opts.Options = true, notation.Options{DateOrder: notation.DayFirst}
	require.EqualValues(t, 3, f.alter(opts).Unfilled)
	require.Zero(t, f.load(job.Append, 10, `"n":"many"`).Quarantined)
	for where, want := range map[string]int{
		"n > 5": 3, "n <= '5'": 2, "NOT n > 5": 2, "n IN (1, 2.5)": 2, "n IS NULL": 1, "n LIKE 'm%'": 1, "day = '2021-04-03'": 1,
	} {
		require.Equal(t, want, f.count(where), where)
	}
	dataset := tabletest.Load(t, f.catalog)
	require.False(t, tabledef.MayBeInMap(dataset, dataset.LeafNamed("day")), "a full column prunes again")

	_, err = run(t, f.catalog, retypeN, false)
	require.ErrorContains(t, err, `n:double cannot hold 1 value, such as ["many"]: n:string would`)
}

func TestAMisfitThatArrivesAfterTheCheckIsReported(t *testing.T) {
	t.Parallel()
	f := newFixture(t, job.TableSpec{})
	f.load(job.Append, 0, `"n":1`)
	raced := f.open(tabletest.Before(laketest.Op("catalog-commit"), func() { f.load(job.Append, 1, `"n":1.5`) }))
	_, err := run(t, raced, job.AlterOptions{AddColumns: columns("n:int")}, false)
	require.ErrorContains(t, err, "1 value that they cannot hold arrived meanwhile")
	require.Equal(t, 2, f.count("n >= 1"))
}

func changesStorage(call storage.Call) bool { return call.Op == "catalog-commit" || call.Op == "close" }

func TestARetypeSurvivesAFailureAtEveryStep(t *testing.T) {
	t.Parallel()
	for skip := 0; ; skip++ {
		f := newFixture(t, job.TableSpec{Columns: columns("n:int")})
		f.load(job.Append, 0, spellings...)
		want, failure := f.features(), &laketest.Fault{Match: changesStorage, Skip: skip, After: true, Lasting: true}
		_, err := run(t, f.open(failure.Intercept), retypeN, false)
		if len(failure.Failed()) == 0 {
			require.NoError(t, err)
			require.Greater(t, skip, 5)
			return
		}
		for range 2 {
			require.Equal(t, want, f.features())
			require.Equal(t, 3, f.count("n > 5"))
			f.alter(retypeN)
		}
		require.Equal(t, "double", tabletest.Load(t, f.catalog).LeafNamed("n").Type.String())
		require.EqualValues(t, len(spellings), f.load(job.Sync, 0, spellings...).Unchanged)
	}
}

func TestARivalsRowsSurviveARetypeAtEveryCommit(t *testing.T) {
	t.Parallel()
	for skip := range 5 {
		f := newFixture(t, job.TableSpec{Columns: columns("n:int:required")})
		f.load(job.Append, 0, `"n":1`, `"n":2`)
		commits := 0
		nth := func(call storage.Call) bool {
			if call.Op == "catalog-commit" {
				commits++
			}
			return commits > skip
		}
		_, err := run(t, f.open(tabletest.Before(nth, func() { f.load(job.Upsert, 1, `"n":"03"`, `"n":4`) })), retypeN, false)
		require.NoError(t, err)
		require.EqualValues(t, 3, f.load(job.Sync, 0, `"n":1`, `"n":"03"`, `"n":4`).Unchanged, skip)
	}
}

func TestAFillNeverLandsInADroppedColumn(t *testing.T) {
	t.Parallel()
	f := newFixture(t, job.TableSpec{})
	f.load(job.Append, 0, spellings...)
	want := f.features()
	raced := f.open(tabletest.Before(laketest.Op("create"), func() { f.alter(dropN) }))
	_, err := run(t, raced, job.AlterOptions{AddColumns: columns("n:int")}, false)
	require.NoError(t, err)
	require.Equal(t, want, f.features())
}

func TestDiscardLeavesNoTrace(t *testing.T) {
	t.Parallel()
	f := newFixture(t, job.TableSpec{})
	f.load(job.Append, 0, `"n":"007","s":1`, `"n":null`, `"n":"many"`, `"n":2`)
	f.alter(job.AlterOptions{AddColumns: columns("n:int"), KeepMisfits: true})
	f.alter(job.AlterOptions{DropColumns: []string{"n"}, Discard: true})
	f.alter(job.AlterOptions{AddColumns: columns("n:int")})
	require.EqualValues(t, 4, f.load(job.Sync, 0, `"s":1`, ``, ``, ``).Unchanged)
}

func TestARollbackLosesNoValue(t *testing.T) {
	t.Parallel()
	f := newFixture(t, job.TableSpec{})
	f.load(job.Append, 0, spellings...)
	want, inMap := f.features(), f.head()
	f.alter(job.AlterOptions{AddColumns: columns("n:int")})
	inColumn := f.head()
	require.NoError(t, f.rollBack(inMap))
	f.load(job.Append, 20, `"n":20`)
	require.Equal(t, 4, f.count("n > 5"))

	require.NoError(t, f.rollBack(inColumn))
	f.alter(dropN)
	require.ErrorContains(t, f.rollBack(inColumn), "values in the column n")
	f.load(job.Append, 30, `"n":30`)
	require.NoError(t, f.rollBack(lake.Previous))
	require.Equal(t, want, f.features())
}

func TestChangesThatWouldHarmTheTableAreRefused(t *testing.T) {
	t.Parallel()
	f := newFixture(t, job.TableSpec{Columns: columns("n:int", "old:int", "zone:int"), PartitionBy: "zone"})
	f.load(job.Append, 0, `"n":1,"key":2`)
	f.alter(job.AlterOptions{RenameColumns: map[string]string{"old": "renamed"}, PartitionBy: "none"})
	_, err := f.table().SetRef(t.Context(), "staging", tablemeta.SnapshotRef{SnapshotID: snapshotID(f.table().Metadata()), SnapshotRefType: tablemeta.BranchRef})
	require.NoError(t, err)
	before := f.table().MetadataLocation()
	rename := func(name string) job.AlterOptions {
		return job.AlterOptions{RenameColumns: map[string]string{"n": name}}
	}
	for want, opts := range map[string]job.AlterOptions{
		`no typed column "m"`:        {DropColumns: []string{"m"}},
		`no typed column "asset_id"`: {RetypeColumns: columns("asset_id:long")},
		"was partitioned by it":      {DropColumns: []string{"zone"}, Discard: true},
		"branch staging":             dropN,
		"with --retype-column":       {AddColumns: columns("n:long")},
		`was renamed to "renamed"`:   {AddColumns: columns("old:int")},
		`"ZONE" is taken`:            rename("ZONE"),
		`map has a property "key"`:   rename("key"),
	} {
		_, err := run(t, f.catalog, opts, false)
		require.ErrorContains(t, err, want)
	}
	require.Equal(t, before, f.table().MetadataLocation())
}

func TestWithoutExtraTheMapKeepsWhatAColumnCannot(t *testing.T) {
	t.Parallel()
	f := newFixture(t, job.TableSpec{})
	_, err := f.table().Evolve(t.Context(), func(tx *tablemeta.Transaction) error { return (&planner{tx: tx}).drop(tabledef.Extra) })
	require.NoError(t, err)
	f.load(job.Append, 0, `"n":"3"`, `"n":"007"`, `"n":""`, `"n":null`, ``)
	want := f.features()
	require.EqualValues(t, 2, f.alter(job.AlterOptions{AddColumns: columns("n:int")}).RowsFilled)
	f.alter(retypeN)
	require.Equal(t, 1, f.count("n > 5"))
	f.alter(dropN)
	require.Equal(t, want, f.features())
}
