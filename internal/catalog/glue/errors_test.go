package glue

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/catalog"
)

func TestAnErrorNamesTheCallAndItsCause(t *testing.T) {
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	failure := func(status int, body string) error {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(status)
			_, _ = io.WriteString(w, body)
		}))
		defer server.Close()
		store, err := open(catalog.Config{Properties: map[string]string{
			"glue.endpoint": server.URL, "glue.region": "eu-west-1", "glue.access-key-id": "id", "glue.secret-access-key": "key",
		}})
		require.NoError(t, err)
		_, err = store.Databases(t.Context())
		return err
	}
	err := failure(http.StatusForbidden, "<html>")
	require.EqualError(t, err, "glue:GetDatabases: the server replied 403 Forbidden")
	require.True(t, catalog.IsDenied(err))

	err = failure(http.StatusBadRequest, `{"__type": "ThrottlingException", "message": "slow down"}`)
	require.EqualError(t, err, "glue:GetDatabases: the server replied 400 ThrottlingException: slow down")
	require.True(t, catalog.IsTransient(err))

	err = failure(http.StatusServiceUnavailable, "busy")
	require.Regexp(t, `^glue:GetDatabases: Post "[^"]+": the server replied 503`, err.Error())
	require.True(t, catalog.IsTransient(err))
}
