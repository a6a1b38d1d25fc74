package lake_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/tablemeta"
)

func TestRESTServersGetOneSnapshotIDAnUpdate(t *testing.T) {
	stored := newTable(t, 2)
	var ids []int64
	for range 4 {
		stored = appendFiles(stored, dataFile(stored, 1, 1))
		ids = append(ids, stored.Metadata().CurrentSnapshot().SnapshotID)
	}
	var commit struct {
		Updates []struct {
			IDs []int64 `json:"snapshot-ids"`
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		reply := map[string]any{"metadata-location": stored.MetadataLocation(), "metadata": json.RawMessage(stored.Metadata().JSON())}
		if strings.HasSuffix(r.URL.Path, "/config") {
			reply = map[string]any{"defaults": map[string]any{}, "overrides": map[string]any{}}
		} else if r.Method == http.MethodPost {
			assert.NoError(t, json.NewDecoder(r.Body).Decode(&commit))
		}
		assert.NoError(t, json.NewEncoder(w).Encode(reply))
	}))
	defer server.Close()

	tbl := must(laketest.Open(t, catalog.Config{Type: "rest", URI: server.URL}).Load(t.Context(), name))
	must(tbl.RemoveSnapshots(t.Context(), func(*tablemeta.Metadata) ([]int64, []string, error) { return ids[:3], nil, nil }))
	var sent [][]int64
	for _, update := range commit.Updates {
		sent = append(sent, update.IDs)
	}
	assert.Equal(t, [][]int64{ids[:1], ids[1:2], ids[2:3]}, sent)
}
