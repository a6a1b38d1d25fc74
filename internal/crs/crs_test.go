package crs

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestPROJJSON(t *testing.T) {
	for srid, name := range map[int]string{27700: "OSGB36 / British National Grid", 4269: "NAD83", 32760: "WGS 84 / UTM zone 60S"} {
		var definition struct{ Name string }
		require.NoError(t, json.Unmarshal(PROJJSON(srid), &definition))
		require.Equal(t, name, definition.Name)
	}
	require.Nil(t, PROJJSON(277))
}

func TestSRID(t *testing.T) {
	for name, want := range map[string]int{Name(4326): 4326, Name(27700): 27700, "srid:3857": 3857, "EPSG:4326": 4326, "ESRI:102100": 0, "projjson:crs": 0} {
		got, ok := SRID(name)
		require.Equal(t, want, got, name)
		require.Equal(t, want != 0, ok, name)
	}
}

func TestSpellingsOfOneSystemGetOneName(t *testing.T) {
	for member, want := range map[string]string{
		``: "EPSG:4326", `null`: "", `"srid:0"`: "", `"srid:25832"`: "EPSG:25832", string(PROJJSON(25832)): "EPSG:25832",
		`{"id":{"authority":"OGC","code":"CRS84"}}`: "EPSG:4326", `{"id":{"authority":"ESRI","code":54009}}`: "ESRI:54009",
	} {
		require.Equal(t, want, OfPROJJSON(json.RawMessage(member)), member)
	}
	local := Canonical(`{"name":"unknown","scale":1}`)
	require.Equal(t, local, Canonical(`{"$schema":"v0.7", "scale": 1, "name": "unknown"}`))
	require.NotEqual(t, local, Canonical(`{"name":"unknown","scale":2}`))
}
