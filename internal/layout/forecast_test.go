package layout_test

import (
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/layout"
	"github.com/geoberg/geoberg/internal/scratch"
	"github.com/geoberg/geoberg/internal/tabletest"
	"github.com/geoberg/geoberg/sortkeys"
)

func TestAForecastIsNearTheRewriteWhateverItsMemory(t *testing.T) {
	const rows = 200_000
	for _, drops := range []int{1, 4, 100} {
		tbl, whole := plainTable(t, nil), plainTable(t, nil)
		assets := tabletest.Assets(t, 0, rows, 1)
		for drop := range drops {
			tabletest.Append(t, tbl, assets[drop*rows/drops:(drop+1)*rows/drops])
		}
		tabletest.Append(t, whole, assets)
		measured := layoutOf(t, tbl)
		want := measured.Windows.RowsRead(datafile.Tiles(layoutOf(t, whole).Files...))
		for _, memory := range []int64{1 << 30, 8 << 20} {
			forecasts, err := layout.Forecast(t.Context(), tabletest.Fresh(t, tbl), scratch.Budget{Bytes: memory}, sortkeys.Packed, *iceberg.UnpartitionedSpec,
				[]layout.Trial{{Files: measured.Files}}, measured.Windows, nil)
			require.NoError(t, err)
			assert.InEpsilon(t, want, forecasts[0].RowsRead, 0.2, "%d drops in %d bytes", drops, memory)
			t.Log(drops, memory, want, forecasts[0])
			assert.InEpsilon(t, rows, forecasts[0].Rows, 0.01)
		}
	}
}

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
