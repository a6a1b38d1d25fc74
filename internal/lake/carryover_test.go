package lake_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/pathname"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func local(location string) string {
	path, _ := pathname.Local(location)
	return path
}

// document is a metadata file with each number as its text.
type document = map[string]any

func readDocument(tbl *lake.Table) (doc document) {
	decoder := json.NewDecoder(bytes.NewReader(must(os.ReadFile(local(tbl.MetadataLocation())))))
	decoder.UseNumber()
	if err := decoder.Decode(&doc); err != nil {
		panic(err)
	}
	return doc
}

func item(doc document, list string, i int) document { return doc[list].([]any)[i].(document) }

// edited makes a table with one snapshot, changes its metadata file as another writer might have written it, and loads it again.
func edited(t *testing.T, version int, edit func(document)) (*lake.Table, error) {
	cat := laketest.Catalog(t)
	tbl := must(cat.Create(t.Context(), name, schema, byZone, iceberg.Properties{"format-version": fmt.Sprint(version)}))
	tbl = appendFiles(tbl, dataFile(tbl, 1, 1))
	doc := readDocument(tbl)
	edit(doc)
	require.NoError(t, os.WriteFile(local(tbl.MetadataLocation()), must(json.Marshal(doc)), 0o600))
	return cat.Load(t.Context(), name)
}

func addDefaultsAndStatistics(doc document) {
	current := item(doc, "schemas", 0)
	for i, column := range [][2]string{{"double", "0.0"}, {"long", "9007199254740993"}, {"float", "1.0E10"}} {
		value := json.Number(column[1])
		current["fields"] = append(current["fields"].([]any), document{
			"id": 3 + i, "name": column[0], "type": column[0], "required": false, "initial-default": value, "write-default": value,
		})
	}
	doc["last-column-id"] = 5
	id := item(doc, "snapshots", 0)["snapshot-id"]
	doc["statistics"] = []any{document{
		"snapshot-id": id, "statistics-path": "/x.stats", "file-size-in-bytes": 1, "file-footer-size-in-bytes": 1,
		"blob-metadata": []any{document{"type": "x", "snapshot-id": id, "sequence-number": 1, "fields": []any{1}}},
	}}
}

func TestCommitsCarryOverWhatTheyDoNotChange(t *testing.T) {
	unknown := json.Number("1.50e300")
	tbl := must(edited(t, 3, func(doc document) {
		addDefaultsAndStatistics(doc)
		for _, part := range []document{
			doc, item(doc, "snapshots", 0), item(doc, "snapshot-log", 0), item(doc, "metadata-log", 0), item(doc, "partition-specs", 0),
			item(doc, "schemas", 0), item(item(doc, "schemas", 0), "fields", 0), doc["refs"].(document)["main"].(document),
		} {
			part["x-unknown"] = unknown
		}
	}))
	before := readDocument(tbl)

	tbl = appendFiles(tbl, dataFile(tbl, 1, 1))
	after := readDocument(tbl)
	for _, list := range []string{"snapshots", "snapshot-log", "metadata-log"} {
		items := after[list].([]any)
		after[list] = items[:len(items)-1]
	}
	after["refs"].(document)["main"].(document)["snapshot-id"] = before["current-snapshot-id"]
	for _, changed := range []string{"current-snapshot-id", "last-sequence-number", "last-updated-ms", "next-row-id"} {
		after[changed] = before[changed]
	}
	assert.Equal(t, before, after)
	assert.Contains(t, string(must(os.ReadFile(local(manifests(tbl)[0].FilePath())))), `"initial-default":0.0,`)

	tbl = alter(t, tbl, addColumn)
	after = readDocument(tbl)
	assert.Equal(t, item(before, "schemas", 0), item(after, "schemas", 0))
	assert.Equal(t, item(before, "schemas", 0)["fields"], item(after, "schemas", 1)["fields"].([]any)[:5])
	long, _ := must(tbl.Reload(t.Context())).Metadata().CurrentSchema().FindFieldByName("long")
	assert.Equal(t, json.Number("9007199254740993"), long.InitialDefault)
}

func TestFormat1KeepsItsRequiredFieldsUntilItIsUpgraded(t *testing.T) {
	tbl := laketest.Table(t, schema, iceberg.NewPartitionSpec(), iceberg.Properties{"format-version": "1"})
	tbl = appendFiles(tbl, &manifest.File{Path: "/a.parquet", Format: iceberg.ParquetFile, Rows: 1})
	assert.Equal(t, []any{}, readDocument(tbl)["partition-spec"])

	tbl = must(edited(t, 1, func(doc document) {
		for _, optional := range []string{"schemas", "current-schema-id", "partition-specs", "default-spec-id", "last-partition-id", "sort-orders", "default-sort-order-id", "refs"} {
			delete(doc, optional)
		}
	}))
	tbl = appendFiles(tbl, dataFile(tbl, 1, 1))
	tbl = must(tbl.Evolve(t.Context(), func(tx *tablemeta.Transaction) error { return tx.UpgradeFormatVersion(2) }))
	assert.NotContains(t, readDocument(tbl), "schema")
	assert.Len(t, must(table.ParseMetadataBytes(must(os.ReadFile(local(tbl.MetadataLocation()))))).Snapshots(), 2)
}

func TestWhatCannotBeKeptIsRefusedByName(t *testing.T) {
	for want, edit := range map[string]func(document){
		"format version 4": func(doc document) { doc["format-version"] = 4 },
		"is encrypted":     func(doc document) { doc["properties"] = document{"encryption.key-id": "master"} },
		"encrypted,": func(doc document) {
			doc["encryption-keys"] = []any{document{"key-id": "k", "encrypted-key-metadata": "YWJj"}}
		},
	} {
		_, err := edited(t, 3, edit)
		require.ErrorIs(t, err, catalog.ErrUnsupported)
		assert.ErrorContains(t, err, want)
		assert.Equal(t, fault.Failed, fault.ClassOf(err))
	}
}
