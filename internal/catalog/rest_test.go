package catalog

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const tableJSON = `{"metadata-location":"/t/v1.metadata.json","metadata":{"format-version":3,"table-uuid":"9c12d441-03fe-4693-9a96-a0705ddf69c1",
	"location":"/t","last-updated-ms":1700000000000,"last-sequence-number":0,"next-row-id":0,"last-column-id":1,"current-schema-id":0,
	"schemas":[{"type":"struct","schema-id":0,"fields":[{"id":1,"name":"n","type":"long","required":false,"write-default":9007199254740993}]}],
	"default-spec-id":0,"partition-specs":[{"spec-id":0,"fields":[]}],"last-partition-id":999,
	"default-sort-order-id":0,"sort-orders":[{"order-id":0,"fields":[]}]}}`

// answering returns a catalog whose server has one table, under a prefix like S3 Tables', and answers its commits with these statuses in turn.
func answering(t *testing.T, statuses ...int) Catalog {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/v1/config" {
			fmt.Fprint(w, `{"overrides":{"prefix":"arn%3Aaws%2Fbucket"}}`)
			return
		}
		assert.Equal(t, "/v1/arn%3Aaws%2Fbucket/namespaces/gis/tables/assets", r.RequestURI)
		if r.Method == http.MethodPost {
			w.Header().Set("Location", r.RequestURI)
			w.WriteHeader(statuses[0])
			statuses = statuses[1:]
		}
		fmt.Fprint(w, tableJSON)
	}))
	t.Cleanup(server.Close)
	return open(t, Config{Type: "rest", URI: server.URL})
}

func TestARESTCommitIsInDoubtUnlessEveryAttemptWasRefused(t *testing.T) {
	for _, each := range []struct {
		statuses []int
		want     error
	}{
		{[]int{429, 503, 200}, nil},
		{[]int{429, 409}, ErrStale},
		{[]int{429, 404}, ErrNoTable},
		{[]int{503, 409}, ErrUnknownOutcome},
		{[]int{502, 403}, ErrUnknownOutcome},
		{[]int{302}, ErrUnknownOutcome},
	} {
		c := answering(t, each.statuses...)
		_, err := c.Commit(t.Context(), name, must(c.Load(t.Context(), name, nil)), nil, setComment)
		require.ErrorIs(t, err, each.want, each.statuses)
		if each.want != ErrUnknownOutcome { //nolint:errorlint // It is the sentinel itself.
			require.NotErrorIs(t, err, ErrUnknownOutcome, each.statuses)
		}
	}
}

func TestARESTReplyKeepsItsDefaultsExact(t *testing.T) {
	loaded := must(answering(t).Load(t.Context(), name, nil))
	assert.Equal(t, json.Number("9007199254740993"), loaded.Metadata.CurrentSchema().Field(0).WriteDefault)
}
