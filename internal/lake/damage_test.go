package lake_test

import (
	"bytes"
	"errors"
	"io"
	"os"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/twmb/avro/ocf"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func TestEveryChangedByteOfOurMetadataIsFound(t *testing.T) {
	cat := laketest.Catalog(t)
	tbl := must(cat.Create(t.Context(), name, schema, byZone, nil))
	data := dataFile(tbl, 1, 10)
	tbl = addDeletes(appendFiles(tbl, data), deletesOf(tbl, data))
	list := manifests(tbl)
	for _, location := range []string{tbl.MetadataLocation(), tbl.Metadata().CurrentSnapshot().ManifestList, list[0].FilePath(), list[1].FilePath()} {
		whole := must(os.ReadFile(local(location)))
		for at := 0; at < len(whole); at += 1 + at%5 {
			flipped := slices.Clone(whole)
			flipped[at] ^= 1 << (at % 8)
			require.NoError(t, os.WriteFile(local(location), flipped, 0o600))
			loaded, err := cat.Load(t.Context(), name)
			if err == nil {
				_, err = loaded.Files(t.Context())
			}
			require.ErrorContains(t, err, location+" is damaged", "byte %d", at)
			require.Equal(t, fault.Corrupt, fault.ClassOf(err))
		}
		require.NoError(t, os.WriteFile(local(location), whole, 0o600))
	}
}

// rewriteAvro writes a manifest or list again with no checksum, as another writer might. change returns false to drop a record.
func rewriteAvro(t *testing.T, location string, change func(record document) bool) {
	reader := must(ocf.NewReader(bytes.NewReader(must(os.ReadFile(local(location))))))
	var out bytes.Buffer
	writer := must(ocf.NewWriter(&out, reader.Schema()))
	for {
		var record document
		err := reader.Decode(&record)
		if errors.Is(err, io.EOF) {
			break
		}
		require.NoError(t, err)
		if change(record) {
			require.NoError(t, writer.Encode(record))
		}
	}
	require.NoError(t, writer.Close())
	require.NoError(t, os.WriteFile(local(location), out.Bytes(), 0o600))
}

// afresh loads a table with nothing cached.
func afresh(t *testing.T, warehouse string) *lake.Table {
	return must(laketest.Open(t, catalog.Config{Warehouse: warehouse}).Load(t.Context(), name))
}

func twoAppends(t *testing.T, version string) (warehouse string, tbl *lake.Table) {
	warehouse = t.TempDir()
	tbl = must(laketest.Open(t, catalog.Config{Warehouse: warehouse}).Create(t.Context(), name, schema, byZone, iceberg.Properties{"format-version": version}))
	tbl = appendFiles(tbl, dataFile(tbl, 1, 10))
	return warehouse, appendFiles(tbl, dataFile(tbl, 1, 20))
}

func TestAnAppendCopiesNoDamageFromAnotherWritersList(t *testing.T) {
	newest := func(change func(document)) func(document) bool {
		return func(line document) bool {
			if line["sequence_number"] == int64(2) {
				change(line)
			}
			return true
		}
	}
	for cause, change := range map[string]func(document) bool{
		"a lost line":  func(line document) bool { return line["sequence_number"] == int64(2) },
		"no lines":     func(document) bool { return false },
		"a wrong path": newest(func(line document) { line["manifest_path"] = line["manifest_path"].(string) + "x" }),
		"wrong rows":   newest(func(line document) { line["added_rows_count"] = int64(21) }),
		"wrong files":  newest(func(line document) { line["added_files_count"] = int32(3) }),
		"wrong kind":   newest(func(line document) { line["content"] = int32(1) }),
	} {
		warehouse, tbl := twoAppends(t, "2")
		rewriteAvro(t, tbl.Metadata().CurrentSnapshot().ManifestList, change)
		_, err := afresh(t, warehouse).Commit(t.Context(), lake.Change{Operation: tablemeta.OpAppend, Add: []*manifest.File{dataFile(tbl, 1, 1)}})
		assert.Equal(t, fault.Corrupt, fault.ClassOf(err), "%s: %v", cause, err)
	}
}

func TestWrongTotalsOfAnotherWriterAreNoDamage(t *testing.T) {
	for _, total := range []string{"0", "7"} {
		warehouse, tbl := twoAppends(t, "2")
		rewriteAvro(t, tbl.Metadata().CurrentSnapshot().ManifestList, func(document) bool { return true })
		text := must(os.ReadFile(local(tbl.MetadataLocation())))
		text = bytes.Replace(text, []byte(`"total-data-files":"2"`), []byte(`"total-data-files": "`+total+`"`), 1)
		require.NoError(t, os.WriteFile(local(tbl.MetadataLocation()), text, 0o600))

		tbl = afresh(t, warehouse)
		require.Equal(t, total, summary(tbl)["total-data-files"])
		assert.Equal(t, "3", summary(appendFiles(tbl, dataFile(tbl, 1, 1)))["total-data-files"])
	}
}

func TestNullCountsAreNotZero(t *testing.T) {
	files, rows := []string{"added_files_count", "existing_files_count", "deleted_files_count"}, []string{"added_rows_count", "existing_rows_count", "deleted_rows_count"}
	for _, nulls := range [][]string{files, rows, slices.Concat(files, rows), {files[0], rows[0]}} {
		warehouse, tbl := twoAppends(t, "1")
		rewriteAvro(t, tbl.Metadata().CurrentSnapshot().ManifestList, func(line document) bool {
			line["deleted_files_count"] = int32(1)
			for _, count := range nulls {
				line[count] = nil
			}
			return true
		})
		assert.Len(t, liveFiles(appendFiles(afresh(t, warehouse), dataFile(tbl, 1, 1))), 3, nulls)
	}
}

func TestDeletesApplyToAFileThatIsRegisteredAgain(t *testing.T) {
	tbl := newTable(t, 2)
	a := dataFile(tbl, 1, 10)
	shared := deletesOf(tbl, a)
	shared.ReferencedFile = ""
	tbl = addDeletes(appendFiles(tbl, a), shared)
	for _, m := range manifests(tbl) {
		if m.ManifestContent() == iceberg.ManifestContentData {
			rewriteAvro(t, m.FilePath(), func(entry document) bool { entry["file_sequence_number"] = int64(3); return true })
		}
	}
	tbl = must(must(tbl.Detach(t.Context(), t.TempDir()+"/copy.metadata.json")).Open(t.Context(), nil))
	assert.Equal(t, paths(shared), paths(must(tbl.Files(t.Context()))[0].Deletes...))
}

func TestRewriteThatWouldChangeRowIDsOrCountsConflicts(t *testing.T) {
	tbl := newTable(t, 2)
	a, twice := dataFile(tbl, 1, 10), dataFile(tbl, 1, 10)
	tbl = appendFiles(appendFiles(tbl, a, twice), twice)
	_, err := replace(tbl, live(t, tbl, twice), dataFile(tbl, 1, 10))
	require.ErrorIs(t, err, lake.ErrConflict)

	planned := must(tbl.Evolve(t.Context(), func(tx *tablemeta.Transaction) error { return tx.UpgradeFormatVersion(3) }))
	a = live(t, planned, a)
	appendFiles(planned, dataFile(tbl, 1, 1))
	_, err = replace(planned, a, dataFile(tbl, 1, 10))
	require.ErrorIs(t, err, lake.ErrConflict)
}
