package alter

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/apache/iceberg-go"

	"github.com/geoberg/geoberg/internal/crs"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/spatial"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// maxLikeColumns bounds the columns that a source gives a table. Each costs every row and every footer something, filled or not.
const maxLikeColumns = 250

// Like gives a spec the CRS of an inspected source, and a column for each of its properties. What the spec states already stays.
func Like(spec job.TableSpec, source *job.InspectResult, opts job.LikeOptions) (_ job.TableSpec, left []job.LeftInMap, _ error) {
	spherical := strings.HasSuffix(spec.Geometry, "geography") || spec.Edges == spatial.SphericalEdges
	if spec.SRID == 0 && !spherical && !crs.IsCustom(source.SRID) {
		spec.SRID = source.SRID
	}
	bare := spec
	bare.PartitionBy, bare.Properties = "", nil
	def, err := tabledef.Define(bare)
	if err != nil {
		return spec, nil, err
	}
	// Of two names that differ only in case, and past the limit, the fuller property wins.
	fullest := slices.Clone(source.Properties)
	slices.SortStableFunc(fullest, func(a, b job.Property) int { return cmp.Compare(b.Filled, a.Filled) })
	choice, reasons := columnChoice{spec: bare, schema: def.Schema, fields: def.Schema.Fields(), minFill: opts.MinFill}, map[string]string{}
	for _, p := range fullest {
		if !slices.ContainsFunc(spec.Columns, func(c job.ColumnSpec) bool { return c.Name == p.Name }) {
			reasons[p.Name] = choice.take(p)
		}
	}
	spec.Columns = slices.Clone(spec.Columns)
	for _, p := range source.Properties {
		reason, weighed := reasons[p.Name]
		switch at := slices.IndexFunc(left, func(l job.LeftInMap) bool { return l.Reason == reason }); {
		case !weighed:
		case reason == "":
			spec.Columns = append(spec.Columns, job.ColumnSpec{Name: p.Name, Type: p.Type})
		case at < 0:
			left = append(left, job.LeftInMap{Reason: reason, Properties: []string{p.Name}})
		default:
			left[at].Properties = append(left[at].Properties, p.Name)
		}
	}
	return spec, left, nil
}

// columnChoice is a table to which columns are added.
type columnChoice struct {
	spec    job.TableSpec
	schema  *iceberg.Schema
	fields  []iceberg.NestedField
	minFill float64
	taken   int
}

// take adds a property's column, or says why not.
func (c *columnChoice) take(p job.Property) (reason string) {
	_, isNestedField := c.schema.FindFieldByName(p.Name)
	grown := c.spec
	grown.Columns = append(slices.Clip(grown.Columns), job.ColumnSpec{Name: p.Name, Type: p.Type})
	switch {
	case p.Type == "":
		return "no value tells their type"
	case p.Nested:
		return "they hold arrays or objects"
	case p.FillRate < c.minFill:
		return "too few features have them"
	case c.taken == maxLikeColumns:
		return fmt.Sprintf("the %d fullest properties have columns", maxLikeColumns)
	case p.Name == "" || isNestedField || tabledef.CheckNameIsFree(c.fields, p.Name) != nil:
		return "their names are taken, or cannot be a column's"
	case grown.Box == "none" && p.Type == "double" && hasBox(grown):
		return "their columns would be taken for the geometry's box"
	}
	c.spec, c.fields, c.taken = grown, append(c.fields, iceberg.NestedField{Name: p.Name, Type: iceberg.PrimitiveTypes.String}), c.taken+1
	return ""
}

// hasBox is also true where it is in doubt.
func hasBox(spec job.TableSpec) bool {
	def, err := tabledef.Define(spec)
	if err != nil {
		return true
	}
	_, profile, err := spatial.Detect(def.Schema, false, def.Properties, spatial.Columns{})
	return err != nil || len(profile.BoxLeaves()) > 0
}
