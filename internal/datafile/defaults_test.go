package datafile_test

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func TestNumericDefaultsReachRowsExactly(t *testing.T) {
	config := catalog.Config{Warehouse: t.TempDir()}
	tbl, err := laketest.Open(t, config).Create(t.Context(), "gis.t", tabletest.Schema, *iceberg.UnpartitionedSpec, iceberg.Properties{"format-version": "3"})
	require.NoError(t, err)
	tabletest.Append(t, tbl, tabletest.Assets(t, 0, 1, 1))

	// Another engine adds two columns. A float64 would round the first.
	path := strings.TrimPrefix(tabletest.Fresh(t, tbl).Table.MetadataLocation(), "file://")
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	text = bytes.Replace(text, []byte(`"last-column-id":9`), []byte(`"last-column-id":11`), 1)
	text = regexp.MustCompile(`"name":"payload"[^}]*}`).ReplaceAll(text, []byte(`$0,
		{"id":10,"name":"serial","type":"long","required":false,"initial-default":9007199254740993,"write-default":-9007199254740995},
		{"id":11,"name":"height","type":"double","required":false,"initial-default":1.0E10,"write-default":0.1}`))
	require.NoError(t, os.WriteFile(path, text, 0o600))
	tbl, err = laketest.Open(t, config).Load(t.Context(), "gis.t")
	require.NoError(t, err)
	tabletest.Append(t, tbl, tabletest.Assets(t, 1, 1, 1))

	dataset, heights := tabletest.Fresh(t, tbl), map[int64]float64{}
	tabletest.Visit(t, dataset, func(b *datafile.Batch, i int) {
		serial, _ := dataset.LeafNamed("serial").Int(b.Rows[i])
		heights[serial], _ = dataset.LeafNamed("height").Float(b.Rows[i])
	})
	require.Equal(t, map[int64]float64{9007199254740993: 1e10, -9007199254740995: 0.1}, heights)
}
