package alter

import (
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
)

var (
	addFloors = job.AlterOptions{AddColumns: []job.ColumnSpec{{Name: "floors", Type: "int"}}, KeepMisfits: true}
	migrate   = job.AlterOptions{Migrate: true, DropWKB: true}
)

func building(id, floors string) tabletest.Point {
	return tabletest.Point{ID: id, X: 10, Y: 50, Properties: map[string]string{"floors": floors, "name": id}}
}

func newTable(t *testing.T) (cat *lake.Catalog, warehouse string) {
	t.Helper()
	warehouse = t.TempDir()
	cat = laketest.Open(t, catalog.Config{Warehouse: warehouse})
	_, err := Create(t.Context(), tabletest.Env(t), cat, tabletest.Name, job.TableSpec{PartitionBy: "none"})
	require.NoError(t, err)
	tabletest.AppendPoints(t, tabletest.Load(t, cat), building("a", "3"), building("b", "many"))
	return cat, warehouse
}

func run(t *testing.T, cat *lake.Catalog, opts job.AlterOptions, dryRun bool) (*job.AlterResult, error) {
	t.Helper()
	tbl, err := cat.Load(t.Context(), tabletest.Name)
	if err != nil {
		return nil, err
	}
	env := tabletest.Env(t)
	env.DryRun = dryRun
	return Run(t.Context(), env, tbl, opts)
}

// floors returns each row's value, after the place that holds it.
func floors(t *testing.T, cat *lake.Catalog) map[string]string {
	t.Helper()
	dataset, found := tabletest.Load(t, cat), map[string]string{}
	for id, row := range tabletest.Rows(t, dataset) {
		for _, column := range tabledef.Promoted(dataset) {
			if text, ok := column.AppendText(nil, row); ok {
				found[id] += "column " + string(text)
			}
		}
		for _, entry := range dataset.StringMap(tabledef.Properties).Append(nil, row) {
			if string(entry.Key) == "floors" {
				found[id] += "map " + string(entry.Value)
			}
		}
	}
	return found
}

func TestADryRunIsTheRealPlan(t *testing.T) {
	for _, opts := range []job.AlterOptions{addFloors, migrate, {AddColumns: addFloors.AddColumns, KeepMisfits: true, PartitionBy: "floors, bucket(2, asset_id)"}} {
		cat, _ := newTable(t)
		before := tabletest.Load(t, cat).Table.MetadataLocation()
		planned, err := run(t, cat, opts, true)
		require.NoError(t, err)
		require.Equal(t, before, tabletest.Load(t, cat).Table.MetadataLocation())

		done, err := run(t, cat, opts, false)
		require.NoError(t, err)
		require.NotZero(t, done.RowsFilled)
		planned.UnfilledExample = done.UnfilledExample // It names a file that the run replaces.
		require.Equal(t, planned, done)

		after := tabletest.Load(t, cat).Table.MetadataLocation()
		_, err = run(t, cat, opts, false)
		require.NoError(t, err)
		require.Equal(t, after, tabletest.Load(t, cat).Table.MetadataLocation())
	}
}

func TestEveryFailureLeavesTheTableWholeAndASecondRunFinishes(t *testing.T) {
	both := func(cat *lake.Catalog) (err error) {
		if _, err = run(t, cat, addFloors, false); err == nil {
			_, err = run(t, cat, migrate, false)
		}
		return err
	}
	changes := func(call storage.Call) bool {
		return call.Op == "catalog-commit" || call.Op == "create" || call.Op == "close"
	}
	for _, after := range []bool{false, true} {
		for skip := 0; ; skip++ {
			cat, warehouse := newTable(t)
			fault := &laketest.Fault{Match: changes, Skip: skip, After: after, Lasting: true}
			err := both(laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: fault.Intercept}))
			if len(fault.Failed()) == 0 {
				require.NoError(t, err)
				require.Greater(t, skip, 3)
				break
			}
			require.Contains(t, []string{"map 3", "column 3"}, floors(t, cat)["a"])
			requireGeometries(t, cat, 2)

			require.NoError(t, both(cat))
			require.Equal(t, map[string]string{"a": "column 3", "b": "map many"}, floors(t, cat))
			require.True(t, requireGeometries(t, cat, 2).Geometry.IsNative())
		}
	}
}

func requireGeometries(t *testing.T, cat *lake.Catalog, n int) *datafile.Dataset {
	t.Helper()
	dataset := tabletest.Load(t, cat)
	rows := tabletest.Rows(t, dataset)
	require.Len(t, rows, n)
	for _, row := range rows {
		extent, err := dataset.Extent(row)
		require.NoError(t, err)
		require.Equal(t, dataset.Box(row), extent.Box)
	}
	return dataset
}

