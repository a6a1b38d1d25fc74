package datafile_test

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/layout"
	"github.com/geoberg/geoberg/internal/parallel"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tabletest"
	"github.com/geoberg/geoberg/sortkeys"
)

func plainTable(t *testing.T, props iceberg.Properties) *lake.Table {
	t.Helper()
	return laketest.Table(t, tabletest.Schema, *iceberg.UnpartitionedSpec, props)
}

func layoutOf(t *testing.T, tbl *lake.Table) *layout.Measurement {
	t.Helper()
	measured, err := layout.Measure(t.Context(), tabletest.Fresh(t, tbl), scratch.Budget{}, tabletest.Files(t, tbl))
	require.NoError(t, err)
	return measured
}

// awkward has many rows at one point, empty boxes, a second SRID and rows larger than a small budget.
func awkward(t *testing.T, n, zones int) []tabletest.Asset {
	t.Helper()
	assets := tabletest.Assets(t, 0, n, zones)
	random := rand.New(rand.NewPCG(1, 2))
	for i := range assets {
		switch a := &assets[i]; random.IntN(10) {
		case 0, 1, 2:
			a.Box = assets[0].Box
		case 3:
			a.Box = geometry.EmptyBox()
		case 4:
			a.SRID = 4258
		}
		if i%(n/3) == 1 {
			assets[i].Payload = strings.Repeat("large", 500_000)
		}
	}
	return assets
}

func TestSpillingChangesNoRow(t *testing.T) {
	for _, order := range []sortkeys.Order{sortkeys.Packed, sortkeys.Hilbert, sortkeys.H3, sortkeys.BBox} {
		for _, zones := range []int{1, 40} {
			tbl := laketest.Table(t, tabletest.Schema, tabletest.ByZone, nil)
			assets := awkward(t, 40_000, zones)
			env := tabletest.Env(t)
			env.Memory = 2 << 20
			files := tabletest.AppendWith(t, env, tbl, order, assets)
			tabletest.RequireRows(t, tbl, assets)
			assert.Len(t, files, 2*zones, "a file for each zone and SRID")
			left, err := os.ReadDir(env.SpillDir)
			require.NoError(t, err)
			assert.Empty(t, left)
		}
	}
}

func TestSpilledRowsStayInOrderAcrossFiles(t *testing.T) {
	for _, order := range []sortkeys.Order{sortkeys.Hilbert, sortkeys.H3, sortkeys.BBox} {
		tbl := plainTable(t, iceberg.Properties{"write.target-file-size-bytes": "300000"})
		env := tabletest.Env(t)
		env.Memory = 2 << 20
		tabletest.AppendWith(t, env, tbl, order, tabletest.Assets(t, 0, 40_000, 1))
		dataset := tabletest.Fresh(t, tbl)
		keys := map[string][]sortkeys.Key{}
		tabletest.Visit(t, dataset, func(b *datafile.Batch, i int) {
			if keys[b.File.Path] == nil {
				keys[b.File.Path] = make([]sortkeys.Key, b.File.Rows)
			}
			keys[b.File.Path][b.Positions[i]] = order.Key(dataset.Box(b.Rows[i]))
		})
		var files [][]sortkeys.Key
		for _, file := range keys {
			files = append(files, file)
		}
		require.Greater(t, len(files), 3)
		slices.SortFunc(files, func(a, b []sortkeys.Key) int { return a[0].Compare(b[0]) })
		assert.True(t, slices.IsSortedFunc(slices.Concat(files...), sortkeys.Key.Compare), order)
	}
}

func TestSpillingPrunesAsWell(t *testing.T) {
	assets := tabletest.Assets(t, 0, 300_000, 1)
	inMemory, spilled := plainTable(t, nil), plainTable(t, nil)
	tabletest.Append(t, inMemory, assets)
	env := tabletest.Env(t)
	env.Memory = 24 << 20
	tabletest.AppendWith(t, env, spilled, sortkeys.Packed, assets)
	assert.LessOrEqual(t, layoutOf(t, spilled).Score, layoutOf(t, inMemory).Score)
}

