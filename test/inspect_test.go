package test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/test/harness"
)

func TestInspectAndLikeThroughTheSocket(t *testing.T) {
	const sales = "lon,lat,code,sold\n8.5,47.3,007,03/04/2021\n8.6,47.4,012,25/12/2019\n"
	s := harness.New(t)
	s.Write("in/sales.csv", sales)
	private := s.Write("private/sales.csv", sales)
	d := s.Serve("folders: [in]\ntables: [{name: gis.sales, ingest: {date_order: dmy}}]")

	alone := s.OK("inspect", "in/sales.csv").Stdout
	require.Contains(t, alone, "sold: to make it a date, pass --date-order dmy")
	require.Equal(t, alone, s.RunWithInput(strings.NewReader(sales), "inspect", "-", "--socket", d.Socket).Exits(0).Stdout)
	d.Run("inspect", private).Fails(1, "outside the folders")
	d.Run("table", "create", "gis.sales", "--like", private).Fails(1, "outside the folders")

	created := harness.Decode[job.LikeResult](d.Run("table", "create", "gis.sales", "--like", "in/sales.csv", "--json").Exits(0))
	require.Subset(t, created.Columns, []job.ColumnSpec{{Name: "code", Type: "string"}, {Name: "sold", Type: "date"}})
	d.Run("ingest", "gis.sales", "in/sales.csv").Exits(0)
	table := harness.Decode[job.InspectResult](d.Run("inspect", "gis.sales", "--json").Exits(0))
	require.EqualValues(t, 2, table.Features)
	require.Empty(t, table.Properties)
}
