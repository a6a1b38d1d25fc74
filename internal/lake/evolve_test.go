package lake_test

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"math"
	"testing"

	"github.com/apache/iceberg-go"
	iceio "github.com/apache/iceberg-go/io"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func alter(t *testing.T, tbl *lake.Table, change func(*tablemeta.Transaction) error) *lake.Table {
	return must(tbl.Evolve(t.Context(), change))
}

func addColumn(tx *tablemeta.Transaction) error {
	return tx.AddColumn("new", iceberg.PrimitiveTypes.String)
}

func TestConcurrentSchemaChanges(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*tablemeta.Transaction) error
		want   error
	}{
		"added":    {addColumn, nil},
		"dropped":  {func(tx *tablemeta.Transaction) error { return tx.DropColumn("id") }, nil},
		"replaced": {func(tx *tablemeta.Transaction) error { return errors.Join(tx.DropColumn("id"), addColumn(tx)) }, lake.ErrConflict},
		"required": {func(tx *tablemeta.Transaction) error { return tx.SetRequired("zone", true) }, lake.ErrConflict},
	} {
		t.Run(name, func(t *testing.T) {
			planned := newTable(t, 2)
			altered := alter(t, planned, c.change)
			tbl, err := planned.Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: []*manifest.File{dataFile(planned, 1, 1)}})
			if require.ErrorIs(t, err, c.want); err == nil {
				assert.Equal(t, altered.Metadata().CurrentSchema().ID, *tbl.Metadata().CurrentSnapshot().SchemaID)
			}
		})
	}
}

func TestPromotedPartitionColumnKeepsOnePartition(t *testing.T) {
	planned := newTable(t, 2)
	planned = appendFiles(planned, dataFile(planned, -5, 1))
	alter(t, planned, func(tx *tablemeta.Transaction) error { return tx.WidenColumn("zone", iceberg.PrimitiveTypes.Int64) })
	files := liveFiles(appendFiles(planned, dataFile(planned, -5, 1)))
	assert.Equal(t, "0/fbffffffffffffff", files[0].PartitionKey())
	assert.Equal(t, files[0].PartitionKey(), files[1].PartitionKey())
}

func TestPartitionValuesOfEveryTypeReachAnotherReader(t *testing.T) {
	double := func(v float64) []byte { return binary.LittleEndian.AppendUint64(nil, math.Float64bits(v)) }
	minusOne, one := []byte{255, 255, 255, 255, 255, 255, 255, 255}, []byte{1, 0, 0, 0, 0, 0, 0, 0}
	for typ, values := range map[string][2][]byte{
		"boolean": {{0}, {1}}, "int": {minusOne[:4], one[:4]}, "long": {minusOne, one}, "date": {minusOne[:4], one[:4]},
		"time": {make([]byte, 8), one}, "timestamp": {minusOne, one}, "timestamptz": {minusOne, one}, "timestamp_ns": {minusOne, one},
		"double": {double(-2), double(1)}, "float": {{0, 0, 0, 192}, {0, 0, 128, 63}}, "string": {{}, []byte("é/..")}, "binary": {{}, {255}},
		"fixed[2]": {{0, 255}, {255, 0}}, "uuid": {make([]byte, 16), append(one, one...)}, "decimal(20, 2)": {{128}, {0, 128}},
	} {
		t.Run(typ, func(t *testing.T) {
			var schema iceberg.Schema
			require.NoError(t, json.Unmarshal([]byte(`{"type":"struct","fields":[{"id":1,"name":"1 odd-name","required":false,"type":"`+typ+`"}]}`), &schema))
			spec := iceberg.NewPartitionSpec(iceberg.PartitionField{SourceIDs: []int{1}, FieldID: 1000, Name: "1 odd-name", Transform: iceberg.IdentityTransform{}})
			tbl := laketest.Table(t, &schema, spec, iceberg.Properties{"format-version": "3"})
			var files []*manifest.File
			for _, value := range [][]byte{values[1], nil, values[0]} {
				partition := [][]byte{value}
				files = append(files, &manifest.File{Path: must(tbl.NewDataPath(0, partition, "parquet")), Format: iceberg.ParquetFile, Partition: partition, Rows: 1})
			}
			tbl = appendFiles(tbl, files...)
			for _, file := range files {
				assert.Equal(t, file.Partition, live(t, tbl, file).Partition)
			}
			manifest := manifests(tbl)[0]
			assert.Equal(t, iceberg.FieldSummary{ContainsNull: true, ContainsNaN: new(false), LowerBound: &values[0], UpperBound: &values[1]}, manifest.Partitions()[0])
			assert.Len(t, must(iceberg.ReadManifest(manifest, bytes.NewReader(must(tbl.Storage().ReadFile(t.Context(), manifest.FilePath()))), true)), 3)
		})
	}
}

