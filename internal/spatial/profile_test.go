package spatial

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"testing"

	"github.com/apache/iceberg-go"
	"github.com/stretchr/testify/require"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkt"

	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// profileOf describes columns written like "geom:binary bbox{xmin,ymin} width". The default type is double.
func profileOf(t *testing.T, columns string, names Columns) (*parquetrow.Shape, Profile, error) {
	t.Helper()
	id := 0
	field := func(text string) string {
		name, typ, typed := strings.Cut(text, ":")
		if id++; !typed {
			typ = "double"
		}
		return fmt.Sprintf(`{"id":%d,"name":%q,"required":false,"type":%q}`, id, name, typ)
	}
	var fields []string
	for column := range strings.FieldsSeq(columns) {
		name, inner, nested := strings.Cut(strings.TrimSuffix(column, "}"), "{")
		if !nested {
			fields = append(fields, field(column))
			continue
		}
		var children []string
		for child := range strings.SplitSeq(inner, ",") {
			children = append(children, field(child))
		}
		id++
		fields = append(fields, fmt.Sprintf(`{"id":%d,"name":%q,"required":false,"type":{"type":"struct","fields":[%s]}}`, id, name, strings.Join(children, ",")))
	}
	var schema iceberg.Schema
	require.NoError(t, schema.UnmarshalJSON(fmt.Appendf(nil, `{"type":"struct","schema-id":0,"fields":[%s]}`, strings.Join(fields, ","))))
	return Detect(&schema, false, nil, names)
}

func wkbOfText(t *testing.T, text string) []byte {
	t.Helper()
	g, err := wkt.Unmarshal(text)
	require.NoError(t, err)
	data, err := wkb.Marshal(g, binary.LittleEndian)
	require.NoError(t, err)
	return data
}

func TestColumnsAreDetected(t *testing.T) {
	for columns, want := range map[string]string{
		"geom_wkb:binary bbox_min_x bbox_max_x bbox_min_y bbox_max_y": "geom_wkb (wkb), box bbox_min_x bbox_min_y bbox_max_x bbox_max_y",
		"geom:binary bbox_xmin bbox_xmax bbox_ymin bbox_ymax":         "geom (wkb), box bbox_xmin bbox_ymin bbox_xmax bbox_ymax",
		"Shape:binary bboxMinX bboxMinY bboxMaxX bboxMaxY":            "Shape (wkb), box bboxMinX bboxMinY bboxMaxX bboxMaxY",
		"wkb:binary min_lat min_lon max_lat max_lon":                  "wkb (wkb), box min_lon min_lat max_lon max_lat",
		"the_geom:binary north south east west":                       "the_geom (wkb), box west south east north",
		"geometry:binary photo:binary bbox{xmin,xmax,ymin,ymax}":      "geometry (wkb), box bbox.xmin bbox.ymin bbox.xmax bbox.ymax",
		"g:geometry box3d{xmin,ymin,zmin,xmax,ymax,zmax}":             "g (geometry), box box3d.xmin box3d.ymin box3d.xmax box3d.ymax box3d.zmin box3d.zmax",
		"route:geography xmin xmax min_temp max_temp":                 "route (geography), no box columns",
	} {
		_, s, err := profileOf(t, columns, Columns{})
		require.NoError(t, err, columns)
		require.Equal(t, want, s.String())
	}
}

