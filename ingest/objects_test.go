package ingest

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/lake/laketest"
	"github.com/geoberg/geoberg/internal/storage"
)

// bucketOf serves an S3 bucket whose only object, if there is one, is drops/a.json.
func bucketOf(object *atomic.Pointer[string]) http.HandlerFunc {
	modified := time.Now().UTC()
	return func(w http.ResponseWriter, r *http.Request) {
		switch text, query := object.Load(), r.URL.Query(); {
		case query.Has("list-type") && (text == nil || query.Get("prefix") != "drops/"):
			fmt.Fprint(w, "<ListBucketResult/>")
		case query.Has("list-type"):
			fmt.Fprintf(w, "<ListBucketResult><Contents><Key>drops/a.json</Key><Size>%d</Size><LastModified>%s</LastModified></Contents></ListBucketResult>",
				len(*text), modified.Format(time.RFC3339))
		case query.Has("delete") || r.Method == http.MethodDelete:
			object.Store(nil)
			fmt.Fprint(w, "<DeleteResult/>")
		case text == nil:
			http.NotFound(w, r)
		default:
			http.ServeContent(w, r, "", modified, strings.NewReader(*text))
		}
	}
}

func TestAnObjectThatIsSentAgainWhileItIsArchivedStays(t *testing.T) {
	s := newSite(t)
	var object atomic.Pointer[string]
	object.Store(new(features("a")))
	server := httptest.NewServer(bucketOf(&object))
	defer server.Close()
	resent := false
	s.catalog = laketest.Open(t, catalog.Config{
		Warehouse:  filepath.Join(s.dir, "warehouse"),
		Properties: map[string]string{"s3.endpoint": server.URL, "s3.region": "us-east-1", "s3.access-key-id": "a", "s3.secret-access-key": "b"},
		Intercept: func(call storage.Call, do func() error) error {
			if call.Op == "create" && strings.Contains(call.Path, "/kept/") && !resent {
				resent = true
				object.Store(new(features("b", "c")))
			}
			return do()
		},
	})
	opts := job.IngestOptions{Drop: "s3://bucket/drops", Archive: filepath.Join(s.dir, "kept")}
	require.EqualValues(t, 1, s.ingest(opts).Rows)
	require.EqualValues(t, 2, s.ingest(opts).Rows)
	require.Equal(t, "a b c", s.ids())
	require.Nil(t, object.Load())
}
