package tablemeta_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/tablemeta"
)

// must unwraps a call that the test is not about.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

var (
	types  = iceberg.PrimitiveTypes
	box    = &iceberg.StructType{FieldList: []iceberg.NestedField{{ID: 31, Name: "x", Type: types.Float64}, {ID: 32, Name: "y", Type: types.Float64}}}
	schema = iceberg.NewSchemaWithIdentifiers(7, []int{10},
		iceberg.NestedField{ID: 10, Name: "id", Type: types.String, Required: true},
		iceberg.NestedField{ID: 30, Name: "box", Type: box},
		iceberg.NestedField{ID: 20, Name: "at", Type: types.TimestampTz},
		iceberg.NestedField{ID: 5, Name: "a", Type: types.Int32, Required: true, Doc: "a <comment>"},
	)
	byID = iceberg.NewPartitionSpec(iceberg.PartitionField{SourceIDs: []int{10}, FieldID: 1007, Name: "id_bucket", Transform: iceberg.BucketTransform{NumBuckets: 4}})

	clockReadings = regexp.MustCompile(`"(last-updated|timestamp)-ms":\d+`)
)

// requireSame compares two versions as iceberg-go writes them, but for the times.
func requireSame(t *testing.T, want table.Metadata, got *tablemeta.Metadata, step string) {
	t.Helper()
	parsed, err := table.ParseMetadataBytes(got.JSON())
	require.NoError(t, err, step)
	timeless := func(m table.Metadata) string {
		return clockReadings.ReplaceAllString(string(must(json.Marshal(m))), `"$1":0`)
	}
	require.Equal(t, timeless(want), timeless(parsed), step)
	require.InDelta(t, want.LastUpdatedMillis(), got.LastUpdatedMillis(), 30_000, step)

	// What a change left in memory is what its text says.
	facts := func(m *tablemeta.Metadata) string {
		return string(must(json.Marshal([]any{
			m.Version(), m.TableUUID(), m.Location(), m.LastUpdatedMillis(), m.LastSequenceNumber(), m.NextRowID(), m.Properties(),
			m.Schemas(), m.CurrentSchema(), m.LastColumnID(), m.PartitionSpecs(), m.PartitionSpec(), m.CurrentSnapshot(), m.Refs(),
			append([]tablemeta.Snapshot{}, m.Snapshots()...), fmt.Sprint(m.SnapshotLog(), m.PreviousFiles(), m.StatisticsFiles()),
		})))
	}
	require.Equal(t, facts(must(tablemeta.Parse(got.JSON()))), facts(got), step)
}

// overREST returns updates as iceberg-go reads their JSON.
func overREST(updates []tablemeta.Update) (read table.Updates) {
	if err := json.Unmarshal(must(json.Marshal(updates)), &read); err != nil {
		panic(err)
	}
	return read
}

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// changeOfHistory returns updates, of which some are wrong.
func changeOfHistory(r *rand.Rand, m *tablemeta.Metadata) []tablemeta.Update {
	ids := []int64{404}
	for _, s := range m.Snapshots() {
		ids = append(ids, s.SnapshotID)
	}
	name := pick(r, "main", "main", "side", "tag")
	ref := tablemeta.SnapshotRef{SnapshotID: pick(r, ids...), SnapshotRefType: tablemeta.BranchRef, MinSnapshotsToKeep: pick(r, nil, nil, new(3))}
	if name == "tag" {
		ref.SnapshotRefType, ref.MaxRefAgeMs = tablemeta.TagRef, pick(r, nil, new(int64(5)))
	}
	// iceberg-go logs no version that changes nothing.
	touch := tablemeta.SetProperties(map[string]string{pick(r, "k", "é\"<"): fmt.Sprint(r.Int())})
	switch r.IntN(10) {
	case 0:
		return []tablemeta.Update{touch, tablemeta.SetRef(name, ref)}
	case 1:
		return []tablemeta.Update{tablemeta.RemoveRef(name)}
	case 2, 3:
		return []tablemeta.Update{tablemeta.RemoveSnapshots(pick(r, ids...), pick(r, ids...))}
	case 4:
		return []tablemeta.Update{touch, pick(r,
			tablemeta.SetLocation(pick(r, "/a", "/b")), tablemeta.UpgradeFormat(r.IntN(5)), tablemeta.RemoveProperties("k", "absent"),
			tablemeta.SetProperties(map[string]string{pick(r, tablemeta.MetadataPreviousVersionsMaxKey, "uuid"): pick(r, "0", "3", "x")}),
		)}
	}
	s := tablemeta.Snapshot{
		SnapshotID: pick(r, r.Int64(), r.Int64(), r.Int64(), ref.SnapshotID), ParentSnapshotID: new(pick(r, ids...)), TimestampMs: time.Now().UnixMilli(),
		ManifestList: "/list", SchemaID: new(m.CurrentSchema().ID), Summary: &tablemeta.Summary{Operation: tablemeta.OpAppend, Properties: iceberg.Properties{"a": "b"}},
	}
	if m.Version() >= 2 {
		s.SequenceNumber = m.LastSequenceNumber() + pick[int64](r, 1, 1, 1, 1, 2, 0)
	}
	if m.Version() >= 3 {
		s.FirstRowID, s.AddedRows = new(m.NextRowID()-pick[int64](r, 0, 0, 0, 0, 1)), new(r.Int64N(10))
	}
	ref.SnapshotID = s.SnapshotID
	return []tablemeta.Update{tablemeta.AddSnapshot(s), tablemeta.SetRef(name, ref)}
}

