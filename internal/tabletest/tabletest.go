// Package tabletest fills tables for tests, and reads them back. Assets are rows of a small
// schema of its own. Points are rows of the default table, and may be wrong on purpose.
package tabletest

import (
	"encoding/binary"
	"log/slog"
	"maps"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/sortkeys"
)

// Env returns a job's usual surroundings.
func Env(t testing.TB) job.Env {
	t.Helper()
	return job.Env{Memory: 512 << 20, SpillDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
}

// Fresh describes the table's latest version.
func Fresh(t testing.TB, tbl *lake.Table) *datafile.Dataset {
	t.Helper()
	tbl, err := tbl.Reload(t.Context())
	require.NoError(t, err)
	dataset, err := datafile.Describe(tbl, spatial.Columns{})
	require.NoError(t, err)
	return dataset
}

// Files lists the latest version's data files.
func Files(t testing.TB, tbl *lake.Table) []*manifest.File {
	t.Helper()
	files, err := Fresh(t, tbl).Table.Files(t.Context())
	require.NoError(t, err)
	return files
}

// Visit calls visit for each live row, one at a time.
func Visit(t testing.TB, dataset *datafile.Dataset, visit func(b *datafile.Batch, i int)) {
	t.Helper()
	files, err := dataset.Table.Files(t.Context())
	require.NoError(t, err)
	var mu sync.Mutex
	_, err = dataset.Scan(t.Context(), files, datafile.ScanOptions{}, func(_ int, b *datafile.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for i := range b.Rows {
			visit(b, i)
		}
		return nil
	})
	require.NoError(t, err)
}

// write passes what add gives to a writer, and commits nothing.
func write(t testing.TB, env job.Env, dataset *datafile.Dataset, order sortkeys.Order, add func(*datafile.Input)) []*manifest.File {
	t.Helper()
	writer, err := dataset.NewWriter(datafile.WriteOptions{Budget: env.Budget(), Progress: env.ReportRows, Order: order})
	require.NoError(t, err)
	defer writer.Close()
	add(writer.NewInput())
	files, err := writer.Finish(t.Context(), dataset.Table, nil)
	require.NoError(t, err)
	return files
}

func commitAppend(t testing.TB, dataset *datafile.Dataset, files []*manifest.File) {
	t.Helper()
	_, err := dataset.Table.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: files})
	require.NoError(t, err)
}

// deleteRows commits position deletes, or deletion vectors, for the matching rows.
func deleteRows(t testing.TB, dataset *datafile.Dataset, matches func(parquetrow.Row) bool) error {
	t.Helper()
	positions := map[*manifest.File][]int64{}
	Visit(t, dataset, func(b *datafile.Batch, i int) {
		if matches(b.Rows[i]) {
			positions[b.File] = append(positions[b.File], b.Positions[i])
		}
	})
	deletes, err := dataset.WriteDeletes(t.Context(), positions)
	require.NoError(t, err)
	_, err = dataset.Table.Commit(t.Context(), lake.Change{Operation: tablemeta.OpDelete, Add: deletes, Touch: slices.Collect(maps.Keys(positions))})
	return err
}

func pointWKB(x, y float64) []byte {
	return binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64([]byte{1, 1, 0, 0, 0}, math.Float64bits(x)), math.Float64bits(y))
}
