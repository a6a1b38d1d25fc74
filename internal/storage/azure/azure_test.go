package azure

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/storage/bucket"
	"github.com/geoberg/geoberg/internal/transport"
)

func serve(t *testing.T, handler http.HandlerFunc) bucket.Bucket {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	b, err := open(t.Context(), "lake@account.dfs.core.windows.net", map[string]string{"adls.endpoint": server.URL, "adls.sas-token.account": "sig=secret"}, time.Minute)
	require.NoError(t, err)
	return b
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.Header().Set("X-Ms-Error-Code", code)
	w.WriteHeader(status)
}

func TestNamesAreLiteralAndEscapedOnesAreStillFound(t *testing.T) {
	blobs := map[string]bool{"old/a__0x25__3Ab": true}
	b := serve(t, func(w http.ResponseWriter, r *http.Request) {
		switch name := strings.TrimPrefix(r.URL.Path, "/lake/"); {
		case r.URL.Query().Get("comp") == "list":
			fmt.Fprint(w, `<EnumerationResults><Blobs><Blob><Name>old</Name><Metadata><hdi_isfolder>true</hdi_isfolder></Metadata></Blob>`+
				`<Blob><Name>old/a__0x25__3Ab</Name></Blob><Blob><Name>old/b__0x41__</Name></Blob></Blobs></EnumerationResults>`)
		case name == "old":
			w.Header().Set("X-Ms-Meta-Hdi_isfolder", "true")
		case r.Method == http.MethodPut:
			blobs[name] = true
			w.WriteHeader(http.StatusCreated)
		case !blobs[name]:
			refuse(w, http.StatusNotFound, "BlobNotFound")
		case r.Method == http.MethodDelete:
			delete(blobs, name)
			w.WriteHeader(http.StatusAccepted)
		default:
			fmt.Fprint(w, "data")
		}
	})
	const awkward = `new/a%3Ab #1?"`
	require.NoError(t, b.Put(t.Context(), awkward, nil))

	page, err := b.List(t.Context(), "old", "", "")
	require.NoError(t, err)
	assert.Equal(t, []bucket.Object{{Key: "old/a%3Ab"}, {Key: "old/b__0x41__"}}, page.Objects)
	_, err = b.Stat(t.Context(), "old")
	assert.ErrorIs(t, err, fs.ErrNotExist)

	reply, err := b.Get(t.Context(), "old/a%3Ab", 0, 0)
	require.NoError(t, err)
	defer reply.Body.Close()
	data, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	assert.Equal(t, "data", string(data))
	require.NoError(t, b.Delete(t.Context(), []string{"old/a%3Ab"}))
	assert.Equal(t, map[string]bool{awkward: true}, blobs)
}

func TestOnlyAMissingBlobIsMissing(t *testing.T) {
	for code, status := range map[string]int{"ContainerNotFound": 404, "AuthorizationFailure": 403, "ServerBusy": 503, "no reply": 0} {
		b := serve(t, func(w http.ResponseWriter, _ *http.Request) {
			if status == 0 {
				panic(http.ErrAbortHandler)
			}
			refuse(w, status, code)
		})
		err := b.Delete(t.Context(), []string{"file"})
		require.Error(t, err, code)
		assert.NotErrorIs(t, err, fs.ErrNotExist)
		assert.Equal(t, status == 0 || status == http.StatusServiceUnavailable, transport.IsTransient(err), err)
		assert.NotContains(t, err.Error(), "secret")
	}
}
