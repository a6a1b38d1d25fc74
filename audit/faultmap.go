package audit

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/geoberg/geoberg/internal/geojson"
	"github.com/geoberg/geoberg/internal/geometry"
	"github.com/geoberg/geoberg/internal/job"
)

// writeMap writes the findings that have a place as a collection of points, and closes the file.
func (a *audit) writeMap(file *os.File) error {
	out, text := bufio.NewWriter(file), []byte(`{"type":"FeatureCollection",`)
	if srid := a.result.SRID; srid > 0 && srid != geometry.WGS84 {
		text = geojson.AppendCRS(text, srid)
	}
	_, _ = out.Write(append(text, `"features":[`...)) // The writer keeps its first error for Flush.
	separator := "\n"
	err := a.passes[len(a.passes)-1].findings.each(func(f job.Finding) error {
		if f.Location == nil && f.Kind != duplicateID {
			return nil
		}
		feature := map[string]any{"type": "Feature", "geometry": nil, "properties": map[string]any{"asset_id": f.AssetID, "kind": f.Kind, "reason": f.Detail}}
		if f.Location != nil {
			feature["geometry"] = map[string]any{"type": "Point", "coordinates": f.Location}
		}
		members, err := json.Marshal(feature)
		if err != nil {
			return err
		}
		if text = append(append(text[:0], separator...), '{'); f.SRID > 0 {
			text = geojson.AppendCRS(text, f.SRID)
		}
		separator = ",\n"
		_, err = out.Write(append(text, members[1:]...))
		return err
	})
	_, _ = out.WriteString("\n]}\n")
	if err := errors.Join(err, out.Flush(), file.Close()); err != nil {
		return fmt.Errorf("write the faults to %s: %w", a.opts.GeoJSON, err)
	}
	a.result.Validity.GeoJSONFile = a.opts.GeoJSON
	return nil
}
