package geometry

import (
	"strconv"
	"testing"

	"github.com/peterstace/simplefeatures/geom"
	"github.com/stretchr/testify/require"
)

func TestWKTComesBackAsItWent(t *testing.T) {
	number := func(dst []byte, value float64) []byte { return strconv.AppendFloat(dst, value, 'f', -1, 64) }
	for _, text := range []string{
		"POINT(1 -2.5)", "POINT EMPTY", "POINT ZM (1 2 3 4)", "LINESTRING M (1 2 3,4 5 6)", "POLYGON Z EMPTY",
		"POLYGON((0 0,9 0,9 9,0 0),(5 1,6 1,6 2,5 1))", "MULTIPOINT((1 2),EMPTY,(3 4))", "MULTILINESTRING((1 2,3 4),(5 6,7 8))",
		"MULTIPOLYGON(((0 0,1 0,1 1,0 0)),EMPTY,((2 2,3 2,3 3,2 2)))",
		"GEOMETRYCOLLECTION(GEOMETRYCOLLECTION(MULTIPOINT((1 2))),GEOMETRYCOLLECTION EMPTY,POINT(3 4))",
	} {
		shape, err := geom.UnmarshalWKT(text)
		require.NoError(t, err)
		wkb := shape.AsBinary()
		written, err := AppendWKT(nil, wkb, number)
		require.NoError(t, err)
		require.Equal(t, text, string(written))
		_, err = AppendWKT(nil, wkb[:len(wkb)-1], number)
		require.Error(t, err, text)
	}
}
