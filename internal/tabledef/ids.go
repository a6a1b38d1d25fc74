package tabledef

import (
	"slices"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/parquetrow"
	"github.com/geoberg/geoberg/internal/spatial"
)

// IDLeaves returns the table's id column, or the several that its schema declares, or none.
func IDLeaves(dataset *datafile.Dataset, names spatial.Columns) (leaves []*parquetrow.Leaf) {
	for _, id := range dataset.Schema.IdentifierFieldIDs {
		leaves = append(leaves, dataset.Leaf(id))
	}
	if len(leaves) > 1 && names.ID == "" && !slices.Contains(leaves, nil) {
		return leaves
	}
	if dataset.ID == nil {
		return nil
	}
	return []*parquetrow.Leaf{dataset.ID}
}
