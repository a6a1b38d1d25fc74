package tablemeta_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/apache/iceberg-go/table"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/tablemeta"
)

// full has every member of format 3, and members that no format has.
const full = `{"format-version":3,"table-uuid":"9c12d441-03fe-4693-9a96-a0705ddf69c1","location":"/t","x":1.50e300,
"last-sequence-number":2,"next-row-id":9,"last-updated-ms":3000000,"last-column-id":4,"current-schema-id":1,
"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"id","required":true,"type":"long"}]},
 {"type":"struct","schema-id":1,"x":"schema","identifier-field-ids":[1],"fields":[{"id":1,"name":"id","required":true,"type":"long"},
  {"id":2,"name":"s","required":false,"x":"struct","type":{"type":"struct","fields":[
   {"id":3, "name":"n","required":false,"type":"long","initial-default":9007199254740993,"x":"\u0061"},{"id":4,"name":"m","required":false,"type":"int"}]}}]}],
"default-spec-id":1,"last-partition-id":1000,
"partition-specs":[{"spec-id":0,"fields":[]},{"spec-id":1,"fields":[{"source-id":1,"field-id":1000,"name":"b","transform":"bucket[4]"}]}],
"default-sort-order-id":1,
"sort-orders":[{"order-id":0,"fields":[]},{"order-id":1,"fields":[{"source-id":1,"transform":"identity","direction":"desc","null-order":"nulls-last"}]}],
"properties":{"z":"\u00e9","write.data.path":"/t/d"},"current-snapshot-id":2,
"refs":{"main":{"snapshot-id":2,"type":"branch","min-snapshots-to-keep":2,"max-snapshot-age-ms":5,"x":"ref"},"old":{"snapshot-id":1,"type":"tag","max-ref-age-ms":7}},
"snapshots":[{"snapshot-id":1,"sequence-number":1,"timestamp-ms":1000000,"manifest-list":"/t/1","summary":{"a":"b"}},
 {"snapshot-id":2, "x":[ 1.0 ],"parent-snapshot-id":1,"sequence-number":2,"timestamp-ms":2000000,"manifest-list":"/t/2","summary":{"operation":"append"},"schema-id":1,"first-row-id":0,"added-rows":9}],
"statistics":[{"snapshot-id":1,"statistics-path":"/t/s1","file-size-in-bytes":1,"file-footer-size-in-bytes":1,
 "blob-metadata":[{"type":"t","snapshot-id":1,"sequence-number":1,"fields":[1],"properties":{"a":"b"}}]}],
"partition-statistics":[{"snapshot-id":1,"statistics-path":"/t/p1","file-size-in-bytes":1},{"snapshot-id":2,"statistics-path":"/t/p2","file-size-in-bytes":1}],
"snapshot-log":[{"snapshot-id":1,"timestamp-ms":1000000},{"snapshot-id":2,"timestamp-ms":2000000}],
"metadata-log":[{"metadata-file":"/t/0.json","timestamp-ms":1000000},{"metadata-file":"/t/1.json","timestamp-ms":2000000}]}`

// oldest has only what the first writers of format 1 stored.
const oldest = `{"format-version":1,"location":"/t","last-updated-ms":3000000,"last-column-id":2,
"schema":{"type":"struct","fields":[{"id":1,"name":"id","required":true,"type":"long"},{"id":2,"name":"at","required":false,"type":"date"}]},
"partition-spec":[{"source-id":1,"name":"b","transform":"bucket[4]"},{"source-id":2,"name":"at","transform":"identity"}],
"current-snapshot-id":1,"snapshots":[{"snapshot-id":1,"timestamp-ms":1000000,"manifests":["/t/m"]}]}`

// mutate calls try with each value of a document in turn removed, replaced or repeated.
func mutate(node any, path string, put func(any), try func(change string)) {
	for _, wrong := range []any{nil, -1, 0, 2, 9000000, "", "tag", []any{}, map[string]any{}} {
		put(wrong)
		try(fmt.Sprintf("%s = %#v", path, wrong))
	}
	switch node := node.(type) {
	case map[string]any:
		for name, child := range node {
			changed := maps.Clone(node)
			put(changed)
			mutate(child, path+"/"+name, func(value any) { changed[name] = value }, try)
			delete(changed, name)
			try(path + "/" + name + " is missing")
		}
	case []any:
		for i, child := range node {
			put(append(slices.Clone(node), child))
			try(fmt.Sprintf("%s/%d is repeated", path, i))
			changed := slices.Clone(node)
			put(changed)
			mutate(child, fmt.Sprintf("%s/%d", path, i), func(value any) { changed[i] = value }, try)
		}
	}
}

var missedByTheLibrary = regexp.MustCompile(`^/[\w-]+/\d = <nil>|blob-metadata/0[ /]|^/default-spec-id = -1|^/partition-spec/\d is repeated`)

func libraryError(text []byte) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
	_, err = table.ParseMetadataBytes(text)
	return err
}

func TestDamageIsRefusedAsByIcebergGo(t *testing.T) {
	format1 := strings.NewReplacer(`"format-version":3`, `"format-version":1`, `"last-sequence-number":2,"next-row-id":9,`, "").Replace(full)
	for _, text := range []string{full, format1, oldest} {
		must(tablemeta.Parse([]byte(text)))
		var document any
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.UseNumber()
		require.NoError(t, decoder.Decode(&document))
		mutate(document, "", func(value any) { document = value }, func(change string) {
			damaged := must(json.Marshal(document))
			_, ourErr := tablemeta.Parse(damaged)
			theirErr := libraryError(damaged)
			if (ourErr == nil) != (theirErr == nil) && (ourErr == nil || !missedByTheLibrary.MatchString(change)) {
				t.Errorf("%s %s: %v, but iceberg-go says %v", text[1:19], change, ourErr, theirErr)
			}
		})
		for _, broken := range []string{"", text[:len(text)/2], text[:len(text)-1], text + "{}", text[:len(text)-1] + "]"} {
			_, err := tablemeta.Parse([]byte(broken))
			assert.Error(t, err)
		}
	}
}