func TestConcurrentInputsAndKeep(t *testing.T) {
	for _, memory := range []int64{1 << 20, 1 << 30} {
		tbl := laketest.Table(t, tabletest.Schema, tabletest.ByZone, nil)
		dataset, env := tabletest.Fresh(t, tbl), tabletest.Env(t)
		env.Memory = memory
		writer, err := dataset.NewWriter(datafile.WriteOptions{Budget: env.Budget(), Order: sortkeys.Packed})
		require.NoError(t, err)
		assets := tabletest.Assets(t, 0, 40_000, 4)
		parts := slices.Collect(slices.Chunk(assets, 5000))
		errs := make(chan error)
		for _, part := range parts {
			go func() { errs <- tabletest.Add(dataset, writer.NewInput(), part) }()
		}
		for range parts {
			require.NoError(t, <-errs)
		}
		var asked atomic.Int64
		files, err := writer.Finish(t.Context(), dataset.Table, func(tag uint64, _ parquetrow.Row) bool {
			asked.Add(1)
			return tag%4 != 0 && tag%3 != 0
		})
		writer.Close()
		require.NoError(t, err)
		assert.EqualValues(t, len(assets), asked.Load())
		assert.Len(t, files, 3, "zone 0 has no row left")
		assert.EqualValues(t, 20_000, datafile.RowsIn(files))
	}
}

func TestASpillThatFailsLeavesNothing(t *testing.T) {
	dataset, env := tabletest.Fresh(t, plainTable(t, nil)), tabletest.Env(t)
	env.Memory, env.SpillDir = 1<<20, filepath.Join(env.SpillDir, "gone")
	writer, err := dataset.NewWriter(datafile.WriteOptions{Budget: env.Budget(), Order: sortkeys.Packed})
	require.NoError(t, err)
	defer writer.Close()
	require.ErrorContains(t, tabletest.Add(dataset, writer.NewInput(), tabletest.Assets(t, 0, 20_000, 1)), "spill rows to "+env.SpillDir)
	_, err = writer.Finish(t.Context(), dataset.Table, nil)
	require.ErrorContains(t, err, "spill rows", "rows were lost, so a caller that carries on must not get files")
}

func TestAFailedWriteLeavesNoFile(t *testing.T) {
	for skip := 0; ; skip++ {
		warehouse := t.TempDir()
		fault := &laketest.Fault{Skip: skip, After: true, Match: func(c storage.Call) bool { return strings.HasSuffix(c.Path, ".parquet") && c.Op != "delete" }}
		tbl, err := laketest.Open(t, catalog.Config{Warehouse: warehouse, Intercept: fault.Intercept}).Create(t.Context(), "gis.a", tabletest.Schema, tabletest.ByZone, nil)
		require.NoError(t, err)
		dataset := tabletest.Fresh(t, tbl)
		writer, err := dataset.NewWriter(datafile.WriteOptions{Budget: tabletest.Env(t).Budget(), Order: sortkeys.Packed})
		require.NoError(t, err)
		require.NoError(t, tabletest.Add(dataset, writer.NewInput(), tabletest.Assets(t, 0, 3000, 3)))
		_, err = writer.Finish(t.Context(), dataset.Table, nil)
		writer.Close()
		if len(fault.Failed()) == 0 {
			require.NoError(t, err)
			require.Positive(t, skip)
			return
		}
		require.ErrorIs(t, err, laketest.ErrInjected)
		left, err := filepath.Glob(filepath.Join(warehouse, "gis/a/data/*/*"))
		require.NoError(t, err)
		require.Empty(t, left)
	}
}

func TestWritePropertiesAreHonoured(t *testing.T) {
	for _, codec := range []string{"zstd", "gzip", "snappy", "lz4", "brotli", "uncompressed"} {
		const target = 200_000
		tbl := plainTable(t, iceberg.Properties{
			"write.parquet.compression-codec": codec, "write.target-file-size-bytes": "200000", "write.parquet.row-group-limit": "700",
			"write.parquet.page-size-bytes": "1000", "write.metadata.metrics.column.id": "none", "write.metadata.metrics.column.zone": "counts",
		})
		assets := tabletest.Assets(t, 0, 20_000, 1)
		tabletest.Append(t, tbl, assets)
		tabletest.RequireRows(t, tbl, assets)
		for _, file := range layoutOf(t, tbl).Files {
			assert.InDelta(t, target, file.File.Size, 0.35*target, codec)
			assert.Nil(t, file.File.Columns.Of(1).Values)
			assert.Nil(t, file.File.Columns.Of(8).Lower)
			assert.EqualValues(t, file.File.Rows, *file.File.Columns.Of(8).Values)
			assert.Nil(t, file.File.Columns.Of(2).Lower, "WKB has no bounds")
			for _, group := range file.Groups {
				assert.LessOrEqual(t, group.Rows, int64(700))
			}
		}
	}
	_, err := tabletest.Fresh(t, plainTable(t, iceberg.Properties{"write.parquet.compression-codec": "lzo"})).NewWriter(datafile.WriteOptions{Budget: tabletest.Env(t).Budget(), Order: sortkeys.Packed})
	require.ErrorContains(t, err, `write.parquet.compression-codec is "lzo"`)
}

