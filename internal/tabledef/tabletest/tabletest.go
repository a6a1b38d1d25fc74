// Package tabletest fills geoberg's tables for tests, with rows that may be wrong on purpose.
package tabletest

import (
	"encoding/binary"
	"log/slog"
	"math"
	"sync"
	"testing"

	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/storage"
	"github.com/geoberg/geoberg/internal/tabledef"
	"github.com/geoberg/geoberg/sortkeys"
)

// Name is the table's.
const Name = "gis.assets"

// Point is a row.
type Point struct {
	ID         string
	X, Y       float64
	Properties map[string]string
	// Edit may change the finished row.
	Edit func(*datafile.Format, *datafile.Builder)
}

// Env returns a job's surroundings.
func Env(t testing.TB) job.Env {
	t.Helper()
	return job.Env{Memory: 64 << 20, SpillDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
}

// Load describes the table's current version.
func Load(t testing.TB, cat *lake.Catalog) *datafile.Format {
	t.Helper()
	tbl, err := cat.Load(t.Context(), Name)
	require.NoError(t, err)
	format, err := datafile.Describe(tbl, job.Columns{})
	require.NoError(t, err)
	return format
}

// Write writes points in a version's schema, and commits nothing.
func Write(t testing.TB, format *datafile.Format, points ...Point) []*lake.File {
	t.Helper()
	w, err := format.NewWriter(Env(t), sortkeys.Packed)
	require.NoError(t, err)
	defer w.Close()
	in, b := w.NewInput(), format.NewBuilder()
	for _, p := range points {
		b.Reset()
		wkb := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64([]byte{1, 1, 0, 0, 0}, math.Float64bits(p.X)), math.Float64bits(p.Y))
		require.NoError(t, format.SetGeometry(b, wkb, geometry.Box{MinX: p.X, MinY: p.Y, MaxX: p.X, MaxY: p.Y}, geometry.WGS84))
		b.SetBytes(format.ID, []byte(p.ID))
		b.SetInt(format.LeafNamed(tabledef.IngestionTime), 0)
		var entries []datafile.Entry
		for key, value := range p.Properties {
			entries = append(entries, datafile.Entry{Key: []byte(key), Value: []byte(value)})
		}
		b.SetMap(format.StringMap(tabledef.Properties), entries)
		if p.Edit != nil {
			p.Edit(format, b)
		}
		row, err := b.AppendTo(nil)
		require.NoError(t, err)
		require.NoError(t, in.Add([]datafile.Row{row}, nil))
	}
	files, err := w.Finish(t.Context(), nil)
	require.NoError(t, err)
	return files
}

// Append writes points in a version's schema and commits them.
func Append(t testing.TB, format *datafile.Format, points ...Point) {
	t.Helper()
	_, err := format.Table.Commit(t.Context(), lake.Change{Operation: table.OpAppend, Add: Write(t, format, points...)})
	require.NoError(t, err)
}

func each(t testing.TB, format *datafile.Format, visit func(id string, b *datafile.Batch, i int)) {
	t.Helper()
	files, err := format.Table.Files(t.Context())
	require.NoError(t, err)
	var mu sync.Mutex
	_, err = format.Scan(t.Context(), files, datafile.ScanOptions{}, func(_ int, b *datafile.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for i, row := range b.Rows {
			id, _ := format.ID.Bytes(row)
			visit(string(id), b, i)
		}
		return nil
	})
	require.NoError(t, err)
}

// Rows returns the live rows by id, and fails if one is doubled.
func Rows(t testing.TB, format *datafile.Format) map[string]datafile.Row {
	t.Helper()
	rows, n := map[string]datafile.Row{}, 0
	each(t, format, func(id string, b *datafile.Batch, i int) { rows[id], n = append(datafile.Row(nil), b.Rows[i]...), n+1 })
	require.Len(t, rows, n)
	return rows
}

// Delete commits a position delete, or a deletion vector, for a row.
func Delete(t testing.TB, format *datafile.Format, id string) {
	t.Helper()
	change, positions := lake.Change{Operation: table.OpDelete}, map[*lake.File][]int64{}
	each(t, format, func(rowID string, b *datafile.Batch, i int) {
		if rowID == id {
			change.Touch, positions[b.File] = append(change.Touch, b.File), []int64{b.Positions[i]}
		}
	})
	var err error
	change.Add, err = format.WriteDeletes(t.Context(), positions)
	require.NoError(t, err)
	_, err = format.Table.Commit(t.Context(), change)
	require.NoError(t, err)
}

// Before returns an interceptor that lets another writer act once, just before the first call that matches.
func Before(match func(storage.Call) bool, act func()) storage.Interceptor {
	var once sync.Once
	return func(call storage.Call, do func() error) error {
		if match(call) {
			once.Do(act)
		}
		return do()
	}
}
