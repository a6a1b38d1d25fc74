package audit

import (
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func good(id string) tabletest.Point { return tabletest.Point{ID: id, X: 10, Y: 50} }

func faulty(id string) tabletest.Point {
	return tabletest.Point{ID: id, X: 10, Y: 50, Edit: func(f *datafile.Dataset, b *parquetrow.Builder) { b.SetFloat(f.MinX, 9); b.SetFloat(f.MaxX, 9) }}
}

func newTable(t *testing.T, spec job.TableSpec) (cat *lake.Catalog, warehouse string) {
	t.Helper()
	warehouse = t.TempDir()
	cat = laketest.Open(t, catalog.Config{Warehouse: warehouse})
	spec.PartitionBy = "none"
	_, err := tabledef.Create(t.Context(), cat, tabletest.Name, spec)
	require.NoError(t, err)
	return cat, warehouse
}

func run(t *testing.T, cat *lake.Catalog, opts job.AuditOptions) *job.AuditResult {
	t.Helper()
	result, err := Run(t.Context(), tabletest.Env(t), tabletest.Load(t, cat).Table, opts)
	require.NoError(t, err)
	return result
}

func TestDeletedRowsAreNotFindingsUntilARollback(t *testing.T) {
	for _, version := range []int{2, 3} {
		cat, _ := newTable(t, job.TableSpec{FormatVersion: version})
		tabletest.AppendPoints(t, tabletest.Load(t, cat), good("a"), faulty("b"))
		before := tabletest.Load(t, cat)
		tabletest.DeletePoint(t, before, "b")
		require.Zero(t, run(t, cat, job.AuditOptions{}).Findings)
		require.Equal(t, 1, run(t, cat, job.AuditOptions{}).FilesSkipped)

		ref := tablemeta.SnapshotRef{SnapshotID: before.Table.Metadata().CurrentSnapshot().SnapshotID, SnapshotRefType: tablemeta.BranchRef}
		_, err := before.Table.SetRef(t.Context(), tablemeta.MainBranch, ref)
		require.NoError(t, err)
		require.Equal(t, map[string]int64{boxMisses: 1}, run(t, cat, job.AuditOptions{}).ByKind)
	}
}

func TestRepairBesideADelete(t *testing.T) {
	cat, warehouse := newTable(t, job.TableSpec{})
	tabletest.AppendPoints(t, tabletest.Load(t, cat), good("a"), faulty("b"), good("c"))
	raced := laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: tabletest.Before(laketest.Op("create"), func() {
		tabletest.DeletePoint(t, tabletest.Load(t, cat), "c")
	})})

	result := run(t, raced, job.AuditOptions{Repair: true})
	require.Equal(t, []int64{1, 1, 0}, []int64{result.Findings, result.Repaired, result.Unrepaired})
	dataset := tabletest.Load(t, cat)
	rows := tabletest.Rows(t, dataset)
	require.Len(t, rows, 2)
	require.Equal(t, dataset.Box(rows["a"]), dataset.Box(rows["b"]))
}

func TestAFileThatLeftTheTableIsNotMissing(t *testing.T) {
	cat, warehouse := newTable(t, job.TableSpec{})
	tabletest.AppendPoints(t, tabletest.Load(t, cat), good("a"))
	opensData := func(call storage.Call) bool { return call.Op == "open" && strings.HasSuffix(call.Path, ".parquet") }
	raced := laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: tabletest.Before(opensData, func() {
		tbl := tabletest.Load(t, cat).Table
		files, err := tbl.Files(t.Context())
		require.NoError(t, err)
		_, err = tbl.Commit(t.Context(), lake.Change{Operation: tablemeta.OpDelete, Remove: files})
		require.NoError(t, err)
		require.NoError(t, tbl.Storage().Delete(t.Context(), files[0].Path))
	})})
	require.Zero(t, run(t, raced, job.AuditOptions{SRID: 4326}).Findings)
}

func TestAPassingFaultOfStorageIsAnErrorNotAFinding(t *testing.T) {
	cat, warehouse := newTable(t, job.TableSpec{SRID: 4326})
	tabletest.AppendPoints(t, tabletest.Load(t, cat), good("a"))
	outage := &laketest.Fault{
		Match: func(call storage.Call) bool { return call.Op == "read" && strings.HasSuffix(call.Path, ".parquet") },
		Err:   os.NewSyscallError("read", fault.Errorf(fault.Transient, "timed out")),
	}
	flaky := laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: outage.Intercept})
	_, err := Run(t.Context(), tabletest.Env(t), tabletest.Load(t, flaky).Table, job.AuditOptions{})
	require.Equal(t, fault.Transient, fault.ClassOf(err))
	require.Equal(t, 1, run(t, flaky, job.AuditOptions{}).FilesChecked)
}

func TestWrongNativeBoundsAreRepaired(t *testing.T) {
	for _, kind := range []string{"geometry", "geography"} {
		cat, _ := newTable(t, job.TableSpec{Geometry: kind, Box: "none"})
		dataset := tabletest.Load(t, cat)
		files := tabletest.WritePoints(t, dataset, good("a"), tabletest.Point{ID: "far", X: 100, Y: 50})
		binary.LittleEndian.PutUint64(files[0].Columns.Of(dataset.Geometry.ID).Upper, math.Float64bits(20))
		_, err := dataset.Table.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: files})
		require.NoError(t, err)

		result := run(t, cat, job.AuditOptions{Repair: true})
		require.Equal(t, map[string]int64{badFileBounds: 1}, result.ByKind)
		require.Equal(t, "far", result.Examples[0].AssetID)
		require.Zero(t, result.Unrepaired)
	}
}

func TestExamplesAreFewAndTheListIsWhole(t *testing.T) {
	cat, _ := newTable(t, job.TableSpec{})
	var points []tabletest.Point
	for i := range 5000 {
		points = append(points, faulty(fmt.Sprint(i)))
	}
	tabletest.AppendPoints(t, tabletest.Load(t, cat), points...)
	result := run(t, cat, job.AuditOptions{})
	require.Len(t, result.Examples, examplesPerKind)
	for i, example := range result.Examples {
		require.EqualValues(t, i, *example.Position)
	}
	list, err := tabletest.Load(t, cat).Table.Storage().ReadFile(t.Context(), result.FindingsFile)
	require.NoError(t, err)
	require.Equal(t, len(points), strings.Count(string(list), "\n"))
}

func TestADamagedRecordOfPassedFilesOnlyCostsTime(t *testing.T) {
	cat, _ := newTable(t, job.TableSpec{})
	tabletest.AppendPoints(t, tabletest.Load(t, cat), good("a"))
	run(t, cat, job.AuditOptions{})
	tbl := tabletest.Load(t, cat).Table
	require.NoError(t, tbl.Storage().WriteFile(t.Context(), passedPath(tbl), []byte("{")))
	require.Equal(t, 1, run(t, cat, job.AuditOptions{}).FilesChecked)
	require.Equal(t, 1, run(t, cat, job.AuditOptions{}).FilesSkipped)
}