func TestChangesKeepTheTextOfTheRest(t *testing.T) {
	tx := must(tablemeta.Parse([]byte(full))).NewTransaction()
	require.NoError(t, tx.RenameColumn("s", "renamed"))
	require.NoError(t, tx.DropColumn("renamed.m"))
	require.NoError(t, tx.SetProperties(map[string]string{"a": "b"}))
	m := must(tx.Metadata().Apply("/t/2.json",
		tablemeta.SetRef(tablemeta.MainBranch, tablemeta.SnapshotRef{SnapshotID: 2, SnapshotRefType: tablemeta.BranchRef}), tablemeta.RemoveSnapshots(1)))
	for text, count := range map[string]int{
		`"x":1.50e300`: 1, `"x":"schema"`: 3, `"x":"struct"`: 3, `{"snapshot-id":2, "x":[ 1.0 ],`: 1,
		`{"id":3, "name":"n","required":false,"type":"long","initial-default":9007199254740993,"x":"\u0061"}`: 3,
		`"properties":{"z":"\u00e9","write.data.path":"/t/d","a":"b"}`:                                        1,
		`"refs":{"main":{"snapshot-id":2,"type":"branch","x":"ref"}}`:                                         1,
	} {
		assert.Equal(t, count, bytes.Count(m.JSON(), []byte(text)), text)
	}
	n, _ := m.CurrentSchema().FindFieldByName("renamed.n")
	assert.Equal(t, json.Number("9007199254740993"), n.InitialDefault)
	assert.Equal(t, []tablemeta.StatisticsFile{{SnapshotID: 2, StatisticsPath: "/t/p2", FileSizeInBytes: 1}}, must(tablemeta.Parse(m.JSON())).StatisticsFiles())
	assert.True(t, m.SortOrder().Fields[0].Descending)
}

func TestTheOldestFormatIsSpelledOutWhenAChangeNeedsIt(t *testing.T) {
	m := must(tablemeta.Parse([]byte(oldest)))
	tagged := must(m.Apply("", tablemeta.SetRef("tag", tablemeta.SnapshotRef{SnapshotID: 1, SnapshotRefType: tablemeta.TagRef})))
	assert.Contains(t, string(tagged.JSON()), `"refs":{"main":{"snapshot-id":1,"type":"branch"},"tag":`)
	assert.NotContains(t, string(tagged.JSON()), `"schemas"`)

	tx := m.NewTransaction()
	require.NoError(t, tx.AddColumn("new", iceberg.PrimitiveTypes.String))
	require.NoError(t, tx.Repartition([]string{"b"}, nil))
	assert.Contains(t, string(tx.Metadata().JSON()), `"partition-spec":[{"source-id":1,"field-id":1000,"name":"b","transform":"void"},`)
	require.NoError(t, tx.UpgradeFormatVersion(3))
	text := tx.Metadata().JSON()
	assert.Contains(t, string(text), `{"source-id":2,"name":"at","transform":"identity","field-id":1001}`)
	upgraded := must(table.ParseMetadataBytes(text))
	assert.Equal(t, 3, upgraded.CurrentSchema().NumFields())
	assert.Len(t, upgraded.PartitionSpecs(), 2)
	assert.Equal(t, []string{"/t/m"}, upgraded.CurrentSnapshot().ManifestLocations)
}

func TestAVersionIsNeverOlderThanItsBase(t *testing.T) {
	ahead := must(tablemeta.Parse([]byte(strings.Replace(full, "3000000", "9000000000000", 1))))
	assert.Equal(t, ahead.LastUpdatedMillis(), must(ahead.Apply("/t/2.json", tablemeta.RemoveRef("old"))).LastUpdatedMillis())
}

func TestNoFieldIDIsGivenOutTwice(t *testing.T) {
	tx := must(tablemeta.Parse([]byte(strings.Replace(full, `"last-column-id":4`, `"last-column-id":3`, 1)))).NewTransaction()
	assert.ErrorContains(t, tx.AddColumn("new", iceberg.PrimitiveTypes.String), "last-column-id is 3")
}

func BenchmarkCommitAt1000Snapshots(b *testing.B) {
	m := must(tablemeta.New(schema, byID, "/t", nil))
	summary := &tablemeta.Summary{Operation: tablemeta.OpAppend, Properties: iceberg.Properties{}}
	for i := range 15 {
		summary.Properties[fmt.Sprint("total-of-something-", i)] = "123456"
	}
	commit := func(m *tablemeta.Metadata) *tablemeta.Metadata {
		id := m.LastSequenceNumber() + 1
		return must(m.Apply("/t/file", tablemeta.AddSnapshot(tablemeta.Snapshot{SnapshotID: id, SequenceNumber: id, TimestampMs: m.LastUpdatedMillis(), Summary: summary}),
			tablemeta.SetRef(tablemeta.MainBranch, tablemeta.SnapshotRef{SnapshotID: id, SnapshotRefType: tablemeta.BranchRef})))
	}
	for range 1000 {
		m = commit(m)
	}
	for b.Loop() {
		commit(must(tablemeta.Parse(m.JSON())))
	}
}
