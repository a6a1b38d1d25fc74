package compaction_test

import (
	"flag"
	"fmt"
	"runtime"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
)

var inventory = flag.Int("files", 1_000_000, "the simulated files in BenchmarkLargeTable")

// BenchmarkLargeTable times listing a table, and committing one partition's rewrite. Only its manifests are real.
func BenchmarkLargeTable(b *testing.B) {
	const perPartition, perCommit = 1000, 20_000
	ctx := b.Context()
	model := tabletest.Append(b, laketest.Table(b, tabletest.Schema, tabletest.ByZone, nil), tabletest.Assets(b, 0, 100, 1))[0]
	catalog := laketest.Catalog(b)
	tbl, err := catalog.Create(ctx, "gis.large", tabletest.Schema, tabletest.ByZone, nil)
	require.NoError(b, err)
	for first := 0; first < *inventory; first += perCommit {
		change := lake.Change{Operation: tablemeta.OpAppend}
		for i := first; i < min(first+perCommit, *inventory); i++ {
			file, zone := *model, i/perPartition
			file.Partition = [][]byte{{byte(zone), byte(zone >> 8), 0, 0}}
			file.Path, err = tbl.NewDataPath(file.SpecID, file.Partition, "parquet")
			require.NoError(b, err)
			change.Add = append(change.Add, &file)
		}
		tbl, err = tbl.Commit(ctx, change)
		require.NoError(b, err)
	}
	list := func(b *testing.B) (files []*manifest.File) {
		tbl, err = catalog.Load(ctx, tbl.Name())
		require.NoError(b, err)
		files, err = tbl.Files(ctx)
		require.NoError(b, err)
		require.Len(b, files, *inventory)
		return files
	}

	b.Run("list", func(b *testing.B) {
		for b.Loop() {
			list(b)
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapAlloc)/(1<<20), "heap-MiB")
	})
	b.Run("commit", func(b *testing.B) {
		for round := 0; b.Loop(); round++ {
			b.StopTimer()
			change := lake.Change{Operation: tablemeta.OpReplace, Remove: list(b)[max(*inventory-perPartition, 0):]}
			for _, old := range change.Remove {
				file := *model
				file.Path, file.Partition = fmt.Sprint(old.Path, round), old.Partition
				change.Add = append(change.Add, &file)
			}
			b.StartTimer()
			_, err := tbl.Commit(ctx, change)
			require.NoError(b, err)
		}
	})
}
