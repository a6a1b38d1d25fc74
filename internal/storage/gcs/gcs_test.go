package gcs

import (
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/storage/bucket"
)

func serve(t *testing.T, handler http.HandlerFunc) bucket.Bucket {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	b, err := open(t.Context(), "lake", map[string]string{"gcs.service.host": server.URL, "gcs.oauth2.token": "token"}, time.Minute)
	require.NoError(t, err)
	return b
}

func TestOnlyA404ForAKeyIsMissing(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusForbidden, http.StatusTooManyRequests} {
		b := serve(t, func(w http.ResponseWriter, r *http.Request) {
			assert.Equal(t, "Bearer token", r.Header.Get("Authorization"))
			w.WriteHeader(status)
		})
		_, err := b.Stat(t.Context(), "file")
		assert.Equal(t, status == http.StatusNotFound, errors.Is(err, fs.ErrNotExist), err)
		_, err = b.Get(t.Context(), "file", 1, 2)
		assert.Equal(t, status == http.StatusNotFound, errors.Is(err, fs.ErrNotExist), err)
		assert.Equal(t, status == http.StatusNotFound, b.Delete(t.Context(), []string{"file"}) == nil)
		_, err = b.List(t.Context(), "", "", "")
		require.Error(t, err)
		assert.NotErrorIs(t, err, fs.ErrNotExist)
	}
}

func TestAPartCountsOnlyOnceAllOfItIsKept(t *testing.T) {
	b := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch r.Header.Get("Content-Range") {
		case "":
			assert.Equal(t, "a b%3A+", r.URL.Query().Get("name"))
			w.Header().Set("Location", "http://"+r.Host+"/session")
		case "bytes 4-5/6", "bytes 4-6/7":
			fmt.Fprint(w, `{"size":"6"}`)
		default:
			w.Header().Set("Range", "bytes=0-3")
			w.WriteHeader(http.StatusPermanentRedirect)
		}
	})
	id, err := b.Begin(t.Context(), "a b%3A+")
	require.NoError(t, err)
	for part, kept := range map[bucket.Part]bool{{Size: 4}: true, {Size: 5}: false, {Offset: 4, Size: 2, Last: true}: true, {Offset: 4, Size: 3, Last: true}: false} {
		assert.Equal(t, kept, b.PutPart(t.Context(), "", id, &part, make([]byte, part.Size)) == nil, part)
	}
}
