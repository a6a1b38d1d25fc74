package crs

import "encoding/json"

// Unit is what a system's horizontal coordinates count.
type Unit struct {
	Name string `json:"name"`
	// Metres is the unit's length, or 0 if it is an angle or unknown.
	Metres float64 `json:"metres"`
}

// UnitOf returns the unit of an EPSG code. It has no name if the code is unknown.
func UnitOf(srid int) Unit { return unitIn(PROJJSON(srid)) }

func unitIn(definition json.RawMessage) Unit {
	var system struct {
		Components       []json.RawMessage
		CoordinateSystem struct{ Axis []struct{ Unit any } } `json:"coordinate_system"`
	}
	if json.Unmarshal(definition, &system) != nil {
		return Unit{}
	}
	if len(system.Components) > 0 {
		return unitIn(system.Components[0])
	}
	var unit Unit
	if axes := system.CoordinateSystem.Axis; len(axes) > 0 {
		// PROJJSON gives the metre and the degree by name alone.
		switch stated := axes[0].Unit.(type) {
		case string:
			if unit.Name = stated; stated == "metre" {
				unit.Metres = 1
			}
		case map[string]any:
			if unit.Name, _ = stated["name"].(string); stated["type"] == "LinearUnit" {
				unit.Metres, _ = stated["conversion_factor"].(float64)
			}
		}
	}
	return unit
}
