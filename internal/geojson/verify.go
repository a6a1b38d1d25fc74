package geojson

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/twpayne/go-geom"
	reference "github.com/twpayne/go-geom/encoding/geojson"
	"github.com/twpayne/go-geom/encoding/wkb"
	"github.com/twpayne/go-geom/encoding/wkbcommon"

	"github.com/geoberg/geoberg/internal/feature"
	"github.com/geoberg/geoberg/internal/geometry"
)

// tolerance is how far a stored ordinate may lie from that of an independent parse.
const tolerance = 1e-9

// verify compares stored WKB with what encoding/json and go-geom make of the source text of an unrepaired geometry.
func verify(text, stored []byte, swappedAxes bool) error {
	want, err := referenceParse(text, swappedAxes)
	if err != nil {
		return fmt.Errorf("%w: %w", feature.ErrUnverifiable, err)
	}
	got, err := wkb.Unmarshal(stored, wkbcommon.WKBOptionEmptyPointHandling(wkbcommon.EmptyPointHandlingNaN))
	if err != nil {
		return fmt.Errorf("the stored geometry is unreadable: %w", err)
	}
	if !geometry.Equal(want, got, tolerance) {
		return errors.New("the stored geometry differs from an independent parse of its source")
	}
	return nil
}

func referenceParse(text []byte, swapAxes bool) (geom.T, error) {
	var object struct {
		Type        string
		Coordinates *json.RawMessage
		Geometries  []json.RawMessage
	}
	if err := json.Unmarshal(text, &object); err != nil {
		return nil, err
	}
	for _, name := range kindNames {
		if strings.EqualFold(name, object.Type) {
			object.Type = name
		}
	}
	if object.Type == kindNames[geometryCollection] {
		collection := geom.NewGeometryCollection()
		for _, member := range object.Geometries {
			part, err := referenceParse(member, swapAxes)
			if err != nil {
				return nil, err
			}
			collection.MustPush(part)
		}
		return collection, nil
	}
	g, err := (&reference.Geometry{Type: object.Type, Coordinates: object.Coordinates}).Decode()
	if err != nil {
		return nil, err
	}
	if g.Empty() || g.Layout() == geom.NoLayout {
		return nil, errors.New("it gives an empty part no dimensions")
	}
	if polygons, ok := g.(*geom.MultiPolygon); ok {
		for i := range polygons.NumPolygons() {
			if polygons.Polygon(i).Empty() {
				return nil, errors.New("it gives an empty polygon a ring")
			}
		}
	}
	for flat, i := g.FlatCoords(), 0; swapAxes && i < len(flat); i += g.Stride() {
		flat[i], flat[i+1] = flat[i+1], flat[i]
	}
	return g, nil
}
