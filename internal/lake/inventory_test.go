package lake_test

import (
	"encoding/binary"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// appendMany commits files with the metrics of a dozen columns.
func appendMany(tbl *lake.Table, commits, filesEach int) *lake.Table {
	metrics := map[int]manifest.ColumnStats{}
	for id := range 12 {
		bound := binary.LittleEndian.AppendUint64(nil, uint64(id))
		metrics[id+1] = manifest.ColumnStats{Size: new(int64(90_000)), Values: new(int64(9000)), Nulls: new(int64(0)), Lower: bound, Upper: []byte("12345678")}
	}
	for commit := range commits {
		files := make([]*manifest.File, filesEach)
		for i := range files {
			files[i] = dataFile(tbl, int32(commit), 9000)
			files[i].Columns = manifest.PackColumns(metrics)
		}
		tbl = appendFiles(tbl, files...)
	}
	return tbl
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // The second empties the pools.
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestTheListTakesNoMoreThanIsReservedForIt(t *testing.T) {
	const count = 10_000
	tbl := appendMany(newTable(t, 2), 2, count/2)
	reserved, what := tbl.ListMemory(t.Context(), 0)
	require.Equal(t, "the 10000 files of gis.assets", what)
	before := liveHeap()
	files := must(tbl.Files(t.Context()))
	taken := liveHeap() - before
	require.Less(t, taken/count, int64(900), "bytes a file")
	require.InDelta(t, 1.04, float64(reserved)/float64(taken), 0.12)

	// The job still holds the list when its commit has moved half of it to a new manifest.
	tbl = must(replace(tbl, files[0], dataFile(tbl, 0, 1)))
	again := must(tbl.Files(t.Context()))
	require.Less(t, liveHeap()-before, taken*11/10)
	require.Len(t, again, len(files))
	runtime.KeepAlive(files)
}

func TestAnAppendAndASampleReadFewManifests(t *testing.T) {
	var read atomic.Int64
	plain, watched := newIntercepted(t, nil, func(call storage.Call, do func() error) error {
		if call.Op == "read-file" && strings.HasSuffix(call.Path, ".avro") && !strings.Contains(call.Path, "/snap-") {
			read.Add(1)
		}
		return do()
	})
	appendMany(plain, 40, 50)
	watched = appendFiles(watched, dataFile(watched, 0, 1))
	require.Zero(t, read.Load())

	zones := map[string]bool{}
	for _, file := range must(watched.SampleFiles(t.Context())) {
		zones[file.PartitionKey()] = true
	}
	require.EqualValues(t, 8, read.Load())
	require.Len(t, zones, 8)
}

func TestAnAppendMergesManifestsWithoutChangingTheirEntries(t *testing.T) {
	tbl, _ := newIntercepted(t, iceberg.Properties{"format-version": "3", tablemeta.ManifestMinMergeCountKey: "4"}, nil)
	tbl = appendMany(tbl, 4, 3000)
	before := must(tbl.Files(t.Context()))
	tbl = appendFiles(tbl, dataFile(tbl, 0, 1))
	require.Len(t, manifests(tbl), 2)
	require.Equal(t, before, must(tbl.Files(t.Context()))[1:])
}
