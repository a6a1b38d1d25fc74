package proof

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"testing"

	"github.com/apache/iceberg-go"
	iceio "github.com/apache/iceberg-go/io"
	"github.com/stretchr/testify/require"
	"github.com/twmb/avro/ocf"

	"github.com/geoberg/geoberg/internal/fault"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/pathname"
)

// A delete manifest with no checksum, in which the name of each data file is garbled, makes its deletes look dead.
func TestGarbledDeleteManifestBringsNoRowsBack(t *testing.T) {
	for _, formatVersion := range []int{2, 3} {
		t.Run(fmt.Sprint("format ", formatVersion), func(t *testing.T) {
			w := newWorld(t, 200, formatVersion)
			w.do(w.appending("a"))
			w.do(w.upserting("a"))
			manifests, err := laketest.Library(w.table()).CurrentSnapshot().Manifests(iceio.LocalFS{})
			require.NoError(t, err)
			originals := map[string][]byte{}
			for _, manifest := range manifests {
				if path, _ := pathname.Local(manifest.FilePath()); manifest.ManifestContent() == iceberg.ManifestContentDeletes {
					originals[path], err = os.ReadFile(path)
					require.NoError(t, err)
					require.NoError(t, os.WriteFile(path, garbleTargets(t, originals[path]), 0o600))
				}
			}
			require.NotEmpty(t, originals)

			for _, s := range []step{compacting(true), compacting(false), w.upserting("a")} {
				err := w.call(s, nil)
				require.ErrorContains(t, err, "deletes nothing, but that file deletes rows of")
				require.Equal(t, fault.Corrupt, fault.ClassOf(err))
			}
			for path, data := range originals {
				require.NoError(t, os.WriteFile(path, data, 0o600))
			}
			require.NoError(t, w.verify(w.rows))
		})
	}
}

func garbleTargets(t *testing.T, manifest []byte) []byte {
	reader, err := ocf.NewReader(bytes.NewReader(manifest))
	require.NoError(t, err)
	var out bytes.Buffer
	writer, err := ocf.NewWriter(&out, reader.Schema())
	require.NoError(t, err)
	for {
		var entry map[string]any
		if err := reader.Decode(&entry); errors.Is(err, io.EOF) {
			break
		}
		file := entry["data_file"].(map[string]any)
		file["referenced_data_file"] = file["referenced_data_file"].(string) + "x"
		require.NoError(t, writer.Encode(entry))
	}
	require.NoError(t, writer.Close())
	return out.Bytes()
}
