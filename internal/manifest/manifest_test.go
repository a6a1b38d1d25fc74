package manifest_test

import (
	"bytes"
	"fmt"
	"slices"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/manifest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

// written is a manifest that adds two files, with its list.
type written struct {
	metadata   *tablemeta.Metadata
	spec       *manifest.Spec
	line       manifest.Manifest
	data, list []byte
}

func write(t *testing.T, format int) (w written) {
	t.Helper()
	schema := iceberg.NewSchema(0, iceberg.NestedField{ID: 1, Name: "zone", Type: iceberg.PrimitiveTypes.String})
	spec := iceberg.NewPartitionSpec(iceberg.PartitionField{SourceIDs: []int{1}, FieldID: 1000, Name: "zone", Transform: iceberg.IdentityTransform{}})
	var err error
	w.metadata, err = tablemeta.New(schema, spec, "/t", iceberg.Properties{"format-version": fmt.Sprint(format)})
	require.NoError(t, err)
	w.spec = manifest.SpecByID(w.metadata, 0)
	w.line, w.data, err = manifest.Encode(w.metadata, manifest.Header{Spec: w.spec, SnapshotID: 7}, func(add manifest.AddEntry) error {
		for _, zone := range []string{"a", "b"} {
			file := &manifest.File{Path: "/t/" + zone, Format: iceberg.ParquetFile, Partition: [][]byte{[]byte(zone)}, Rows: 10, Size: 99}
			require.NoError(t, add(file, iceberg.EntryStatusADDED))
		}
		return nil
	})
	require.NoError(t, err)
	w.line.Path = "/t/m.avro"
	w.list, err = manifest.EncodeList(w.metadata, &tablemeta.Snapshot{SnapshotID: 7, SequenceNumber: 5}, []manifest.Manifest{w.line})
	require.NoError(t, err)
	list, sealed, err := manifest.DecodeList(w.list)
	require.NoError(t, err)
	require.True(t, sealed)
	w.line = list[0]
	return w
}

func (w written) files(data []byte) (files []*manifest.File, err error) {
	err = w.line.DecodeFiles(data, w.spec, func(file *manifest.File) error {
		files = append(files, file)
		return nil
	})
	return files, err
}

func TestFilesInheritFromTheirList(t *testing.T) {
	for format, want := range map[int]manifest.File{1: {}, 2: {Sequence: 5}, 3: {Sequence: 5, FirstRowID: new(int64(10))}} {
		w := write(t, format)
		files, err := w.files(w.data)
		require.NoError(t, err)
		require.Len(t, files, 2)
		assert.Equal(t, want.Sequence, files[1].Sequence)
		assert.Equal(t, want.FirstRowID, files[1].FirstRowID)
		folder, err := w.spec.Path(files[1].Partition)
		require.NoError(t, err)
		assert.Equal(t, "zone=b", folder)

		list, err := iceberg.ReadManifestList(bytes.NewReader(w.list))
		require.NoError(t, err)
		entries, err := iceberg.ReadManifest(list[0], bytes.NewReader(w.data), true)
		require.NoError(t, err)
		assert.Equal(t, "/t/b", entries[1].DataFile().FilePath(), "as iceberg-go reads it")
	}
}

func TestACopyKeepsWhoAddedAFileAndRecordsWhoRemovedOne(t *testing.T) {
	w := write(t, 2)
	files, err := w.files(w.data)
	require.NoError(t, err)
	line, data, err := manifest.Encode(w.metadata, manifest.Header{Spec: w.spec, SnapshotID: 8}, func(add manifest.AddEntry) error {
		require.NoError(t, add(files[0], iceberg.EntryStatusEXISTING))
		return add(files[1], iceberg.EntryStatusDELETED)
	})
	require.NoError(t, err)
	line.Sequence = 6
	var entries []manifest.Entry
	require.NoError(t, line.DecodeEntries(data, func(entry manifest.Entry) { entries = append(entries, entry) }))
	assert.Equal(t, []manifest.Entry{{Path: "/t/a", Size: 99, SnapshotID: 7}, {Path: "/t/b", Size: 99, SnapshotID: 8, Removed: true}}, entries)
}

func TestDamageIsFound(t *testing.T) {
	w := write(t, 2)
	for at := range w.data {
		changed := slices.Clone(w.data)
		changed[at] ^= 1
		_, err := w.files(changed)
		require.Error(t, err, "byte %d", at)
	}
	_, _, err := manifest.DecodeList(w.data)
	require.Error(t, err)
	w.line.AddedRows++
	_, err = w.files(w.data)
	require.ErrorContains(t, err, "2 files of 20 rows")
}
