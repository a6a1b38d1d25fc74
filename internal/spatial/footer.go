package spatial

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/parquetrow"
)

// readGeoParquet returns a footer's GeoParquet metadata. It adds, in the same form,
// the columns that only the footer's Arrow schema marks as geometries.
func readGeoParquet(p *parquetrow.File) (geo geoParquet) {
	entries := p.Footer().KeyValueMetadata()
	if text := cmp.Or(entries.FindValue(geoParquetKey), entries.FindValue(guardedKey)); text != nil && json.Unmarshal([]byte(*text), &geo) != nil {
		geo = geoParquet{} // No reader makes anything of it either.
	}
	// The first release put a number under this key, on which DuckDB's parser gave up.
	if text := entries.FindValue(geoParquetKey); text != nil && !strings.Contains(*text, `"geoberg:hidden_from_duckdb"`) {
		geo.visible = slices.Collect(maps.Keys(geo.Columns))
	}
	if geo.Columns == nil {
		geo.Columns = map[string]geoParquetColumn{}
	}
	for _, field := range arrowFields(p) {
		if column := geoArrowColumn(field); column != nil && geo.Columns[field.Name] == nil {
			geo.Columns[field.Name] = column
		}
	}
	return geo
}

const geoArrowWKB = "geoarrow.wkb"

// arrowFields returns the fields of the footer's Arrow schema, if it mentions GeoArrow.
func arrowFields(p *parquetrow.File) []arrow.Field {
	text := p.Footer().KeyValueMetadata().FindValue("ARROW:schema")
	if text == nil {
		return nil
	}
	message, err := base64.StdEncoding.DecodeString(*text)
	if err != nil || !bytes.Contains(message, []byte(geoArrowWKB)) {
		return nil
	}
	reader, err := ipc.NewReader(bytes.NewReader(message))
	if err != nil {
		return nil
	}
	defer reader.Release()
	return reader.Schema().Fields()
}

func geoArrowColumn(field arrow.Field) geoParquetColumn {
	name, _ := field.Metadata.GetValue(ipc.ExtensionTypeKeyName)
	text, _ := field.Metadata.GetValue(ipc.ExtensionMetadataKeyName)
	if registered, ok := field.Type.(arrow.ExtensionType); ok {
		name, text = registered.ExtensionName(), registered.Serialize()
	}
	if name != geoArrowWKB {
		return nil
	}
	var stated struct{ CRS, Edges json.RawMessage }
	_ = json.Unmarshal([]byte(text), &stated) // Empty metadata is valid, and states nothing.
	column := geoParquetColumn{"crs": crs.Unknown, "edges": stated.Edges}
	if stated.CRS != nil {
		column["crs"] = stated.CRS
	}
	var code string
	if json.Unmarshal(stated.CRS, &code) == nil && code != "" {
		if definition := crs.ForGeoParquet(code); definition == nil {
			delete(column, "crs")
		} else if !bytes.Equal(definition, crs.Unknown) {
			column["crs"] = definition
		}
	}
	return column
}

// renameCovering returns a file's covering of a geometry column in the table's
// names, or nil if it has none or it would no longer be valid.
func renameCovering(p *parquetrow.File, geometry *parquetrow.Node, text json.RawMessage) json.RawMessage {
	var covering map[string]map[string][]string
	if json.Unmarshal(text, &covering) != nil || len(covering) == 0 {
		return nil
	}
	shape := p.Shape()
	for _, sides := range covering {
		for side, path := range sides {
			i := slices.IndexFunc(shape.Leaves, func(l *parquetrow.Leaf) bool {
				column, stored := p.StoredColumn(l)
				return stored && slices.Equal(p.Footer().Schema.Column(column).ColumnPath(), path)
			})
			if i < 0 {
				return nil
			}
			sides[side] = nil
			for n := shape.Leaves[i].Node; n != shape.Root; n = n.Parent {
				if n.Parent == shape.Root && n.Def != geometry.Def {
					return nil
				}
				sides[side] = slices.Insert(sides[side], 0, n.Field.Name)
			}
		}
	}
	return asJSON(covering)
}
