package datafile_test

import (
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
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
		layout := layoutOf(t, tbl)
		want := layout.Windows.RowsRead(datafile.Tiles(layoutOf(t, whole).Files...))
		for _, memory := range []int64{1 << 30, 8 << 20} {
			forecasts, err := tabletest.Fresh(t, tbl).Forecast(t.Context(), job.Env{Memory: memory}, sortkeys.Packed, *iceberg.UnpartitionedSpec,
				[]datafile.Trial{{Files: layout.Files}}, layout.Windows, nil)
			require.NoError(t, err)
			assert.InEpsilon(t, want, forecasts[0].RowsRead, 0.2, "%d drops in %d bytes", drops, memory)
			t.Log(drops, memory, want, forecasts[0])
			assert.InEpsilon(t, rows, forecasts[0].Rows, 0.01)
		}
	}
}
