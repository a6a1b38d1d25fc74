package history_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/history"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func TestDiffOfAnyTwoPointsMatchesAModel(t *testing.T) {
	for _, version := range []int{2, 3} {
		t.Run(fmt.Sprint("format ", version), func(t *testing.T) {
			f := newFixture(t, job.TableSpec{FormatVersion: version, PartitionBy: "bucket(2, asset_id)"})
			random := rand.New(rand.NewPCG(1, uint64(version)))
			f.load(job.Append, point("first", `"v":0`))
			points, states := []string{}, map[string]map[string]string{}
			for range 14 {
				switch choice := random.IntN(8); {
				case choice == 0:
					f.compact()
				case choice == 1 && len(points) > 0:
					f.rollBack(points[random.IntN(len(points))])
				case choice == 2 && len(f.features("")) > 1:
					id, _, _ := strings.Cut(f.features("")[0], " ")
					tabletest.DeletePoint(t, tabletest.Load(t, f.catalog), id)
				default:
					var features []string
					for _, id := range random.Perm(100)[:40] {
						features = append(features, point(fmt.Sprint("f", id), fmt.Sprint(`"v":`, random.IntN(2))))
					}
					f.load(job.Upsert, features...)
				}
				points, states[f.head()] = append(points, f.head()), map[string]string{}
				for _, feature := range f.features("") {
					id, value, _ := strings.Cut(feature, " ")
					states[f.head()][id] = value
				}
			}
			for range 12 {
				from, to := points[random.IntN(len(points))], points[random.IntN(len(points))]
				require.Equal(t, difference(states[from], states[to]), f.diff(from, to))
			}
		})
	}
}

func difference(from, to map[string]string) (features []string) {
	for id, value := range to {
		if was, existed := from[id]; !existed {
			features = append(features, id+" added "+value)
		} else if was != value {
			features = append(features, id+" data_changed "+value)
		}
	}
	for id, value := range from {
		if _, stays := to[id]; !stays {
			features = append(features, id+" removed "+value)
		}
	}
	slices.Sort(features)
	return features
}

func TestDiffPassesOverCompactionAndReadsOnlyWhatDiffers(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	require.Empty(t, f.diff("", ""))
	first := f.load(job.Append, point("a", `"v":1`))
	require.Equal(t, []string{"a added 1"}, f.diff("", ""))
	f.compact()
	f.load(job.Append, point("b", `"v":1`))
	added := tabletest.Files(t, f.table())[0].Path
	f.compact()
	require.Equal(t, []string{"b added 1"}, f.diff("", ""))
	require.Equal(t, []string{"a added 1"}, f.diff("", first))

	var opened sync.Map
	tbl := f.watched(func(call storage.Call, do func() error) error {
		if strings.HasSuffix(call.Path, ".parquet") {
			opened.Store(call.Path, true)
		}
		return do()
	})
	f.env.Stdout = new(strings.Builder)
	f.env.Columns.Encoding = "wkb"
	result, err := history.Diff(t.Context(), f.env, tbl, history.DiffOptions{From: first, Format: history.CollectionFormat})
	require.NoError(t, err)
	require.Equal(t, 1, result.FilesCompared)
	var paths []any
	for path := range opened.Range {
		paths = append(paths, path)
	}
	require.Equal(t, []any{added}, paths)
}

func TestDiffIgnoresTheOrderOfKeysAndMembers(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	f.load(job.Append, point("a", `"n":1,"o":{"x":1,"y":2}`), point("b", `"n":1`))
	f.load(job.Upsert, point("a", `"o":{"y":2, "x":1},"n":1`), point("b", `"n":"1"`))
	require.Equal(t, []string{"b data_changed 1"}, f.diff("", ""))
}

func TestDiffSeesEqualityDeletes(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	start := f.load(job.Append, point("a", `"v":1`), point("b", `"v":1`), point("c", `"v":1`))
	tabletest.DeleteByEquality(t, f.table(), `[{"asset_id": "a"}, {"asset_id": "b"}]`)
	require.Equal(t, []string{"a removed 1", "b removed 1"}, f.diff("", ""))
	f.load(job.Append, point("b", `"v":2`))
	require.Equal(t, []string{"a removed 1", "b data_changed 2"}, f.diff(start, ""))
}

func TestDiffCountsEachRowOfARepeatedID(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	f.load(job.Append, point("a", `"v":1`), point("a", `"v":2`), point("b", `"v":1`))
	start := f.load(job.Append, point("b", `"v":1`))
	require.Equal(t, []string{"b added 1"}, f.diff("", ""))
	f.compact()
	f.load(job.Upsert, point("a", `"v":2`), point("b", `"v":3`))
	require.Equal(t, []string{"a removed 1", "b data_changed 3", "b removed 1"}, f.diff(start, ""))
}

func TestDiffMatchesRowsByAllIdentifierFields(t *testing.T) {
	t.Parallel()
	fields := tabletest.Schema.Fields()
	fields[7].Required = true
	tbl := laketest.Table(t, iceberg.NewSchemaWithIdentifiers(0, []int{1, 8}, fields...), *iceberg.UnpartitionedSpec, nil)
	assets := tabletest.Assets(t, 0, 3, 1)
	tabletest.Append(t, tbl, assets)
	first := fmt.Sprint(tabletest.Fresh(t, tbl).Table.Metadata().CurrentSnapshot().SnapshotID)
	require.NoError(t, tabletest.Delete(t, tbl, func(int64) bool { return true }))
	assets[0].Zone++
	assets[1].Payload = "other"
	tabletest.Append(t, tbl, assets)
	result, err := history.Diff(t.Context(), tabletest.Env(t), tabletest.Fresh(t, tbl).Table, history.DiffOptions{From: first})
	require.NoError(t, err)
	require.Equal(t, history.Counts{Added: 1, Changed: 1, Removed: 1}, result.Counts)
}

func TestDiffKnowsFeaturesWithoutIDsByTheirContent(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	first := f.load(job.Append, point("", `"v":1`), point("", `"v":2`), point("", `"v":2`))
	f.rollBack(lake.Previous)
	f.load(job.Append, point("", `"v":3`), point("", `"v":2`), point("", `"v":1`))
	require.Equal(t, []string{"added 3", "removed 2"}, f.diff(first, ""))
}

func TestMovingValuesToOtherColumnsIsNoChange(t *testing.T) {
	f := newFixture(t, job.TableSpec{})
	first := f.load(job.Append, point("a", `"v":1,"w":"x"`), point("b", `"v":2`))
	f.alter(job.AlterOptions{AddColumns: []job.ColumnSpec{{Name: "v", Type: "int"}}})
	require.Empty(t, f.diff(first, ""))
	f.load(job.Upsert, point("b", `"v":3`))
	require.Equal(t, []string{"b data_changed 3"}, f.diff(first, ""))

	f.alter(job.AlterOptions{Migrate: true, DropWKB: true})
	f.compact()
	require.Equal(t, []string{"b data_changed 3"}, f.diff(first, ""))
	require.Equal(t, []string{"b data_changed 2"}, f.diff(lake.Current, first))

	_, err := history.Rollback(t.Context(), f.env, f.table(), history.RollbackOptions{To: first})
	require.ErrorContains(t, err, "have no value for geom,")
}
