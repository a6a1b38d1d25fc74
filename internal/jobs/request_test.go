package jobs

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/jobspec"
)

func TestTheTableIsConsistent(t *testing.T) {
	kinds, sections := map[job.Kind]bool{}, jobspec.Sections{}
	for _, each := range All {
		traits := each.Describe()
		require.False(t, kinds[traits.Kind], "%s is listed twice", traits.Kind)
		kinds[traits.Kind] = true
		require.NotEmpty(t, traits.Lane, traits.Kind)
		require.True(t, traits.Group == "" || Groups[traits.Group] != "", "%s has an unknown group", traits.Kind)
		require.True(t, traits.Weekly == "" || traits.Config == jobspec.Scheduled, "%s cannot be scheduled", traits.Kind)
		require.False(t, traits.Output && (traits.Changes() || traits.Config == jobspec.Scheduled), "nothing would take the output of %s", traits.Kind)
		for key, section := range traits.SectionsOf(each.NewOptions()) {
			if sections[key] != nil {
				require.IsType(t, sections[key], section, "the key %s has two meanings", key)
			}
			sections[key] = section
		}
	}
}

func TestRequestsKeepTheirJSON(t *testing.T) {
	for _, text := range []string{
		`{"kind":"compact","table":"gis.a"}`,
		`{"kind":"expire","table":"gis.a","dry_run":true,"unset":["orphans"],"expire":{"older_than":"0s"}}`,
		`{"kind":"ingest","table":"gis.a","ingest":{"sources":["-"]},"create":{"partition_by":"none"}}`,
		`{"kind":"quarantine-list","table":"gis.a","quarantine":{"limit":3}}`,
		`{"kind":"unknown","table":"gis.a"}`,
	} {
		var req Request
		require.NoError(t, json.Unmarshal([]byte(text), &req))
		encoded, err := json.Marshal(req)
		require.NoError(t, err)
		require.JSONEq(t, text, string(encoded))
	}
}

func TestOnlyAStrictDecoderRefusesUnknownFields(t *testing.T) {
	for _, text := range []string{`{"kind":"audit","audit":{"ful":true}}`, `{"kind":"audit","compact":{"ful":true}}`, `{"ful":true}`} {
		decoder := json.NewDecoder(strings.NewReader(text))
		decoder.DisallowUnknownFields()
		require.ErrorContains(t, new(Request).Decode(decoder), `unknown field "ful"`)
		require.NoError(t, json.Unmarshal([]byte(text), new(Request)))
	}
}
