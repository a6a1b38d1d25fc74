package sortkeys

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/geoberg/geoberg/internal/sample"
)

func TestRowGroupsAreSizedToTheData(t *testing.T) {
	for _, c := range []struct{ rows, staying, table, want int64 }{
		{rows: 1000, want: MinGroupRows},
		{rows: 150_000, want: 2084},
		{rows: 5_000_000, want: MaxGroupRows},
		{rows: 64_000, table: 1_024_000, want: 2000},
		{rows: 100_000, staying: 900_000, want: 1965},
		{rows: 300, staying: 900_000, want: minRunGroupRows},
	} {
		limits := defaultLimits
		limits.Staying, limits.TableRows = c.staying, c.table
		assert.Equal(t, c.want, limits.groupRows(c.rows), "%+v", c)
	}
}

func TestPackingReadsNoMoreThanTheGroupsThatItReplaces(t *testing.T) {
	boxes, sizes := sampleBoxes(t, sample.Points, 100_000)
	usual := Packed.Arrange(boxes, sizes, defaultLimits)
	fine := Packed.Arrange(boxes, sizes, withGroupCount(2*len(usual), len(boxes)))
	assert.Greater(t, shareRead(usual, boxes), shareRead(fine, boxes))

	limits := defaultLimits
	limits.Replaced = TilesOf(fine, boxes)
	assert.LessOrEqual(t, shareRead(Packed.Arrange(boxes, sizes, limits), boxes), shareRead(fine, boxes))
}
