package datafile_test

import (
	"encoding/binary"
	"path/filepath"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/datafile/filetest"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
)

func TestSurveysUnpackLargePagesInTheSpillFolder(t *testing.T) {
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "geom", Type: iceberg.BinaryType{}})
	format, env := filetest.Fresh(t, laketest.Table(t, schema, *iceberg.UnpartitionedSpec, nil)), filetest.Env(t)
	const points = 2 << 20
	line, err := geometry.EWKB.Encode(append(binary.LittleEndian.AppendUint32([]byte{1, 2, 0, 0, 0}, points), make([]byte, 16*points)...), 2056)
	require.NoError(t, err)
	b := format.NewBuilder()
	b.SetBytes(format.Geometry, line)
	row, err := b.AppendTo(nil)
	require.NoError(t, err)
	writer, err := format.NewWriter(env, "")
	require.NoError(t, err)
	defer writer.Close()
	require.NoError(t, writer.NewInput().Add([]datafile.Row{row}, nil))
	files, err := writer.Finish(t.Context(), nil)
	require.NoError(t, err)
	tbl, err := format.Table.Commit(t.Context(), lake.Change{Operation: table.OpAppend, Add: files})
	require.NoError(t, err)

	t.Setenv("TMPDIR", filepath.Join(env.SpillDir, "absent"))
	env.Memory = 32 << 20
	names, err := datafile.DetectEncoding(t.Context(), env, tbl)
	require.NoError(t, err)
	require.Equal(t, "ewkb", names.Encoding)
	format, err = datafile.Describe(tbl, names)
	require.NoError(t, err)
	srid, err := format.MainSRID(t.Context(), env, files)
	require.NoError(t, err)
	require.Equal(t, 2056, srid)
}