func TestUnclearColumnsNameTheConfigKey(t *testing.T) {
	for _, c := range []struct {
		columns string
		names   Columns
		want    string
	}{
		{"photo:binary", Columns{}, "set columns.geometry"},
		{"a:geometry b:geometry", Columns{}, "a or b; set columns.geometry"},
		{"geom:binary tile_xmin tile_ymin tile_xmax tile_ymax", Columns{}, "set columns.box"},
		{"geom:binary tile_extent{xmin,ymin,xmax,ymax}", Columns{}, "set columns.box"},
		{"geom:binary a{xmin,ymin,xmax,ymax} b{xmin,ymin,xmax,ymax}", Columns{}, "a.xmin or b.xmin"},
		{"geom:binary w", Columns{Geometry: "w"}, "must be binary"},
		{"geom:binary w", Columns{Box: "w"}, "not a struct"},
		{"geom:binary w", Columns{MinX: "w"}, "go together"},
		{"geom:binary", Columns{Encoding: "wkt"}, "columns.encoding"},
		{"geom:geography(OGC:CRS84,karney)", Columns{}, "karney"},
		{"geom:geometry(projjson:crs)", Columns{}, SRIDProperty},
	} {
		_, _, err := profileOf(t, c.columns, c.names)
		require.ErrorContains(t, err, c.want, c.columns)
	}
}

func TestFloatBoxesRoundOutwardAndNoFurther(t *testing.T) {
	shape, s, err := profileOf(t, "geom:binary xmin:float ymin:float xmax:float ymax:float", Columns{})
	require.NoError(t, err)
	for _, v := range []float64{0, 0.5, 0.1, -0.1, 179.99999999, 1e-50, -1e39} {
		b, point := shape.NewBuilder(), geometry.Box{MinX: v, MinY: v, MaxX: v, MaxY: v}
		require.NoError(t, s.SetGeometry(b, nil, point, 0))
		row, err := b.AppendTo(nil)
		require.NoError(t, err)
		box := s.Box(row)
		require.True(t, box.Contains(point), "%v in %v", v, box)
		require.LessOrEqual(t, float32(box.MaxX), math.Nextafter32(float32(box.MinX), float32(math.Inf(1))))
		require.Equal(t, float64(float32(v)) == v, box == point)
	}
}

func TestNativeBoundsFollowTheSpec(t *testing.T) {
	nan := math.NaN()
	for _, c := range []struct {
		column       string
		geometries   []string
		lower, upper []float64
	}{
		{"g:geometry", []string{"POINT (1 5)", "LINESTRING (2 3, 4 4)", "POLYGON EMPTY"}, []float64{1, 3}, []float64{4, 5}},
		{"g:geometry", []string{"POINT Z (1 2 3)", "POINT (0 0)"}, []float64{0, 0, 3}, []float64{1, 2, 3}},
		{"g:geometry", []string{"POINT M (1 2 4)"}, []float64{1, 2, nan, 4}, []float64{1, 2, nan, 4}},
		{"g:geometry", []string{"POLYGON EMPTY"}, nil, nil},
		{"g:geography", []string{"LINESTRING (170 0, -170 0)", "POINT (160 1)"}, []float64{160, 0}, []float64{-170, 1}},
	} {
		shape, s, err := profileOf(t, c.column, Columns{})
		require.NoError(t, err)
		stats := s.NewStats()
		for _, text := range c.geometries {
			b := shape.NewBuilder()
			require.NoError(t, s.SetGeometry(b, wkbOfText(t, text), geometry.EmptyBox(), geometry.WGS84))
			row, err := b.AppendTo(nil)
			require.NoError(t, err)
			stats.Add([]parquetrow.Row{row})
		}
		encode := func(point []float64) []byte {
			data, _ := binary.Append(nil, binary.LittleEndian, point)
			return data
		}
		lower, upper := stats.columns[0].manifestBounds()
		require.Equal(t, encode(c.lower), lower, c.geometries)
		require.Equal(t, encode(c.upper), upper, c.geometries)
	}
}

func TestANativeColumnRefusesAnotherSRID(t *testing.T) {
	shape, s, err := profileOf(t, "g:geometry(EPSG:27700)", Columns{})
	require.NoError(t, err)
	require.Equal(t, 27700, s.TableSRID)
	require.ErrorContains(t, s.SetGeometry(shape.NewBuilder(), wkbOfText(t, "POINT (1 2)"), geometry.EmptyBox(), 4326), "cannot hold SRID 4326")
}
