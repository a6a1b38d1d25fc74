package catalog

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/storage"
)

// foreignVersion is a metadata file as another writer might leave it, with more JSON among its columns, its snapshot's fields and its own.
func foreignVersion(t *testing.T, format int, columns, inSnapshot, atTop string) *Version {
	t.Helper()
	schema := `{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","type":"string","required":false}` + columns + `]}`
	atTop += map[int]string{1: `,"schema":` + schema + `,"partition-spec":[]`, 2: `,"last-sequence-number":1`, 3: `,"last-sequence-number":1,"next-row-id":1`}[format]
	inSnapshot += map[int]string{2: `,"sequence-number":1`, 3: `,"sequence-number":1,"first-row-id":0,"added-rows":1`}[format]
	text := fmt.Sprintf(`{"format-version":%d,"table-uuid":"9c12d441-03fe-4693-9a96-a0705ddf69c1","location":"/t","last-updated-ms":1700000000000,
		"last-column-id":4,"current-schema-id":0,"schemas":[%s],"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,
		"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}],"current-snapshot-id":7,"refs":{"main":{"snapshot-id":7,"type":"branch"}},
		"snapshots":[{"snapshot-id":7,"timestamp-ms":1700000000000,"manifest-list":"/t/list.avro","summary":{"operation":"append"}%s}]%s}`,
		format, schema, inSnapshot, atTop)
	store, location := storage.New(nil, nil), filepath.Join(t.TempDir(), "v1.metadata.json")
	require.NoError(t, store.WriteFile(t.Context(), location, []byte(text)))
	return must(ReadVersion(t.Context(), store, location))
}

func TestGlueAndHiveCommitsLoseNothing(t *testing.T) {
	var columns string
	for i, column := range [][2]string{{"double", "0.0"}, {"long", "9007199254740993"}, {"float", "1.0E10"}} {
		columns += fmt.Sprintf(`,{"id":%d,"name":"%s","type":"%[2]s","required":false,"initial-default":%s,"write-default":%[3]s}`, 2+i, column[0], column[1])
	}
	base := foreignVersion(t, 3, columns, "", `,"statistics":[{"snapshot-id":7,"statistics-path":"/x.stats","file-size-in-bytes":1,
		"file-footer-size-in-bytes":1,"blob-metadata":[{"type":"x","snapshot-id":7,"sequence-number":1,"fields":[1]}]}]`)
	// This is what iceberg-go does with the updates on those catalogs.
	parsed := must(table.ParseMetadataBytes(base.text))
	written := string(must(json.Marshal(must(table.UpdateTableMetadata(parsed, must(losslessUpdates(base, setComment)), base.Location)))))
	for _, want := range []string{`"initial-default":0.0,`, `"write-default":9007199254740993`, `"comment":"x"`} {
		assert.Contains(t, written, want)
	}
	assert.NotContains(t, written, `"properties":null`)

	for format := 1; format <= 3; format++ {
		_, err := losslessUpdates(foreignVersion(t, format, "", `,"x-unknown":true`, ""), setComment)
		assert.ErrorContains(t, err, "snapshots[0].x-unknown")
		_, err = losslessUpdates(foreignVersion(t, format, "", "", ""), setComment)
		assert.NoError(t, err)
	}
	_, err := losslessUpdates(must(create(t, open(t, Config{Warehouse: t.TempDir()}))), setComment)
	assert.NoError(t, err)
}