// changeOfDefinition makes the same change in both transactions.
func changeOfDefinition(r *rand.Rand, ours *tablemeta.Transaction, theirs *table.Transaction) (ourErr, theirErr error) {
	m := ours.Metadata()
	name, other := pick(r, "a", "b", "c"), pick(r, "b", "c", "d", "at")
	path, typ := []string{name}, pick[iceberg.Type](r, types.Int32, types.String, types.TimestampNs, box)
	column, exists := m.CurrentSchema().FindFieldByName(name)
	update := theirs.UpdateSchema(true, true, table.WithNameMapping(m.NameMapping()))
	switch choice := r.IntN(8); {
	case choice < 3:
		return changeOfPartitioning(r, ours, theirs)
	case !exists:
		return ours.AddColumn(name, typ), update.AddColumn(path, typ, "", false, nil).Commit()
	case choice == 3 && name != other:
		return ours.RenameColumn(name, other), update.RenameColumn(path, other).Commit()
	case choice == 4 && column.Type.Equals(types.Int32):
		return ours.WidenColumn(name, types.Int64), update.UpdateColumn(path, table.ColumnUpdate{FieldType: iceberg.Optional[iceberg.Type]{Valid: true, Val: types.Int64}}).Commit()
	case choice == 5:
		return ours.SetRequired(name, !column.Required), update.UpdateColumn(path, table.ColumnUpdate{Required: iceberg.Optional[bool]{Valid: true, Val: !column.Required}}).Commit()
	case choice == 6 && m.CurrentSchema().Field(m.CurrentSchema().NumFields()-1).ID == column.ID:
		return ours.ReplaceColumn(name, typ), update.DeleteColumn(path).AddColumn(path, typ, column.Doc, false, nil).Commit()
	}
	name = pick(r, name, "box.y")
	return ours.DropColumn(name), update.DeleteColumn([]string{name}).Commit()
}

func changeOfPartitioning(r *rand.Rand, ours *tablemeta.Transaction, theirs *table.Transaction) (ourErr, theirErr error) {
	m, update := ours.Metadata(), theirs.UpdateSpec(true)
	source := pick(r, "id", "at")
	column, _ := m.CurrentSchema().FindFieldByName(source)
	add := []iceberg.PartitionField{{SourceIDs: []int{column.ID}, Transform: pick[iceberg.Transform](r,
		iceberg.IdentityTransform{}, iceberg.BucketTransform{NumBuckets: 4}, iceberg.DayTransform{}, iceberg.MonthTransform{})}}
	var drop []string
	for _, field := range new(m.PartitionSpec()).Fields() {
		if add != nil && field.SourceID() == column.ID && field.Transform.Equals(add[0].Transform) {
			add = nil
		} else if r.IntN(2) == 0 && !field.Transform.Equals(iceberg.VoidTransform{}) {
			drop, update = append(drop, field.Name), update.RemoveField(field.Name)
		}
	}
	if add != nil {
		update = update.AddField(source, add[0].Transform, "")
	}
	return ours.Repartition(drop, add), update.Commit()
}

func TestRandomChangesEndAsInIcebergGo(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range uint64(12) {
		r := rand.New(rand.NewPCG(seed, 1))
		properties := iceberg.Properties{"format-version": fmt.Sprint(1 + seed%3)}
		ours := must(tablemeta.New(schema, byID, "/t", properties))
		theirs := must(table.NewMetadataWithUUID(schema, &byID, table.UnsortedSortOrder, "/t", properties, ours.TableUUID()))
		requireSame(t, theirs, ours, "new")
		if seed%2 == 0 {
			mapping := []tablemeta.Update{tablemeta.SetProperties(map[string]string{tablemeta.DefaultNameMappingKey: string(must(json.Marshal(ours.CurrentSchema().NameMapping())))})}
			ours, theirs = must(ours.Apply("", mapping...)), must(table.UpdateTableMetadata(theirs, overREST(mapping), ""))
		}
		for i := range 45 {
			location, before := fmt.Sprintf("/t/%d.json", i), string(ours.JSON())
			updates, kind := changeOfHistory(r, ours), "history"
			if r.IntN(3) == 0 {
				kind = "definition"
				tx, theirTx := ours.NewTransaction(), table.New([]string{"t"}, theirs, "", nil, nil).NewTransaction()
				ourErr, theirErr := changeOfDefinition(r, tx, theirTx)
				step := fmt.Sprintf("seed %d, step %d: %s: %v, %v", seed, i, must(json.Marshal(tx.Updates())), ourErr, theirErr)
				require.Equal(t, theirErr == nil, ourErr == nil, step)
				requireSame(t, must(theirTx.StagedTable()).Metadata(), tx.Metadata(), step)
				var requirements table.Requirements
				require.NoError(t, json.Unmarshal(must(json.Marshal(append(tx.Requirements(), ours.SameTable()))), &requirements))
				for _, requirement := range requirements {
					require.NoError(t, requirement.Validate(theirs), step)
				}
				updates = append(tx.Updates(), tablemeta.SetProperties(map[string]string{"step": fmt.Sprint(i)}))
			}
			next, ourErr := ours.Apply(location, updates...)
			want, theirErr := table.UpdateTableMetadata(theirs, overREST(updates), location)
			step := fmt.Sprintf("seed %d, step %d: %s: %v, %v", seed, i, must(json.Marshal(updates)), ourErr, theirErr)
			require.Equal(t, theirErr == nil, ourErr == nil, step)
			require.Equal(t, before, string(ours.JSON()))
			requireSame(t, theirs, ours, "the base of "+step)
			if outcomes[fmt.Sprint(kind, ourErr == nil)]++; ourErr == nil {
				ours, theirs = next, want
			}
		}
		requireSame(t, theirs, ours, "the end")
	}
	require.Len(t, outcomes, 3)
	require.Greater(t, slices.Min(slices.Collect(maps.Values(outcomes))), 50, outcomes)
}
