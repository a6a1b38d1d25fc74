package geojson

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/feature"
)

const nextLink = `"links":[{"rel":"self","href":"items"},{"rel":"next","href":"items?offset=2"}]`

// collections returns a collection of two features, with members before them and with members after them.
func collections(members string) []string {
	return []string{expand(`{"type":"FeatureCollection",` + members + `,"features":[<a>,<b>]}`), expand("<fc><a>,<b>]," + members + "}")}
}

func TestOnePageOfManyIsRefused(t *testing.T) {
	for members, sign := range map[string]string{
		`"numberMatched":5000,"numberReturned":2,` + nextLink: "2 of 5,000",
		`"numberMatched":3`:                                 "2 of 3",
		`"numberMatched":"3","numberReturned":"2"`:          "2 of 3",
		`"totalFeatures":3.0`:                               "2 of 3",
		`"context":{"matched":3,"returned":2}`:              "2 of 3",
		`"numberMatched":"unknown",` + nextLink:             "next page",
		`"next":"wfs?startIndex=2"`:                         "next page",
		`"pagination":{"next":"/alerts?cursor=2"}`:          "next page",
		`"exceededTransferLimit": true`:                     "exceededTransferLimit",
		`"properties":{"a":1,"exceededTransferLimit":true}`: "exceededTransferLimit",
	} {
		for _, text := range collections(members) {
			_, err := scanAlike(t, text, feature.Options{})
			require.ErrorContains(t, err, sign, text)
			records, err := scanAlike(t, text, feature.Options{AllowPartial: true})
			require.NoError(t, err)
			require.Equal(t, "a b", outline(records))
		}
	}
}

func TestAWholeResultLoads(t *testing.T) {
	for _, members := range []string{
		`"numberMatched":2,"numberReturned":2,"totalFeatures":2`,
		`"numberMatched":2,` + nextLink,
		`"numberMatched":9,"numberReturned":9`,
		`"totalFeatures":"unknown","numberReturned":2,"next":null`,
		`"links":[{"rel":"self","href":"items"}],"context":"survey","next":"Monday"`,
		`"exceededTransferLimit":false,"links":7,"numberMatched":-1`,
	} {
		for _, text := range collections(members) {
			records, err := scanAlike(t, text, feature.Options{})
			require.NoError(t, err, text)
			require.Equal(t, "a b", outline(records))
		}
	}
}

func TestJoinedPagesAreWholeTogether(t *testing.T) {
	first, last := collections(`"numberMatched":3,` + nextLink)[0], expand(`<fc><c>],"numberMatched":3}`)
	records, err := scanAlike(t, first+"\n"+last, feature.Options{})
	require.NoError(t, err)
	require.Equal(t, "a b c", outline(records))
	_, err = scanAlike(t, first+expand("<fc><c>]}<c>"), feature.Options{})
	require.ErrorContains(t, err, "2 of 3")
}
