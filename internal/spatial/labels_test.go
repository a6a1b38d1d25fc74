package spatial

import (
	"bytes"
	"cmp"
	"encoding/json"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// pointFile writes a point with what a profile says of it, after some footer entries.
func pointFile(t *testing.T, shape *parquetrow.Shape, s *Profile, entries map[string]string) *parquetrow.File {
	t.Helper()
	b := shape.NewBuilder()
	b.SetBytes(s.Geometry, wkbOfText(t, "POINT (1 2)"))
	row, err := b.AppendTo(nil)
	require.NoError(t, err)
	settings := parquetrow.Settings{PageSize: 1 << 10, Columns: make([]parquetrow.ColumnSettings, len(shape.Leaves))}
	encoder, stats := parquetrow.NewEncoder(shape, settings), s.NewStats()
	stats.Add([]parquetrow.Row{row})
	var content bytes.Buffer
	w, err := parquetrow.NewFileWriter("f", &content, shape, settings)
	require.NoError(t, cmp.Or(err, encoder.Add([]parquetrow.Row{row}, nil), encoder.Finish(), w.Append(encoder)))
	_, err = w.Finish(entries, func(footer *metadata.FileMetaData, columns map[int]parquetrow.Stats) error {
		return CompleteFooter([]*Stats{stats}, footer, columns)
	})
	require.NoError(t, err)
	file, err := parquetrow.Open(parquetrow.NewSource("f", bytes.NewReader(content.Bytes()), w.Size()), shape, parquetrow.Binding{})
	require.NoError(t, err)
	return file
}

func noStats(int) parquetrow.Stats { return parquetrow.Stats{} }

func TestALabelSurvivesRewritesUnderAKeyThatAnyParserReads(t *testing.T) {
	// Earlier versions wrote this number, which a parser may refuse.
	const old = `{"version":"1.1.0","primary_column":"geom","geoberg:hidden_from_duckdb":1e999,
		"columns":{"geom":{"encoding":"WKB","edges":"spherical","crs":{"id":{"authority":"EPSG","code":4258}}}}}`
	shape, table, err := profileOf(t, "geom:binary", Columns{})
	require.NoError(t, err)
	profile := table.OfFile(pointFile(t, shape, &table, map[string]string{geoParquetKey: old}), noStats)
	for _, c := range [][2]string{{geoParquetGuarded, guardedKey}, {geoParquetNone, guardedKey}, {geoParquetPlain, geoParquetKey}} {
		profile.geoParquet = c[0]
		file := pointFile(t, shape, profile, nil)
		entries := file.Footer().KeyValueMetadata()
		require.Equal(t, []string{c[1]}, entries.Keys())
		require.NoError(t, json.Unmarshal([]byte(entries.Values()[0]), new(any)))
		profile = table.OfFile(file, noStats)
		assert.Equal(t, []string{"EPSG:4258", SphericalEdges}, []string{profile.FileCRS, profile.FileEdges})
	}
}

func TestANativeColumnGetsGeoParquetAndFooterBounds(t *testing.T) {
	shape, table, err := profileOf(t, "geom:geometry", Columns{})
	require.NoError(t, err)
	file := pointFile(t, shape, &table, nil)
	assert.Equal(t, []string{geoParquetKey}, file.Footer().KeyValueMetadata().Keys())
	box, _ := table.FooterBox(file, 0)
	assert.Equal(t, geometry.Box{MinX: 1, MinY: 2, MaxX: 1, MaxY: 2}, box)
}
