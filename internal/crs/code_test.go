package crs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/crs"
)

func TestCodesAsUsersWriteThem(t *testing.T) {
	var code crs.Code
	for text, want := range map[string]crs.Code{
		"2056": 2056, "EPSG:2056": 2056, "epsg:27700": 27700, "urn:ogc:def:crs:EPSG::3067": 3067, "OGC:CRS84": 4326, "900913": 900913,
	} {
		require.NoError(t, code.Set(text))
		require.Equal(t, want, code, text)
	}
	for _, text := range []string{"", "Swiss", "EPSG:", "EPSG:0", "20.56", "ESRI:54009"} {
		require.ErrorContains(t, code.Set(text), "such as 2056 or EPSG:2056", text)
	}
}
