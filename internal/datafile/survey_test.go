package datafile_test

import (
	"encoding/binary"
	"path/filepath"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tablemeta"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func TestSurveysUnpackLargePagesInTheSpillFolder(t *testing.T) {
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "geom", Type: iceberg.BinaryType{}})
	dataset, env := tabletest.Fresh(t, laketest.Table(t, schema, *iceberg.UnpartitionedSpec, nil)), tabletest.Env(t)
	const points = 2 << 20
	line, err := geometry.EWKB.Encode(append(binary.LittleEndian.AppendUint32([]byte{1, 2, 0, 0, 0}, points), make([]byte, 16*points)...), 2056)
	require.NoError(t, err)
	b := dataset.NewBuilder()
	b.SetBytes(dataset.Geometry, line)
	row, err := b.AppendTo(nil)
	require.NoError(t, err)
	writer, err := dataset.NewWriter(datafile.WriteOptions{Budget: env.Budget()})
	require.NoError(t, err)
	defer writer.Close()
	require.NoError(t, writer.NewInput().Add([]parquetrow.Row{row}, nil))
	files, err := writer.Finish(t.Context(), dataset.Table, nil)
	require.NoError(t, err)
	tbl, err := dataset.Table.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: files})
	require.NoError(t, err)

	t.Setenv("TMPDIR", filepath.Join(env.SpillDir, "absent"))
	env.Memory = 32 << 20
	names, err := datafile.DetectEncoding(t.Context(), env.Budget(), tbl, env.Columns)
	require.NoError(t, err)
	require.Equal(t, "ewkb", names.Encoding)
	dataset, err = datafile.Describe(tbl, names)
	require.NoError(t, err)
	srid, err := dataset.MainSRID(t.Context(), env.Budget(), files)
	require.NoError(t, err)
	require.Equal(t, 2056, srid)
}