func TestUUIDsThatJavaOrdersOtherwiseGetNoBounds(t *testing.T) {
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "tenant", Type: iceberg.PrimitiveTypes.UUID})
	spec := iceberg.NewPartitionSpec(iceberg.PartitionField{SourceIDs: []int{1}, FieldID: 1000, Name: "tenant", Transform: iceberg.IdentityTransform{}})
	for _, signed := range []int{0, 8} {
		negative := make([]byte, 16)
		negative[signed] = 0x80
		tbl := appendFiles(laketest.Table(t, schema, spec, nil),
			&manifest.File{Path: "/a", Format: iceberg.ParquetFile, Partition: [][]byte{make([]byte, 16)}, Rows: 1},
			&manifest.File{Path: "/b", Format: iceberg.ParquetFile, Partition: [][]byte{negative}, Rows: 1})
		assert.Empty(t, manifests(tbl)[0].Partitions())
	}
}

func TestCommitKeepsTheRetentionOfMain(t *testing.T) {
	tbl := newTable(t, 2)
	tbl = appendFiles(tbl, dataFile(tbl, 1, 1))
	main := tbl.Metadata().Refs()[tablemeta.MainBranch]
	main.MinSnapshotsToKeep = new(7)
	must(tbl.SetRef(t.Context(), tablemeta.MainBranch, main))
	assert.Equal(t, main.MinSnapshotsToKeep, appendFiles(tbl, dataFile(tbl, 1, 1)).Metadata().Refs()[tablemeta.MainBranch].MinSnapshotsToKeep)
}

func TestRewritePlannedBeforeARollbackConflicts(t *testing.T) {
	tbl := newTable(t, 2)
	a := dataFile(tbl, 1, 10)
	tbl = appendFiles(tbl, a)
	planned := addDeletes(tbl, deletesOf(tbl, a))
	a = live(t, planned, a)
	must(tbl.SetRef(t.Context(), tablemeta.MainBranch, tbl.Metadata().Refs()[tablemeta.MainBranch]))
	_, err := replace(planned, a, dataFile(tbl, 1, 9))
	assert.ErrorIs(t, err, lake.ErrConflict)
}

func TestMetadataFilesOfEveryCodec(t *testing.T) {
	for _, codec := range []string{"none", "gzip", "zstd"} {
		tbl := laketest.Table(t, schema, byZone, iceberg.Properties{tablemeta.MetadataCompressionKey: codec})
		tbl = appendFiles(tbl, dataFile(tbl, 1, 1))
		library := must(table.NewFromLocation(t.Context(), nil, tbl.MetadataLocation(), iceio.LoadFSFunc(nil, "/"), nil))
		assert.True(t, library.Metadata().Equals(laketest.Library(tbl).Metadata()), codec)
		assert.Equal(t, tbl.Metadata().TableUUID(), must(catalog.MetadataOwner(t.Context(), tbl.Storage(), tbl.MetadataLocation())))
	}
}
