package tabletest

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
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
	Edit func(*datafile.Dataset, *parquetrow.Builder)
}

// Load describes the table's current version.
func Load(t testing.TB, cat *lake.Catalog) *datafile.Dataset {
	t.Helper()
	tbl, err := cat.Load(t.Context(), Name)
	require.NoError(t, err)
	dataset, err := datafile.Describe(tbl, spatial.Columns{})
	require.NoError(t, err)
	return dataset
}

// WritePoints writes points in a version's schema, and commits nothing.
func WritePoints(t testing.TB, dataset *datafile.Dataset, points ...Point) []*manifest.File {
	t.Helper()
	b := dataset.NewBuilder()
	var rows []parquetrow.Row
	for _, p := range points {
		b.Reset()
		wkb := pointWKB(p.X, p.Y)
		require.NoError(t, dataset.SetGeometry(b, wkb, geometry.Box{MinX: p.X, MinY: p.Y, MaxX: p.X, MaxY: p.Y}, geometry.WGS84))
		b.SetBytes(dataset.ID, []byte(p.ID))
		b.SetInt(dataset.LeafNamed(tabledef.IngestionTime), 0)
		var entries []parquetrow.Entry
		for key, value := range p.Properties {
			entries = append(entries, parquetrow.Entry{Key: []byte(key), Value: []byte(value)})
		}
		b.SetMap(dataset.StringMap(tabledef.Properties), entries)
		if p.Edit != nil {
			p.Edit(dataset, b)
		}
		row, err := b.AppendTo(nil)
		require.NoError(t, err)
		rows = append(rows, row)
	}
	return write(t, Env(t), dataset, sortkeys.Packed, func(in *datafile.Input) { require.NoError(t, in.Add(rows, nil)) })
}

// AppendPoints writes points in a version's schema and commits them.
func AppendPoints(t testing.TB, dataset *datafile.Dataset, points ...Point) {
	t.Helper()
	commitAppend(t, dataset, WritePoints(t, dataset, points...))
}

// Rows returns the live rows by id, and fails if one is doubled.
func Rows(t testing.TB, dataset *datafile.Dataset) map[string]parquetrow.Row {
	t.Helper()
	rows, n := map[string]parquetrow.Row{}, 0
	Visit(t, dataset, func(b *datafile.Batch, i int) {
		id, _ := dataset.ID.Bytes(b.Rows[i])
		rows[string(id)], n = slices.Clone(b.Rows[i]), n+1
	})
	require.Len(t, rows, n)
	return rows
}

// DeletePoint commits a delete of the row with this id.
func DeletePoint(t testing.TB, dataset *datafile.Dataset, id string) {
	t.Helper()
	require.NoError(t, deleteRows(t, dataset, func(row parquetrow.Row) bool {
		stored, _ := dataset.ID.Bytes(row)
		return string(stored) == id
	}))
}
