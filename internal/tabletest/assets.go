package tabletest

import (
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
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

// Add passes assets to a writer, tagged with their ids.
func Add(dataset *datafile.Dataset, input *datafile.Input, assets []Asset) error {
	b := dataset.NewBuilder()
	var row parquetrow.Row
	for _, a := range assets {
		b.Reset()
		x, y := a.Box.Centre()
		b.SetBytes(dataset.Geometry, pointWKB(x, y))
		if !a.Box.IsEmpty() {
			for i, edge := range []float64{a.Box.MinX, a.Box.MinY, a.Box.MaxX, a.Box.MaxY} {
				b.SetFloat(dataset.Leaves[2+i], edge)
			}
		}
		b.SetInt(dataset.Leaves[0], a.ID)
		b.SetInt(dataset.Leaves[6], int64(a.SRID))
		b.SetInt(dataset.Leaves[7], int64(a.Zone))
		b.SetBytes(dataset.Leaves[8], []byte(a.Payload))
		var err error
		if row, err = b.AppendTo(row[:0]); err != nil {
			return err
		}
		if err := input.Add([]parquetrow.Row{row}, []uint64{uint64(a.ID)}); err != nil {
			return err
		}
	}
	return nil
}

// Append writes assets in packed order and commits them.
func Append(t testing.TB, tbl *lake.Table, assets []Asset) []*manifest.File {
	t.Helper()
	return AppendWith(t, Env(t), tbl, sortkeys.Packed, assets)
}

// RequireRows checks that the table's latest version holds exactly these assets, which are in id order.
func RequireRows(t testing.TB, tbl *lake.Table, want []Asset) {
	t.Helper()
	dataset := Fresh(t, tbl)
	var got []Asset
	Visit(t, dataset, func(b *datafile.Batch, i int) {
		row := b.Rows[i]
		id, _ := dataset.Leaves[0].Int(row)
		zone, _ := dataset.Leaves[7].Int(row)
		payload, _ := dataset.Leaves[8].Bytes(row)
		got = append(got, Asset{id, dataset.Box(row), dataset.SRIDOf(row), int(zone), string(payload)})
	})
	slices.SortFunc(got, func(a, b Asset) int { return int(a.ID - b.ID) })
	require.Equal(t, len(want), len(got), "rows")
	for i := range want {
		if got[i] != want[i] {
			require.Equal(t, want[i], got[i])
		}
	}
}

// AppendWith is Append in the given surroundings and order.
func AppendWith(t testing.TB, env job.Env, tbl *lake.Table, order sortkeys.Order, assets []Asset) []*manifest.File {
	t.Helper()
	dataset := Fresh(t, tbl)
	files := write(t, env, dataset, order, func(in *datafile.Input) { require.NoError(t, Add(dataset, in, assets)) })
	commitAppend(t, dataset, files)
	return files
}

// Delete commits delete files for the matching ids. It returns lake.ErrConflict if it loses a race.
func Delete(t testing.TB, tbl *lake.Table, matches func(id int64) bool) error {
	t.Helper()
	dataset := Fresh(t, tbl)
	return deleteRows(t, dataset, func(row parquetrow.Row) bool {
		id, _ := dataset.Leaves[0].Int(row)
		return matches(id)
	})
}
