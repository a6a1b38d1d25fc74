package crs_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/crs"
)

func TestUnits(t *testing.T) {
	for srid, want := range map[int]crs.Unit{
		4326:  {Name: "degree"},
		27700: {Name: "metre", Metres: 1},
		7415:  {Name: "metre", Metres: 1},
		2263:  {Name: "US survey foot", Metres: 0.304800609601219},
		4807:  {Name: "grad"},
		0:     {},
	} {
		require.Equal(t, want, crs.UnitOf(srid), srid)
	}
}
