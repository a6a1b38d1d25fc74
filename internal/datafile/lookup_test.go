package datafile_test

import (
	"encoding/binary"
	"os"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/tabletest"
)

func lookUp(t *testing.T, tbl *lake.Table, id int64) (found int64, stats datafile.ScanStats, err error) {
	t.Helper()
	dataset := tabletest.Fresh(t, tbl)
	leaf := dataset.Leaves[0]
	opts := datafile.ScanOptions{Lookup: parquetrow.NewLookup(leaf)}
	opts.Lookup.Add(parquetrow.BloomHash(binary.LittleEndian.AppendUint64(nil, uint64(id))))
	stats, err = dataset.Scan(t.Context(), tabletest.Files(t, tbl), opts, func(_ int, b *datafile.Batch) error {
		for _, row := range b.Rows {
			if value, _ := leaf.Int(row); value == id {
				atomic.AddInt64(&found, 1)
			}
		}
		return nil
	})
	return found, stats, err
}

func TestALookupReadsOnlyTheRowGroupsThatMayHoldIt(t *testing.T) {
	tbl := plainTable(t, iceberg.Properties{"write.parquet.bloom-filter-enabled.column.id": "true"})
	tabletest.Append(t, tbl, tabletest.Assets(t, 0, 10_000, 1))
	var read, skipped int64
	for id := int64(0); id < 10_000; id += 97 {
		found, stats, err := lookUp(t, tbl, id)
		require.NoError(t, err)
		require.EqualValues(t, 1, found, id)
		read, skipped = read+stats.GroupsRead, skipped+stats.GroupsSkipped
	}
	assert.Less(t, read*10, skipped)

	path := strings.TrimPrefix(tabletest.Files(t, tbl)[0].Path, "file://")
	reader, err := file.OpenParquetFile(path, false)
	require.NoError(t, err)
	at := *reader.MetaData().RowGroups[0].Columns[0].MetaData.BloomFilterOffset
	require.NoError(t, reader.Close())
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	content[at+100] ^= 1
	require.NoError(t, os.WriteFile(path, content, 0o600))
	_, _, err = lookUp(t, tbl, 1)
	assert.Equal(t, fault.Corrupt, fault.ClassOf(err), "a damaged filter must not hide a row")
}

func TestALookupReadsAllOfAFileWithoutFilters(t *testing.T) {
	tbl := plainTable(t, nil)
	tabletest.Append(t, tbl, tabletest.Assets(t, 0, 3000, 1))
	found, stats, err := lookUp(t, tbl, 7)
	require.NoError(t, err)
	assert.Equal(t, []int64{1, 3000}, []int64{found, stats.RowsRead})
}
