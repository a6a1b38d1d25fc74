package lake_test

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/lake/laketest"
)

// The filters need Substrait's function catalogue, which is most of the start-up time and so tempting to leave out.
func TestTheLibrarysScannerFiltersRows(t *testing.T) {
	tbl := newTable(t, 2)
	arrowSchema := must(table.SchemaToArrowSchema(tbl.Metadata().CurrentSchema(), nil, true, false))
	rows := must(array.TableFromJSON(memory.DefaultAllocator, arrowSchema,
		[]string{`[{"id": "a", "zone": 1}, {"id": "b", "zone": 1}, {"id": "c", "zone": 1}]`}))
	defer rows.Release()
	var data bytes.Buffer
	require.NoError(t, pqarrow.WriteTable(rows, &data, rows.NumRows(), nil, pqarrow.DefaultWriterProps()))
	file := dataFile(tbl, 1, rows.NumRows())
	file.Size = int64(data.Len())
	require.NoError(t, tbl.Storage().WriteFile(t.Context(), file.Path, data.Bytes()))
	tbl = appendFiles(tbl, file)

	library := laketest.Library(tbl)
	id := iceberg.Reference("id")
	for want, filter := range map[string]iceberg.BooleanExpression{
		"b":  iceberg.EqualTo(id, "b"),
		"bc": iceberg.NewAnd(iceberg.GreaterThan(id, "a"), iceberg.EqualTo(iceberg.Reference("zone"), int32(1))),
		"ac": iceberg.IsIn(id, "a", "c"),
	} {
		_, batches, err := library.Scan(table.WithRowFilter(filter)).ToArrowRecords(t.Context())
		require.NoError(t, err)
		var got strings.Builder
		for batch, err := range batches {
			require.NoError(t, err)
			for row := range int(batch.NumRows()) {
				got.WriteString(batch.Column(0).ValueStr(row))
			}
			batch.Release()
		}
		require.Equal(t, want, got.String(), filter.String())
	}
}