func TestPromotionCatchesUpWithAnIngestOfTheOldSchema(t *testing.T) {
	cat, warehouse := newTable(t)
	stale := tabletest.Load(t, cat)
	raced := laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: tabletest.Before(laketest.Op("create"), func() {
		tabletest.AppendPoints(t, stale, building("during", "4"))
		tabletest.DeletePoint(t, tabletest.Load(t, cat), "b")
	})})
	_, err := run(t, raced, addFloors, false)
	require.NoError(t, err)
	require.Equal(t, map[string]string{"a": "column 3", "during": "column 4"}, floors(t, cat))

	tabletest.AppendPoints(t, stale, building("after", "5"))
	result, err := run(t, cat, addFloors, false)
	require.NoError(t, err)
	require.Equal(t, 1, result.FilesRewritten)
	require.Equal(t, "column 5", floors(t, cat)["after"])
}

func TestTheOldColumnOutlivesEveryRowThatNeedsIt(t *testing.T) {
	cat, warehouse := newTable(t)
	stale := tabletest.Load(t, cat)
	_, err := run(t, cat, job.AlterOptions{Migrate: true}, false)
	require.NoError(t, err)
	require.NotNil(t, requireGeometries(t, cat, 2).Mirror)

	// The next commit is the one that drops the column.
	raced := laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: tabletest.Before(laketest.Op("catalog-commit"), func() {
		tabletest.AppendPoints(t, stale, building("during", "4"))
	})})
	_, err = run(t, raced, migrate, false)
	require.NoError(t, err)
	require.Nil(t, requireGeometries(t, cat, 3).LeafNamed("geom_wkb"))

	_, err = stale.Table.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: tabletest.WritePoints(t, stale, building("after", "5"))})
	require.ErrorIs(t, err, lake.ErrConflict)
}

func TestAnotherGeometryColumnNeverTakesTheOldOnesPlace(t *testing.T) {
	cat, _ := newTable(t)
	_, err := tabletest.Load(t, cat).Table.Evolve(t.Context(), func(tx *tablemeta.Transaction) error {
		return tx.AddColumn("shape", iceberg.PrimitiveTypes.Binary)
	})
	require.NoError(t, err)
	_, err = run(t, cat, migrate, false)
	require.NoError(t, err)
	dataset := requireGeometries(t, cat, 2)
	require.Equal(t, tabledef.NativeColumn, dataset.Geometry.Name)
	require.Nil(t, dataset.Mirror)
}

func TestTheOldColumnStaysForABranchOrAnUnreadableGeometry(t *testing.T) {
	cat, _ := newTable(t)
	tbl := tabletest.Load(t, cat).Table
	_, err := tbl.SetRef(t.Context(), "staging", tablemeta.SnapshotRef{SnapshotID: snapshotID(tbl.Metadata()), SnapshotRefType: tablemeta.BranchRef})
	require.NoError(t, err)
	_, err = run(t, cat, migrate, false)
	require.ErrorContains(t, err, "branch staging")

	cat, _ = newTable(t)
	tabletest.AppendPoints(t, tabletest.Load(t, cat), tabletest.Point{ID: "c", Edit: func(f *datafile.Dataset, b *parquetrow.Builder) { b.SetBytes(f.Geometry, []byte{1}) }})
	_, err = run(t, cat, migrate, false)
	require.ErrorContains(t, err, "geom_wkb stays")
	require.NotNil(t, tabletest.Load(t, cat).LeafNamed("geom_wkb"))
}

func TestRefusalsChangeNothing(t *testing.T) {
	cat, _ := newTable(t)
	before := tabletest.Load(t, cat).Table.MetadataLocation()
	for want, opts := range map[string]job.AlterOptions{
		"nothing to change":  {},
		"as required":        {AddColumns: []job.ColumnSpec{{Name: "a", Type: "int", Required: true}}},
		"clashes":            {AddColumns: []job.ColumnSpec{{Name: "a", Type: "int"}, {Name: "A", Type: "int"}}},
		"has a box already":  {AddBox: "box2d"},
		`no column "height"`: {AddColumns: addFloors.AddColumns, PartitionBy: "height"},
		"does not reproject": {Migrate: true, SRID: 3857},
	} {
		_, err := run(t, cat, opts, false)
		require.ErrorContains(t, err, want)
		require.Equal(t, fault.Usage, fault.ClassOf(err))
	}
	_, err := Create(t.Context(), tabletest.Env(t), cat, tabletest.Name, job.TableSpec{})
	require.ErrorIs(t, err, catalog.ErrTableExists)
	require.Equal(t, before, tabletest.Load(t, cat).Table.MetadataLocation())
}

func TestProperties(t *testing.T) {
	cat, _ := newTable(t)
	set := func(value string) error {
		_, err := run(t, cat, job.AlterOptions{SetProperties: map[string]string{spatial.GeoParquetProperty: value}}, false)
		return err
	}
	require.NoError(t, set("plain"))
	require.ErrorContains(t, set("yes"), "guarded, plain or none")
	require.Equal(t, "plain", tabletest.Load(t, cat).Table.Metadata().Properties()[spatial.GeoParquetProperty])
	require.NoError(t, set(""))
	require.NotContains(t, tabletest.Load(t, cat).Table.Metadata().Properties(), spatial.GeoParquetProperty)
}
