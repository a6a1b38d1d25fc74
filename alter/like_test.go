package alter

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/tabledef"
)

func TestLikeLeavesInTheMapWhatCannotBeAColumn(t *testing.T) {
	source := &job.InspectResult{SRID: 2056}
	add := func(typ string, filled int64, names ...string) {
		for _, name := range names {
			source.Properties = append(source.Properties, job.Property{Name: name, Type: typ, Filled: filled, FillRate: float64(filled) / 10, Nested: name == "tags"})
		}
	}
	add("string", 5, "name")
	add("string", 10, "NAME", "SRID", "", "properties.key", "_row_id", "tags")
	add("long", 10, "time")
	add("double", 10, "xmin", "ymin", "xmax", "ymax")
	add("int", 1, "rare")
	add("", 0, "empty")

	given := job.TableSpec{Box: "none", PartitionBy: "NAME", Columns: []job.ColumnSpec{{Name: "time", Type: "timestamptz"}}}
	spec, left, err := Like(given, source, job.LikeOptions{MinFill: 0.2})
	require.NoError(t, err)
	require.Equal(t, 2056, spec.SRID)
	require.Equal(t, "[{time timestamptz false} {NAME string false} {xmin double false} {ymin double false} {xmax double false}]", fmt.Sprint(spec.Columns))
	var names [][]string
	for _, each := range left {
		names = append(names, each.Properties)
	}
	require.Equal(t, [][]string{{"name", "SRID", "", "properties.key", "_row_id"}, {"tags"}, {"ymax"}, {"rare"}, {"empty"}}, names)
	_, err = tabledef.Define(spec)
	require.NoError(t, err)

	for i := range maxLikeColumns {
		add("int", 3, fmt.Sprint("c", i))
	}
	spec, _, err = Like(job.TableSpec{}, source, job.LikeOptions{})
	require.NoError(t, err)
	require.Len(t, spec.Columns, maxLikeColumns)
	require.NotContains(t, spec.Columns, job.ColumnSpec{Name: "rare", Type: "int"})
}
