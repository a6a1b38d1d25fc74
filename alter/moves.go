package alter

import (
	"slices"

	"github.com/geoberg/geoberg/internal/datafile"
	"github.com/geoberg/geoberg/internal/job"
	"github.com/geoberg/geoberg/internal/rowfeature"
	"github.com/geoberg/geoberg/internal/tabledef"
)

// movesOf says what the options ask of a table's columns as they are now. A column that is to get another type goes by way of the map.
func movesOf(dataset *datafile.Dataset, opts job.AlterOptions) (moves []rowfeature.Move) {
	for _, column := range tabledef.Promoted(dataset) {
		column.Notation = opts.Options
		m := rowfeature.Move{Column: column, Property: tabledef.PropertyIn(dataset, column.Leaf), To: rowfeature.ToMap, KeepsMisfits: tabledef.KeepsMisfits(dataset, column.Leaf)}
		spec, isTyped := specOf(opts, column.Name)
		switch dropped := slices.Contains(opts.DropColumns, column.Name); {
		case dropped && opts.Discard:
			m.To = rowfeature.Discarded
		case isTyped && column.Type.Equals(typeOf(spec)):
			m.To = rowfeature.ToColumn
		case !dropped && !isTyped:
			continue
		}
		moves = append(moves, m)
	}
	return moves
}
