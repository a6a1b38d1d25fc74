// Package filetest gives tests a small spatial table to fill and to read back.
package filetest

import (
	"encoding/binary"
	"log/slog"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/sample"
	"github.com/geoberg/geoberg/sortkeys"
)

// Schema has an id, a point, its box and SRID, a zone to partition by, and bytes to make rows large.
var Schema = iceberg.NewSchema(0,
	iceberg.NestedField{ID: 1, Name: "id", Type: iceberg.Int64Type{}, Required: true},
	iceberg.NestedField{ID: 2, Name: "geom_wkb", Type: iceberg.BinaryType{}, Required: true},
	iceberg.NestedField{ID: 3, Name: "bbox_min_x", Type: iceberg.Float64Type{}},
	iceberg.NestedField{ID: 4, Name: "bbox_min_y", Type: iceberg.Float64Type{}},
	iceberg.NestedField{ID: 5, Name: "bbox_max_x", Type: iceberg.Float64Type{}},
	iceberg.NestedField{ID: 6, Name: "bbox_max_y", Type: iceberg.Float64Type{}},
	iceberg.NestedField{ID: 7, Name: "srid", Type: iceberg.Int32Type{}},
	iceberg.NestedField{ID: 8, Name: "zone", Type: iceberg.Int32Type{}},
	iceberg.NestedField{ID: 9, Name: "payload", Type: iceberg.BinaryType{}},
)

// ByZone partitions Schema by its zone.
var ByZone = iceberg.NewPartitionSpec(iceberg.PartitionField{SourceIDs: []int{8}, FieldID: 1000, Name: "zone", Transform: iceberg.IdentityTransform{}})

// Asset is a row of Schema.
type Asset struct {
	ID         int64
	Box        geometry.Box
	SRID, Zone int
	Payload    string
}

// Assets returns n clustered points with ids from first, dealt out over the zones.
func Assets(t testing.TB, first, n, zones int) []Asset {
	t.Helper()
	points, err := sample.NewGenerator(sample.Points, uint64(first))
	require.NoError(t, err)
	assets := make([]Asset, n)
	for i := range assets {
		assets[i] = Asset{ID: int64(first + i), Box: points.Next().Box(), SRID: geometry.WGS84, Zone: i % zones}
	}
	return assets
}

// Env returns a job's usual surroundings.
func Env(t testing.TB) job.Env {
	t.Helper()
	return job.Env{Memory: 512 << 20, SpillDir: t.TempDir(), Log: slog.New(slog.DiscardHandler)}
}

// Fresh describes the table's latest version.
func Fresh(t testing.TB, tbl *lake.Table) *datafile.Format {
	t.Helper()
	tbl, err := tbl.Reload(t.Context())
	require.NoError(t, err)
	format, err := datafile.Describe(tbl, job.Columns{})
	require.NoError(t, err)
	return format
}

// Files lists the latest version's data files.
func Files(t testing.TB, tbl *lake.Table) []*lake.File {
	t.Helper()
	files, err := Fresh(t, tbl).Table.Files(t.Context())
	require.NoError(t, err)
	return files
}

// Add passes assets to a writer, tagged with their ids.
func Add(format *datafile.Format, input *datafile.Input, assets []Asset) error {
	b := format.NewBuilder()
	var row datafile.Row
	for _, a := range assets {
		b.Reset()
		x, y := a.Box.Centre()
		b.SetBytes(format.Geometry, binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64([]byte{1, 1, 0, 0, 0}, math.Float64bits(x)), math.Float64bits(y)))
		if !a.Box.IsEmpty() {
			for i, edge := range []float64{a.Box.MinX, a.Box.MinY, a.Box.MaxX, a.Box.MaxY} {
				b.SetFloat(format.Leaves[2+i], edge)
			}
		}
		b.SetInt(format.Leaves[0], a.ID)
		b.SetInt(format.Leaves[6], int64(a.SRID))
		b.SetInt(format.Leaves[7], int64(a.Zone))
		b.SetBytes(format.Leaves[8], []byte(a.Payload))
		var err error
		if row, err = b.AppendTo(row[:0]); err != nil {
			return err
		}
		if err := input.Add([]datafile.Row{row}, []uint64{uint64(a.ID)}); err != nil {
			return err
		}
	}
	return nil
}

// Append writes assets in packed order and commits them.
func Append(t testing.TB, tbl *lake.Table, assets []Asset) []*lake.File {
	t.Helper()
	return AppendWith(t, Env(t), tbl, sortkeys.Packed, assets)
}

// AppendWith is Append in the given surroundings and order.
func AppendWith(t testing.TB, env job.Env, tbl *lake.Table, order sortkeys.Order, assets []Asset) []*lake.File {
	t.Helper()
	format := Fresh(t, tbl)
	writer, err := format.NewWriter(env, order)
	require.NoError(t, err)
	defer writer.Close()
	require.NoError(t, Add(format, writer.NewInput(), assets))
	files, err := writer.Finish(t.Context(), nil)
	require.NoError(t, err)
	_, err = format.Table.Commit(t.Context(), lake.Change{Operation: table.OpAppend, Add: files})
	require.NoError(t, err)
	return files
}

// Delete commits delete files for the matching ids. It returns lake.ErrConflict if it loses a race.
func Delete(t testing.TB, tbl *lake.Table, matches func(id int64) bool) error {
	t.Helper()
	format := Fresh(t, tbl)
	positions := map[*lake.File][]int64{}
	Visit(t, format, func(b *datafile.Batch, i int) {
		if id, _ := format.Leaves[0].Int(b.Rows[i]); matches(id) {
			positions[b.File] = append(positions[b.File], b.Positions[i])
		}
	})
	deletes, err := format.WriteDeletes(t.Context(), positions)
	require.NoError(t, err)
	change := lake.Change{Operation: table.OpDelete, Add: deletes}
	for file := range positions {
		change.Touch = append(change.Touch, file)
	}
	_, err = format.Table.Commit(t.Context(), change)
	return err
}

// Visit calls visit for each live row, one at a time.
func Visit(t testing.TB, format *datafile.Format, visit func(b *datafile.Batch, i int)) {
	t.Helper()
	files, err := format.Table.Files(t.Context())
	require.NoError(t, err)
	var mu sync.Mutex
	_, err = format.Scan(t.Context(), files, datafile.ScanOptions{}, func(_ int, b *datafile.Batch) error {
		mu.Lock()
		defer mu.Unlock()
		for i := range b.Rows {
			visit(b, i)
		}
		return nil
	})
	require.NoError(t, err)
}

// RequireRows checks that the table's latest version holds exactly these assets, which are in id order.
func RequireRows(t testing.TB, tbl *lake.Table, want []Asset) {
	t.Helper()
	format := Fresh(t, tbl)
	var got []Asset
	Visit(t, format, func(b *datafile.Batch, i int) {
		row := b.Rows[i]
		id, _ := format.Leaves[0].Int(row)
		zone, _ := format.Leaves[7].Int(row)
		payload, _ := format.Leaves[8].Bytes(row)
		got = append(got, Asset{id, format.Box(row), format.SRIDOf(row), int(zone), string(payload)})
	})
	slices.SortFunc(got, func(a, b Asset) int { return int(a.ID - b.ID) })
	require.Equal(t, len(want), len(got), "rows")
	for i := range want {
		if got[i] != want[i] {
			require.Equal(t, want[i], got[i])
		}
	}
}
