package audit

import (
	"encoding/binary"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func TestANativeGeographyBeyond180IsRefusedFoundAndNeverBounded(t *testing.T) {
	cat, _ := newTable(t, job.TableSpec{Geometry: "geography", Box: "none"})
	dataset := tabletest.Load(t, cat)
	east := binary.LittleEndian.AppendUint64(binary.LittleEndian.AppendUint64([]byte{1, 1, 0, 0, 0}, math.Float64bits(200)), 0)
	require.ErrorContains(t, dataset.SetGeometry(dataset.NewBuilder(), east, geometry.Box{MinX: 200, MaxX: 200}, geometry.WGS84), "-180 to 180")

	tabletest.AppendPoints(t, dataset, tabletest.Point{ID: "edge", X: 180}, tabletest.Point{ID: "east", Edit: func(f *datafile.Dataset, b *parquetrow.Builder) {
		b.SetBytes(f.Geometry, east) // As another writer might.
	}})
	require.Equal(t, map[string]int64{badCoordinates: 1}, run(t, cat, job.AuditOptions{}).ByKind)
	require.Nil(t, tabletest.Files(t, dataset.Table)[0].Columns.Of(dataset.Geometry.ID).Lower)
}