func TestLongValuesStayWithinTheFileBounds(t *testing.T) {
	tbl := plainTable(t, iceberg.Properties{"write.metadata.metrics.column.payload": "full"})
	assets := tabletest.Assets(t, 0, 2000, 1)
	for i := range assets {
		assets[i].Payload = "m"
	}
	assets[5].Payload, assets[1500].Payload = strings.Repeat("a", 5000), strings.Repeat("z", 5000)
	stats := tabletest.Append(t, tbl, assets)[0].Columns.Of(9)
	assert.LessOrEqual(t, string(stats.Lower), assets[5].Payload)
	assert.GreaterOrEqual(t, string(stats.Upper), assets[1500].Payload)
}

func TestScanSkipsByBoundsAndMissesNoRow(t *testing.T) {
	tbl := plainTable(t, iceberg.Properties{"write.target-file-size-bytes": "500000"})
	assets := tabletest.Assets(t, 0, 50_000, 1)
	files := tabletest.Append(t, tbl, assets)
	dataset := tabletest.Fresh(t, tbl)
	x, y := assets[7].Box.Centre()
	window := geometry.Box{MinX: x - 0.05, MinY: y - 0.05, MaxX: x + 0.05, MaxY: y + 0.05}
	found := make([]int, parallel.Workers())
	opts := datafile.ScanOptions{Only: dataset.Leaves[2:6], Skip: func(b geometry.Box) bool { return !b.Meets(window) }}
	stats, err := dataset.Scan(t.Context(), files, opts, func(worker int, b *datafile.Batch) error {
		for _, row := range b.Rows {
			if dataset.Box(row).Meets(window) {
				found[worker]++
			}
		}
		return nil
	})
	require.NoError(t, err)
	missing := len(slices.DeleteFunc(assets, func(a tabletest.Asset) bool { return !a.Box.Meets(window) }))
	for _, n := range found {
		missing -= n
	}
	assert.Zero(t, missing)
	assert.Positive(t, stats.FilesSkipped)
	assert.Positive(t, stats.GroupsSkipped)
}

func TestAColumnMayOutgrowItsDictionary(t *testing.T) {
	tbl := plainTable(t, iceberg.Properties{"write.parquet.page-size-bytes": "300"})
	assets := tabletest.Assets(t, 0, 500, 3)
	for i := range assets {
		if assets[i].Payload = "ab"[:i%3]; i > 150 {
			assets[i].Payload = strconv.Itoa(i)
		}
	}
	stats := tabletest.Append(t, tbl, assets)[0].Columns.Of(9)
	tabletest.RequireRows(t, tbl, assets)
	assert.Equal(t, []string{"", "ab"}, []string{string(stats.Lower), string(stats.Upper)})
}

func TestRowsKeepTheirCellsWhetherOrNotTheseAreShared(t *testing.T) {
	for _, memory := range []int64{2 << 20, 512 << 20} {
		tbl, assets, env := plainTable(t, nil), tabletest.Assets(t, 0, 40_000, 1), tabletest.Env(t)
		random := rand.New(rand.NewPCG(3, 4))
		for i := range assets {
			// A few payloads at first, then more than can be shared, and then so many that the writer stops trying.
			kinds := []int{3, 3, 550, 100_000}[i/10_000]
			assets[i].Payload = strings.Repeat(strconv.Itoa(random.IntN(kinds)), 15+random.IntN(2))
		}
		env.Memory = memory
		tabletest.AppendWith(t, env, tbl, sortkeys.Packed, assets)
		tabletest.RequireRows(t, tbl, assets)
	}
}
