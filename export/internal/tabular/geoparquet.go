package tabular

import (
	"cmp"
	"context"
	"fmt"
	"math"

	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/metadata"
	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// geoParquet is the shape of the output: the sheet's columns, the geometry and its covering box.
type geoParquet struct {
	*parquetrow.Shape
	profile  spatial.Profile
	settings parquetrow.Settings
	setters  []func(*parquetrow.Builder, []byte) error
}

func newGeoParquet(s *Sheet) (*geoParquet, error) {
	var fields []iceberg.NestedField
	add := func(name string, t iceberg.Type) {
		fields = append(fields, iceberg.NestedField{ID: len(fields) + 1, Name: name, Type: t})
	}
	for _, c := range s.columns {
		add(c.name, c.typ)
	}
	add(s.names.claim("geometry"), iceberg.BinaryType{})
	add(s.names.claim("bbox", "geometry_bbox"), &iceberg.StructType{FieldList: boxFields(len(fields) + 2)})
	shape, err := parquetrow.NewShape(iceberg.NewSchema(0, fields...), false)
	if err != nil {
		return nil, err
	}
	own := shape.Leaves[len(s.columns):]
	g := &geoParquet{Shape: shape, profile: spatial.ForGeoParquet(own[0], own[1:], s.srid, s.arcs), settings: parquetrow.Settings{
		Codec: compress.Codecs.Zstd, Level: compress.DefaultCompressionLevel, PageSize: datafile.MaxPageBytes,
	}}
	for _, leaf := range shape.Leaves {
		g.settings.Columns = append(g.settings.Columns, parquetrow.ColumnSettings{Bounded: leaf != own[0]})
	}
	for _, leaf := range shape.Leaves[:len(s.columns)] {
		g.setters = append(g.setters, setterOf(leaf))
	}
	return g, nil
}

// setterOf spares the usual types the work of Column.Set, which also formats each value.
func setterOf(leaf *parquetrow.Leaf) func(*parquetrow.Builder, []byte) error {
	switch leaf.Type.(type) {
	case iceberg.Float32Type, iceberg.Float64Type:
		return func(b *parquetrow.Builder, text []byte) error {
			b.SetFloat(leaf, floatOf(text, 8*leaf.Width()))
			return nil
		}
	case iceberg.Int32Type, iceberg.Int64Type:
		return func(b *parquetrow.Builder, text []byte) error {
			b.SetInt(leaf, integerOf(leaf.Type, text))
			return nil
		}
	}
	column, _ := tabledef.NewColumn(leaf)
	return func(b *parquetrow.Builder, text []byte) error {
		_, err := column.Set(b, text)
		return err
	}
}

func writeGeoParquet(ctx context.Context, s *Sheet) error {
	g, err := newGeoParquet(s)
	if err != nil {
		return err
	}
	file, err := parquetrow.NewFileWriter("the output", s.env.Stdout, g.Shape, g.settings)
	if err != nil {
		return err
	}
	var groups []*spatial.Stats
	err = s.eachGroup(ctx, func(_ int, features *group) (func() error, error) {
		encoder, stats := parquetrow.NewEncoder(g.Shape, g.settings), g.profile.NewStats()
		return func() error {
			defer encoder.Release()
			if len(groups) == parquetrow.MaxGroups {
				return fmt.Errorf("a Parquet file holds at most %d row groups; export the table in parts", parquetrow.MaxGroups)
			}
			groups = append(groups, stats)
			return file.Append(encoder)
		}, g.encode(features, encoder, stats)
	})
	if err != nil {
		return err
	}
	if len(groups) == 0 {
		// A blank row tells the footer the CRS.
		blank, _ := g.NewBuilder().AppendTo(nil)
		groups = append(groups, g.profile.NewStats())
		groups[0].Add([]parquetrow.Row{blank})
	}
	_, err = file.Finish(nil, func(footer *metadata.FileMetaData, stats map[int]parquetrow.Stats) error {
		return spatial.CompleteFooter(groups, footer, stats)
	})
	return err
}

// batchBytes of rows stay in the processor's cache until they are encoded.
const batchBytes = 64 << 10

func (g *geoParquet) encode(features *group, encoder *parquetrow.Encoder, stats *spatial.Stats) error {
	builder := g.NewBuilder()
	data := make([]byte, 0, 2*batchBytes)
	var rows []parquetrow.Row
	flush := func() (err error) {
		if len(rows) > 0 {
			stats.Add(rows)
			err = encoder.Add(rows, nil)
		}
		data, rows = data[:0], rows[:0]
		return err
	}
	err := features.each(func(r *record) (err error) {
		start := len(data)
		if err = g.set(builder, r); err == nil {
			data, err = builder.AppendTo(data)
		}
		if rows = append(rows, data[start:]); err != nil || len(data) < batchBytes {
			return err
		}
		return flush()
	})
	if err != nil {
		return err
	}
	return cmp.Or(flush(), encoder.Finish())
}

func (g *geoParquet) set(b *parquetrow.Builder, r *record) (err error) {
	b.Reset()
	for i, text := range r.values {
		if text != nil {
			if err := g.setters[i](b, text); err != nil {
				return err
			}
		}
	}
	if r.wkb == nil {
		return nil
	}
	extent := geometry.Extent{Box: r.box}
	if g.profile.Spherical {
		extent, err = geometry.SphericalBounds(r.wkb)
	}
	b.SetBytes(g.profile.Geometry, r.wkb)
	g.profile.SetBox(b, &extent)
	if extent.Unwrapped().IsEmpty() {
		// GeoParquet wants a box wherever there is a geometry. This one meets no window, while NaN meets all in GeoPandas.
		b.SetFloat(g.profile.MinX, math.Inf(1))
		b.SetFloat(g.profile.MinY, math.Inf(1))
		b.SetFloat(g.profile.MaxX, math.Inf(-1))
		b.SetFloat(g.profile.MaxY, math.Inf(-1))
	}
	return err
}
